"""Blots that reach well into several cells: one large mark, or marks that touch."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.mark import Mark, marks_of
from ballotocr.ink.ownership import MIDDLE_DEPTH, Intrusion, Ownership
from ballotocr.locate.pixels import box
from ballotocr.shapes import READINGS

SPILL_SHARE = 0.3  # of a blot's pixels may lie in another cell, and it is still plainly one mark
SPILL_REACH, TIP_REACH = 0.42, 0.3  # of the way across that cell
CUTS_MM = (0.0, -1.5, 1.5)  # from the rule, since marks seldom meet exactly on it
RULE_MM = 0.55  # each side of a rule, where it hides ink
CORE_SHARE = 0.45  # of a mark's darkest pixel: the strokes without their blur
GAP_MM = 0.55  # between strokes in one cell
CROSSING_MM = 1.5  # between where a slanting stroke goes under a rule and where it comes out
AGREEING_CUTS = 2
SLASH = READINGS.index("slash")

Parting = dict[int, Mark]
"""Each cell's share of a blot, by the zone's number for the cell."""


class Tangle:
    def __init__(self, ownership: Ownership, blot: int, intrusions: list[Intrusion]) -> None:
        self.zone, self._blots = ownership.zone, ownership.blots
        self.blot = blot
        self.area = self.zone.rect(*self._blots.boxes[:, blot].tolist())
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
        self._meeting: set[int] = set()

    @property
    def parts(self) -> list[Mark]:
        return [mark for parting in self.partings for mark in parting.values()]

    def cuts(self) -> list[Blots]:
        """The blot's pixels, grouped by position in `cells`: in several ways if the marks really meet."""
        points = self._blots.only(self.blot)
        xs, ys = self.zone.centres[self.cells].T.tolist()
        toward = np.array([1, 0] if max(xs) - min(xs) >= max(ys) - min(ys) else [0, 1])
        shifts = [toward * round(shift * self.zone.scale) for shift in CUTS_MM]
        at_the_rule = self._part(points, shifts[0])
        self._meeting = self._meet(at_the_rule)
        return [at_the_rule, *(self._part(points, shift) for shift in shifts[1:] if self._meeting)]

    def told_apart(self, whole: Mark | None) -> Parting:
        """The parts that can be counted."""
        if self.owner < 0:
            return {}
        clear = [{cell: mark for cell, mark in parts.items() if self._is_clear(cell, mark)} for parts in self.partings]
        complete = [parts for parts, cut in zip(clear, self.partings, strict=True) if 1 < len(parts) == len(cut)]
        # A ring that meets nothing is a circle, whatever it looks like together with its neighbour.
        lone_ring = not self._meeting and any(mark and mark.kind == "circle" for mark in (whole, *clear[0].values()))
        in_one = whole and whole.kind and not lone_ring
        if in_one:  # an arm cut off any mark is a bar, which does not outweigh a clear whole
            complete = [parts for parts in complete if all(mark.kind != "bar" for mark in parts.values())]
        sure = {}
        for cell in self.cells:
            readings, best = ([parts[cell] for parts in cuts if cell in parts] for cuts in (clear, complete))
            if not in_one and cell in clear[0] and cell not in self._meeting:
                sure[cell] = clear[0][cell]
            elif (best or not in_one or cell == self.owner) and self._holds(cell, readings, best):
                sure[cell] = (best or readings)[0]
        return sure

    def _meet(self, parts: Blots) -> set[int]:
        """The cells whose parts meet another: no paper shows between them, or a stroke may join them under a rule."""
        zone = self.zone
        places = parts.ys * zone.shape[1] + parts.xs
        off_rules = zone.depth.take(places) > RULE_MM / (zone.sizes[self.cells].min() / 2)
        cores = np.flatnonzero(off_rules & (parts.values > CORE_SHARE * parts.peaks.take(parts.labels)))
        left, top, width, height = self._blots.boxes[:, self.blot].tolist()
        in_box = (parts.ys[cores] - top) * width + parts.xs[cores] - left
        labels, cells = parts.labels[cores], zone.cell_at.take(places[cores])
        meeting = set()
        for group in range(parts.count - 1):  # the last has been tried against all the others
            own = labels == group
            for cell in set(cells[own].tolist()):
                elsewhere = np.ones((height, width), np.uint8)
                elsewhere.put(in_box[own & (cells == cell)], 0)
                gaps = cv2.distanceTransform(elsewhere, cv2.DIST_L2, cv2.DIST_MASK_5).take(in_box) / zone.scale
                if met := labels[~own & (gaps <= np.where(cells == cell, GAP_MM, CROSSING_MM))].tolist():
                    meeting |= {group, *met}
        return {self.cells[group] for group in meeting}

    def _holds(self, cell: int, readings: list[Mark], best: list[Mark]) -> bool:
        """Whether a cell's clear `readings` can be believed. The `best` are from cuts that left every part clear."""
        kinds = {mark.kind for mark in readings}
        if not best:  # no cut makes a circle or a cross out of something else
            return len(readings) >= AGREEING_CUTS and kinds in ({"circle"}, {"cross"})
        below = self.zone.centres[self.cells, 1].max() - self.zone.centres[cell, 1]
        if below > self.zone.sizes[cell, 1] / 2 and best[0].kind != "circle":
            # A slash, a tick and a cross differ at their lower ends, which are in the mark below.
            return len(kinds) == 1 and len(readings) >= AGREEING_CUTS and best[0].chances.argmax() != SLASH
        return len({mark.kind for mark in best}) == 1

    def _is_clear(self, cell: int, mark: Mark) -> bool:
        """A part that reaches the middle of another cell has taken a stroke of that cell's mark."""
        abroad = (mark.crop > 0) & (self.zone.cell_at[mark.window] != cell)
        return bool(mark.kind and self.zone.depth[mark.window][abroad].max(initial=0) < MIDDLE_DEPTH)

    def _reach(self, cell: int) -> float:
        """The share of the way across a cell that the blot gets, coming from its owner."""
        blot, rect = self.area, self.zone.cells[cell].rect
        shares = [
            (min(blot[axis] + blot[2 + axis], rect[axis] + rect[2 + axis]) - max(blot[axis], rect[axis]))
            / rect[2 + axis]
            for axis in (0, 1)
        ]
        apart = abs(self.zone.centres[cell] - self.zone.centres[self.owner]) > self.zone.sizes[cell] / 2
        return min((share for share, away in zip(shares, apart, strict=True) if away or self.owner < 0), default=1.0)

    def _part(self, blot: Blots, shift: np.ndarray) -> Blots:
        """The blot's pixels, grouped by position in `cells`, with the cells moved by `shift` pixels.

        Each cell starts from its largest connected piece. Those spread along the strokes until they meet, so an arm
        that enters the neighbour's cell stays with its own mark.
        """
        left, top, width, height = self._blots.boxes[:, self.blot].tolist()
        xs, ys = blot.xs, blot.ys
        cell_of_pixel = self.zone.cell_at.take((ys - shift[1]) * self.zone.shape[1] + xs - shift[0], mode="clip")
        places = (ys - top) * width + xs - left
        ink, claimed = np.zeros((2, height, width), np.uint8)
        for number, cell in enumerate(self.cells, 1):
            if len(own := places[cell_of_pixel == cell]):
                ink.put(own, 255)
                pieces = cv2.connectedComponents(ink)[1].take(own)
                claimed.put(own[pieces == np.bincount(pieces).argmax()], number)
                ink.put(own, 0)
        unclaimed, reach = places[claimed.take(places) == 0], 3
        while 0 < len(unclaimed) < len(places):
            arrivals = cv2.dilate(claimed, box(reach)).take(unclaimed)
            claimed.put(unclaimed, arrivals)
            unclaimed = unclaimed[arrivals == 0]
            reach = 3 if len(unclaimed) < len(arrivals) else reach + 2  # along the strokes first, and then over gaps
        return Blots(xs, ys, blot.values, np.maximum(claimed.take(places), 1, dtype=np.intp) - 1, len(self.cells))


def cut(tangles: Sequence[Tangle]) -> None:
    """Gives them their `parts`, which must be named before they are `told_apart`."""
    cuts = [(tangle, parts) for tangle in tangles for parts in tangle.cuts()]
    for (tangle, _), marks in zip(cuts, marks_of([(parts, tangle.zone) for tangle, parts in cuts]), strict=True):
        tangle.partings.append({tangle.cells[group]: mark for group, mark in marks.items()})


def tangles_of(ownership: Ownership, least_darkness: float) -> list[Tangle]:
    by_blot: dict[int, list[Intrusion]] = defaultdict(list)
    for intrusion in ownership.intrusions:
        if ownership.blots.peaks[intrusion.blot] >= least_darkness:
            by_blot[intrusion.blot].append(intrusion)
    return [Tangle(ownership, blot, intrusions) for blot, intrusions in by_blot.items()]
