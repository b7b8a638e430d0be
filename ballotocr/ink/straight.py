"""Quick tests for a nearly level or upright line in a component, which may be a bar or part of a streak."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.geometry import sample
from ballotocr.imaging.pixels import box
from ballotocr.imaging.shade import Shade
from ballotocr.imaging.units import PagePoints, PixelsPerMm
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown

MOST_TILT = 11  # degrees: the paper's skew and a careless fold
TILTS = np.radians(np.arange(-MOST_TILT, MOST_TILT + 1))
DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in (*TILTS, *(TILTS + np.pi / 2))], np.float32)
SHORTEST_MM = 1.2  # a streak shows this much of itself inside an oval
THIN_MM = 0.4  # standard deviation across a component that is nothing but a line
MOST_POINTS = 600  # of a component, evenly taken
LONG_MM = 20.0
HALF_WIDTH_MM = 0.6
BEYOND_MM = np.arange(1.5, 10.0, 1.0, dtype=np.float32)  # past each end of a line, where it is looked for
FAINT_RANK, LEAST_DARKNESS = 5, 6  # all but this many of those places must be this dark, of 255
INNER_GATE_MM, OUTER_GATE_MM = 1.1, 2.5  # from a cell's outline
GATE_SHARE = 0.7  # of the least darkness of ink, since a fold fades in and out


class Line(NamedTuple):
    centre: PagePoints
    direction: np.ndarray
    length: float  # mm


def straight_and_thin(components: Components, scale: PixelsPerMm) -> np.ndarray:
    """Which components have a box no thicker than such a line would."""
    thickness = components.boxes[2:].min(axis=0) - components.extents * np.tan(np.radians(MOST_TILT))
    return (thickness < 4 * THIN_MM * scale) & (components.extents >= SHORTEST_MM * scale)


def longest_line(points: np.ndarray, scale: PixelsPerMm) -> Line | None:
    """The line that holds the most of these (n, 2) points, by a Hough transform."""
    if len(points) < SHORTEST_MM * scale:
        return None
    points = points[:: len(points) // MOST_POINTS + 1]
    distances = DIRECTIONS @ (points - points[0]).T.astype(np.float32)
    bins = ((distances - distances.min()) / HALF_WIDTH_MM).astype(np.intp)
    size = bins.max() + 1
    angle, peak = divmod(np.bincount((bins + size * np.arange(len(bins))[:, None]).ravel()).argmax(), size)
    line = points[abs(distances[angle] - distances[angle, bins[angle] == peak].mean()) < HALF_WIDTH_MM]
    direction = DIRECTIONS[(angle + len(TILTS)) % len(DIRECTIONS)]
    if np.ptp(line @ direction) > LONG_MM:  # a whole degree is too coarse over such a length
        direction = cv2.fitLine(line.astype(np.float32), cv2.DIST_HUBER, 0.2, 0.01, 0.001)[:2, 0]
    along = line @ direction
    start, end, centre = along.min(), along.max(), line.mean(axis=0)
    middle = (start + end) / 2 if end - start < LONG_MM else np.sort(along)[len(along) // 2]
    return Line(centre + (middle - centre @ direction) * direction, direction, float(end - start))


def runs_on(line: Line, zone: Zone, dark: np.ndarray) -> Line | None:
    """The line, turned to the direction in which it goes on past both its ends, if it does."""
    if line.length > LONG_MM:
        return line._replace(length=LONG_MM)  # its own middle part goes on
    steps = np.concatenate([-BEYOND_MM - line.length / 2, BEYOND_MM + line.length / 2])
    rays = (zone.to_pixels(line.centre) + DIRECTIONS[:, None] * (steps[:, None] * zone.scale)).astype(np.float32)
    faint = np.sort(sample(dark, rays), axis=1)[:, FAINT_RANK]
    # A line no longer than it is thick has no direction of its own.
    if line.length > 4 * HALF_WIDTH_MM:
        faint[abs(DIRECTIONS @ line.direction) < 0.9] = 0
    return line._replace(direction=DIRECTIONS[faint.argmax()]) if faint.max() > LEAST_DARKNESS else None


class Gates:
    """Rows of pixels just inside and well outside each side of a cell. A streak passes both; few marks do."""

    def __init__(self, rects: Sequence[Rect], zone: Zone) -> None:
        slant = ceil((INNER_GATE_MM + OUTER_GATE_MM) * zone.scale * np.tan(np.radians(MOST_TILT)))
        gates = []  # each runs on at both ends by as far as a line may slant between its rows
        for rect in rects:
            inner = zone.window(grown(rect, -min(INNER_GATE_MM, min(rect[2:]) / 3)))
            outer = zone.window(grown(rect, OUTER_GATE_MM))
            for axis, strides in enumerate(((zone.shape[1], 1), (1, zone.shape[1]))):
                along = np.arange(inner[1 - axis].start - slant, inner[1 - axis].stop + slant)
                for rows in ([inner[axis].start, outer[axis].start], [inner[axis].stop - 1, outer[axis].stop - 1]):
                    gates.append(np.c_[rows] * strides[0] + along * strides[1])
        self._places = np.hstack(gates)
        self._within = np.hstack([np.pad(np.ones(gate.shape[1] - 2 * slant, np.uint8), slant) for gate in gates])
        self._starts = np.cumsum([0, *(gate.shape[1] for gate in gates[:-1])])
        self._slant = box(2 * slant + 1, 1)

    def passed(self, shade: Shade) -> np.ndarray:
        """For each cell, how many of its sides a line may run through."""
        inner, outer = shade.dark.take(self._places)
        both = np.minimum(inner, cv2.dilate(outer[None], self._slant)[0]) * self._within
        return (np.maximum.reduceat(both, self._starts) > GATE_SHARE * shade.floor).reshape(-1, 4).sum(axis=1)
