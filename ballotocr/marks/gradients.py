"""Describes a mark by which way the edges of its ink face, and where: the input of the NMF stage."""

import cv2
import numpy as np

from ballotocr.marks.tiles import SIDE, peaks

DIRECTIONS = 8
ZONES = 8  # along each side of a tile
FULL_INK = 0.75  # of a mark's darkest pixel: strokes are lighter than the places where they cross
LENGTH = DIRECTIONS * ZONES * ZONES

_CENTRES = (np.arange(ZONES) + 0.5) * SIDE / ZONES - 0.5
_POOL = np.exp(-0.5 * ((np.arange(SIDE) - _CENTRES[:, None]) / (0.45 * SIDE / ZONES)) ** 2).astype(np.float32)
"""(ZONES, SIDE) weights. Neighbouring zones overlap, so that a small shift makes a small change."""
_POOL_ACROSS = _POOL.T.copy()


def histograms(tiles: np.ndarray) -> np.ndarray:
    """(n, LENGTH) square-rooted gradient histograms of unit length, ordered by direction, row and column."""
    mosaic = np.minimum(tiles, (peaks(tiles) * FULL_INK).astype(np.uint8)).reshape(-1, SIDE)
    east, south = (slopes.astype(np.float32) for slopes in cv2.spatialGradient(mosaic))
    # Each gradient is split between the axis and the diagonal on either side of it, which needs no angles.
    axes = np.stack([east, south, -east, -south, east])
    planes = np.empty((4, 2, *mosaic.shape), np.float32)
    np.subtract(axes[:4], np.abs(axes[1:]), out=planes[:, 0])
    np.minimum(axes[:4], axes[1:], out=planes[:, 1])
    planes[:, 1] *= np.float32(np.sqrt(2))
    np.maximum(planes, 0, out=planes)
    pooled = _POOL @ planes.reshape(-1, SIDE, SIDE) @ _POOL_ACROSS
    sums = pooled.reshape(DIRECTIONS, len(tiles), -1).swapaxes(0, 1).reshape(len(tiles), LENGTH)
    return np.sqrt(sums / (sums.sum(axis=1, keepdims=True) + 1e-6))
