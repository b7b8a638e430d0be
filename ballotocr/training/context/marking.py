"""Marks a page for training: in every cell, in many hands, and with all that may pass for a mark or hide one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Cell, Rect
from ballotocr.marks import synthetic
from ballotocr.marks.pen import one_of
from ballotocr.marks.tiles import NAMES, tight
from ballotocr.paper.simulate.damage import Damage
from ballotocr.paper.simulate.hand import Hand, rooms_of
from ballotocr.paper.simulate.paper import Drawing, Paper
from ballotocr.paper.simulate.pens import Pen
from ballotocr.training.corpus import pick_samples
from ballotocr.training.render import MIRRORED, distortion
from ballotocr.training.samples import Sample

Rng = np.random.Generator

DRAWN = {"tick": 19, "circle": 13, "cross": 16, "slash": 11, "backslash": 6, "dash": 7, "filled": 3, "other": 25}
FILLED = {"tick": 9, "circle": 2, "cross": 9, "slash": 3, "backslash": 1.5, "dash": 2, "filled": 66, "other": 9}
"""How often each shape is drawn: where a contest lists drawn shapes, and where it lists `filled`."""
CROWDED, CROWDED_MM = 0.45, 7.0  # fewer of an option's cells are marked where they are this close
PICKED_AT_ONCE = 100
ERASED, RUBBED_CLEAN, SHOWING_THROUGH = (0.2, 0.42), (0.02, 0.08), (0.06, 0.33)  # darkness, over that of the pen
INK, PENCIL, PALE = (15, 95), (70, 160), (160, 226)  # grey levels
FAVOURED = 0.7  # of the marks of a voter who keeps to one shape
EVEN_TICKS = 0.07  # of the ticks are a V, which the samples lack
UNSEEN_PEN = 0.17  # darkness over the print's: a sheet with nothing darker is for a person to judge
SLIPS = 0.012  # share of the cells with each of: a mark astride a rule, and an erasure


class Truth(NamedTuple):
    mark: str  # one of READINGS
    doubt: str = ""  # one of DOUBTS


class VariedHandwriting:
    """People's marks and synthetic ones, each turned and stretched a little."""

    def __init__(self, samples: Sequence[Sample], rng: Rng) -> None:
        self._picks = {shape: _endless_picks(samples, shape, rng) for shape in NAMES}

    def __call__(self, shape: str, rng: Rng) -> Drawing:
        sample = next(self._picks[shape])
        drawing = sample.mark if sample else synthetic.strokes(shape, rng)
        if shape == "tick" and rng.random() < EVEN_TICKS:
            drawing = [np.array([(0, rng.uniform(0, 0.25)), (rng.uniform(0.2, 0.5), 1), (rng.uniform(0.7, 1.1), 0)])]
        mirrored = sample and (sample.shape != shape or (MIRRORED.get(shape) == shape and rng.random() < 0.5))
        matrix = distortion(shape, rng) * [-1 if mirrored else 1, 1]
        if isinstance(drawing, list):
            return [stroke @ matrix.T for stroke in drawing]
        side = 2 * max(drawing.shape)
        shift = side / 2 - matrix @ drawing.shape[::-1] / 2
        turned = cv2.warpAffine(drawing, np.column_stack([matrix, shift]), (side, side))
        return tight(turned)


def _endless_picks(samples: Sequence[Sample], shape: str, rng: Rng) -> Iterator[Sample | None]:
    while True:
        yield from pick_samples(samples, shape, PICKED_AT_ONCE, rng)


def mark_page(
    paper: Paper, cells: Sequence[Cell], handwriting: VariedHandwriting, damage: Damage, rng: Rng
) -> tuple[Paper, list[Truth]]:
    """With no ink so pale that a scan with this `damage` would lose it."""
    one_bit = damage.mode == "bitonal"
    hand = _hand(handwriting, one_bit, one_bit or damage.contrast < 0.75 or damage.brightness > 1.03, rng)
    pen, rooms = hand.pen, rooms_of(cells)
    marked = one_of([rng.uniform(0.6, 1), rng.uniform(0.25, 0.6), rng.uniform(0, 0.1)], rng, [0.72, 0.23, 0.05])
    restless, showing = rng.random() < 0.4, rng.uniform(0.1, 0.6) * (rng.random() < 0.13 and not one_bit)
    favourite = one_of(["tick", "cross", "circle", ""], rng, [13, 15, 6, 66])
    back = _paler(pen._replace(width=rng.uniform(0.4, 1.2), smear=rng.uniform(0.15, 0.45)), SHOWING_THROUGH, rng)
    doubt = "faint" if pen.colour[0] > 255 * (1 - UNSEEN_PEN) else ""
    truths: dict[int, Truth] = {}
    for index, (cell, room) in enumerate(zip(cells, rooms, strict=True)):
        if rng.random() < showing:
            paper = replace(hand, pen=back).mark(paper, _somewhere_near(cell, rng), _listed_shape(cell, rng), room)
        if index in truths:
            continue
        if restless:
            hand = _restless(hand, pen, one_bit, rng)
        slip, truth = rng.random() / SLIPS, Truth("blank")
        if slip < 1 and (other := _next_to(cell, cells, index)) and other not in truths:
            truth = truths[other] = Truth(one_of(["tick", "cross", "circle"], rng), "touching")
            paper = hand.draw(paper, cell, _astride(cell.rect, cells[other].rect, rng), truth.mark)
        elif 1 < slip < 2 and marked > 0.2 and not one_bit and pen.colour[0] < PENCIL[1]:
            paper, truth = _erased(paper, cell, room, replace(hand, pen=pen), rng)
        elif rng.random() < marked * (CROWDED if cell.column and room < CROWDED_MM else 1):
            truth = Truth(_shape(cell, favourite, rng), doubt)
            if truth.mark == "other" and rng.random() < (0.93 if _is_to_fill(cell) else 0.45):
                paper = hand.spoil(paper, cell, _listed_shape(cell, rng), room)
            else:
                paper = hand.mark(paper, cell, truth.mark, room)
        elif 2 < slip < 6:  # the pen only rested here
            dot = rng.uniform(cell.rect[:2], (cell.rect.right, cell.rect.bottom)) + rng.normal(0, 0.1, (2, 2))
            paper = paper.drawn([dot], hand.pen, rng)
        truths[index] = truth
    return paper, [truths[index] for index in range(len(cells))]


