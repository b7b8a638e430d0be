"""Thins marks to lines one pixel wide, and counts their pieces, end points, crossings and loops.

All tiles are stacked into one image, and every rule about a pixel's eight neighbours is a table of 256 entries.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.marks.tiles import SIDE

INK = 100  # of 255: low enough to keep the thin end of a stroke
THINNING_ROUNDS = 3  # each peels a pixel from both sides; what is thicker than that is no pen stroke
SPUR = 2  # pixels: a shorter branch is a rough edge, not an end point
POINTS = 64  # taken from each skeleton: all of a cross, and most of a circle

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
_IS_END = (((np.roll(_AROUND, 1, axis=0) < _AROUND).sum(axis=0) == 1) & (_AROUND.sum(axis=0) <= 2)).astype(np.uint8)
_EULER = ((1 - (_W | _NW | _N | _NE)) - (_NE & (1 - _N) & (_W | _NW))).astype(np.int8)
"""Summed over the ink, pieces less loops: a pixel that starts a piece adds one, and one that joins two takes one."""
_PLACE = ((np.arange(SIDE * SIDE) % SIDE) + 1j * (np.arange(SIDE * SIDE) // SIDE)).astype(np.complex64)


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


def _codes(lines: np.ndarray) -> np.ndarray:
    return cv2.filter2D(lines, -1, _BITS)


def _thinned(ink: np.ndarray) -> np.ndarray:
    """The tiles' skeletons, one below another."""
    lines = np.array(ink.swapaxes(0, 1), order="C").reshape(SIDE, -1)  # side by side: OpenCV is faster on long rows
    for survives in _PASSES * THINNING_ROUNDS:
        lines &= cv2.LUT(_codes(lines), survives)
    return lines.reshape(SIDE, -1, SIDE).swapaxes(0, 1).reshape(-1, SIDE)


def _spread_points(places: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """POINTS of each tile's places, repeated or thinned out evenly, and how many places each tile has."""
    bounds = np.searchsorted(places, np.arange(count + 1) * SIDE**2)
    sizes = bounds[1:] - bounds[:-1]
    picks = bounds[:-1, None] + np.arange(1, 2 * POINTS, 2) * sizes[:, None] // (2 * POINTS)
    return _PLACE[np.append(places, 0)[picks] & (SIDE**2 - 1)] * (sizes[:, None] > 0), sizes


def skeletons(tiles: np.ndarray) -> Skeletons:
    count, ink = len(tiles), (tiles > INK).view(np.uint8)
    lines = _thinned(ink)
    places = np.flatnonzero(lines.view(bool))
    owner = places // SIDE**2
    points, length = _spread_points(places, count)
    ink_points, area = _spread_points(np.flatnonzero(ink.view(bool)), count)

    labels, piece_of = cv2.connectedComponents(lines, ltype=cv2.CV_32S)
    owner_of_piece = np.zeros(labels, np.intp)
    owner_of_piece[piece_of.ravel()[places]] = owner
    pieces = np.bincount(owner_of_piece[1:], minlength=count)

    codes = _codes(lines)
    euler = np.bincount(owner, _EULER[codes.ravel()[places]], count).astype(np.intp)
    for _ in range(SPUR):
        lines &= ~cv2.LUT(codes, _IS_END)
        codes = _codes(lines)
    ends = np.bincount(owner, _IS_END[codes.ravel()[places]] & lines.ravel()[places], count).astype(np.intp)
    centre = points.sum(axis=1, keepdims=True) / POINTS
    return Skeletons(points - centre, ink_points - centre, length, area, pieces, ends, pieces - euler, ends - 2 * euler)
