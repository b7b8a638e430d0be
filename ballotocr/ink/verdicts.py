"""What each cell holds: nothing, a fill, or a shape that the model names; and whether something casts doubt on it."""

from collections.abc import Sequence

from ballotocr.ink.candidates import Candidates
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.fill import fill_chances
from ballotocr.ink.habit import weigh_by_habit
from ballotocr.ink.mark import Mark, name_shapes
from ballotocr.ink.silhouette import silhouette
from ballotocr.ink.streaked import ends_in_a_streak
from ballotocr.ink.tangles import Tangle, cut
from ballotocr.layout.model import Cell
from ballotocr.layout.rects import grown, overlap
from ballotocr.marks.model import Model
from ballotocr.reading import CellReading
from ballotocr.shapes import READINGS

BLANK = CellReading(tuple(float(name == "blank") for name in READINGS))
DASH = READINGS.index("dash")

SMALL_MM, SMALL_SHARE = 2.8, 0.45  # a mark shorter than both, the second of its cell, may be a slip of the pen
LETTER_MM = 4.0  # a letter that shows through is smaller
RIM_MM, SEAL_RADIUS_MM, SEAL_LETTER_MM = 17.0, 20.0, 5.0  # of an official seal
MOST_SIZE = 2.6  # times its cell's longer side: anything larger is not a mark for one cell
SHALLOW_DEPTH = 0.5  # a mark that crosses a rule and gets no further in than this may be the end of a neighbour's


class Verdicts:
    """`marks` and `doubts` are by the page's index of the cell."""

    def __init__(self, candidates: Candidates, model: Model) -> None:
        """The candidates must have been named."""
        self.doubts: dict[int, str] = {}
        self._fills: dict[int, Mark] = {}
        self._faint = candidates.faint
        shapely = {index: mark for index, mark in candidates.ghosts.items() if mark.kind and mark.extent > LETTER_MM}
        self.marks = candidates.marks | shapely
        weigh_by_habit([*self.marks.values(), *candidates.parts], self.marks.values(), model.threshold)
        tangles = [tangle for tangle in candidates.tangles if not self._is_one_mark(tangle)]
        cut(slight := [tangle for tangle in tangles if tangle.slight])
        name_shapes([[part for tangle in slight for part in tangle.parts]], model)
        for tangle in tangles:
            self._settle(tangle)
        for ink in candidates.inks:
            self._weigh(ink)

    def readings(self, cells: Sequence[Cell]) -> tuple[CellReading, ...]:
        readings = [BLANK] * len(cells)
        for index, doubt in self.doubts.items():
            readings[index] = CellReading(BLANK.chances, doubt=doubt)
        for index, mark in self.marks.items():
            readings[index] = CellReading(
                tuple(mark.chances.tolist()),
                "structure" if mark.by_structure else "nmf",
                self._fills.get(index, mark).handwriting(cells[index].rect.centre),
                self.doubts.get(index, ""),
            )
        return tuple(readings)

    def _whole(self, tangle: Tangle) -> Mark | None:
        return self.marks.get(tangle.zone.indices[tangle.owner]) if tangle.owner >= 0 else None

    def _is_one_mark(self, tangle: Tangle) -> bool:
        whole = self._whole(tangle)
        return tangle.slight and whole is not None and bool(whole.kind or tangle.zone.fillable[tangle.owner])

    def _settle(self, tangle: Tangle) -> None:
        """Marks that touch are told apart, or all go to review."""
        indices = tangle.zone.indices
        taken = [cell for cell in tangle.cells if cell != tangle.owner and indices[cell] in self.marks]
        sure = {} if taken else tangle.told_apart(self._whole(tangle))
        parts = tangle.partings[0] | sure
        # A circle or a cross that stands apart is complete, so the blot holds no stroke of it.
        complete = {cell for cell in taken if self.marks[indices[cell]].kind in ("circle", "cross")}
        self.doubts |= {indices[cell]: "touching" for cell in {*parts, *taken} - {*sure, *complete}}
        self.marks |= {indices[cell]: mark for cell, mark in parts.items() if cell not in taken}
        if not sure:
            self._doubt_letters(tangle)

    def _doubt_letters(self, tangle: Tangle) -> None:
        """A long blot that cannot be parted may be the rim of a seal on a grey scan. Its C and O are no circles."""
        if max(tangle.area[2:]) > RIM_MM:
            around = grown(tangle.area, SEAL_RADIUS_MM)
            for index, cell in zip(tangle.zone.indices, tangle.zone.cells, strict=True):
                if index in self.marks and self.marks[index].extent < SEAL_LETTER_MM and overlap(around, cell.rect):
                    self.doubts.setdefault(index, "obscured")

    def _weigh(self, ink: ZoneInk) -> None:
        indices = ink.zone.indices
        self.doubts |= {indices[cell]: "faint" for cell in ink.cells.stumps if indices[cell] not in self.marks}
        self.doubts |= {indices[cell]: "obscured" for cell in ink.obscured}
        for cell, index in enumerate(indices):
            if mark := self.marks.get(index):
                if ink.zone.fillable[cell]:
                    mark.chances = fill_chances(mark, cell, ink.zone, ink.dark)
                    if READINGS[mark.chances.argmax()] == "filled":
                        self._fills[index] = silhouette(mark, ink.zone.cells[cell].rect, ink.dark)
                if doubt := self._doubt(mark, cell, ink):
                    self.doubts.setdefault(index, doubt)

    def _doubt(self, mark: Mark, cell: int, ink: ZoneInk) -> str:
        size = ink.zone.cells[cell].rect[2:]
        if mark.peak < self._faint:
            return "faint"
        if mark.extent < min(SMALL_MM, SMALL_SHARE * min(size)) and mark.kind not in ("tick", "cross"):
            return "faint"
        if mark.extent > MOST_SIZE * max(size) or (mark.kind == "bar" and _is_stub(mark, ink)):
            return "touching"
        if ink.zone.fillable[cell]:
            return ""
        slanting = mark.kind == "bar" and mark.chances.argmax() != DASH
        if slanting and ink.streaks is not None and ends_in_a_streak(mark, ink.streaks):
            return "obscured"
        if cell in ink.cells.crowded:
            return "extra-ink"
        # Only a circle runs along the rules for long enough to fall into pieces and still be plain.
        if cell in ink.cells.pieced and mark.kind not in ("circle", ""):
            return "faint"
        return ""


def _is_stub(mark: Mark, ink: ZoneInk) -> bool:
    depths = ink.zone.depth[mark.window][mark.crop > 0]
    return bool(depths.max() < SHALLOW_DEPTH and depths.min() < SHALLOW_DEPTH / 3)
