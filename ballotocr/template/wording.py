"""Checking that a page says what its template says, a letter or two at a time.

Each piece of text is explained as well as it can be by the template's, darker, blurred or shifted a little. What is
left over is other print or the voter's ink. Ink only adds darkness, while other letters also lack some.
"""

from itertools import combinations, pairwise
from math import ceil, hypot
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.pixels import above, box

LETTER_DARKNESS = 45  # of 255
PIECE_PIXELS = 14  # along a word: one wrong digit must be a good part of a piece
LEAST_PIECE, LEAST_COVER = 6, 0.12  # pixels each way, and the share of them that are letters
SLACK = 2  # pixels by which a piece may lie off
BLURS = (0.0, 0.8, 1.4)  # pixels; the template is softened to match the image
GRAIN = 50.0  # squared darkness, summed over a piece of bare paper

# Shares of a piece's variance that are left over. The same print leaves 0.01 on a scan and 0.05 on a fax.
MOST_USUAL = 0.16  # other names in every row leave 0.25 or more
UNLIKE, USUAL_MARGIN = 0.175, 4.0  # a piece is looked at closely if it is over this, and so many times the usual

# Shares of a piece's darkness.
TONER_SLACK = 0.15
CHANGED, PLAINLY_CHANGED = (0.185, 0.11), (0.22, 0.17)  # lacking and added: in two pieces, or in one
BURIED = 0.8  # added: no other letter adds so much, and under such ink little can be told
LOST, MOST_LOST = 0.6, 0.2  # lacking where print is torn off or faded, and the share of the pieces that may be

# Names that change places may look much alike, but each then looks far more like the other.
SUSPECT, SUSPECT_MARGIN, MOST_SUSPECTS = 0.08, 1.5, 8  # a share left over; times the usual; and pieces
ALIKE = 0.88  # the correlation that the same letters keep half a pixel apart
EXPLAINED, BETTER_EXPLAINED = 0.04, 2.0  # a share left over at the best shift; and times less left over

# A pen on the letters leaves more over than the scanner does, even where it adds little darkness.
OVERWRITTEN, LEAST_LEFT = 2.7, 14.0  # times the usual piece's left-over darkness; and more than dust leaves, of 255
PIECE_AREA = PIECE_PIXELS**2

Window = tuple[slice, slice]


class Wording(NamedTuple):
    same: bool
    gain: float  # the darkness of the image's print over the template's
    template: np.ndarray  # softened as the image is
    left: np.ndarray  # for each piece, the darkness that is left over


