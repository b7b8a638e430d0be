"""The ink in one page's cells, before anything has been decided about it."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from ballotocr.ink.blank_check import check_sheet
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.mark import Mark, marks_of
from ballotocr.ink.windows import windows_of

PEN_RANK = 2 / 3  # among the marks by darkness: erasures and show-through are the paler ones
LEAST_PEN_SHARE = 0.35  # of the darkest print: with nothing darker on a sheet, its marks may all show from the back


class SheetInk:
    """Everything is by the page's index of the cell. `Evidence`, `CellInk` and `CellZone` say what the arrays hold."""

    def __init__(self, zones: Sequence[ZoneInk], marks: Sequence[dict[int, Mark]]) -> None:
        self.zones = zones
        self.marks = {ink.zone.indices[cell]: own[cell] for ink, own in zip(zones, marks, strict=True) for cell in own}
        self.evidence = check_sheet([ink.stencil.check for ink in zones], [ink.grey for ink in zones])
        order = np.argsort([index for ink in zones for index in ink.zone.indices])

        def joined(parts: Iterable[np.ndarray]) -> np.ndarray:
            return np.concatenate(list(parts))[order] if zones else np.empty(0)

        self.blank = joined(evidence.blank for evidence in self.evidence)
        whole = joined(ink.cells.whole for ink in zones)
        self.own = joined(ink.cells.own for ink in zones)
        self.clear = joined(ink.cells.clear for ink in zones)
        self.grazing = joined(ink.cells.grazing for ink in zones)
        self.lettered = joined(ink.stencil.lettered for ink in zones)
        self.small = joined(ink.zone.is_small for ink in zones)
        self.outlined = joined(ink.stencil.outlines.outlined(ink.shade) for ink in zones)
        self.listed = joined(ink.zone.listed for ink in zones)
        self.alike = joined(ink.zone.alike for ink in zones)
        self.whole_marks = {index: mark for index, mark in self.marks.items() if whole[index]}
        """Those that the shape model has a say in."""
        peaks = sorted(mark.peak for mark in self.marks.values())
        darkest = max((int(ink.shade.dark.max()) for ink in zones), default=0)
        usual = peaks[int(PEN_RANK * len(peaks))] if peaks else 1
        self.pen = max(usual, LEAST_PEN_SHARE * darkest)
        """The darkness of this voter's pen, of 255."""
        self.is_pale = bool(peaks) and usual < self.pen

    def windows(self, wanted: np.ndarray) -> tuple[list[int], np.ndarray]:
        """The cells where `wanted` is true, and the window of each. There must be one."""
        indices, windows = [], []
        for ink, evidence in zip(self.zones, self.evidence, strict=True):
            if cells := np.flatnonzero(wanted[ink.zone.indices]).tolist():
                indices += [ink.zone.indices[cell] for cell in cells]
                windows.append(windows_of(ink, evidence.excess, cells, self.pen))
        return indices, np.concatenate(windows)


def sheet_inks(pages: Sequence[Sequence[ZoneInk]]) -> list[SheetInk]:
    marks = iter(marks_of([(ink.cells.components, ink.zone) for zones in pages for ink in zones]))
    return [SheetInk(zones, list(islice(marks, len(zones)))) for zones in pages]
