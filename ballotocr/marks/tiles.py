"""Brings marks of any size to one size, so that a sheet's marks are one array."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.shapes import SHAPES

NAMES = (*SHAPES, "other")
"""What a model can call a mark: READINGS without `blank`, in the same order."""

SIDE = 32  # pixels
SPAN = 28  # pixels along a mark's longer side; the margin keeps filters from reaching into the next tile


def tight(ink: np.ndarray) -> np.ndarray:
    """The least rectangle that holds all the ink: one pixel if there is none."""
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + (height or 1), x : x + (width or 1)]


def to_tiles(marks: Sequence[np.ndarray]) -> np.ndarray:
    """(n, SIDE, SIDE) uint8: each mark centred, with its proportions and darkness kept."""
    tiles = np.zeros((len(marks), SIDE, SIDE), np.uint8)
    for tile, mark in zip(tiles, marks, strict=True):
        height, width = mark.shape
        while max(height, width) > 1.7 * SPAN:  # beyond this, linear interpolation steps over thin strokes
            height, width = (height + 1) // 2, (width + 1) // 2
            mark = cv2.resize(mark, (width, height))
        scale = SPAN / max(height, width)
        height, width = round(height * scale) or 1, round(width * scale) or 1
        top, left = (SIDE - height) // 2, (SIDE - width) // 2
        cv2.resize(mark, (width, height), tile[top : top + height, left : left + width])
    return tiles


def peaks(tiles: np.ndarray) -> np.ndarray:
    """(n, 1, 1): each tile's darkest ink. Features are relative to it, since a pencil is far lighter than a pen."""
    return tiles.max(axis=(1, 2), keepdims=True, initial=1)
