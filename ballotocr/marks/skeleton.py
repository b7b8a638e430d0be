"""Thins marks to lines one pixel wide, and counts their pieces, end points, crossings and loops.

All tiles are stacked into one image, and every rule about a pixel's eight neighbours is a table of 256 entries.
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
_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_N, _NE, _E, _SE, _S, _SW, _W, _NW = _AROUND = (np.arange(256) >> np.arange(8)[:, None]) & 1


def _survives(side: np.ndarray) -> np.ndarray:
    """One of the two passes of Guo and Hall's thinning, which keeps end points and connections."""
    straight, diagonal = _AROUND[0::2], _AROUND[1::2]
    following = np.roll(straight, -1, axis=0)
    joins = ((1 - straight) & (diagonal | following)).sum(axis=0)
    pairs = np.minimum((straight | diagonal).sum(axis=0), (diagonal | following).sum(axis=0))
    return 1 - ((joins == 1) & (pairs >= 2) & (pairs <= 3) & (side == 0)).astype(np.uint8)


_PASSES = _survives((_S | _SW | 1 - _NW) & _W), _survives((_N | _NE | 1 - _SE) & _E)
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


def _thinned(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tiles' skeletons, one below another, and the code of each pixel's neighbours in them."""
    lines = np.array(ink.swapaxes(0, 1), order="C").reshape(SIDE, -1)  # side by side: OpenCV is faster on long rows
    codes = cv2.filter2D(lines, -1, _BITS)
    for survives in _PASSES * THINNING_ROUNDS:
        lines &= cv2.LUT(codes, survives)
        codes = cv2.filter2D(lines, -1, _BITS)
    lines, codes = (image.reshape(SIDE, -1, SIDE).swapaxes(0, 1).reshape(-1, SIDE) for image in (lines, codes))
    return lines, codes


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
    lines, codes = _thinned(ink)
    places, points, length = _spread_points(lines, count)
    _, ink_points, area = _spread_points(ink, count)

    owner, codes = places // AREA, codes.take(places)
    euler, ends = np.bincount(owner, _EULER.take(codes), count), np.bincount(owner, _IS_END.take(codes), count)
    labels, piece_of = cv2.connectedComponents(lines)
    owner_of_piece = np.zeros(labels, np.intp)
    owner_of_piece[piece_of.take(places).astype(np.intp)] = owner
    pieces = np.bincount(owner_of_piece[1:], minlength=count)

    centre = points.sum(axis=1, keepdims=True) / POINTS
    return Skeletons(points - centre, ink_points - centre, length, area, pieces, ends, pieces - euler, ends - 2 * euler)
