"""A printed side and the ink on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ballotocr.layout.model import Rect
from ballotocr.marks import synthetic
from ballotocr.paper.simulate.fills import Fill, hatched
from ballotocr.paper.simulate.pens import PENS, Colour, InkLayer, Pen, trace, transfer
from ballotocr.paper.simulate.texture import Seed

MM_PER_INCH = 25.4
SEAL_RED = (215, 40, 50)

Drawing = list[np.ndarray] | np.ndarray
"""A mark at no particular place or size: (k, 2) polylines, or a picture (0 paper, brighter is darker ink)."""


@dataclass(frozen=True, eq=False)
class Paper:
    """Never changes: each method returns a new paper. Places are millimetres from the top-left corner."""

    printed: np.ndarray  # grey, 255 where there is no toner
    dpi: float
    inks: tuple[InkLayer, ...] = ()

    @property
    def per_mm(self) -> float:
        return self.dpi / MM_PER_INCH

    @property
    def size(self) -> tuple[float, float]:
        height, width = self.printed.shape
        return width / self.per_mm, height / self.per_mm

    def at(self, dpi: float) -> Self:
        """The print alone, at a lower resolution."""
        size = [round(side * dpi / MM_PER_INCH) for side in self.size]
        return type(self)(cv2.resize(self.printed, size, interpolation=cv2.INTER_AREA), dpi)

    def drawn(self, strokes: Sequence[ArrayLike], pen: Pen = PENS["black"], seed: Seed = 0) -> Self:
        """With polylines of (x, y) points drawn on it."""
        lines = [np.asarray(stroke, float) for stroke in strokes]
        return self._with(trace(lines, pen, self.per_mm, np.random.default_rng(seed)))

    def marked(
        self, cell: Rect, mark: str | Drawing, pen: Pen = PENS["black"], seed: Seed = 0, size: float = 0.7
    ) -> Self:
        """With a named shape or a drawing in the middle of `cell`, spanning `size` of the cell's shorter side."""
        rng = np.random.default_rng(seed)
        if isinstance(mark, str) and mark == "filled":
            return self.filled(cell, pen, rng)
        drawing = synthetic.strokes(mark, rng) if isinstance(mark, str) else mark
        span = size * min(cell.width, cell.height)
        if isinstance(drawing, np.ndarray):
            height, width = np.multiply(drawing.shape, span / max(drawing.shape))
            box = Rect(cell.centre[0] - width / 2, cell.centre[1] - height / 2, width, height)
            return self._with(transfer(drawing, box, pen, self.per_mm, rng))
        return self.drawn([line * span + cell.centre for line in centred(drawing)], pen, rng)

    def filled(
        self,
        cell: Rect,
        pen: Pen = PENS["black"],
        seed: Seed = 0,
        density: float = 1.5,
        fill: Fill = hatched,
        oval: bool = True,
    ) -> Self:
        """With `cell`, or the oval inside it, filled in. A `density` under 1 leaves paper between the strokes."""
        rng = np.random.default_rng(seed)
        passes = max(6, round(density * (cell.width + cell.height) / 2 / pen.width))
        strokes = (np.column_stack([line.real, line.imag]) for line in fill(passes, oval, rng))
        return self.drawn([line * cell[2:] / 2 + cell.centre for line in strokes], pen, rng)

    def sealed(self, centre: tuple[float, float], diameter: float = 40, colour: Colour = SEAL_RED) -> Self:
        """With a round official seal: a ring, lettering and a star."""
        side = round(diameter * self.per_mm)
        cover = np.zeros((side, side), np.uint8)
        middle = (side / 2, side / 2)
        for index, letter in enumerate("ELECTION BOARD"):
            origin = round(0.465 * side), round(0.17 * side)
            glyph = cv2.putText(np.zeros_like(cover), letter, origin, cv2.FONT_HERSHEY_SIMPLEX, side / 280, 255, 2)
            cover[cv2.warpAffine(glyph, cv2.getRotationMatrix2D(middle, 130 - 20 * index, 1), (side, side)) > 127] = 255
        cv2.circle(cover, (side // 2, side // 2), round(0.48 * side), 255, round(0.8 * self.per_mm), cv2.LINE_AA)
        star = np.resize([0.16, 0.06], 10) * side * np.exp(1j * np.pi * (np.arange(10) / 5 - 0.5))
        cv2.fillPoly(cover, [(np.column_stack([star.real, star.imag]) + middle).astype(np.int32)], 255, cv2.LINE_AA)
        box = Rect(centre[0] - diameter / 2, centre[1] - diameter / 2, diameter, diameter)
        return self._with(transfer(cover, box, Pen(0, colour, fade=0.35), self.per_mm, np.random.default_rng(0)))

    def _with(self, ink: InkLayer) -> Self:
        return replace(self, inks=(*self.inks, ink))


def centred(strokes: list[np.ndarray]) -> list[np.ndarray]:
    """The strokes moved to the origin and scaled so that their longer side is 1."""
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    return [(line - (low + high) / 2) / max((high - low).max(), 1e-9) for line in strokes]
