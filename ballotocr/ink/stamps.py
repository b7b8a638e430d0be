"""New ink that an official put on the page: a round seal in any colour, or an imprinted number."""

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.seals import SIZES_MM
from ballotocr.imaging.zones import Zone

RIM_MM = 0.6  # from the circle; no hand draws a circle this true
RIM_SECTORS, LEAST_RIM = 48, 0.7  # print and the page's edge hide some
LEAST_ARC_MM = 12.0
OUTSIDE_SHARE = 0.1  # of a component's pixels may lie beyond the rim
DIGIT_MM = (1.5, 7.0)  # tall
ALIGNED_MM = 0.5  # between the tops, and between the feet, of a number's digits
LEAST_DIGITS, NUMBER_HEIGHTS = 4, 5.0  # so many digits, within so many times their height


def stamped(components: Components, zone: Zone, cut: np.ndarray) -> np.ndarray:
    """Which components are part of either. Those `cut` by a rule have not their own height."""
    boxes = components.boxes / zone.scale
    return _in_round_seals(components, zone) | _in_numbers(boxes, cut) | _in_numbers(boxes[[1, 0, 3, 2]], cut)


def _in_round_seals(components: Components, zone: Zone) -> np.ndarray:
    """Rules cut the rim into arcs, so each long component proposes a circle, which all the ink must then bear out."""
    places, inside = (components.xs + 1j * components.ys) / zone.scale, np.zeros(components.count, bool)
    for label in np.flatnonzero(components.extents > LEAST_ARC_MM * zone.scale):
        rim = components.labels == label
        for tolerance in (3 * RIM_MM, RIM_MM):
            centre, radius = _circle_through(places[rim])
            rim = (abs(abs(places - centre) - radius) < tolerance) | (rim & (tolerance > RIM_MM))
        sectors = np.unique(np.angle(places[rim] - centre) * RIM_SECTORS // (2 * np.pi))
        if SIZES_MM[0] < 2 * radius < SIZES_MM[1] and len(sectors) > LEAST_RIM * RIM_SECTORS:
            inside |= components.total(abs(places - centre) > radius + 3 * RIM_MM) < OUTSIDE_SHARE * components.areas
    return inside


def _circle_through(places: np.ndarray) -> tuple[complex, float]:
    terms = np.column_stack([2 * places.real, 2 * places.imag, np.ones(len(places))])
    x, y, rest = np.linalg.lstsq(terms, abs(places) ** 2, rcond=None)[0]
    return complex(x, y), float(abs(rest + x * x + y * y) ** 0.5)


def _in_numbers(boxes: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """Components in a level run of equal height. Digits that have run together count by their length, unless cut."""
    digits = np.flatnonzero((boxes[3] > DIGIT_MM[0]) & (boxes[3] < DIGIT_MM[1]) & ~(cut & (boxes[2] > boxes[3])))
    left, top, width, height = boxes[:, digits]
    aligned = (abs(top - top[:, None]) < ALIGNED_MM) & (abs(height - height[:, None]) < ALIGNED_MM)
    near = aligned & (abs(left - left[:, None]) < NUMBER_HEIGHTS * height)
    found = np.zeros(boxes.shape[1], bool)
    found[digits] = (near.sum(axis=1) > 1) & (near @ np.maximum(width / height, 1) >= LEAST_DIGITS)
    return found
