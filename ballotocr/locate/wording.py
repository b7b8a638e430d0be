"""Checking that a page says what its blank says, a letter or two at a time."""

from itertools import pairwise
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.pixels import above, box

LETTER_DARKNESS = 45  # of 255
PIECE_PIXELS = 14  # along a word: one wrong digit must be most of a piece
LEAST_PIECE = 6  # pixels each way
SLACK = 2  # pixels by which a piece may lie off
BLURS = (0.0, 0.8, 1.4)  # pixels; the blank is softened to match the image
LEAST_UNLIKE, USUAL_MARGIN = 0.1, 3.0  # a piece is looked at if 1 - correlation is over both this and 3 times the usual
MOST_USUAL_UNLIKE = 0.3
CHANGED_SHARE = 0.1  # of a piece's darkness: other letters lack this much of the blank's and add as much of their own
PLAIN_CHANGE = 0.2  # so much that one such piece is enough
LOST_SHARE, MOST_LOST = (
    0.6,
    0.2,
)  # a piece that lacks the first is torn off or faded; the second is a share of the pieces


class Wording(NamedTuple):
    same: bool
    gain: float  # the darkness of the image's print over the blank's
    blank: np.ndarray  # softened as the image is


class Words:
    def __init__(self, blank: np.ndarray, where: np.ndarray) -> None:
        """`blank` is a darkness picture, and `where` a mask of the text that matters."""
        self._blanks = [cv2.GaussianBlur(blank, (0, 0), blur) if blur else blank for blur in BLURS]
        letters = cv2.min(above(blank, LETTER_DARKNESS), where)
        letters[: SLACK + 2] = letters[-SLACK - 2 :] = letters[:, : SLACK + 2] = letters[:, -SLACK - 2 :] = 0
        words = cv2.connectedComponentsWithStats(cv2.dilate(letters, box(5, 3)))[2][1:, :4].tolist()
        self._windows = [
            window
            for left, top, width, height in words
            if min(width, height) >= LEAST_PIECE
            for window in _pieces(left, top, width, height)
            if letters[window].mean() > 255 * 0.12
        ]
        numbers = np.arange(blank.size).reshape(blank.shape)
        places = [numbers[window].ravel() for window in self._windows]
        self._sizes = np.array([len(piece) for piece in places], np.intp)
        self._starts = self._sizes.cumsum() - self._sizes
        self._places = np.concatenate([*places, np.empty(0, np.intp)])
        self._patterns = [self._centred(softened) for softened in self._blanks] if places else []

    def compare(self, dark: np.ndarray) -> Wording:
        if not self._windows:
            return Wording(True, 1.0, self._blanks[0])
        seen, energy = self._centred(dark)
        products = np.array([np.add.reduceat(seen * pattern, self._starts) for pattern, _ in self._patterns])
        unlike = 1 - products / np.sqrt(energy * np.array([norm for _, norm in self._patterns]))
        usual = np.median(unlike, axis=1)
        blur = int(usual.argmin())
        blank = self._blanks[blur]
        masses = [np.add.reduceat(picture.take(self._places), self._starts, dtype=int) for picture in (dark, blank)]
        gain = max(float(np.median(masses[0] / masses[1])), 0.1)
        limit = max(LEAST_UNLIKE, USUAL_MARGIN * usual[blur])
        changes = [
            _change(dark, blank, self._windows[piece], gain, limit) for piece in np.flatnonzero(unlike[blur] > limit)
        ]
        swapped = [min(change) for change in changes if min(change) > CHANGED_SHARE]
        lost = sum(lacking > LOST_SHARE for lacking, _ in changes) / len(self._windows)
        differs = len(swapped) > 2 or max(swapped, default=0) > PLAIN_CHANGE or lost > MOST_LOST
        return Wording(not differs and usual[blur] < MOST_USUAL_UNLIKE, gain, blank)

    def _centred(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The pieces' pixels less each piece's mean, and each piece's sum of their squares."""
        values = picture.take(self._places).astype(np.float32)
        values -= np.repeat(np.add.reduceat(values, self._starts) / self._sizes.astype(np.float32), self._sizes)
        return values, np.add.reduceat(values * values, self._starts) + 1


def _pieces(left: int, top: int, width: int, height: int) -> list[tuple[slice, slice]]:
    rows, columns = (
        np.linspace(start, start + length, ceil(length / PIECE_PIXELS - 0.4) + 1).round().astype(int).tolist()
        for start, length in ((top, height), (left, width))
    )
    return [(slice(*down), slice(*across)) for down in pairwise(rows) for across in pairwise(columns)]


def _change(
    dark: np.ndarray, blank: np.ndarray, window: tuple[slice, slice], gain: float, limit: float
) -> tuple[float, float]:
    """The shares of a piece's darkness that the image lacks and adds. Ink over a name only adds."""
    rows, columns = window
    around = dark[rows.start - SLACK : rows.stop + SLACK, columns.start - SLACK : columns.stop + SLACK]
    likeness = cv2.matchTemplate(around, blank[window], cv2.TM_CCOEFF_NORMED)
    if 1 - likeness.max() < limit:
        return 0.0, 0.0
    expected = gain * blank[window]
    differences = np.lib.stride_tricks.sliding_window_view(around, expected.shape) - expected
    lacking = (-differences - 0.15 * expected).clip(0).sum(axis=(2, 3)) / expected.sum()
    best = np.unravel_index(lacking.argmin(), lacking.shape)
    return float(lacking[best]), float((differences[best] - 0.15 * expected).clip(0).sum() / expected.sum())
