"""Parting marks that touch across a rule."""

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.ownership import Ownership
from ballotocr.locate.overview import box


def part(ownership: Ownership, blot: int, cells: list[int]) -> Blots:
    """One blot's pixels, grouped by position in `cells`.

    Each cell starts from its largest connected piece. Those spread along the strokes until they meet, so that an arm
    which enters the neighbour's cell stays with its own mark.
    """
    blots = ownership.blots
    members = np.flatnonzero(blots.labels == blot)
    left, top, width, height = blots.boxes[:, blot]
    xs, ys = blots.xs[members], blots.ys[members]
    places = ys - top, xs - left
    ink, claimed = np.zeros((2, height, width), np.uint8)
    ink[places] = 255
    for number, cell in enumerate(cells, 1):
        own = np.zeros_like(ink)
        own[places] = ownership.cell_of_pixel[members] == cell
        pieces = cv2.connectedComponents(own)[1]
        claimed[pieces == np.bincount(pieces[own > 0]).argmax()] = number
    unclaimed = len(members)
    for passable in (ink, np.full_like(ink, 255)):  # along the strokes first, and only then over gaps
        while unclaimed:
            spread = cv2.bitwise_and(cv2.dilate(claimed, box(3)), passable)
            spread = np.where(claimed, claimed, spread)
            if np.array_equal(spread, claimed):
                break
            claimed = spread
            unclaimed = np.count_nonzero(claimed[places] == 0)
    return Blots(xs, ys, blots.values[members], claimed[places].astype(np.intp) - 1, len(cells))
