import os
import re
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from ballotocr.errors import BallotError
from ballotocr.marks.model import Model, load_model
from ballotocr.marks.pen import one_of
from ballotocr.marks.structure import describe
from ballotocr.marks.tiles import NAMES
from ballotocr.methods import CLASSIFIERS, METHODS
from ballotocr.methods.perceptron import Perceptron, softmax
from ballotocr.training.calibration import WEIGHTS, calibrate
from ballotocr.training.corpus import LOT, MIX, corpus_of, draw, draw_corpus
from ballotocr.training.trainer import Recipe, draw_corpora, train, train_structure
from ballotocr.training.trial import Trial
from ballotocr.training.workers import workers
from tests.marks.shapes import PLAIN


def test_train_nmf_writes_a_model_and_reports_on_it(ballotocr, tmp_path, drawn):
    for shape, lines in PLAIN.items():
        (tmp_path / "crops" / shape).mkdir(parents=True)
        for size in 20, 30, 40:
            cv2.imwrite(str(tmp_path / "crops" / shape / f"{size}.png"), 255 - np.pad(drawn(*lines, size=size), 9))
    done = ballotocr("train-nmf", "crops", "--size", 3000, "--rank", 24, "--basis", "basis.png", cwd=tmp_path)
    assert float(re.search(r"Held-out accuracy: ([\d.]+)%", done.stdout)[1]) > 95
    assert re.search(r"tick +circle +cross", done.stdout)
    assert re.search(r"^  crops +\d", done.stdout, re.MULTILINE)
    probabilities = load_model(tmp_path / "model.npz").read([drawn(*lines) for lines in PLAIN.values()])[0]
    assert [NAMES[best] for best in probabilities.argmax(axis=1)] == list(PLAIN)
    assert cv2.imread(str(tmp_path / "basis.png")).std() > 5


def test_help_lists_every_name(ballotocr):
    text = "".join(ballotocr("train-nmf", "--help").stdout.split())
    assert "|".join(METHODS) in text
    assert "|".join(CLASSIFIERS) in text


def test_bad_usage_is_refused_before_any_work(ballotocr, tmp_path):
    assert "holds no marks" in ballotocr("train-nmf", tmp_path, cwd=tmp_path, status=2).stderr
    assert "No source is named hds" in ballotocr("evaluate", "--hold-out", "hds", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_evaluate_compares_a_pairing_with_the_embedded_model(ballotocr):
    sizes = "--size", 2000, "--test-size", 2000, "--rank", 12
    report = ballotocr("evaluate", "--embedded", "--classifier", "chow-liu", "--details", *sizes).stdout
    strong, weak = (
        float(re.search(rf"^  {name} +([\d.]+)%", report, re.M)[1]) for name in ("embedded", r"hals \+ chow-liu")
    )
    assert strong > 99 and strong > weak > 50
    assert "Wrong counts against review" in report


def test_a_weak_model_reviews_more_and_does_not_miscount_more():
    corpora = draw_corpora([], 9000, seed=3, test=corpus_of(draw([], 6000, np.random.default_rng(4)), 6000))
    structure = train_structure(corpora)
    rates = []
    for recipe in Recipe(rank=32), Recipe("nnmf", "crc", rank=6):
        model = Model.from_bytes(train(corpora, recipe, structure=structure).to_bytes())
        trial = Trial.of(model, corpora.test)
        assert trial[trial.settled].at(model.threshold).reviewed == 0
        rates.append(trial.at(model.threshold))
    strong, weak = rates
    assert weak.reviewed > 2 * strong.reviewed
    assert weak.wrong < weak.marks / 800
    assert weak.odd_share < 0.03


def test_calibration_recovers_true_probabilities_from_overconfident_scores():
    rng = np.random.default_rng(0)
    shapes = rng.choice(len(NAMES), 20_000, p=list(MIX.values()))
    evidence = rng.normal(np.eye(len(NAMES))[shapes] * 3)
    true_probabilities = softmax(3 * evidence + np.log(WEIGHTS * list(MIX.values())))
    stage = calibrate("perceptron", Perceptron(), 500 * evidence, shapes)
    assert np.abs(stage.calibrated(500 * evidence) - true_probabilities).max() < 0.08


def test_perceptron_slopes_match_finite_differences():
    rng = np.random.default_rng(0)
    inputs, labels = rng.normal(size=(30, 5)), np.arange(30) % 3
    network = Perceptron(width=8, rate=0).fit(inputs, labels)
    network.first_, network.second_, network.last_ = layers = [
        rng.normal(0, 0.5, shape) for shape in [(6, 8), (9, 4), (5, 3)]
    ]

    def loss():
        return -np.log(softmax(network._activations(inputs)[-1])[np.arange(30), labels]).mean()

    for layer, slope in zip(layers, network._slopes(inputs, labels), strict=True):
        step, before = rng.normal(0, 1e-7, layer.shape), loss()
        layer += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=1e-3)


def test_a_seed_draws_the_same_marks_on_any_pool_and_no_lot_repeats_another():
    def drawn_on(pool):
        return draw_corpus([], 2 * LOT + 1, np.random.default_rng(2), pool)

    with workers() as processes, ThreadPoolExecutor(3) as threads:
        first, second = drawn_on(processes), drawn_on(threads)
    assert np.array_equal(first.tiles, second.tiles) and np.array_equal(first.shapes, second.shapes)
    assert len(np.unique(first.tiles, axis=0)) == 2 * LOT + 1
    assert np.allclose(first.measures, first.features(describe), atol=1e-4)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(BallotError, match="was killed"), workers() as pool:
        pool.submit(os._exit, 1).result()


def test_one_of_chooses_as_numpy_does():
    ours, numpys, probabilities = np.random.default_rng(0), np.random.default_rng(0), [0.5, 0.4, 0.1]
    for _ in range(200):
        assert one_of([4, 5, 6], ours, probabilities) == numpys.choice([4, 5, 6], p=probabilities)
        assert one_of([4, 5, 6], ours) == numpys.choice([4, 5, 6])
