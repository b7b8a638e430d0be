"""How one person draws: where a mark lands, how large it is, and how a mistake is cancelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from ballotocr.layout.model import Cell, Rect
from ballotocr.marks.pen import one_of
from ballotocr.paper.rects import shared_height, shared_width
from ballotocr.paper.simulate.fills import FILLS, Fill
from ballotocr.paper.simulate.paper import Drawing, Paper, centred
from ballotocr.paper.simulate.pens import Pen
from ballotocr.shapes import BARS

Handwriting = Callable[[str, np.random.Generator], Drawing]
"""Gives a drawing of a shape, or of `other`."""

LARGEST_MARK, SMALLEST_MARK = 20, 3  # mm: a hand draws no larger for a larger cell, nor smaller for a smaller
SMALL_CELL = 5.6  # mm: people draw over a box that is smaller than this, rather than in it
MOST_OVERSHOOT = 3.0  # times a small box
ELBOW_ROOM = 1.5  # times the way to the next cell's middle: people draw no larger than this over a small box
THINNEST = 0.9  # of the pen's width: a picture of a mark is thickened to this when it is drawn small
MOST_MISS = 0.22  # of a cell's sides, from its middle to the mark's


@dataclass
class Hand:
    pen: Pen
    handwriting: Handwriting
    rng: np.random.Generator
    size: float  # of a cell's shorter side
    slant: float
    aim: np.ndarray  # the usual miss, in shares of a cell's sides
    density: float  # of a fill
    overshoot: float  # a mark's size over a small box's
    fill: Fill
    scatter: float = 0.08  # of the misses, in shares of a cell's sides
    widening: float = 1.0  # a mark's width over its height, where the cell has room
    cover: float = 1.0  # a fill's size over its target's
    tries: int = 3  # at a place that is clear of the last mark
    last_mark: Rect | None = field(default=None, init=False)

    @classmethod
    def of(cls, pen: Pen, handwriting: Handwriting, habits: np.random.Generator, strokes: np.random.Generator) -> Self:
        """An ordinary person's, drawn from `habits`."""
        (manner,) = habits.spawn(1)
        return cls(
            pen._replace(width=pen.width * habits.uniform(0.75, 1.25)),
            handwriting,
            strokes,
            size=habits.uniform(0.55, 0.95),
            slant=habits.normal(0, 0.06),
            aim=habits.normal(0, 0.06, 2),
            density=habits.uniform(0.7, 2),
            overshoot=0.68 * 3.8 ** manner.random() ** 1.2,
            fill=one_of(list(FILLS), manner, FILLS.values()),
        )

    def mark(self, paper: Paper, cell: Cell, shape: str, room: float) -> Paper:
        """`room` is the millimetres to the middle of the nearest other cell."""
        return self.draw(paper, cell, self.aimed(cell.rect, shape, room), shape)

    def spoil(self, paper: Paper, cell: Cell, shape: str, room: float) -> Paper:
        """Draws a doodle, or draws `shape` and cancels it."""
        rng, box = self.rng, self.aimed(cell.rect, shape, room)
        if "filled" in cell.contest.meanings:  # a scribble would be a vote, so it is crossed out
            span = max(cell.rect[2:]) + rng.uniform(3, 5.5)
            cross = [line * span + box.centre + rng.normal(0, 0.04 * span, (2, 2)) for line in centred(_CROSS)]
            return self.draw(paper, cell, cell.rect, "filled").drawn(cross, self._tip(cell.rect), rng)
        if rng.random() < 0.5:
            return self.draw(paper, cell, box, "other")
        if _is_small(cell.rect):
            return self.draw(self.draw(paper, cell, box, shape), cell, cell.rect, "filled")
        turns = int(rng.integers(7, 14))
        zigzag = np.column_stack([np.linspace(-0.5, 0.5, turns), np.resize([-0.45, 0.45], turns)])
        scribble = (zigzag + rng.normal(0, 0.05, zigzag.shape))[:, :: rng.choice([-1, 1])]
        return self.draw(paper, cell, box, shape).drawn([scribble * box[2:] + box.centre], self.pen, rng)

    def aimed(self, cell: Rect, shape: str, room: float) -> Rect:
        """Where the mark lands. People mostly, but not always, keep clear of the mark that they have just made."""
        for _ in range(self.tries):
            box, last = self._landing(cell, shape, room), self.last_mark
            if not last or min(shared_width(box, last), shared_height(box, last)) < -self.pen.width:
                break
        self.last_mark = box
        return box

    def draw(self, paper: Paper, cell: Cell, box: Rect, shape: str) -> Paper:
        pen = self._tip(box, 4 if shape == "filled" else 7)
        if shape == "filled":
            return paper.filled(box, pen, self.rng, self.density, self.fill, oval=cell.contest.target == "oval")
        drawing = self.handwriting(shape, self.rng)
        if isinstance(drawing, list):
            drawing = [line @ np.array([[box.width / box.height, 0], [-self.slant, 1]]) for line in drawing]
        else:
            drawing = _no_thinner(drawing, THINNEST * pen.width / box.height)
        span = box.width if isinstance(drawing, list) else box.height
        x, y = box.centre
        if _is_small(cell.rect) and shape in ("tick", "cross"):
            # The point of a large tick goes in the box, and so does the place where a cross's strokes meet.
            spare = max(0, 1 - min(cell.rect[2:]) / span)
            x, y = (x, y) - span * _anchor(drawing, shape) * (min(1, 1.3 * spare) if shape == "tick" else 1)
        return paper.marked(Rect(x - span / 2, y - span / 2, span, span), drawing, pen, self.rng, size=1)

    def _tip(self, box: Rect, strokes: int = 7) -> Pen:
        """People with a broad pen and little room draw with its tip, so that this many strokes fit side by side."""
        return self.pen._replace(width=min(self.pen.width, box.width / strokes))

    def _landing(self, cell: Rect, shape: str, room: float) -> Rect:
        """The mark's middle stays well inside the cell; its ends often do not."""
        misses = (self.aim + self.rng.normal(0, self.scatter, 2)).clip(-MOST_MISS, MOST_MISS)
        right, down = (misses * cell[2:]).tolist()
        if shape == "filled":
            share = self.cover * self.rng.uniform(0.8, 1.12)
            width, height, right, down = cell.width * share, cell.height * share, right / 3, down / 3
        elif _is_small(cell):
            width = height = self._span_over(cell, shape, room)
        else:
            span = min(cell.width, cell.height, LARGEST_MARK) * self.size * self.rng.uniform(0.8, 1.25)
            height = max(span, SMALLEST_MARK)
            width = max(height, min(height * self.widening, cell.width))
        x, y = cell.centre
        return Rect(x + right - width / 2, y + down - height / 2, width, height)

    def _span_over(self, cell: Rect, shape: str, room: float) -> float:
        side = (cell.width * cell.height) ** 0.5
        overshoot = min(self.overshoot * self.rng.uniform(0.85, 1.2), MOST_OVERSHOOT)
        if shape == "circle" and (overshoot > 1 or side < SMALLEST_MARK):  # around the box, since on it would not show
            return max(cell[2:]) + self.rng.uniform(1.6, 4)
        span = max(side * overshoot, 0.65 * SMALLEST_MARK)
        return min(max(span, SMALLEST_MARK) if shape in BARS else span, max(ELBOW_ROOM * room, SMALLEST_MARK))