def _hand(handwriting: VariedHandwriting, one_bit: bool, dark: bool, rng: Rng) -> Hand:
    level = rng.uniform(*one_of([INK, PENCIL, PALE], rng, [68, 25 * (not one_bit), 7 * (not dark)]))
    grain = rng.uniform(0.1, 0.4 if one_bit else 0.55) if level > PENCIL[0] and rng.random() < 0.7 else 0
    width = (0.3 if one_bit else 0.24) * 2.2 ** rng.random() if rng.random() < 0.85 else rng.uniform(0.7, 1.2)
    pen = Pen(width, (int(level),) * 3, rng.uniform(0.05, 0.3 if one_bit else 0.45), grain)
    hand = replace(Hand.of(pen, handwriting, rng, rng), density=0.4 * 6 ** rng.random(), tries=one_of([1, 3], rng))
    if rng.random() < 0.3:  # a scribble that keeps clear of the outline
        hand = replace(hand, cover=rng.uniform(0.68, 0.95))
    if rng.random() < 0.1:  # from corner to corner
        return replace(hand, size=rng.uniform(1, 1.2), aim=hand.aim / 3, scatter=0.04, widening=1.6, tries=1)
    widening = rng.uniform(1, 1.5) if rng.random() < 0.2 else 1
    return replace(hand, size=rng.uniform(0.45, 1.1), scatter=rng.uniform(0.04, 0.13), widening=widening)


def _restless(hand: Hand, pen: Pen, one_bit: bool, rng: Rng) -> Hand:
    """For one mark, as if it had its own writer and pen. A change of pressure can look like that."""
    palest = 0.85 if one_bit or pen.colour[0] > PENCIL[1] else 0.55
    return replace(
        hand,
        pen=_paler(pen._replace(width=pen.width * rng.uniform(0.65, 1.5)), (palest, 1), rng),
        size=rng.uniform(0.45, 1.05),
        overshoot=0.7 * 3.6 ** rng.random(),
        aim=np.array([rng.uniform(-0.3, 0.3), rng.normal(0, 0.08)]),
    )


def _erased(paper: Paper, cell: Cell, room: float, hand: Hand, rng: Rng) -> tuple[Paper, Truth]:
    shape, shows = _listed_shape(cell, rng), rng.random() < 0.7
    rubbed = hand.pen._replace(smear=rng.uniform(0, 0.1) if shows else 0.3, grain=rng.uniform(0, 0.3))
    paper = replace(hand, pen=_paler(rubbed, ERASED if shows else RUBBED_CLEAN, rng)).mark(paper, cell, shape, room)
    return paper, Truth(shape, "faint") if shows else Truth("blank")


def _is_to_fill(cell: Cell) -> bool:
    return "filled" in cell.contest.meanings


def _shape(cell: Cell, favourite: str, rng: Rng) -> str:
    if favourite and not _is_to_fill(cell) and rng.random() < FAVOURED:
        return favourite
    shares = FILLED if _is_to_fill(cell) else DRAWN
    return one_of(list(shares), rng, shares.values())


def _listed_shape(cell: Cell, rng: Rng) -> str:
    return one_of(list(cell.contest.meanings), rng)


def _paler(pen: Pen, shares: tuple[float, float], rng: Rng) -> Pen:
    level = round(255 - (255 - pen.colour[0]) * rng.uniform(*shares))
    return pen._replace(colour=(level, level, level))


def _somewhere_near(cell: Cell, rng: Rng) -> Cell:
    right, down = (rng.normal(0, 0.2, 2) * cell.rect[2:]).tolist()
    return cell._replace(rect=cell.rect._replace(x=cell.rect.x + right, y=cell.rect.y + down))


def _next_to(cell: Cell, cells: Sequence[Cell], index: int) -> int | None:
    """A later cell that shares a rule with this one."""
    x, y, width, height = cell.rect
    corners = (complex(x + width, y), complex(x, y + height))
    later = range(index + 1, min(index + 6, len(cells)))
    return next((at for at in later if min(abs(complex(*cells[at].rect[:2]) - z) for z in corners) < 0.1), None)


def _astride(first: Rect, second: Rect, rng: Rng) -> Rect:
    span = min(*first[2:], 12) * rng.uniform(0.7, 1.3)
    x, y = np.add(first.centre, second.centre) / 2 + rng.normal(0, 0.05 * span, 2)
    return Rect(x - span / 2, y - span / 2, span, span)
