"""Probability trees, on few enough variables to list every state and every tree."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from ballotocr.methods import make_classifier
from ballotocr.methods.tree_structure import chow_liu_tree, merge_nodes

ALL_STATES = np.array(list(product([0, 1], repeat=6)))


@pytest.fixture
def samples(rng):
    """Six related binary variables, of which the last is constant."""
    related = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 5)) + rng.normal(size=(200, 5)) > -0.3
    return np.hstack([related, np.zeros((200, 1), bool)])


def information(samples):
    return {(i, j): mutual_info_score(samples[:, i], samples[:, j]) for i, j in combinations(range(6), 2)}


def tree_weight(samples):
    weights = information(samples)
    return sum(weights[tuple(sorted(node + parent))] for node, parent in chow_liu_tree(samples.T).items() if parent)


def training_likelihood(name, samples, **params):
    model = make_classifier(name, prior_weight=0, **params).fit(samples, np.zeros(len(samples)))
    return model.decision_function(samples).mean()


@pytest.mark.parametrize("name", ["chow-liu", "large-node"])
@pytest.mark.parametrize("pooled_prior", [True, False])
def test_every_state_is_possible_and_they_sum_to_one(name, pooled_prior, samples, rng):
    labels = rng.integers(0, 3, 200)
    scores = make_classifier(name, pooled_prior=pooled_prior).fit(samples, labels).decision_function(ALL_STATES)
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(np.exp(scores).sum(axis=0), np.bincount(labels) / 200)


def test_the_tree_is_as_heavy_as_the_best_of_all_trees(samples):
    def spans(edges):
        graph = np.zeros((6, 6))
        graph[tuple(zip(*edges, strict=True))] = 1
        return connected_components(graph)[0] == 1

    weights = information(samples)
    heaviest_first = sorted(combinations(weights, 5), key=lambda edges: -sum(map(weights.get, edges)))
    assert tree_weight(samples) == pytest.approx(sum(map(weights.get, next(filter(spans, heaviest_first)))))
    assert chow_liu_tree(samples.T)[abs(samples.mean(axis=0) - 0.5).argmin(),] == ()


def test_likelihood_is_information_less_entropy(samples):
    on = samples.mean(axis=0)
    assert training_likelihood("chow-liu", samples) == pytest.approx(tree_weight(samples) - entropy([on, 1 - on]).sum())


def test_a_vanishing_prior_leaves_the_frequencies():
    model = make_classifier("chow-liu", prior_weight=1e-9).fit([[0, 0], [0, 1], [1, 1], [1, 1]], [0] * 4)
    chances = np.exp(model.decision_function([[0, 0], [0, 1], [1, 0], [1, 1]]))
    np.testing.assert_allclose(chances.ravel(), [0.25, 0.25, 0, 0.5], atol=1e-8)


def test_a_feature_constant_in_a_class_borrows_from_the_others():
    model = make_classifier("chow-liu").fit([[0], [0], [1], [1], [1], [1]], [0, 0, 1, 1, 1, 1])
    pooled = (4 + 1 / 2) / (6 + 1)
    assert np.exp(model.decision_function([[1]])[0, 0]) == pytest.approx(2 / 6 * pooled / (2 + 1))


@pytest.mark.parametrize("largest", [2, 3, 5])
def test_large_nodes_partition_the_variables_and_form_a_tree(largest, samples):
    tree = merge_nodes(chow_liu_tree(samples.T), samples.T, largest, 0.2)
    assert sorted(sum(tree, ())) == list(range(6)) and 1 < max(map(len, tree)) <= largest
    assert all(samples[:, node].all(axis=1).mean() >= 0.2 for node in tree if len(node) > 1)
    assert list(tree.values()).count(()) == 1
    for node in tree:
        for _ in tree:
            node = node and tree[node]
        assert node == ()


def test_no_merge_lowers_the_likelihood(samples):
    # A lower bar replays the same merges and then makes more.
    likelihoods = [training_likelihood("large-node", samples, least_support=bar) for bar in np.linspace(1, 0, 41)]
    assert np.diff(likelihoods).min() > -1e-12 and likelihoods[-1] > likelihoods[0]


def test_nodes_of_one_variable_are_chow_liu(samples, rng):
    labels = rng.integers(0, 2, 200)
    small, plain = make_classifier("large-node", largest_node=1), make_classifier("chow-liu")
    np.testing.assert_array_equal(*(each.fit(samples, labels).decision_function(ALL_STATES) for each in (small, plain)))
