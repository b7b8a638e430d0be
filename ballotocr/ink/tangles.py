"""Blots that reach well into several cells: one large mark, or marks that touch."""

from collections import defaultdict
from itertools import starmap

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.mark import Mark, marks_of
from ballotocr.ink.ownership import MIDDLE_DEPTH, Intrusion, Ownership
from ballotocr.locate.pixels import box

SPILL_SHARE = 0.3  # of a blot's pixels may lie in another cell, and it is still plainly one mark
SPILL_REACH, TIP_REACH = 0.42, 0.3  # of the way across that cell
OTHER_CUTS_MM = (-2.2, -1.1, 1.1, 2.2)  # from the rule, since marks seldom meet exactly on it

Parting = dict[int, Mark]
"""Each cell's share of a blot, by the zone's number for the cell."""


class Tangle:
    def __init__(self, ownership: Ownership, blot: int, intrusions: list[Intrusion]) -> None:
        self.zone, self._blots = ownership.zone, ownership.blots
        self.blot = blot
        self.owner = int(ownership.owners[blot])
        reaches = [self._reach(each.cell) for each in intrusions]
        self.slight = all(each.share < SPILL_SHARE for each in intrusions) and max(reaches) < SPILL_REACH
        # Beside a mark that fills its cell, the tip that pokes into a third cell is no mark of that cell's.
        claims = [
            each.cell
            for each, reach in zip(intrusions, reaches, strict=True)
            if reach > min(TIP_REACH, max(reaches) / 2)
        ]
        self.cells = claims + ([self.owner] if self.owner >= 0 else [])
        self.partings: list[Parting] = []

    def cut_on_the_rule(self) -> list[Mark]:
        return self._cut((0.0,))

    def cut_beside_the_rule(self) -> list[Mark]:
        return self._cut(OTHER_CUTS_MM)

    def told_apart(self, whole: Mark | None) -> Parting | None:
        """A parting into clear marks that no other contradicts, once the parts are named."""
        if self.owner < 0:
            return None
        clear = [parts for parts in self.partings if len(parts) > 1 and all(starmap(self._is_clear, parts.items()))]
        readings = {tuple((cell, mark.kind) for cell, mark in parts.items()) for parts in clear}
        if len(readings) != 1:
            return None
        # An arm cut off any mark is a bar, so a bar does not outweigh a clear reading of the whole.
        return None if whole and whole.kind and any(mark.kind == "bar" for mark in clear[0].values()) else clear[0]

    def _is_clear(self, cell: int, mark: Mark) -> bool:
        """A part that reaches the middle of another cell has taken a stroke of that cell's mark."""
        abroad = (mark.crop > 0) & (self.zone.cell_at[mark.window] != cell)
        return bool(mark.kind and self.zone.depth[mark.window][abroad].max(initial=0) < MIDDLE_DEPTH)

    def _reach(self, cell: int) -> float:
        """The share of the way across a cell that the blot gets, coming from its owner."""
        blot, rect = self.zone.rect(*self._blots.boxes[:, self.blot].tolist()), self.zone.cells[cell].rect
        shares = [
            (min(blot[axis] + blot[2 + axis], rect[axis] + rect[2 + axis]) - max(blot[axis], rect[axis]))
            / rect[2 + axis]
            for axis in (0, 1)
        ]
        apart = abs(self.zone.centres[cell] - self.zone.centres[self.owner]) > self.zone.sizes[cell] / 2
        return min((share for share, away in zip(shares, apart, strict=True) if away or self.owner < 0), default=1.0)

    def _cut(self, shifts: tuple[float, ...]) -> list[Mark]:
        spread = np.ptp(self.zone.centres[self.cells], axis=0)
        toward = np.eye(2, dtype=int)[spread.argmax()]
        partings = [
            {self.cells[group]: mark for group, mark in marks_of(self._part(toward * step), self.zone).items()}
            for step in (round(shift * self.zone.scale) for shift in shifts)
        ]
        self.partings += partings
        return [mark for parts in partings for mark in parts.values()]

    def _part(self, shift: np.ndarray) -> Blots:
        """The blot's pixels, grouped by position in `cells`, with the cells moved by `shift` pixels.

        Each cell starts from its largest connected piece. Those spread along the strokes until they meet, so an arm
        that enters the neighbour's cell stays with its own mark.
        """
        blots = self._blots
        members = np.flatnonzero(blots.labels == self.blot)
        left, top, width, height = blots.boxes[:, self.blot]
        xs, ys = blots.xs[members], blots.ys[members]
        cell_of_pixel = self.zone.cell_at.take((ys - shift[1]) * self.zone.shape[1] + xs - shift[0], mode="clip")
        places = (ys - top) * width + xs - left
        ink, claimed = np.zeros((2, height, width), np.uint8)
        for number, cell in enumerate(self.cells, 1):
            if len(own := places[cell_of_pixel == cell]):
                ink.put(own, 255)
                pieces = cv2.connectedComponents(ink)[1].take(own)
                claimed.put(own[pieces == np.bincount(pieces).argmax()], number)
                ink.put(own, 0)
        unclaimed = places[claimed.take(places) == 0]
        reach = 3
        while len(unclaimed):
            arrivals = cv2.dilate(claimed, box(reach)).take(unclaimed)
            claimed.put(unclaimed, arrivals)
            reach = 3 if arrivals.any() else reach + 2  # along the strokes first, and only then over gaps
            unclaimed = unclaimed[arrivals == 0] if claimed.any() else unclaimed[:0]
        return Blots(xs, ys, blots.values[members], (claimed.take(places).astype(np.intp) - 1).clip(0), len(self.cells))


def tangles_of(ownership: Ownership) -> list[Tangle]:
    by_blot: dict[int, list[Intrusion]] = defaultdict(list)
    for intrusion in ownership.intrusions:
        by_blot[intrusion.blot].append(intrusion)
    return [Tangle(ownership, blot, intrusions) for blot, intrusions in by_blot.items()]
