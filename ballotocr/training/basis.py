"""Draws a method's basis: each feature as the strokes whose edges it responds to."""

import cv2
import numpy as np

from ballotocr.marks.gradients import DIRECTIONS, ZONES

ZONE = 11  # pixels
COLUMNS = 12


def basis_picture(basis: np.ndarray) -> bytes:
    """A PNG with a panel for each row of `basis`. Positive weights are black, and negative ones red."""
    offsets = np.arange(ZONE) - ZONE // 2
    places = offsets + 1j * offsets[:, None]
    facing = np.exp(2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)[:, None, None]
    edges = (1.2 - np.abs((places / facing).real)).clip(0, 1)  # an edge runs across its gradient

    def panels(weights: np.ndarray) -> np.ndarray:
        drawn = np.einsum("ndrc,dyx->nrycx", weights.reshape(-1, DIRECTIONS, ZONES, ZONES), edges)
        return drawn.reshape(-1, ZONES * ZONE, ZONES * ZONE, 1)

    positive, negative = panels(basis.clip(0)), panels((-basis).clip(0))
    darkest = np.maximum(positive, negative).max(axis=(1, 2), keepdims=True) + 1e-12
    colours = (255 * (1 - (positive + negative * [1, 1, 0]) / darkest)).clip(0, 255).astype(np.uint8)
    framed = np.pad(colours, ((0, -len(basis) % COLUMNS), (1, 1), (1, 1), (0, 0)), constant_values=200)
    sheet = np.vstack([np.hstack(list(framed[start : start + COLUMNS])) for start in range(0, len(framed), COLUMNS)])
    return cv2.imencode(".png", sheet)[1].tobytes()
