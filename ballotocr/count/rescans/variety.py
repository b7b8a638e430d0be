"""How much the marks on one side of a ballot vary, as learnt from the count itself."""

import numpy as np

from ballotocr.count.rescans.marks import FEATURES, MARK, STEPS, joined
from ballotocr.shapes import READINGS

USUAL_VARIETY = 8.0  # of a feature among voters, in units of scanner noise, until the count shows its own
USUAL_WEIGHT = 1.0  # in marks
VOTERS_WEIGHT = 2.0  # of the whole count's variety against one sheet's own, in marks
ONE_HAND = 0.7  # one voter's marks vary less than all voters' do
SAMPLE_BIAS = 0.3  # by which the logarithm of a deviation falls short, when taken from three or four marks
LEAST_VARIANCE = 0.25  # in units of scanner noise, squared
RECENT_MARKS = 48
ALL_CELLS = -1


class Variety:
    def __init__(self, cells: int, stored: bytes | None) -> None:
        # Whole numbers, so that the sums do not depend on how the sheets were grouped into runs.
        self._sums = np.zeros((cells + 1, len(READINGS), 1 + 2 * FEATURES), "<i8")
        self._places = np.arange(self._sums.size).reshape(self._sums.shape)
        self._recent = b""
        self._waiting: list[np.ndarray] = []  # summed together, and only when needed: most sheets have no candidate
        if stored:
            self._sums[:] = np.frombuffer(stored, "<i8", self._sums.size).reshape(self._sums.shape)
            self._recent = stored[self._sums.nbytes :]

    def __bytes__(self) -> bytes:
        self._catch_up()
        return self._sums.tobytes() + self._recent

    @property
    def recent(self) -> np.ndarray:
        """The latest marks."""
        self._catch_up()
        return np.frombuffer(self._recent, MARK)

    def add(self, marks: np.ndarray) -> None:
        self._waiting.append(marks)

    def _catch_up(self) -> None:
        if not self._waiting:
            return
        marks, self._waiting = joined(self._waiting), []
        powers = _powers(marks)
        for cells in (marks["cell"], ALL_CELLS):
            # By flat places, since add.at is ten times quicker in one dimension.
            np.add.at(self._sums.ravel(), self._places[cells, marks["shape"]].ravel(), powers.ravel())
        self._recent = (self._recent + marks.tobytes())[-RECENT_MARKS * MARK.itemsize :]

    def of_hand(self, marks: np.ndarray) -> np.ndarray:
        """For each mark of one sheet, how much another by the same hand would differ (standard deviations)."""
        self._catch_up()
        voters = _blend(self._sums[ALL_CELLS, marks["shape"]], np.log(USUAL_VARIETY), USUAL_WEIGHT)
        # Two tidy voters come close on every mark, but no closer than each comes to their own other marks.
        on_sheet = (marks["shape"][:, None] == marks["shape"]) @ _powers(marks)
        repeated = on_sheet[:, 0] > 1
        tidiness = (_blend(on_sheet[repeated], 0, 0) - voters[repeated]).mean() if repeated.any() else 0
        own = _blend(on_sheet, voters + min(tidiness + SAMPLE_BIAS, np.log(ONE_HAND)), VOTERS_WEIGHT)
        # What sets one cell apart from the next, such as print beside it, is the same on every sheet.
        in_cell = _blend(self._sums[marks["cell"], marks["shape"]], own, USUAL_WEIGHT)
        return np.sqrt(2) * np.exp(np.minimum(own, in_cell))


def _powers(marks: np.ndarray) -> np.ndarray:
    features = marks["features"].astype(np.int64)
    return np.column_stack([np.ones(len(marks), np.int64), features, features**2])


def _blend(sums: np.ndarray, expected: np.ndarray | float, weight: float) -> np.ndarray:
    """The logarithm of a standard deviation, from sums of `_powers` and from what was expected without them."""
    seen, total, squares = sums[:, :1], sums[:, 1 : 1 + FEATURES] / STEPS, sums[:, 1 + FEATURES :] / STEPS**2
    freedom = np.maximum(seen - 1, 0)
    variance = (squares - total**2 / np.maximum(seen, 1)) / np.maximum(freedom, 1)
    return (freedom * np.log(np.maximum(variance, LEAST_VARIANCE)) / 2 + weight * expected) / (freedom + weight)