class Words:
    def __init__(self, template: np.ndarray, where: np.ndarray, inked: np.ndarray) -> None:
        """`template` is a darkness picture, and `where` a mask of the text that matters.

        Text that starts in the mask `inked` lies among the cells, where marks often bury it.
        """
        self._templates = [cv2.GaussianBlur(template, (0, 0), blur) if blur else template for blur in BLURS]
        self._windows = _windows(cv2.min(above(template, LETTER_DARKNESS), where))
        if not self._windows:
            return
        places = [np.ravel_multi_index(tuple(np.mgrid[window]), template.shape).ravel() for window in self._windows]
        self._telling = np.array([not inked[window][0, 0] for window in self._windows])
        self._places = np.concatenate(places)
        self._starts = np.cumsum([0, *map(len, places[:-1])])
        self._variants = [template, *cv2.spatialGradient(template), self._templates[-1]]
        self._bases = list(map(self._basis, self._windows))
        self._all_bases = np.hstack(self._bases)
        self._template_parts = np.array([self._project(softened)[0] for softened in self._templates])
        self._template_shapes = self._template_parts[:, 1:] / np.linalg.norm(
            self._template_parts[:, 1:], axis=1, keepdims=True
        )

    def compare(self, dark: np.ndarray) -> Wording:
        if not self._windows:
            return Wording(True, 1.0, self._templates[0], np.empty(0))
        parts, squares = self._project(dark)
        unlike = _left_over(parts, squares)
        likeness = (self._template_shapes * parts[1:]).sum(axis=1)
        blur = np.bincount(likeness.argmax(axis=0)).argmax()
        gain = max(float(np.median(parts[0] / self._template_parts[blur, 0])), 0.1)
        usual = float(np.median(unlike))
        same = usual < MOST_USUAL and self._only_inked(dark, unlike, max(UNLIKE, USUAL_MARGIN * usual), blur, gain)
        same = same and not self._changed_places(dark, unlike, max(SUSPECT, SUSPECT_MARGIN * usual))
        return Wording(same, gain, self._templates[blur], _left_darkness(parts, squares))

    def overwritten(self, dark: np.ndarray, wording: Wording) -> list[Window]:
        """The pieces that are darker than the template's, in a way that no bolder or blurred printing explains."""
        if not self._windows:
            return []
        limit = max(OVERWRITTEN * np.median(wording.left), LEAST_LEFT / 2)
        found: list[tuple[Window, float]] = []
        for piece in np.flatnonzero(wording.left > limit):
            shifted = _shifted(dark, window := self._windows[piece])
            left = _left_darkness(self._bases[piece] @ shifted.T, (shifted * shifted).sum(axis=1))
            if left.min() > limit and shifted[left.argmin()].sum() > wording.gain * wording.template[window].sum():
                found.append((window, left.min()))
        # A pale stroke adds up over the pieces that it runs through, and dust does not.
        return [
            window
            for window, _ in found
            if hypot(*(left for other, left in found if _adjoin(window, other))) > LEAST_LEFT
        ]

    def _basis(self, window: Window) -> np.ndarray:
        """Orthonormal rows that span the template's variants there. The first is constant, and so gives the mean."""
        pictures = [variant[window].ravel() for variant in self._variants]
        return np.linalg.qr(np.column_stack([np.ones(len(pictures[0])), *pictures]))[0].T.astype(np.float32)

    def _project(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each piece's (basis, piece) parts, and its sum of squares."""
        values = picture.take(self._places).astype(np.float32)
        return np.add.reduceat(self._all_bases * values, self._starts, axis=1), np.add.reduceat(values**2, self._starts)

    def _only_inked(self, dark: np.ndarray, unlike: np.ndarray, limit: float, blur: np.intp, gain: float) -> bool:
        changed = lost = 0
        for piece in np.flatnonzero((unlike > limit) & self._telling):
            expected = gain * self._templates[blur][self._windows[piece]].ravel().astype(np.float32)
            shifted = _shifted(dark, self._windows[piece])
            if _least_left_over(self._bases[piece], shifted) < limit:
                continue
            lacking, added = _difference(shifted, expected)
            changed += sum(lacking > least[0] and BURIED > added > least[1] for least in (CHANGED, PLAINLY_CHANGED))
            lost += lacking > LOST
            if changed >= 2 or lost > MOST_LOST * len(self._windows):
                return False
        return True

    def _changed_places(self, dark: np.ndarray, unlike: np.ndarray, limit: float) -> bool:
        """True if two pieces that are amiss each show in the other's place. No ink does that."""
        suspects = [piece for piece in np.argsort(-unlike)[:MOST_SUSPECTS] if unlike[piece] > limit]
        return any(
            self._shows_near(dark, one, self._windows[other]) and self._shows_near(dark, other, self._windows[one])
            for one, other in combinations(suspects, 2)
        )

    def _shows_near(self, dark: np.ndarray, piece: int, window: Window) -> bool:
        """True if the piece explains the image about there far better than the template's own print does."""
        letters = self._variants[0][self._windows[piece]]
        rows, columns = (
            slice(max(span.start - length // 2, SLACK), min(span.stop + length // 2, end - SLACK))
            for span, length, end in zip(window, letters.shape, dark.shape, strict=True)
        )
        if np.less((around := dark[rows, columns]).shape, letters.shape).any():
            return False
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, letters, cv2.TM_CCOEFF_NORMED))
        if likeness < ALIKE:
            return False
        top, left = rows.start + y, columns.start + x
        found = slice(top, top + letters.shape[0]), slice(left, left + letters.shape[1])
        shifted = _shifted(dark, found)
        by_own = _least_left_over(self._basis(found), shifted)
        return by_own > max(EXPLAINED, BETTER_EXPLAINED * _least_left_over(self._bases[piece], shifted))


def _windows(letters: np.ndarray) -> list[Window]:
    border = SLACK + 2
    letters[:border] = letters[-border:] = letters[:, :border] = letters[:, -border:] = 0
    words = cv2.connectedComponentsWithStats(cv2.dilate(letters, box(5, 3)))[2][1:, :4].tolist()
    return [
        window
        for left, top, width, height in words
        if min(width, height) >= LEAST_PIECE
        for window in _pieces(left, top, width, height)
        if letters[window].mean() > 255 * LEAST_COVER
    ]


def _pieces(left: int, top: int, width: int, height: int) -> list[Window]:
    rows, columns = (
        np.linspace(start, start + length, ceil(length / PIECE_PIXELS - 0.4) + 1).round().astype(int).tolist()
        for start, length in ((top, height), (left, width))
    )
    return [(slice(*down), slice(*across)) for down in pairwise(rows) for across in pairwise(columns)]


def _adjoin(first: Window, second: Window) -> bool:
    return all(one.start <= other.stop and other.start <= one.stop for one, other in zip(first, second, strict=True))


def _left_over(parts: np.ndarray, squares: np.ndarray) -> np.ndarray:
    return 1 - (parts[1:] ** 2).sum(axis=0) / (abs(squares - parts[0] ** 2) + GRAIN)


def _least_left_over(basis: np.ndarray, shifted: np.ndarray) -> float:
    return float(_left_over(basis @ shifted.T, (shifted * shifted).sum(axis=1)).min())


def _left_darkness(parts: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Root mean square, as if over a piece of the usual size."""
    return np.sqrt(abs(squares - (parts**2).sum(axis=0)) / PIECE_AREA)


def _shifted(dark: np.ndarray, window: Window) -> np.ndarray:
    """(shift, pixel): the window at each place within the slack."""
    rows, columns = window
    around = dark[rows.start - SLACK : rows.stop + SLACK, columns.start - SLACK : columns.stop + SLACK]
    views = np.lib.stride_tricks.sliding_window_view(around, dark[window].shape)
    return views.reshape((2 * SLACK + 1) ** 2, -1).astype(np.float32)


def _difference(shifted: np.ndarray, expected: np.ndarray) -> tuple[float, float]:
    """The shares of the expected darkness that the image lacks and adds, at the shift where it lacks least."""
    lacking = np.linalg.norm(((1 - TONER_SLACK) * expected - shifted).clip(0), axis=1)
    added = np.linalg.norm((shifted[lacking.argmin()] - (1 + TONER_SLACK) * expected).clip(0))
    whole = np.linalg.norm(expected)
    return float(lacking.min() / whole), float(added / whole)
