"""Thins marks to lines one pixel wide, and counts their pieces, end points, crossings and loops.

All tiles are stacked into one image. For thinning, a row of a tile is the bits of one number; for counting, a rule
about a pixel's eight neighbours is a table of 256 entries.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.marks.tiles import SIDE, peaks

INK = 0.3  # of a mark's darkest pixel: low enough to keep the thin end of a stroke
THINNING_ROUNDS = 3  # each peels a pixel from both sides; what is thicker than that is no pen stroke
POINTS = 64  # taken from each skeleton: all of a cross, and most of a circle
AREA = SIDE * SIDE

# Bit k of a pixel's code is its k-th neighbour, clockwise from the north.
_BITS = 1 << np.arange(8, dtype=np.uint8)[:, None]
_STEPS = np.array([-SIDE, 1 - SIDE, 1, SIDE + 1, SIDE, SIDE - 1, -1, -SIDE - 1])[:, None]
_AROUND = (np.arange(256) >> np.arange(8)[:, None]) & 1
_N, _NE, _W, _NW = _AROUND[[0, 1, 6, 7]]
_IS_END = (((np.roll(_AROUND, 1, axis=0) < _AROUND).sum(axis=0) == 1) & (_AROUND.sum(axis=0) <= 2)).astype(float)
_EULER = ((1 - (_W | _NW | _N | _NE)) - (_NE & (1 - _N) & (_W | _NW))).astype(float)
"""Summed over the ink, pieces less loops: a pixel that starts a piece adds one, and one that joins two takes one."""
_POINT = (np.arange(AREA) % SIDE + 1j * (np.arange(AREA) // SIDE)).astype(np.complex64)
_ODD_NUMBERS = np.arange(1, 2 * POINTS, 2)


class Skeletons(NamedTuple):
    """Each field has a row for each mark."""

    points: np.ndarray  # (n, POINTS) complex pixel positions on the skeleton, about their mean, y down
    ink: np.ndarray  # the same for the whole width of the strokes
    length: np.ndarray  # pixels in the skeleton
    area: np.ndarray  # pixels of ink
    pieces: np.ndarray
    ends: np.ndarray
    loops: np.ndarray
    forks: np.ndarray  # a T or Y counts one, and a crossing two


def _peel(rows: np.ndarray, from_the_east: bool) -> None:
    """One of the two passes of Guo and Hall's thinning, which keeps end points and connections."""
    east, west = rows >> 1, rows << 1
    straight = n, e, s, w = rows[:-2], east[1:-1], rows[2:], west[1:-1]
    diagonal = ne, se, sw, nw = east[:-2], east[2:], west[2:], west[:-2]
    before = [side | corner for side, corner in zip(straight, diagonal, strict=True)]
    after = [corner | side for corner, side in zip(diagonal, (e, s, w, n), strict=True)]
    one_join, two_joins, _ = _at_least(*(~side & pair for side, pair in zip(straight, after, strict=True)))
    (_, two_before, all_before), (_, two_after, all_after) = _at_least(*before), _at_least(*after)
    sheltered = (n | ne | ~se) & e if from_the_east else (s | sw | ~nw) & w
    rows[1:-1] &= ~(one_join & two_before & two_after) | two_joins | (all_before & all_after) | sheltered


def _at_least(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bits that are set in at least one of these, in at least two, and in all four."""
    either, both = (a | b, c | d), (a & b, c & d)
    return either[0] | either[1], both[0] | both[1] | (either[0] & either[1]), both[0] & both[1]


def _thinned(ink: np.ndarray) -> np.ndarray:
    """The tiles' skeletons, one below another."""
    rows = np.packbits(ink, bitorder="little").view("<u4")
    for from_the_east in (False, True) * THINNING_ROUNDS:
        _peel(rows, from_the_east)
    return np.unpackbits(rows.view(np.uint8), bitorder="little").reshape(-1, SIDE)


def _spread_points(image: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places of the ink; for each tile POINTS of them, repeated or thinned out evenly; and how many it has."""
    places = np.flatnonzero(image.view(bool))
    bounds = places.searchsorted(np.arange(0, (count + 1) * AREA, AREA))
    sizes = bounds[1:] - bounds[:-1]
    picks = bounds[:-1, None] + _ODD_NUMBERS * sizes[:, None] // (2 * POINTS)
    picks[sizes == 0] = -1
    return places, _POINT.take(np.append(places, 0).take(picks) & (AREA - 1)), sizes


def skeletons(tiles: np.ndarray) -> Skeletons:
    count, ink = len(tiles), (tiles > (peaks(tiles) * INK).astype(np.uint8)).view(np.uint8)
    lines = _thinned(ink)
    places, points, length = _spread_points(lines, count)
    _, ink_points, area = _spread_points(ink, count)

    owner, codes = places // AREA, (_BITS * lines.take(places + _STEPS)).sum(axis=0, dtype=np.uint8)
    euler, ends = np.bincount(owner, _EULER.take(codes), count), np.bincount(owner, _IS_END.take(codes), count)
    labels, piece_of = cv2.connectedComponents(lines)
    owner_of_piece = np.zeros(labels, np.intp)
    owner_of_piece[piece_of.take(places).astype(np.intp)] = owner
    pieces = np.bincount(owner_of_piece[1:], minlength=count)

    centre = points.sum(axis=1, keepdims=True) / POINTS
    return Skeletons(points - centre, ink_points - centre, length, area, pieces, ends, pieces - euler, ends - 2 * euler)
