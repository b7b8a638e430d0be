"""New ink that an official put on the page: a round seal in any colour, or an imprinted number."""

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.seals import SIZES_MM
from ballotocr.locate.zones import Zone

RIM_SHARE = 0.94  # of the radius; no hand draws a circle this true
RIM_SECTORS, LEAST_RIM = 48, 0.8
DIGIT_MM = (1.5, 7.0)  # tall
ALIGNED_MM = 0.5  # between the tops, and between the feet, of a number's digits
LEAST_DIGITS = 4


def stamped(blots: Blots, zone: Zone) -> np.ndarray:
    """Which blots are part of either."""
    return (
        _in_round_seals(blots, zone)
        | _in_numbers(blots.boxes / zone.scale)
        | _in_numbers(blots.boxes[[1, 0, 3, 2]] / zone.scale)
    )


def _in_round_seals(blots: Blots, zone: Zone) -> np.ndarray:
    sizes = blots.boxes[2:] / zone.scale
    centres = (blots.boxes[:2] + blots.boxes[2:] / 2).T @ [1, 1j]
    inside = np.zeros(blots.count, bool)
    for label in np.flatnonzero(((sizes > SIZES_MM[0]) & (sizes < SIZES_MM[1])).all(axis=0)):
        points = np.column_stack([blots.xs, blots.ys])[blots.labels == label].astype(np.float32)
        centre, radius = cv2.minEnclosingCircle(points)
        spokes = points @ [1, 1j] - complex(*centre)
        sectors = np.angle(spokes[abs(spokes) > RIM_SHARE * radius]) * RIM_SECTORS // (2 * np.pi)
        if len(np.unique(sectors)) > LEAST_RIM * RIM_SECTORS:
            inside |= (abs(centres - complex(*centre)) < radius) & (blots.extents < 2.1 * radius)
    return inside


def _in_numbers(boxes: np.ndarray) -> np.ndarray:
    """Blots in a level run of equal height. Digits that have run together count by their length."""
    digits = np.flatnonzero((boxes[3] > DIGIT_MM[0]) & (boxes[3] < DIGIT_MM[1]))
    left, top, width, height = boxes[:, digits]
    aligned = (abs(top - top[:, None]) < ALIGNED_MM) & (abs(height - height[:, None]) < ALIGNED_MM)
    near = aligned & (abs(left - left[:, None]) < 1.3 * LEAST_DIGITS * height)
    found = np.zeros(boxes.shape[1], bool)
    found[digits] = (near.sum(axis=1) > 1) & (near @ np.maximum(width / height, 1) >= LEAST_DIGITS)
    return found
