"""What every estimator promises, whatever its mathematics."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from ballotocr.methods import CLASSIFIERS, METHODS, make_classifier, make_method
from ballotocr.methods.arrays import spread_subset
from ballotocr.methods.loop import converge

EVERY = [*METHODS, *CLASSIFIERS]


def make(name, **params):
    return make_method(name, rank=6, **params) if name in METHODS else make_classifier(name, **params)


def output(estimator, samples):
    return estimator.decision_function(samples) if is_classifier(estimator) else estimator.transform(samples)


def reloaded(name, estimator):
    file = io.BytesIO()
    np.savez(file, **estimator.to_arrays())
    file.seek(0)
    return make(name).restore(np.load(file, allow_pickle=False))


@pytest.fixture(scope="module")
def data(clusters):
    samples, labels = clusters(np.random.default_rng(0), each=30)
    return samples.astype(np.float32), np.array(["tick", "cross", "circle"])[labels]


@pytest.mark.parametrize("method", METHODS)
def test_every_pairing_learns_in_a_pipeline(method, data):
    samples, labels = data
    for classifier in CLASSIFIERS:
        pipeline = clone(make_pipeline(make(method), make(classifier))).fit(samples[:60], labels[:60])
        assert pipeline.score(samples[60:], labels[60:]) >= 0.8, classifier


def test_a_grid_search_sets_parameters(data):
    search = GridSearchCV(make_pipeline(make("hals"), make("crc")), {"hals__rank": [1, 6]}, cv=2).fit(*data)
    assert search.best_params_ == {"hals__rank": 6}


@pytest.mark.parametrize("name", EVERY)
def test_saved_arrays_give_the_same_estimator(name, data):
    fitted = make(name, seed=3, max_samples=50).fit(*data)
    loaded = reloaded(name, fitted)
    assert loaded.get_params() == fitted.get_params()
    np.testing.assert_array_equal(output(loaded, data[0]), output(fitted, data[0]))


@pytest.mark.parametrize("name", EVERY)
def test_arrays_saved_by_the_first_release_give_the_same_answers(name):
    with np.load(Path(__file__).with_name("first_release.npz")) as file:
        arrays = {key.removeprefix(f"{name}/"): file[key] for key in file if key.startswith(f"{name}/")}
        found = output(make(name).restore(arrays), file["queries"])
    np.testing.assert_allclose(found, arrays["answers"], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", EVERY)
def test_fitting_again_forgets_the_first_fit_and_leaves_the_samples_alone(name, data):
    samples, labels = data[0].copy(), data[1]
    samples.flags.writeable = False
    used = make(name).fit(samples[:30], labels[:30])
    output(used, samples)
    fresh = make(name).fit(samples[30:], labels[30:])
    np.testing.assert_array_equal(output(used.fit(samples[30:], labels[30:]), samples), output(fresh, samples))


@pytest.mark.parametrize("name", EVERY)
def test_a_sample_gets_the_same_answer_in_any_batch(name, data):
    samples = data[0].astype(np.float64)
    fitted = make(name).fit(samples[:60], data[1][:60])
    together = output(fitted, samples[60:])
    np.testing.assert_allclose(output(fitted, samples[60:61]), together[:1], rtol=1e-5, atol=1e-6)
    assert output(fitted, samples[:0]).shape == (0, together.shape[1])


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("rows", [[0, 1], [0, 0, 0, 0], [0, 1, 2, 3, 3, 3, -1], [-1, -1]], ids=str)
def test_few_repeated_or_empty_samples_give_finite_answers(name, rows, data):
    samples = np.vstack([data[0][:4], np.zeros(24, np.float32)])
    samples[:, 0] = 0
    fitted = make(name).fit(samples[rows], np.arange(len(rows)) % 2)
    assert np.isfinite(output(fitted, np.vstack([samples, data[0][:9]]))).all()


@pytest.mark.parametrize("name", METHODS)
def test_methods_report_progress_keep_single_precision_and_have_a_basis(name, data):
    calls = []
    method = make(name)
    features = method.fit_transform(*data, progress=lambda done, total: calls.append((done, total)))
    assert calls and calls == sorted(calls) and all(0 < done <= total for done, total in calls)
    assert features.dtype == np.float32
    assert method.basis().shape == (features.shape[1], 24)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_unlabelled_is_not_a_class(name, clusters):
    samples, labels = clusters(np.random.default_rng(1))
    fitted = make(name).fit(samples, np.where(np.arange(60) < 40, 10 * labels, -1))
    assert fitted.classes_.tolist() == [0, 10, 20]
    assert fitted.score(samples, 10 * labels) > 0.9


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda X, y: make("hals").fit(-X), "expected nonnegative samples"),
        (lambda X, y: make("hals").fit(X * np.nan), "expected finite samples"),
        (lambda X, y: make("hals").fit(X[0]), "a row for each sample"),
        (lambda X, y: make("hals").fit(X[:0]), "needs samples"),
        (lambda X, y: make_method("hals", rank=0).fit(X), "expected a rank of at least 1; got 0"),
        (lambda X, y: make("hals").transform(X), "not fitted"),
        (lambda X, y: make("hals").fit(X).transform(X[:, :5]), "expected 24 features; got 5"),
        (lambda X, y: make("hals").set_params(rnak=3), "rnak"),
        (lambda X, y: make("hals").restore({}), "expected an array named"),
        (lambda X, y: make("aonmf", orthogonal="rows").fit(X), "expected orthogonal to be one of basis, codes"),
        (lambda X, y: make("l2-dp").fit(X), "needs labelled samples"),
        (lambda X, y: make("crc").fit(X, y[:5]), "expected 90 labels"),
        (lambda X, y: make_method("pca"), "expected one of hals, "),
    ],
)
def test_a_mistake_is_named(mistake, message, data):
    with pytest.raises(ValueError, match=message):
        mistake(*data)


def test_names_need_no_numpy_and_the_default_pair_no_scipy():
    script = """
import sys
from ballotocr.methods import DEFAULT_CLASSIFIER, DEFAULT_METHOD, make_classifier, make_method
assert "numpy" not in sys.modules
codes = make_method(DEFAULT_METHOD, rank=2).fit_transform([[1, 0, 1], [0, 1, 0]])
make_classifier(DEFAULT_CLASSIFIER).fit(codes, [0, 1]).predict(codes)
assert not {"scipy", "sklearn"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_subset_keeps_rare_classes_whole(rng):
    groups = rng.permutation(np.repeat([0, 1, 2], [100, 3, 50]))
    assert np.bincount(groups[spread_subset(groups, 43, rng)]).tolist() == [20, 3, 20]


def test_the_loop_stops_only_after_several_calm_steps_running():
    objectives = [9, 5, 5, 5, 3, 3, 3, 3, 1]
    assert converge(iter(objectives), 99, 0.01, patience=3).tolist() == objectives[:-1]
    assert converge(iter(objectives), 2, 0.01).tolist() == [9, 5]
