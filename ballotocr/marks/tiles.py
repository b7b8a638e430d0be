"""Brings marks of any size and darkness to one size and darkness, so that a sheet's marks are one array."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.shapes import SHAPES

NAMES = (*SHAPES, "other")
"""What a model can call a mark: READINGS without `blank`, in the same order."""

SIDE = 32  # pixels
SPAN = 28  # pixels along a mark's longer side; the margin keeps filters from reaching into the next tile
FULL_INK = 0.75  # of a mark's darkest pixel: strokes are lighter than the places where they cross


def tight(ink: np.ndarray) -> np.ndarray:
    """The least rectangle that holds all the ink."""
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width]


def to_tiles(marks: Sequence[np.ndarray]) -> np.ndarray:
    """(n, SIDE, SIDE) uint8: each mark centred with its proportions kept, and full ink at 255."""
    tiles = np.zeros((len(marks), SIDE, SIDE), np.uint8)
    for tile, mark in zip(tiles, marks, strict=True):
        height, width = mark.shape
        while max(height, width) > 1.7 * SPAN:  # beyond this, linear interpolation steps over thin strokes
            height, width = (height + 1) // 2, (width + 1) // 2
            mark = cv2.resize(mark, (width, height))
        scale = SPAN / max(height, width)
        height, width = round(height * scale) or 1, round(width * scale) or 1
        top, left = (SIDE - height) // 2, (SIDE - width) // 2
        tile[top : top + height, left : left + width] = cv2.resize(mark, (width, height))
    gain = np.float32(255 / FULL_INK) / tiles.max(axis=(1, 2), keepdims=True, initial=1)
    return np.minimum(tiles * gain, 255).astype(np.uint8)
