import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ballotocr.errors import UsageError
from ballotocr.marks import EMBEDDED
from ballotocr.marks.model import IS_KIND, Model, load_model
from ballotocr.marks.tiles import NAMES
from ballotocr.shapes import READINGS
from ballotocr.training.corpus import corpus_of, draw
from ballotocr.training.trial import Trial
from tests.marks.shapes import ODD, PLAIN, UNTIDY

PENS = [{"size": 20, "pen": 2}, {"size": 32, "pen": 1, "ink": 60}, {"size": 60, "pen": 4, "ink": 240}]


def counted(model, crops):
    """The shape of each crop, or None where it would go to review."""
    probabilities = model.read(crops)[0]
    sure = (probabilities[:, : len(NAMES)] @ IS_KIND).max(axis=1) >= model.threshold
    return [
        READINGS[best] if is_sure else None for best, is_sure in zip(probabilities.argmax(axis=1), sure, strict=True)
    ]


@pytest.mark.parametrize("pen", PENS)
def test_counts_plain_marks_of_any_size_and_pen(model, drawn, pen):
    assert counted(model, [drawn(*lines, **pen) for lines in PLAIN.values()]) == list(PLAIN)


def test_structure_settles_plain_marks_and_no_odd_one(model, drawn):
    assert model.read([drawn(*lines) for lines in PLAIN.values()])[1].all()
    assert not model.read([drawn(*lines, **pen) for lines in ODD.values() for pen in PENS])[1].any()


@pytest.mark.parametrize("name", UNTIDY)
def test_counts_untidy_marks(model, drawn, name):
    shape, lines = UNTIDY[name]
    assert counted(model, [drawn(*lines)]) == [shape]


@pytest.mark.parametrize("name", ODD)
def test_odd_marks_go_to_review(model, drawn, name):
    assert counted(model, [drawn(*ODD[name], **pen) for pen in PENS]) == [None] * len(PENS)


def test_a_hook_is_in_doubt_on_its_way_from_slash_to_tick(model, drawn):
    arms = np.linspace(0, 0.3, 31)
    readings = counted(model, [drawn([(0.3 - 0.6 * arm, 1 - 0.8 * arm), (0.3, 1), (1, 0.2)]) for arm in arms])
    assert readings == sorted(readings, key=["slash", None, "tick"].index)
    assert set(readings) == {"slash", None, "tick"}


def test_dust_and_noise_go_to_review(model):
    rng = np.random.default_rng(0)
    crops = [np.uint8(200 * (rng.random((30, 30)) < share)) for share in np.linspace(0.01, 0.9, 200)]
    assert set(counted(model, crops)) == {None}


def test_degenerate_crops_get_probabilities(model):
    crops = [
        np.full(shape, ink, np.uint8) for shape in [(1, 1), (1, 300), (300, 1), (2, 2), (900, 700)] for ink in (0, 9)
    ]
    assert model.read(crops)[0].sum(axis=1) == pytest.approx(1)
    assert counted(model, crops[::2]) == [None] * 5
    assert [array.shape for array in model.read([])] == [(0, len(READINGS)), (0,)]


def test_marks_do_not_affect_each_other(model):
    crops = [crop for crop, _, _ in draw([], 150, np.random.default_rng(5))]
    alone = np.concatenate([model.read([crop])[0] for crop in crops])
    assert model.read(crops)[0] == pytest.approx(alone, abs=1e-3)


def test_sheets_do_not_affect_each_other_by_a_single_bit(model):
    crops = [crop for crop, _, _ in draw([], 700, np.random.default_rng(5))]
    sheets = np.arange(700) ** 0.5 // 1  # of 1 to 51 marks
    apart = [model.read([crops[at] for at in np.flatnonzero(sheets == sheet)])[0] for sheet in np.unique(sheets)]
    assert np.array_equal(model.read(crops, sheets)[0], np.concatenate(apart))


def test_error_rates_on_unseen_rough_marks(model):
    trial = Trial.of(model, corpus_of(draw([], 4000, np.random.default_rng(99)), 4000))
    rates = trial.at(model.threshold)
    assert rates.wrong <= 1
    assert rates.review_share < 0.05
    assert rates.odd_share < 0.03  # about 1.9% on a large draw of these marks
    assert trial.settled[trial.is_mark].mean() > 0.5


def test_embedded_model_is_small_and_needs_no_scipy():
    assert EMBEDDED.stat().st_size <= 3_000_000
    script = "import sys; from ballotocr.marks.model import load_model; load_model(None); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not [name for name in modules if name.startswith(("scipy", "ballotocr.training"))]


def test_a_model_of_format_1_reads_as_it_did(drawn):
    """Fails if the features change while the format's number does not."""
    stored = Path(__file__).with_name("format-1.npz")
    probabilities = load_model(stored).read([drawn(*lines) for lines in [*PLAIN.values(), *ODD.values()]])[0]
    assert probabilities == pytest.approx(np.loadtxt(stored.with_suffix(".txt")), abs=0.02)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2, which needs a newer ballotocr"),
        ({"format": None}, "not a ballotocr model"),
        ({"threshold": None}, "lacks the array 'threshold'"),
        ({"threshold": 0.0}, "thresholds are not probabilities"),
        ({"method_name": "magic"}, "got 'magic'"),
        ({"nmf/scale": np.nan}, "not finite"),
        ({"nmf/biases": np.zeros(3)}, "cannot be used"),
        ({"method/projection_": np.zeros((512, 5))}, "cannot be used"),
        ({"threshold": np.array([print], object)}, "cannot be loaded"),
    ],
)
def test_refuses_a_changed_model(change, cause):
    with np.load(EMBEDDED) as arrays:
        kept = {name: array for name, array in (dict(arrays) | change).items() if array is not None}
    np.savez(file := io.BytesIO(), **kept)
    with pytest.raises(UsageError, match=cause):
        Model.from_bytes(file.getvalue())


def test_refuses_a_damaged_file():
    data = EMBEDDED.read_bytes()
    middle = len(data) // 2
    for damaged in b"", b"id: ballot", data[:middle], data[:middle] + bytes(9) + data[middle + 9 :]:
        with pytest.raises(UsageError, match="it is damaged"):
            Model.from_bytes(damaged)
