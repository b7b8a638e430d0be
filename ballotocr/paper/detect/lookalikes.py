"""Boxes and ovals found by their outline alone, since a mark leaves them no clear hole."""

from collections.abc import Iterator

import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.paper.detect.ink import PrintMasks, along, rect_of
from ballotocr.paper.detect.sheet import pixels

WHOLE_OUTLINE = 0.95  # share of a target's outline that is inked
AROUND = 1.2  # mm outside a target
MOST_SPILT = 0.4  # share of the paper there that its mark may cover
LARGEST_MARK = 4  # times the size of its target
DENSE = 0.45  # share of its extent that a word inks, or a filled target
LONGEST_STROKE = 2.5  # times the size of a target: a longer straight line is a rule that its mark ran into


def lookalikes(target: Rect, oval: bool, ink: PrintMasks) -> Iterator[Rect]:
    """Every place where one piece of ink has the target's outline and little around it, whatever is inside."""
    width, height = pixels(target.width), pixels(target.height)
    give = 1 + max(width, height) // 50  # pixels: in a photo, large boxes differ by a few percent
    margin = pixels(AROUND) + give
    own, around = (_outline(width, height, margin, grown, oval) for grown in (0, margin))
    slack = np.ones((2 * give + 1,) * 2)
    border = max(own.shape)
    for left, top, piece in _pieces(target, ink):
        padded = np.pad(piece, border)
        inked = cv2.matchTemplate(cv2.dilate(padded, slack), own, cv2.TM_CCORR).round()
        y, x = np.argwhere(inked == inked.max()).mean(axis=0).round().astype(int)  # the slack leaves several fits
        spilt = (padded[y : y + own.shape[0], x : x + own.shape[1]] & around).sum()
        if inked[y, x] > WHOLE_OUTLINE * own.sum() and spilt < MOST_SPILT * around.sum():
            yield rect_of((left + x + margin - border, top + y + margin - border, width, height))


def _pieces(target: Rect, ink: PrintMasks) -> Iterator[tuple[int, int, np.ndarray]]:
    """The corner and mask of each piece of ink that is large enough to hold the target."""
    across, down = (along(ink.faint, cv2.MORPH_OPEN, LONGEST_STROKE * max(target[2:]), axis) for axis in (0, 1))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.faint - (across | down))
    sizes = stats[:, 2:4] / (pixels(target.width), pixels(target.height))
    for label in np.flatnonzero(((sizes > 0.9) & (sizes < LARGEST_MARK)).all(axis=1)):
        left, top, width, height = stats[label, :4]
        area = np.s_[top : top + height, left : left + width]
        piece = labels[area] == label
        if piece.mean() > DENSE:
            # The letters of a bold word run together into a blot, but part again at half their darkness.
            darkness = (255 - ink.flat[area]) * piece
            parts = cv2.connectedComponents((darkness >= darkness.max() / 2).view(np.uint8))[1]
            piece = parts == np.bincount(parts[parts > 0]).argmax()
        yield left, top, piece.view(np.uint8)


def _outline(width: int, height: int, margin: int, grown: int, oval: bool) -> np.ndarray:
    line = np.zeros((height + 2 * margin + 1, width + 2 * margin + 1), np.uint8)
    if oval:
        middle = margin + width / 2, margin + height / 2
        return cv2.ellipse(line, (middle, (width + 2 * grown, height + 2 * grown), 0), 1)
    return cv2.rectangle(line, (margin - grown,) * 2, (margin + width + grown, margin + height + grown), 1)
