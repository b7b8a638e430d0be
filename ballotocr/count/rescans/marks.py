"""A sheet's handwriting as a compact array."""

from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from ballotocr.layout.model import Cell
from ballotocr.reading import PageReading
from ballotocr.shapes import READINGS

# How much each field of Handwriting differs between two scans of one real pen mark (standard deviation).
SCANNER_NOISE = np.array([0.035, 0.035, 0.02, 0.02, 0.025, 0.03, 0.03, 0.03, 0.025])
FEATURES = len(SCANNER_NOISE)
OVAL_DETAIL = 8  # a filled oval is compact, so both voters and scanners vary it that much less
STEPS = 4  # stored for each unit of scanner noise

MARK = np.dtype([("cell", "<u2"), ("shape", "u1"), ("features", "<i2", FEATURES)])
BLANK = READINGS.index("blank")


def marks_of(reading: PageReading) -> list[tuple[float, ...]]:
    """A row for each mark: its cell, its shape and its handwriting."""
    return [
        (index, shape, *msgspec.structs.astuple(cell.handwriting))
        for index, cell in enumerate(reading.cells)
        if cell.handwriting and (shape := cell.probabilities.index(max(cell.probabilities))) != BLANK
    ]


def as_marks(rows: Sequence[tuple[float, ...]], cells: Sequence[Cell]) -> np.ndarray:
    table = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 2 + FEATURES)
    marks = np.empty(len(table), MARK)
    marks["cell"], marks["shape"] = table[:, 0], table[:, 1]
    steps = np.array([STEPS * (OVAL_DETAIL if cell.contest.target == "oval" else 1) for cell in cells])
    features = np.nan_to_num(table[:, 2:] / SCANNER_NOISE) * steps[marks["cell"], None]
    marks["features"] = features.round().clip(-(2**14), 2**14 - 1)
    return marks


def joined(sheets: Sequence[np.ndarray]) -> np.ndarray:
    """Several times quicker than np.concatenate, which compares the fields of every array."""
    return np.frombuffer(b"".join(marks.tobytes() for marks in sheets), MARK)
