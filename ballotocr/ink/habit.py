"""A voter's other marks as evidence: people keep to their shapes, so a sloppy ring among clear circles is a circle."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from ballotocr.ink.mark import KIND_NAMES, Mark, set_chances
from ballotocr.marks.model import IS_KIND

ODDS_A_MARK = 0.75  # added to the odds of a shape, as a factor, by each clear mark of that shape
MOST_ODDS = 3.0  # so that habit only tips a mark that was nearly clear


def weigh_by_habit(marks: Collection[Mark], clear: Collection[Mark], threshold: float) -> None:
    """Updates the `marks` that are not clear, from the kinds of the voter's `clear` ones."""
    if doubtful := [mark for mark in marks if not mark.kind]:
        counts = Counter(mark.kind for mark in clear)
        odds = 1 + IS_KIND @ [min(ODDS_A_MARK * counts[kind], MOST_ODDS - 1) for kind in KIND_NAMES]
        chances = np.array([mark.chances for mark in doubtful])
        chances[:, : len(odds)] *= odds
        set_chances(doubtful, chances / chances.sum(axis=1, keepdims=True), threshold)
