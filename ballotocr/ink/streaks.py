"""Folds and scanner streaks: straight lines that run on across the page, as no voter's bar does."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.locate.pixels import box, closed, darkness
from ballotocr.locate.placement import Placement, sample
from ballotocr.locate.zones import Zone

MOST_TILT = 11  # degrees from level or upright: the paper's skew and a careless fold
TILTS = np.radians(np.arange(-MOST_TILT, MOST_TILT + 1, 1.0))
NORMALS = np.array([[np.cos(angle), np.sin(angle)] for angle in (*TILTS, *(TILTS + np.pi / 2))])
SHORTEST_MM = 2.0
THIN_MM = 0.4  # standard deviation across a blot that is nothing but a line
RUN_MM, STRETCH_MM, PROBES = 60.0, 4.0, 4  # the line is followed this far each way, in stretches of a few probes
ACROSS = np.arange(-16, 17, dtype=np.float32) * np.float32(0.2)  # mm
WAVER = 2  # steps of ACROSS by which a fold strays from straight
LEAST_RUN = 0.8  # share of the stretches that show the line
LEAST_DARKNESS = 7  # of 255
PAGE_EDGE_MM = 4.0


class Streak(NamedTuple):
    points: np.ndarray  # (n, 2) mm along it
    width: float  # mm
    darkness: float


class StreakFinder(NamedTuple):
    grey: np.ndarray
    placement: Placement
    offsets: np.ndarray  # of the edges
    page_size: tuple[float, float]

    def among(self, blots: Blots, suspects: np.ndarray, zone: Zone) -> list[Streak]:
        """The streaks that run through any of these blots."""
        streaks: list[Streak] = []
        for label in suspects[np.argsort(-blots.extents[suspects])]:
            points = blots.points(label, zone)
            for streak in streaks:
                points = _clear_of(points, streak)
            while line := _longest_line(points, zone):
                centre, direction, length = line
                if not (streak := self._follow(centre + zone.moves(centre[None], self.offsets)[0], direction, length)):
                    break
                streaks.append(streak._replace(points=streak.points - zone.moves(streak.points, self.offsets)))
                points, before = _clear_of(points, streaks[-1]), len(points)
                if len(points) == before:
                    break
        return streaks

    def _follow(self, centre: np.ndarray, direction: np.ndarray, length: float) -> Streak | None:
        normal = direction[::-1] * (-1, 1)
        stretches = np.arange(-RUN_MM - length / 2, RUN_MM + length / 2, STRETCH_MM)
        middles = centre + stretches[:, None] * direction
        on_page = ((middles > PAGE_EDGE_MM) & (middles < np.subtract(self.page_size, PAGE_EDGE_MM))).all(axis=1)
        stretches = stretches[on_page]
        beyond = abs(stretches) > max(length, STRETCH_MM) / 2 + 0.01
        if beyond.all() or (beyond.sum() < 4 and length < RUN_MM) or len(stretches) < 6:
            return None
        along = stretches + np.linspace(-0.4, 0.4, PROBES)[:, None] * STRETCH_MM
        points = centre + along.reshape(-1, 1, 1) * direction + ACROSS[:, None] * normal
        profiles = sample(self.grey, self.placement.pixels(points.astype(np.float32)))
        ridges = darkness(profiles, closed(profiles, 11, 1))
        # The least of a stretch's probes, so that letters and crossing rules do not pass for the line.
        wide = cv2.dilate(ridges, box(3, 1)).reshape(PROBES, len(stretches), -1).min(axis=0)
        middle = len(ACROSS) // 2
        own = np.median(wide[~beyond, middle])
        shown = cv2.dilate(wide, box(2 * WAVER - 1, 1)) > max(LEAST_DARKNESS, 0.25 * own)
        # A short blot gives its direction roughly, so try every tilt about it.
        shifts = np.arange(-middle + WAVER, middle - WAVER + 1)[:, None] * stretches / abs(stretches).max()
        paths = middle + shifts.round().astype(int)
        rows = np.arange(len(stretches))
        runs = shown[rows, paths]
        best = (runs.sum(axis=1) + wide[rows, paths].mean(axis=1) / 256).argmax()
        close = beyond & (abs(stretches) < length / 2 + 4 * STRETCH_MM)
        if runs[best].mean() < LEAST_RUN or runs[best, close].sum() < 0.7 * close.sum():
            return None
        return _measure(
            ridges.reshape(PROBES, len(stretches), -1), paths[best], runs[best], points[..., middle, :], normal
        )


def _measure(ridges: np.ndarray, path: np.ndarray, shown: np.ndarray, line: np.ndarray, normal: np.ndarray) -> Streak:
    """The course, width and darkness of the ridge near `path`."""
    columns = (path[:, None] + np.arange(-4, 5)).clip(0, len(ACROSS) - 1)
    profiles = np.take_along_axis(np.median(ridges, axis=0), columns, axis=1)[shown]
    peaks = profiles.max(axis=1, keepdims=True)
    cores = (profiles - peaks / 2).clip(0) + 1e-6
    offsets = (cores * ACROSS[columns[shown]]).sum(axis=1) / cores.sum(axis=1)
    middles = line.reshape(PROBES, -1, 2).mean(axis=0)
    steps, weights = np.flatnonzero(shown), np.ones(len(offsets))
    for _ in range(3):
        curve = np.polyfit(steps, offsets, 2, w=weights)
        weights = 1 / (1 + ((offsets - np.polyval(curve, steps)) / 0.15) ** 2)
    # One stretch more at each end, to reach the paper's edge.
    middles = np.vstack([2 * middles[0] - middles[1], middles, 2 * middles[-1] - middles[-2]])
    course = np.polyval(curve, np.arange(-1, len(shown) + 1))
    width = np.median((profiles > peaks / 3).sum(axis=1)) * (ACROSS[1] - ACROSS[0])
    return Streak(middles + course[:, None] * normal, float(width), float(np.percentile(peaks, 80)))


def _longest_line(points: np.ndarray, zone: Zone) -> tuple[np.ndarray, np.ndarray, float] | None:
    """The centre, direction and length of the nearly level or upright line that holds the most points."""
    if len(points) < SHORTEST_MM * zone.scale:
        return None
    distances = NORMALS @ (points - points.mean(axis=0)).T
    bins = ((distances - distances.min()) * zone.scale / 2).astype(int)
    size = bins.max() + 1
    votes = np.bincount((bins + size * np.arange(len(NORMALS))[:, None]).ravel())
    angle, peak = divmod(votes.argmax(), size)
    line = points[abs(distances[angle] - distances[angle, bins[angle] == peak].mean()) < 0.6]
    *direction, x, y = cv2.fitLine(line.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    length = float(np.ptp(line @ direction))
    tilted = min(map(abs, direction)) > np.sin(np.radians(MOST_TILT))
    return None if tilted or length < SHORTEST_MM else (np.array([x, y]), np.array(direction), length)


def _clear_of(points: np.ndarray, streak: Streak) -> np.ndarray:
    start, end = streak.points[[0, -1]] @ [1, 1j]
    along = (points @ [1, 1j] - start) * abs(end - start) / (end - start)
    return points[(abs(along.imag) > streak.width + 0.8) | (along.real < 0) | (along.real > abs(end - start))]


def straight_and_thin(blots: Blots, zone: Zone) -> np.ndarray:
    """Which blots are nothing but a nearly level or upright line."""
    across, down, both = blots.moments[2:]
    longer, shorter = np.maximum(across, down), np.minimum(across, down)
    tilt = both / np.maximum(longer, 1e-6)
    thin = shorter - both * tilt < (THIN_MM * zone.scale) ** 2
    return thin & (abs(tilt) < np.tan(np.radians(MOST_TILT))) & (blots.extents >= SHORTEST_MM * zone.scale)


def draw_streaks(streaks: list[Streak], zone: Zone, margin: float) -> np.ndarray:
    """Their darkness times `margin`, on the zone."""
    picture = np.zeros(zone.shape, np.uint8)
    for streak in sorted(streaks, key=lambda streak: streak.darkness):
        pixels = ((streak.points - zone.area[:2]) * zone.scale - 0.5) * 16
        thickness = max(round(streak.width * zone.scale), 2)
        cv2.polylines(picture, [pixels.round().astype(np.int32)], False, margin * streak.darkness, thickness, shift=4)
    return picture
