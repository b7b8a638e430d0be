"""Classifiers that model each class as a tree of binary features, each depending only on its parent.

A class's tables lean on those of all classes together, so that no sample is impossible (formula reconstructed):

    q(a|b) = (N_all(a,b) + 1/k)/(N_all(b) + 1)        P_c(a|b) = (N_c(a,b) + τ·q(a|b))/(N_c(b) + τ)
"""

from typing import ClassVar

import numpy as np

from ballotocr.methods.arrays import Array, ratio
from ballotocr.methods.base import Classifier, estimator, learned
from ballotocr.methods.loop import Progress
from ballotocr.methods.tree_structure import Node, Tree, chow_liu_tree, merge_nodes

NO_VARIABLE = -1
"""Pads a list of variables. It names the last row of `_bits`, which is always off."""


def states(bits: Array, variables: Array) -> Array:
    """Each sample's values of the variables along the last axis, as a binary number with the first lowest."""
    number = np.zeros((*variables.shape[:-1], bits.shape[1]), np.int32)
    for variable in variables.T[::-1]:
        number += number
        number += bits[variable]
    return number


@estimator
class ChowLiu(Classifier):
    """Scores are log P(class, sample). A feature that is not binary already is on where it is above its mean."""

    prior_weight: float = 1.0
    """τ, in samples. At 0 the tables are plain frequencies, and a score can be −∞."""
    pooled_prior: bool = True
    """Unset, q is uniform."""

    thresholds_: Array = learned()
    log_priors_: Array = learned()
    families_: Array = learned()
    """A row for each node of each class: its variables, then its parent's."""
    first_nodes_: Array = learned()
    """Where each class starts in `families_`."""
    log_chances_: Array = learned()
    first_chances_: Array = learned()
    """Where each node's table starts in `log_chances_`."""

    batch_size: ClassVar[int] = 256

    def tree(self, bits: Array) -> Tree:
        return chow_liu_tree(bits)

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        binary = ((samples == 0) | (samples == 1)).all(axis=0)
        self.thresholds_ = np.where(binary, 0.5, samples.mean(axis=0))
        self.log_priors_ = np.log(np.bincount(labels) / len(labels))
        bits = self._bits(samples)
        families: list[Node] = []
        tables, first_nodes = [], []
        for each in range(len(self.classes_)):
            members = np.flatnonzero(labels == each)
            first_nodes.append(len(families))
            for node, parent in self.tree(bits[:-1, members]).items():
                families.append(node + parent)
                seen = states(bits, np.array(node + parent))
                tables.append(self._table(seen, members, (2 ** len(parent), 2 ** len(node))))
            progress(each + 1, len(self.classes_))
        widest = max(map(len, families))
        self.families_ = np.array([family + (NO_VARIABLE,) * (widest - len(family)) for family in families])
        self.first_nodes_, self.first_chances_ = np.array(first_nodes), np.cumsum([0, *map(len, tables[:-1])])
        with np.errstate(divide="ignore"):
            self.log_chances_ = np.log(np.concatenate(tables))

    def _table(self, seen: Array, members: Array, shape: tuple[int, int]) -> Array:
        """P_c(a|b), with a row for each state b of the parent, flattened."""
        own, pooled = (
            np.bincount(part, minlength=shape[0] * shape[1]).reshape(shape) for part in (seen[members], seen)
        )
        prior = pooled * self.pooled_prior + 1 / shape[1]
        counts = own + self.prior_weight * prior / prior.sum(axis=1, keepdims=True)
        return ratio(counts, counts.sum(axis=1, keepdims=True)).ravel()

    def _bits(self, samples: Array) -> Array:
        bits = np.zeros((samples.shape[1] + 1, len(samples)), bool)
        bits[:-1] = (samples > self.thresholds_).T
        return bits

    def _scores(self, samples: Array) -> Array:
        chances = self.log_chances_[self.first_chances_[:, None] + states(self._bits(samples), self.families_)]
        return np.add.reduceat(chances, self.first_nodes_).T + self.log_priors_


@estimator
class LargeNodeTree(ChowLiu):
    """Features that are often on together become one node with 2^size states (procedure reconstructed)."""

    largest_node: int = 5
    least_support: float = 0.2

    def tree(self, bits: Array) -> Tree:
        return merge_nodes(chow_liu_tree(bits), bits, self.largest_node, self.least_support)
