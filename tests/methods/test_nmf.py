"""The NMF family, against objectives written out plainly."""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import nnls as plain_nnls
from scipy.special import kl_div
from sklearn.decomposition import non_negative_factorization

from ballotocr.methods import make_method
from ballotocr.methods.hals import FLOOR, sweep
from ballotocr.methods.nmf import random_start
from ballotocr.methods.nnls import nnls

RANK = 5


@pytest.fixture
def X(rng):
    """Of any shape and scale, with some zeros."""
    shape = rng.integers(15, 40, 2)
    return rng.random(shape) * (rng.random(shape) < 0.8) * 10 ** rng.uniform(-1, 2)


def squared(X, Y):
    return np.sum((X - Y) ** 2) / 2


def orthogonal_cost(X, W, H, sparsity=0):
    lam, beta = 0.1 * np.sum(X**2) / RANK, sparsity * np.sqrt(np.sum(X**2) / H.size)
    return squared(X, W @ H) + lam / 4 * np.sum((W.T @ W - np.eye(RANK)) ** 2) + beta * H.sum()


def alpha_divergence(X, Y, alpha):
    if alpha == 1:
        return kl_div(X, Y).sum()
    return np.sum(X**alpha * Y ** (1 - alpha) - alpha * X + (alpha - 1) * Y) / (alpha * (alpha - 1))


def factors(name, X, steps, **params):
    method = make_method(name, rank=RANK, **params)
    W, H = method.start(X)
    list(islice(method.steps(X, W, H), steps))
    return W, H


def is_monotone(history):
    return np.diff(history).max() <= 1e-10 * history[0]


def assert_descends(steps, objective):
    history = [objective()]
    for reported in islice(steps, 60):
        history.append(objective())
        assert reported == pytest.approx(history[-1], rel=1e-8)
    assert is_monotone(history) and history[-1] < 0.99 * history[0]


@pytest.mark.parametrize(
    ("name", "params", "objective"),
    [
        ("nnmf", {}, lambda X, W, H: squared(X, W @ H)),
        ("hals", {"extrapolation": 0, "compressed_iter": 0}, lambda X, W, H: squared(X, W @ H)),
        ("nnmf-kl", {}, lambda X, W, H: kl_div(X, W @ H).sum()),
        ("aonmf", {}, orthogonal_cost),
        ("aonmf", {"orthogonal": "codes"}, lambda X, W, H: orthogonal_cost(X.T, H.T, W.T)),
        ("nmfos-sc", {}, lambda X, W, H: orthogonal_cost(X, W, H, 0.1)),
        ("nmfos-sc", {"orthogonal": "codes"}, lambda X, W, H: orthogonal_cost(X.T, H.T, W.T, 0.1)),
        ("cp-nmf", {}, lambda X, W, Q: squared(X, W @ W.T @ X)),
        ("cp-nmf-kl", {}, lambda X, W, Q: kl_div(X, W @ W.T @ X).sum()),
        ("lp-nmf", {}, lambda X, W, Q: squared(X, W @ Q @ X)),
    ],
)
def test_the_objective_never_rises_and_factors_stay_nonnegative(name, params, objective, X):
    method = make_method(name, rank=RANK, **params)
    W, H = method.start(X)
    assert_descends(method.steps(X, W, H), lambda: objective(X, W, H))
    assert W.min() >= 0 and H.min() >= 0


def test_the_start_is_positive_with_unit_columns_and_the_right_sum(X, rng):
    W, H = random_start(X, RANK, rng)
    assert W.min() > 0 and H.min() > 0
    np.testing.assert_allclose(np.linalg.norm(W, axis=0), 1)
    assert (W @ H).sum() == pytest.approx(X.sum())


@pytest.mark.parametrize(
    ("name", "params", "loss"),
    [
        ("nnmf", {}, "frobenius"),
        ("aonmf", {"orthogonality": 0}, "frobenius"),
        ("nnmf-kl", {"newton": False}, "kullback-leibler"),
        ("alpha-cnmf", {"alpha": 1}, "kullback-leibler"),
    ],
)
def test_equals_lee_and_seung(name, params, loss, X):
    W0, H0 = factors(name, X, 0, **params)
    Ht, Wt, _ = non_negative_factorization(
        X.T, H0.T.copy(), W0.T.copy(), RANK, init="custom", solver="mu", beta_loss=loss, max_iter=30, tol=0
    )
    W, H = factors(name, X, 30, **params)
    np.testing.assert_allclose(W, Wt.T, rtol=1e-10, atol=1e-10)
    np.testing.assert_allclose(H, Ht.T, rtol=1e-10, atol=1e-10)


def test_the_newton_step_differs_from_lee_and_seung_at_once(X):
    assert not np.allclose(factors("nnmf-kl", X, 1)[1], factors("nnmf-kl", X, 1, newton=False)[1], rtol=1e-3)


def test_a_blocked_sweep_equals_one_row_at_a_time(X, rng):
    W, H = random_start(X, 19, rng)
    gram, target, plain = W.T @ W, W.T @ X, H.copy()
    for k in [*range(19)] * 3:
        plain[k] = np.maximum(FLOOR, plain[k] + (target[k] - gram[k] @ plain) / gram[k, k])
    sweep(H, gram, target, 3)
    np.testing.assert_allclose(H, plain, atol=1e-9)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_fast_hals_finds_planted_parts(precision, rng):
    parts = rng.random((RANK, 60)) * (rng.random((RANK, 60)) < 0.4)
    samples = rng.random((200, RANK)) * (rng.random((200, RANK)) < 0.5) @ parts
    found = make_method("hals", rank=RANK).fit(samples.astype(precision)).components_
    assert (found @ parts.T / np.linalg.norm(parts, axis=1)).max(axis=0).min() > 0.999


