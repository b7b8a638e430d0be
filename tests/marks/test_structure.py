import numpy as np
import pytest

from ballotocr.marks.gradients import DIRECTIONS, histograms
from ballotocr.marks.structure import measure
from ballotocr.marks.tiles import to_tiles
from tests.marks.shapes import BACKSLASH, DASH, ODD, PLAIN, SLASH, arc


@pytest.mark.parametrize(
    ("lines", "pieces", "ends", "loops", "forks"),
    [
        (PLAIN["tick"], 1, 2, 0, 0),
        (PLAIN["circle"], 1, 0, 1, 0),
        (PLAIN["cross"], 1, 4, 0, 2),
        ([arc(0.8)], 1, 2, 0, 0),
        ([arc(), DASH], 1, 0, 2, 2),
        ([[(0, 0), (1, 0)], [(0.5, 0), (0.5, 1)]], 1, 3, 0, 1),
        (ODD["equals"], 2, 4, 0, 0),
    ],
)
@pytest.mark.parametrize(("size", "pen"), [(20, 2), (32, 2), (60, 3)])
def test_counts_pieces_ends_loops_and_forks(drawn, lines, pieces, ends, loops, forks, size, pen):
    found = measure(to_tiles([drawn(*lines, size=size, pen=pen)]))
    assert [found[name][0] for name in ("pieces", "ends", "loops", "forks")] == [pieces, ends, loops, forks]


def test_each_figure_fits_its_own_shape_best(drawn):
    found = measure(to_tiles([drawn(*PLAIN[shape]) for shape in ("tick", "cross", "circle")]))
    misfits = np.array([found[f"{figure} worst misfit"] for figure in ("corner", "crossing", "ring")])
    assert (misfits.diagonal() < np.log(2)).all()
    assert misfits.argmin(axis=0)[1:].tolist() == [1, 2]


def test_measures_the_arms_of_a_tick(drawn):
    found = measure(to_tiles([drawn([(0, 0.7), (0.3, 1), (1, 0.3)])]))
    assert np.degrees(found["left arm direction"][0]) == pytest.approx(135, abs=10)
    assert np.degrees(found["right arm direction"][0]) == pytest.approx(45, abs=5)
    assert np.expm1(found["left arm"][0]) / np.expm1(found["right arm"][0]) == pytest.approx(3 / 7, abs=0.08)


def test_gradients_face_across_the_stroke(drawn):
    rows = histograms(to_tiles([drawn(DASH), drawn(SLASH), drawn(BACKSLASH)]))
    energy = (rows**2).reshape(3, DIRECTIONS, -1).sum(axis=2)
    assert energy.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert [set(row[-2:]) for row in energy.argsort(axis=1)] == [{2, 6}, {1, 5}, {3, 7}]
