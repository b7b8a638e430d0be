"""What each cell holds, and who says so.

A cell is blank if the separation found no mark and the blank check agrees, unless it is small and lettered. A mark that
stands clear is named by the shape model, if that is sure. Every other cell goes to the context network.
"""

import numpy as np

from ballotocr.ink.handwriting import handwritings
from ballotocr.ink.sheet import SheetInk
from ballotocr.marks.context import DOUBTS, ContextNetwork
from ballotocr.reading import CellReading, Handwriting, Stage
from ballotocr.shapes import BARS, READINGS

TICK, SLASH, FILLED, OTHER, BLANK = map(READINGS.index, ("tick", "slash", "filled", "other", "blank"))
SURELY_BLANK = 0.999  # the blank check's probability from which the network is not asked
FIRM_SHARE = 0.5  # of the pen's darkness: a paler mark may be erased, or show from the back
STROKE_SHARE = 0.3  # of the pen's darkness: a stroke this dark that is the cell's own is never counted as blank
PALE_COMPANY = 3  # sure marks, which show that the voter used a pale pen
ODD_PRIOR = 0.1  # odd marks, unlisted shapes and erasures are at least this much rarer on ballots than in training
HIDDEN_ARM = 0.05  # the probability that a slash over a printed letter is a tick, whose short arm the letter hides
LEAST_WEIGHT = 0.1  # that the shape model leaves to any shape, since print and other ink may have spoilt its view


def read_cells(ink: SheetInk, network: ContextNetwork, threshold: float) -> list[CellReading]:
    """`threshold` is the least probability at which a meaning is counted."""
    probabilities = np.zeros((len(ink.blank), len(READINGS)))
    probabilities[:, BLANK], probabilities[:, OTHER] = ink.blank, 1 - ink.blank
    stages: list[Stage] = ["structure"] * len(probabilities)
    doubts = [""] * len(probabilities)
    # In a small cell, the check's allowance for a letter can hide a tick.
    unsettled = (ink.blank < SURELY_BLANK) | np.logical_and(ink.lettered, ink.small)
    unsettled[list(ink.marks)] = True
    for index, mark in ink.whole_marks.items():
        probabilities[index], stages[index] = mark.probabilities, "structure" if mark.by_structure else "nmf"
        sure = (ink.alike[index] @ mark.probabilities)[:FILLED].max() >= threshold
        # The first stage has the higher bar. But a bar on a rule may be a tick whose other arm lies along it.
        may_graze = mark.by_structure and READINGS[mark.probabilities.argmax()] not in BARS
        clear = ink.grazing[index] if may_graze else ink.clear[index]
        unsettled[index] = not (sure and clear and mark.peak >= FIRM_SHARE * ink.pen)
    if unsettled.any():
        indices, windows = ink.windows(unsettled)
        for index, own, doubtful in zip(indices, *network.read(windows), strict=True):
            probabilities[index] = _in_context(ink, index, own, doubtful)
            stages[index] = "context"
            doubts[index] = DOUBTS[doubtful.argmax()] or _objection(ink, index, probabilities[index].argmax() == BLANK)
    for index in _lone_pale_marks(ink, probabilities, threshold):
        doubts[index] = "faint"
    hands = _handwritings(ink, probabilities.argmax(axis=1).tolist())
    return [
        CellReading(tuple(own), stages[at], hands.get(at), doubts[at]) for at, own in enumerate(probabilities.tolist())
    ]


def _in_context(ink: SheetInk, index: int, probabilities: np.ndarray, doubts: np.ndarray) -> np.ndarray:
    """A cell's probabilities, from the network's and the shape model's."""
    probabilities = probabilities * np.where(ink.listed[index], 1, ODD_PRIOR)
    if mark := ink.whole_marks.get(index):
        drawn = probabilities[:BLANK].sum()
        probabilities[:BLANK] = drawn * _combined(
            probabilities[:BLANK] / drawn, mark.probabilities[:BLANK], ink.alike[index]
        )
    if ink.lettered[index]:
        probabilities[TICK] += HIDDEN_ARM * probabilities[SLASH]
    probabilities /= probabilities.sum()
    if not doubts.argmax():  # what probability there is of a doubt still counts against any meaning
        undoubted = doubts[0] / (doubts[0] + ODD_PRIOR * doubts[1:].sum())
        probabilities *= undoubted
        probabilities[OTHER] += 1 - undoubted
    return probabilities


def _combined(first: np.ndarray, second: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """The network's and the shape model's probabilities of each shape.

    Multiplied, two opinions that contradict each other leave a mark to a person. But both learnt from the same
    writers and err alike, so two that agree are no surer than the surer one.
    """
    product = first * (second + LEAST_WEIGHT)
    product /= product.sum()
    meaning = alike[product.argmax(), : len(product)]
    return min(product, max(first, second, key=meaning.dot), key=meaning.dot)


def _objection(ink: SheetInk, index: int, is_blank: bool) -> str:
    """The doubt, if any, that the other steps have about the network's answer."""
    mark = ink.marks.get(index)
    if not is_blank:
        return "faint" if mark and index in ink.whole_marks and mark.peak < FIRM_SHARE * ink.pen else ""
    if ink.blank[index] >= SURELY_BLANK:
        return ""
    if mark and ink.own[index] and mark.peak >= STROKE_SHARE * ink.pen:
        return "faint"
    return "" if ink.outlined[index] else "lost"


def _lone_pale_marks(ink: SheetInk, probabilities: np.ndarray, threshold: float) -> list[int]:
    """With no firm pen to compare them with, one or two pale lines may be creases."""
    if not ink.is_pale:
        return []
    sure = np.flatnonzero(np.einsum("crs,cs->cr", ink.alike, probabilities)[:, :OTHER].max(axis=1) >= threshold)
    return sure.tolist() if len(sure) < PALE_COMPANY else []


def _handwritings(ink: SheetInk, guesses: list[int]) -> dict[int, Handwriting | None]:
    found: dict[int, Handwriting | None] = {}
    for zone in ink.zones:
        indices = zone.zone.indices
        if marked := {cell: guesses[index] == FILLED for cell, index in enumerate(indices) if guesses[index] != BLANK}:
            found |= {indices[cell]: hand for cell, hand in handwritings(zone, marked, ink.pen).items()}
    return found
