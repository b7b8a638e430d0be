"""A voter's other marks as evidence: people keep to their shapes, so a sloppy ring among clear circles is a circle."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from ballotocr.ink.mark import KIND_NAMES, Mark, set_chances
from ballotocr.marks.model import IS_KIND
from ballotocr.shapes import READINGS

ODDS_A_MARK = 0.75  # added to the odds of a shape, as a factor, by each clear mark of that shape
MOST_ODDS = 3.0  # so that habit only tips a mark that was nearly clear
UNMEANT = [READINGS.index("other"), READINGS.index("filled")]


def weigh_by_habit(marks: Collection[Mark], clear: Collection[Mark], threshold: float) -> None:
    """Updates the `marks` that are not clear, from the kinds of the voter's `clear` ones."""
    if doubtful := [mark for mark in marks if not mark.kind]:
        counts = Counter(mark.kind for mark in clear)
        odds = np.array([min(1 + ODDS_A_MARK * counts[kind], MOST_ODDS) for kind in KIND_NAMES])
        chances = np.array([mark.chances for mark in doubtful])
        likeliest = (chances[:, : len(IS_KIND)] @ IS_KIND).argmax(axis=1)
        # Habit says that a mark is meant, not which one: a voter who ticks may also abstain.
        chances[:, UNMEANT] /= odds[likeliest, None]
        set_chances(doubtful, chances / chances.sum(axis=1, keepdims=True), threshold)