def test_hals_finishes_on_the_samples_themselves_even_if_it_settles_early(rng):
    X = rng.random((60, 50))
    W = make_method("hals", rank=1, extrapolation=0).fit(X.T).basis().T
    np.testing.assert_allclose(W[:, 0], np.abs(np.linalg.svd(X)[0][:, 0]), atol=1e-6)


def test_features_are_pseudoinverse_or_nonnegative_codes(X):
    method = make_method("hals", rank=RANK).fit(X.T)
    W = method.basis().T
    np.testing.assert_allclose(method.transform(X.T).T, np.linalg.lstsq(W, X)[0], atol=1e-9)
    codes = method.set_params(nonnegative_codes=True).transform(X.T)
    np.testing.assert_allclose(codes, [plain_nnls(W, x)[0] for x in X.T], atol=1e-9)


def test_the_penalties_make_the_basis_orthogonal_and_the_codes_sparse(X):
    def overlap(W):
        W = W / np.linalg.norm(W, axis=0)
        return (W.T @ W).sum() - RANK

    def density(H):
        return np.mean(H.sum(axis=1) / np.linalg.norm(H, axis=1))

    plain, orthogonal = factors("nnmf", X, 200), factors("aonmf", X, 200, orthogonality=1)
    assert overlap(orthogonal[0]) < overlap(plain[0]) / 2
    assert density(factors("nmfos-sc", X, 200, orthogonality=1)[1]) < density(orthogonal[1])
    with pytest.raises(ValueError, match="sparsity needs orthogonality"):
        factors("nmfos-sc", X, 1, orthogonality=0)


def test_the_projective_rule_without_its_root_or_scale_is_not_monotone(X):
    W, history = 2 * factors("cp-nmf", X, 0)[0], []
    for _ in range(10):
        history.append(squared(X, W @ W.T @ X))
        A = X @ (X.T @ W)
        W = W * 2 * A / (W @ (W.T @ A) + A @ (W.T @ W))
    assert not is_monotone(history)


@pytest.mark.parametrize("name", ["cp-nmf", "cp-nmf-kl", "lp-nmf"])
def test_projective_features_are_a_nonnegative_matrix_times_the_sample(name, X):
    method = make_method(name, rank=RANK, max_iter=20, tol=0).fit(X.T)
    Q = factors(name, X, 20)[1]
    assert Q.min() >= 0
    np.testing.assert_allclose(method.transform(X.T).T, Q @ X)


@pytest.mark.parametrize("alpha", [-1, 0.5, 1, 2])
def test_alpha_cnmf_descends_and_one_label_has_one_code(alpha, X, rng):
    X, labels = X + 0.05, rng.integers(-1, 3, X.shape[1])
    method = make_method("alpha-cnmf", rank=RANK, alpha=alpha)
    W, H = method.start(X)
    steps = method.steps(X, W, H, labels)
    next(steps)
    assert_descends(steps, lambda: alpha_divergence(X, W @ H, alpha))
    assert np.unique(H, axis=1).shape[1] == np.sum(labels < 0) + len(set(labels) - {-1})


def test_alpha_cnmf_codes_new_samples(X, rng):
    method = make_method("alpha-cnmf", rank=RANK).fit(X.T)
    samples = rng.uniform(0.2, 1, (9, RANK)) @ method.basis()
    np.testing.assert_allclose(method.transform(samples) @ method.basis(), samples, rtol=0.05, atol=0.01)


@pytest.mark.parametrize(("alpha", "message"), [(0, "must not be 0"), (-1, "strictly positive")])
def test_alpha_cnmf_refuses_what_is_undefined(alpha, message):
    with pytest.raises(ValueError, match=message):
        make_method("alpha-cnmf", alpha=alpha).fit(np.eye(3))


def test_reverse_sparse_nnls_with_room_for_all_is_nnls(X, rng):
    W = rng.random((len(X), RANK))
    np.testing.assert_allclose(nnls(W, X, RANK).T, [plain_nnls(W, x)[0] for x in X.T], atol=1e-9)


def test_reverse_sparse_nnls_drops_the_smallest_and_solves_again(X, rng):
    W = rng.random((len(X), 14)) ** 4
    for x, code in zip(X.T, nnls(W, X, 3).T, strict=True):
        plain = plain_nnls(W, x)[0]
        while np.count_nonzero(plain) > 3:
            plain = plain_nnls(W * (plain > plain[plain > 0].min()), x)[0]
        np.testing.assert_allclose(code, plain, atol=1e-8)


def test_reverse_sparse_nnls_recovers_planted_codes(rng):
    W = rng.random((100, 200))
    H = rng.uniform(0.5, 2, (200, 10)) * rng.permuted(np.tile(np.arange(200)[:, None] < 5, 10), axis=0)
    np.testing.assert_allclose(nnls(W, W @ H, 5), H, atol=1e-8)


@pytest.mark.parametrize(("name", "params"), [("l0-h", {"nonzeros": 2}), ("l0-w", {"coverage": 0.25})])
def test_l0_keeps_its_limit_and_its_best_round(name, params, X):
    method = make_method(name, rank=RANK, **params)
    W, H = method.start(X)
    errors = list(islice(method.steps(X, W, H), 12))
    assert squared(X, W @ H) == pytest.approx(min(errors))
    if name == "l0-h":
        assert np.count_nonzero(np.hstack([H, method.fit_transform(X.T).T]), axis=0).max() == 2
    else:
        assert np.count_nonzero(W, axis=0).max() == len(X) // 4
