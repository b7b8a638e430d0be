"""Reconstruction-based features and classifiers, against their formulas applied one sample at a time."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from ballotocr.methods import make_classifier, make_method
from ballotocr.methods.l2_dp import class_residuals, scatters
from ballotocr.methods.llr_kpca import usefulness


@pytest.fixture
def data(rng, clusters):
    """Unit samples, their labels, and unit queries. A class has more samples than features."""
    samples, labels = clusters(rng, features=12, noise=1)
    return normalize(samples[:50]), labels[:50], normalize(samples[50:])


def kernel(a, samples):
    return np.exp(-cdist(a, samples, "sqeuclidean") / np.median(pdist(samples, "sqeuclidean")))


def test_crc_follows_its_formula(data):
    samples, labels, queries = data
    for y, scores in zip(queries, make_classifier("crc").fit(samples, labels).decision_function(queries), strict=True):
        a = np.linalg.solve(samples @ samples.T + 0.01 * np.eye(50), samples @ y)
        parts = [a * (labels == each) for each in range(3)]
        np.testing.assert_allclose(np.exp(-scores), [np.sum((y - p @ samples) ** 2) / (p @ p) for p in parts])


def test_kernel_crc_with_a_linear_kernel_and_no_graph_is_crc(data):
    samples, labels, queries = data
    linear = make_classifier("kl-crc", kernel="linear", smoothness=0, ridge=0.01).fit(samples, labels)
    plain = make_classifier("crc").fit(samples, labels)
    np.testing.assert_allclose(linear.decision_function(queries), plain.decision_function(queries), atol=1e-7)


def test_two_phases_that_keep_everything_are_one(data):
    samples, labels, queries = data
    one, two = make_classifier("kl-crc"), make_classifier("two-phase", kept_share=1)
    np.testing.assert_allclose(*(each.fit(samples, labels).decision_function(queries) for each in (one, two)))


def test_two_phase_crc_follows_its_formula(data):
    samples, labels, queries = data
    K = kernel(samples, samples)
    G = K * (np.sort(K, axis=1)[:, [-6]] <= K) - np.eye(50)
    G = np.maximum(G, G.T)

    def code(k, kept):
        a, graph = np.zeros(50), G[kept][:, kept]
        laplacian = np.diag(graph.sum(axis=1)) - graph
        a[kept] = np.linalg.solve(K[kept][:, kept] + 0.001 * np.eye(len(kept)) + 0.1 * laplacian, k[kept])
        return a

    found = make_classifier("two-phase", smoothness=0.1).fit(samples, labels).decision_function(queries)
    for k, scores in zip(kernel(queries, samples), found, strict=True):
        a = code(k, np.arange(50))
        a = code(k, np.argsort(1 - 2 * a * k + a**2)[:10])
        parts = [a * (labels == each) for each in range(3)]
        expected = [(1 - 2 * p @ k + p @ K @ p) / (p @ p) if p.any() else 1e12 for p in parts]
        np.testing.assert_allclose(np.exp(-scores), expected, rtol=1e-6)


def test_kernel_ridge_on_all_nodes_is_the_textbook_one(data):
    samples, labels, queries = data
    textbook = KernelRidge(alpha=0.01, kernel="precomputed").fit(kernel(samples, samples), np.eye(3)[labels])
    found = make_classifier("kernel-ridge").fit(samples, labels).decision_function(queries)
    np.testing.assert_allclose(found, textbook.predict(kernel(queries, samples)), atol=0.005)


def test_llr_kpca_on_all_nodes_is_kernel_pca(data):
    samples, _, queries = data
    textbook = KernelPCA(4, kernel="precomputed").fit(kernel(samples, samples)).transform(kernel(queries, samples))
    found = make_method("llr-kpca", rank=4, node_share=1).fit(samples).transform(queries)
    np.testing.assert_allclose(found * np.sign(found[0] * textbook[0]), textbook, atol=1e-6)


def test_usefulness_sums_the_weights_that_rebuild_each_sample(data):
    samples, expected = data[0], np.zeros(50)
    for x, distances in zip(samples, cdist(samples, samples), strict=True):
        near = np.argsort(distances)[1:6]
        C = (x - samples[near]) @ (x - samples[near]).T
        weights = np.linalg.solve(C + 0.001 * np.trace(C) * np.eye(5), np.ones(5))
        expected[near] += np.abs(weights / weights.sum())
    np.testing.assert_allclose(usefulness(samples @ samples.T, 5), expected, atol=1e-6)


def test_l2_residuals_equal_leave_one_out_ridge_regression(data):
    X, labels = data[0].T, data[1]
    Y = normalize(X[:7], axis=0)
    found = np.array(list(class_residuals(X, Y, labels, 0.01)))
    for i in range(50):
        others = Y * (np.arange(50) != i)
        a = np.linalg.solve(others.T @ others + 0.01 * np.eye(50), others.T @ Y[:, i])
        np.testing.assert_allclose(found[:, :, i], [X[:, i] - X @ (a * (labels == c)) for c in range(3)], atol=1e-9)


def test_the_l2_projection_keeps_its_best_round_which_beats_pca(data):
    samples, labels, _ = data
    method = make_method("l2-dp", rank=4).fit(samples, labels)
    P = method.projection_
    within, between = scatters((samples - method.mean_).T, P, labels, 0.01)
    assert np.trace(P.T @ between @ P) / np.trace(P.T @ within @ P) == pytest.approx(method.objective_.max())
    assert method.objective_.max() > method.objective_[0]
