"""The shape of a probability tree over binary variables. `bits` is boolean, with a row for each variable."""

from itertools import combinations

import numpy as np

from ballotocr.methods.arrays import TINY, Array

Node = tuple[int, ...]
"""Variables that are treated as one."""
Tree = dict[Node, Node]
"""Each node's parent. The root's is ()."""


def mutual_information(bits: Array) -> Array:
    """Between every two variables, from unsmoothed counts. The diagonal holds their entropies."""
    ones = bits.astype(np.float64)
    both = ones @ ones.T / bits.shape[1]
    on = both.diagonal()[:, None]
    joint = (both, on - both, on.T - both, 1 - on - on.T + both)
    entropy = _surprise(on) + _surprise(1 - on)
    return entropy + entropy.T - sum(map(_surprise, joint))


def _surprise(probability: Array) -> Array:
    return -probability * np.log(np.maximum(probability, TINY))


def chow_liu_tree(bits: Array) -> Tree:
    """The spanning tree of most mutual information, grown from the variable of most entropy.

    This is Prim's algorithm: SciPy's routine would take the zero weights of constant variables for missing edges.
    """
    weights = mutual_information(bits)
    newest = int(weights.diagonal().argmax())
    tree: Tree = {(newest,): ()}
    outside = np.ones(len(bits), bool)
    strongest, partner = np.full(len(bits), -np.inf), np.zeros(len(bits), int)
    while len(tree) < len(bits):
        outside[newest] = False
        stronger = weights[newest] > strongest
        strongest[stronger], partner[stronger] = weights[newest, stronger], newest
        newest = int(np.where(outside, strongest, -np.inf).argmax())
        tree[newest,] = (int(partner[newest]),)
    return tree


def merge_nodes(tree: Tree, bits: Array, largest: int, least_support: float) -> Tree:
    """Merges parent and child, or two siblings, whose variables are most often all on, while that is often enough."""
    needed = least_support * bits.shape[1]
    # The samples in which a node is all on, as the bits of an integer. Only frequent nodes can be in a frequent pair.
    all_on = {node: int.from_bytes(np.packbits(bits[list(node)].all(axis=0)).tobytes()) for node in tree}
    all_on = {node: samples for node, samples in all_on.items() if samples.bit_count() >= needed}
    while True:
        pairs = [pair for pair in _related(tree, sorted(all_on)) if len(pair[0] + pair[1]) <= largest]
        supports = {(upper, lower): (all_on[upper] & all_on[lower]).bit_count() for upper, lower in sorted(pairs)}
        if max(supports.values(), default=-1) < needed:
            return tree
        upper, lower = max(supports, key=supports.__getitem__)
        merged = tuple(sorted(upper + lower))
        all_on[merged] = all_on.pop(upper) & all_on.pop(lower)
        renamed = {upper: merged, lower: merged}
        tree = {renamed.get(node, node): renamed.get(above, above) for node, above in tree.items() if node != lower}


def _related(tree: Tree, nodes: list[Node]) -> list[tuple[Node, Node]]:
    """Among `nodes`, each parent with each of its children, and every two siblings."""
    families: dict[Node, list[Node]] = {}
    for node in nodes:
        families.setdefault(tree[node], []).append(node)
    pairs = [(parent, child) for parent in nodes for child in families.get(parent, ())]
    return pairs + [pair for children in families.values() for pair in combinations(children, 2)]
