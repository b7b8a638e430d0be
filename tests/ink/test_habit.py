import numpy as np
import pytest

from ballotocr.ink.habit import weigh_by_habit
from ballotocr.ink.mark import Mark, set_chances
from ballotocr.shapes import READINGS

THRESHOLD = 0.97


def mark(**chances):
    made = Mark(np.ones((9, 9), np.uint8), (0, 0), None, 200)
    set_chances([made], np.array([[chances.get(name, 0.0) for name in READINGS]]), THRESHOLD)
    return made


@pytest.mark.parametrize(
    ("chances", "habit", "kind"),
    [
        ({"circle": 0.94, "other": 0.06}, "circle", "circle"),
        ({"circle": 0.94, "other": 0.06}, "tick", ""),
        ({"circle": 0.85, "other": 0.15}, "circle", ""),
        ({"tick": 0.94, "slash": 0.06}, "tick", ""),
    ],
    ids=["nearly clear", "another shape", "far from clear", "doubt between two votes"],
)
def test_habit_tips_only_a_nearly_clear_mark_of_the_voters_own_shape(chances, habit, kind):
    doubtful = mark(**chances)
    weigh_by_habit([doubtful], [mark(**{habit: 1}) for _ in range(12)], THRESHOLD)
    assert doubtful.kind == kind
    assert doubtful.chances.sum() == pytest.approx(1)
