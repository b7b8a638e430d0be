"""Low-rank representation and what is built on it."""

import numpy as np
import pytest
from scipy import ndimage
from sklearn.preprocessing import normalize

from ballotocr.methods import make_classifier
from ballotocr.methods.deconvolution import HAEMATOXYLIN_AND_EOSIN, deconvolve, render
from ballotocr.methods.deep_lrr import deep_lrr
from ballotocr.methods.lrr import lrr, nonnegative_lrr, shrink_singular_values
from ballotocr.methods.watershed import dark_blobs, watershed


@pytest.fixture
def low_rank(rng):
    return normalize(rng.random((30, 3)) @ rng.random((3, 40)) ** 3, axis=0)


@pytest.mark.parametrize("shape", [(9, 14), (14, 9)])
def test_shrinking_singular_values_agrees_with_the_svd(shape, rng):
    M = rng.normal(size=shape)
    U, values, Vt = np.linalg.svd(M, full_matrices=False)
    np.testing.assert_allclose(shrink_singular_values(M, 3), U * np.maximum(values - 3, 0) @ Vt, atol=1e-10)


@pytest.mark.parametrize("noise", ["columns", "entries"])
def test_the_solution_is_feasible_and_cheaper_than_the_obvious_ones(noise, low_rank, rng):
    X = low_rank + 0.05 * rng.normal(size=low_rank.shape)
    lam, size = (
        (0.5, lambda E: np.linalg.norm(E, axis=0).sum()) if noise == "columns" else (0.1, lambda E: abs(E).sum())
    )
    Z, E, violation = lrr(X, X, lam, noise)
    assert violation < 1e-7 and np.abs(X - X @ Z - E).max() < 1e-6
    Vt = np.linalg.svd(X)[2]
    truncations = [rank + lam * size(X - X @ Vt[:rank].T @ Vt[:rank]) for rank in range(31)]
    assert np.linalg.norm(Z, "nuc") + lam * size(E) < min(truncations)


def test_clean_data_gives_the_projection_onto_its_rows(low_rank):
    Vt = np.linalg.svd(low_rank)[2][:3]
    np.testing.assert_allclose(lrr(low_rank, low_rank, 1000).Z, Vt.T @ Vt, atol=1e-5)


def test_scattered_noise_ends_up_in_e(low_rank, rng):
    noise = 1.0 * (rng.random(low_rank.shape) < 0.03)
    np.testing.assert_allclose(lrr(low_rank + noise, low_rank, 1, "entries").E, noise, atol=1e-3)


def test_the_nonnegative_variant_is_feasible_and_exactly_zero_where_forbidden(low_rank, rng):
    forbidden = rng.random((40, 40)) < 0.3
    S, E, violation = nonnegative_lrr(low_rank, low_rank, 10, 0.2, forbidden)
    assert violation < 1e-7 and np.abs(low_rank - low_rank @ S - E).max() < 1e-5
    assert S.min() == 0 and not S[forbidden].any() and np.abs(E).mean() < 0.01


def test_deep_layers_repeat_lrr_and_never_gain_rank(low_rank, rng):
    X = normalize(low_rank + rng.normal(size=low_rank.shape) * np.geomspace(0.2, 0.001, 30)[:, None], axis=0)
    layers, cleaned, ranks = deep_lrr(X, 1), [X], []
    for _ in range(5):
        Z = lrr(cleaned[-1], cleaned[-1], 1).Z
        cleaned.append(cleaned[-1] @ Z)
        ranks.append(np.linalg.matrix_rank(Z, rtol=1e-3))
    assert ranks == sorted(ranks, reverse=True) and len(layers) > 1
    assert [layer.rank for layer in layers] == ranks[: len(layers)]
    np.testing.assert_allclose([layer.X for layer in layers], cleaned[1 : len(layers) + 1])
    assert len(deep_lrr(X, 1, target_rank=ranks[0])) == 1


def test_the_label_constrained_graph_never_joins_unlike_labels(rng, clusters):
    samples, labels = clusters(rng, each=12, noise=1)
    known = np.where(np.arange(36) < 24, labels, -1)
    unlike = (known[:, None] != known) & (np.minimum.outer(known, known) >= 0)
    G = make_classifier("lclrr").graph(normalize(samples).T, known)
    assert (G == G.T).all() and G.min() == 0
    assert not G[unlike].any() and not G.diagonal().any()
    assert make_classifier("lclrr", constrained=False).graph(normalize(samples).T, known)[unlike].any()


def test_one_label_a_class_spreads_to_the_rest(rng, clusters):
    samples, labels = clusters(rng, each=12, noise=0.1)
    known = np.full(36, -1)
    known[np.unique(labels, return_index=True)[1]] = range(3)
    assert (make_classifier("lclrr").fit(samples, known).transduction_ == labels).all()


@pytest.mark.parametrize("solver", ["least-squares", "lrr", "nonnegative-lrr"])
@pytest.mark.parametrize("depth", [1, 2])
def test_noiseless_mixtures_are_recovered(solver, depth, rng):
    amounts = rng.random((2, 20, 30))
    found = deconvolve(render(amounts, HAEMATOXYLIN_AND_EOSIN), HAEMATOXYLIN_AND_EOSIN, solver, depth)
    assert np.linalg.norm(found - amounts) < 0.001 * np.linalg.norm(amounts)


def discs(*circles):
    y, x = np.mgrid[:70, :90]
    return np.any([np.hypot(x - across, y - down) <= radius for across, down, radius in circles], axis=0)


def test_two_overlapping_discs_of_one_stain_get_two_labels(rng):
    gap, radius = rng.uniform(1.4, 1.8), rng.uniform(11, 15)
    right = round(30 + gap * radius)
    nuclei = discs((30, 35, radius), (right, 35, radius))
    picture = render(np.array([nuclei, 1.5 * discs((60, 50, 19))]), HAEMATOXYLIN_AND_EOSIN)
    first = deconvolve(picture, HAEMATOXYLIN_AND_EOSIN)[:1]
    mask = dark_blobs(render(first, HAEMATOXYLIN_AND_EOSIN[:, :1]))
    assert np.mean(mask != nuclei) < 0.002
    labels, middle = watershed(mask), (30 + right) // 2
    assert np.unique(labels[:, : middle - 1]).tolist() == [0, 1]
    assert np.unique(labels[:, middle + 2 :]).tolist() == [0, 2]


def test_watershed_labels_the_whole_mask_in_connected_pieces(rng):
    mask = ndimage.gaussian_filter(rng.normal(size=(50, 50)), 1.5) > 0.1
    labels = watershed(mask)
    assert ((labels > 0) == mask).all()
    assert all(ndimage.label(labels == each, np.ones((3, 3)))[1] == 1 for each in range(1, labels.max() + 1))
    assert not watershed(np.zeros((5, 5), bool)).any()