def rooms_of(cells: Sequence[Cell]) -> list[float]:
    """For each cell, the millimetres to the middle of the nearest other."""
    centres = np.array([complex(*cell.rect.centre) for cell in cells])
    return [float(np.delete(abs(centres - centre), index).min(initial=np.inf)) for index, centre in enumerate(centres)]


def _is_small(cell: Rect) -> bool:
    return min(cell[2:]) < SMALL_CELL


def _no_thinner(picture: np.ndarray, share: float) -> np.ndarray:
    """With strokes of at least this share of its longer side."""
    picture = np.pad(cv2.resize(picture, None, fx=2, fy=2), 1)
    solid = (picture > picture.max() / 2).view(np.uint8)
    width = 4 * cv2.mean(cv2.distanceTransform(solid, cv2.DIST_L2, 3), solid)[0] - 2
    if (lacking := round(share * max(picture.shape) - width)) < 1:
        return picture
    return cv2.dilate(np.pad(picture, lacking // 2), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (lacking + 1,) * 2))


def _anchor(drawing: Drawing, shape: str) -> np.ndarray:
    """A tick's lowest point, or the middle of a cross's ink: from the drawing's middle, in shares of its size."""
    if isinstance(drawing, list):
        points = np.concatenate(centred(drawing))
    else:
        pixels = np.argwhere(drawing > drawing.max() / 2)[:, ::-1]
        points = (pixels + 0.5 - np.divide(drawing.shape[::-1], 2)) / max(drawing.shape)
    return points[points[:, 1].argmax()] if shape == "tick" else points.mean(axis=0)


_CROSS = [np.array([(0, 0), (1, 0.75)]), np.array([(1, 0), (0, 0.75)])]
