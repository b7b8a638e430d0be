"""What each cell holds: nothing, a fill, or a shape that the model names; and whether something casts doubt on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.fill import fill_chances
from ballotocr.ink.ownership import Intrusion, Ownership
from ballotocr.ink.untangle import part
from ballotocr.marks.model import IS_KIND, Model
from ballotocr.reading import CellReading, Handwriting
from ballotocr.shapes import READINGS

BLANK = CellReading(tuple(float(name == "blank") for name in READINGS))

DOT_MM = 1.9  # a pen that rested on the paper, blur included
SMALL_MM = 2.8  # a bar this short may be a slip of the pen
GHOST, FAINT = 30, 44  # darkness of 255: below the first is show-through; below the second a mark is doubtful
GHOST_SHARE, FAINT_SHARE = 0.25, 0.42  # the same, as shares of the voter's other marks
SPILL_SHARE, SPILL_DEPTH = 0.3, 0.85  # a mark may lean this far into an empty cell and still be plainly its own
MOST_SIZE = 2.6  # times its cell's longer side: anything larger is not a mark for one cell


@dataclass
class Mark:
    """One cell's ink."""

    crop: np.ndarray
    extent: float  # mm
    peak: int
    handwriting: Handwriting
    chances: np.ndarray = None  # type: ignore[assignment]
    by_structure: bool = True
    doubt: str = ""

    def reading(self) -> CellReading:
        stage = "structure" if self.by_structure else "nmf"
        return CellReading(tuple(self.chances.tolist()), stage, self.handwriting, self.doubt)  # type: ignore[arg-type]


def marks_of(blots: Blots, cells: Sequence[int], zone: CellZone) -> dict[int, Mark]:
    """The groups that are more than a dot, by the page's index of their cell. `cells` are the zone's, one a group."""
    groups = np.flatnonzero(blots.extents > DOT_MM * zone.scale)
    if not len(groups):
        return {}
    own = np.take(cells, groups)
    moments = blots.moments[:, groups]
    spreads = np.sqrt(moments[2:4].clip(0.05))
    places = (zone.to_mm(moments[:2].T) - zone.centres[own]).T
    hands = np.vstack([places, spreads / zone.scale, moments[4] / spreads.prod(axis=0)]).T.round(3).tolist()
    measures = zip((blots.extents[groups] / zone.scale).tolist(), blots.peaks[groups].tolist(), hands, strict=True)
    return {
        zone.indices[cell]: Mark(crop, extent, peak, Handwriting(*hand))
        for cell, crop, (extent, peak, hand) in zip(own.tolist(), blots.crops(groups), measures, strict=True)
    }


class Verdicts:
    def __init__(self, inks: Sequence[ZoneInk], model: Model) -> None:
        self._model = model
        self.marks: dict[int, Mark] = {}
        self.doubts: dict[int, str] = {}
        for ink in inks:
            zone = ink.ownership.zone
            self.marks |= marks_of(ink.marks, range(len(zone.cells)), zone)
        peaks = sorted(mark.peak for mark in self.marks.values())
        self._pen = peaks[len(peaks) * 2 // 3] if peaks else 0  # a voter uses one pen
        self.marks = {index: mark for index, mark in self.marks.items() if not self._is_ghost(mark)}
        self._name(list(self.marks.values()))
        self._untangle([ink.ownership for ink in inks])
        for ink in inks:
            self._weigh(ink)

    def readings(self, count: int) -> tuple[CellReading, ...]:
        readings = [BLANK] * count
        for index, doubt in self.doubts.items():
            if index in self.marks:
                self.marks[index].doubt = doubt
            else:
                readings[index] = CellReading(BLANK.chances, doubt=doubt)
        for index, mark in self.marks.items():
            readings[index] = mark.reading()
        return tuple(readings)

    def _is_ghost(self, mark: Mark) -> bool:
        return mark.peak < max(GHOST, min(GHOST_SHARE * self._pen, FAINT))

    def _name(self, marks: list[Mark]) -> None:
        if marks:
            for mark, chances, settled in zip(marks, *self._model.read([mark.crop for mark in marks]), strict=True):
                mark.chances, mark.by_structure = chances, settled

    def _is_clear(self, mark: Mark | None) -> bool:
        return mark is not None and (mark.chances[: len(IS_KIND)] @ IS_KIND).max() >= self._model.threshold

    def _untangle(self, ownerships: Sequence[Ownership]) -> None:
        """A blot in several cells is one mark if it reads as one, and several if each part does. Else all go to review."""
        tangles = []
        for ownership in ownerships:
            zone = ownership.zone
            by_blot: dict[int, list[Intrusion]] = defaultdict(list)
            for intrusion in ownership.intrusions:
                if zone.indices[intrusion.cell] not in self.marks:
                    by_blot[intrusion.blot].append(intrusion)
            for blot, intrusions in by_blot.items():
                owner = int(ownership.owners[blot])
                whole = self.marks.get(zone.indices[owner]) if owner >= 0 else None
                slight = all(each.share < SPILL_SHARE and each.depth < SPILL_DEPTH for each in intrusions)
                if slight and self._is_clear(whole):
                    continue
                cells = [each.cell for each in intrusions] + ([owner] if whole else [])
                parts = marks_of(part(ownership, blot, cells), cells, zone)
                parts = {index: mark for index, mark in parts.items() if not self._is_ghost(mark)}
                tangles.append((whole, parts))
        self._name([mark for _, parts in tangles for mark in parts.values()])
        for whole, parts in tangles:
            told_apart = whole and not self._is_clear(whole) and all(map(self._is_clear, parts.values()))
            self.marks |= parts
            if not told_apart:
                self.doubts |= dict.fromkeys(parts, "touching")

    def _weigh(self, ink: ZoneInk) -> None:
        zone = ink.ownership.zone
        for number, (index, cell) in enumerate(zip(zone.indices, zone.cells, strict=True)):
            if not (mark := self.marks.get(index)):
                continue
            if zone.fillable[number]:
                mark.chances = fill_chances(ink.marks, number, zone, mark.chances)
            if mark.peak < max(FAINT, FAINT_SHARE * self._pen):
                self.doubts.setdefault(index, "faint")
            elif mark.extent < min(SMALL_MM, 0.45 * min(cell.rect[2:])):
                self.doubts.setdefault(index, "faint")
            elif mark.extent > MOST_SIZE * max(cell.rect[2:]):
                self.doubts.setdefault(index, "touching")
