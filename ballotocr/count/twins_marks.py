"""How strongly the handwriting on two sheets says that they are one paper.

Evidence is the natural logarithm of a likelihood ratio: the differences between the two sheets' marks as a scanner
would make them, against the differences as a hand would. Who was voted for is no evidence, since many vote alike.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from ballotocr.reading import PageReading

# How much each field of Handwriting differs between two office scans of one mark (standard deviation).
SCANNER_NOISE = np.array([0.04, 0.04, 0.025, 0.025, 0.025, 0.03, 0.02, 0.02, 0.03])
FEATURES = len(SCANNER_NOISE)
STEPS = 4  # stored for each unit of scanner noise
NOISE_LEVELS = np.array([1.0, 2.0, 4.0])  # in those units: office scans; rough scans; photos
SPOILT_SHARE = 0.03  # of marks that dust, a fold or a rule changes beyond recognition
MOST_FOR_A_MARK = 7.0  # a practised hand repeats a mark now and then, so a match takes several
LONE_MARK = -1.5  # for a mark that is on only one of the sheets
USUAL_VARIETY = 8.0  # of a feature among voters, in units of scanner noise, until the count shows its own
USUAL_WEIGHT = 1.0  # in marks
VOTERS_WEIGHT = 2.0  # of the whole count's variety against one sheet's own, in marks
ONE_HAND = 0.7  # one voter's marks vary less than all voters' do

MARK = np.dtype([("cell", "<u2"), ("style", "<u2"), ("features", "<i2", FEATURES)])
"""`style` groups marks that should look alike: one shape, in cells of one size."""


def marks_of(reading: PageReading, sizes: Sequence[int]) -> list[tuple[float, ...]]:
    """A row for each mark: its cell, its style and its handwriting. `sizes` numbers the cells' different sizes."""
    return [
        (index, sizes[index] * len(chances) + shape, *msgspec.structs.astuple(cell.handwriting))
        for index, cell in enumerate(reading.cells)
        if cell.handwriting and (shape := (chances := cell.chances).index(max(chances))) != len(chances) - 1
    ]


def as_marks(rows: Sequence[tuple[float, ...]]) -> np.ndarray:
    table = np.array(rows).reshape(-1, 2 + FEATURES)
    marks = np.empty(len(table), MARK)
    marks["cell"], marks["style"] = table[:, 0], table[:, 1]
    marks["features"] = np.nan_to_num(table[:, 2:] * (STEPS / SCANNER_NOISE)).round().clip(-(2**14), 2**14 - 1)
    return marks


class Variety:
    """How much the marks of each style vary in this count. Marks that all look alike, as stamps do, prove nothing."""

    def __init__(self, styles: int, stored: bytes | None) -> None:
        # Whole numbers, so that the sums do not depend on how the sheets were grouped into runs.
        shape = styles, 1 + 2 * FEATURES
        self._sums = np.frombuffer(stored, "<i8").reshape(shape).copy() if stored else np.zeros(shape, "<i8")

    def __bytes__(self) -> bytes:
        return self._sums.tobytes()

    def add(self, marks: np.ndarray) -> None:
        np.add.at(self._sums, marks["style"], _powers(marks))

    def of_hand(self, marks: np.ndarray) -> np.ndarray:
        """For each mark of one sheet, how much another by the same hand would differ (standard deviations)."""
        voters = _blend(self._sums[marks["style"]], np.log(USUAL_VARIETY), USUAL_WEIGHT)
        alike = marks["style"][:, None] == marks["style"]
        # Two tidy voters come close on every mark, but no closer than each comes to their own other marks.
        return np.sqrt(2) * np.exp(_blend(alike @ _powers(marks), voters + np.log(ONE_HAND), VOTERS_WEIGHT))


def _powers(marks: np.ndarray) -> np.ndarray:
    features = marks["features"].astype(np.int64)
    return np.column_stack([np.ones(len(marks), np.int64), features, features**2])


def _blend(sums: np.ndarray, expected: np.ndarray | float, weight: float) -> np.ndarray:
    """The logarithm of a standard deviation, from sums of `_powers` and from what was expected without them."""
    seen, total, squares = sums[:, :1], sums[:, 1 : 1 + FEATURES] / STEPS, sums[:, 1 + FEATURES :] / STEPS**2
    freedom = np.maximum(seen - 1, 0)
    variance = (squares - total**2 / np.maximum(seen, 1)) / np.maximum(freedom, 1)
    return (freedom * np.log(np.maximum(variance, 0.25)) / 2 + weight * expected) / (freedom + weight)


def evidence(marks: np.ndarray, others: Sequence[np.ndarray], variety: Variety) -> np.ndarray:
    """For each of the other sheets. All marks are in the order of their cells."""
    lengths = np.array([len(other) for other in others])
    theirs = np.frombuffer(b"".join(other.tobytes() for other in others), MARK)
    at = np.searchsorted(marks["cell"], theirs["cell"]).clip(max=len(marks) - 1)
    shared = marks["cell"][at] == theirs["cell"]
    ours, owner = marks[at[shared]], np.repeat(np.arange(len(others)), lengths)[shared]

    difference = (ours["features"] - theirs["features"][shared]) / STEPS
    by_hand = variety.of_hand(marks)[at[shared]]
    by_scanner = np.minimum(NOISE_LEVELS[:, None, None], by_hand)
    ratios = (_log_density(difference, by_scanner) - _log_density(difference, by_hand)).sum(axis=2)
    each = np.logaddexp(ratios + np.log1p(-SPOILT_SHARE), np.log(SPOILT_SHARE)).clip(max=MOST_FOR_A_MARK)
    best = np.max([np.bincount(owner, level, len(others)) for level in each], axis=0)
    return best + LONE_MARK * (len(marks) + lengths - 2 * np.bincount(owner, minlength=len(others)))


def _log_density(difference: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Student's t with four degrees of freedom, less its constant: both kinds of difference have long tails."""
    return -np.log(scale) - 2.5 * np.log1p((difference / scale) ** 2 / 2)
