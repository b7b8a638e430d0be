"""Folds and scanner streaks: straight lines that run on across the page, as no voter's bar does."""

from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.geometry import Placement, sample
from ballotocr.imaging.pixels import box, closed, darkness
from ballotocr.imaging.solids import as_numbers, as_points
from ballotocr.imaging.units import Mm
from ballotocr.imaging.zones import Zone
from ballotocr.ink.straight import Line, longest_line, runs_on

RUN_MM, STRETCH_MM, PROBES = 60.0, 4.0, 4  # a line is followed this far each way, in stretches of a few probes
STEP_MM, STEPS = 0.2, 16  # across it, each way
WIDEST_STEPS = 15
WAVER = 2  # steps by which a fold strays from straight
LEAST_STRETCHES, NEAR_STRETCHES = 4, 4  # beyond the component: needed in all, and checked apart on each side of it
LEAST_RUN, LEAST_NEAR_RUN = 0.8, 0.7  # shares of those that show the line
LEAST_DARKNESS, FADED_SHARE = 7, 0.25  # of 255, and of the line's darkness in the component
PAGE_EDGE_MM = 4.0
MOST_LINES = 5  # tried in one component
STRETCHES_A_BEND = 20  # uneven feed bends a line about this often
COURSE_MM = 0.15  # a stretch this far off the fitted course counts half
CORE_MM = 1.2  # each side of the course
ACROSS = np.arange(-STEPS, STEPS + 1) * STEP_MM

Course = np.ndarray
"""(n, 2) mm along a streak."""


class Streak(NamedTuple):
    course: Course
    profile: np.ndarray  # its usual darkness over the whole page, at ACROSS


@dataclass
class StreakFinder:
    """For one image."""

    grey: np.ndarray
    placement: Placement
    offsets: np.ndarray  # of the edges
    page_size: tuple[Mm, Mm]
    found: list[Streak] = field(default_factory=list)  # in any zone so far

    def among(self, components: Components, suspects: np.ndarray, zone: Zone, dark: np.ndarray) -> list[Streak]:
        """The streaks through any of these components, and those already known. `dark` is the zone with its print."""
        if not len(suspects):
            return []
        streaks = self.known(zone)
        for label in suspects[np.argsort(-components.extents[suspects])]:
            points = components.points(label, zone)
            for known in streaks:
                points = _clear_of(points, known.course)
            for _ in range(MOST_LINES):
                if not ((guess := longest_line(points, zone.scale)) and (line := runs_on(guess, zone, dark))):
                    break
                moved = line._replace(centre=line.centre + zone.moves(line.centre[None], self.offsets)[0])
                if streak := self._streak(moved):
                    self.found.append(streak)
                    streaks.append(self._on_zone(streak, zone))
                stretch = line.centre + np.outer((-1, 1), line.direction) * guess.length
                points = _clear_of(points, streaks[-1].course if streak else stretch)
        return streaks

    def known(self, zone: Zone) -> list[Streak]:
        return [self._on_zone(streak, zone) for streak in self.found]

    def _on_zone(self, streak: Streak, zone: Zone) -> Streak:
        return streak._replace(course=streak.course - zone.moves(streak.course, self.offsets))

    def _streak(self, line: Line) -> Streak | None:
        """Follows the line a short way, which gives its direction well enough to follow it over the whole page."""
        if (course := self._follow(line, RUN_MM)) is None:
            return None
        chord = course[-1] - course[0]
        direction = chord / np.hypot(*chord)
        whole = self._follow(Line(course[len(course) // 2], direction, RUN_MM), max(self.page_size))
        course = course if whole is None else whole
        profiles = self._across(course, direction)
        usual = np.sort(darkness(profiles, closed(profiles, 2 * len(ACROSS), 1)), axis=0)[len(course) // 2]
        return Streak(course, usual)

    def _across(self, points: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The image at ACROSS from each point of a line."""
        places = as_numbers(points).reshape(-1, 1) + ACROSS * 1j * complex(*direction)
        return sample(self.grey, self.placement.pixels(as_points(places).astype(np.float32)))

    def _follow(self, line: Line, run: float) -> Course | None:
        centre, direction, length = line
        normal = direction[::-1] * (-1, 1)
        stretches = np.arange(-run - length / 2, run + length / 2, STRETCH_MM)
        middles = centre + stretches[:, None] * direction
        on_page = ((middles > PAGE_EDGE_MM) & (middles < np.subtract(self.page_size, PAGE_EDGE_MM))).all(axis=1)
        stretches, middles = stretches[on_page], middles[on_page]
        beyond = abs(stretches) > max(length, STRETCH_MM) / 2 + STEP_MM
        if beyond.all() or beyond.sum() < LEAST_STRETCHES:
            return None
        along = stretches + np.linspace(-0.4, 0.4, PROBES)[:, None] * STRETCH_MM
        profiles = self._across(centre + along[..., None] * direction, direction)
        ridges = darkness(profiles, closed(profiles, WIDEST_STEPS, 1))
        # The least of a stretch's probes, so that letters and crossing rules do not pass for the line.
        steady = cv2.dilate(ridges, box(3, 1)).reshape(PROBES, len(stretches), -1).min(axis=0)
        level = max(LEAST_DARKNESS, FADED_SHARE * median(steady[~beyond, STEPS].tolist()))
        shown = cv2.dilate(steady, box(2 * WAVER - 1, 1)) > level
        # The direction is only roughly known, so try every tilt about it.
        shifts = np.arange(WAVER - STEPS, STEPS - WAVER + 1)[:, None] * stretches / abs(stretches).max()
        paths, rows = STEPS + shifts.round().astype(int), np.arange(len(stretches))
        runs = shown[rows, paths]
        best = (runs.sum(axis=1) + steady[rows, paths].mean(axis=1) / 256).argmax()
        near = beyond & (abs(stretches) < length / 2 + NEAR_STRETCHES * STRETCH_MM)
        if runs[best].mean() < LEAST_RUN or runs[best, near].sum() < LEAST_NEAR_RUN * near.sum():
            return None
        offsets = _course(steady, paths[best], runs[best])
        # One stretch more at each end, to reach the paper's edge.
        middles = np.vstack([2 * middles[0] - middles[1], middles, 2 * middles[-1] - middles[-2]])
        return middles + offsets[:, None] * normal


def _course(ridges: np.ndarray, path: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """A smooth curve through the ridge near `path`, in mm across, for each stretch and one more at each end."""
    columns = (path[shown, None] + np.arange(-2 * WAVER, 2 * WAVER + 1)).clip(0, len(ACROSS) - 1)
    profiles = np.take_along_axis(ridges[shown], columns, axis=1)
    cores = (profiles - profiles.max(axis=1, keepdims=True) / 2).clip(0) + 1e-6
    offsets = (cores * ACROSS[columns]).sum(axis=1) / cores.sum(axis=1)
    steps, weights = np.flatnonzero(shown), np.ones(len(offsets))
    places = np.arange(-1, len(shown) + 1).clip(steps[0] - 1, steps[-1] + 1) / len(shown) - 0.5
    powers = np.vander(places, min(3 + len(steps) // STRETCHES_A_BEND, len(steps)))
    terms = powers[steps + 1]
    for _ in range(3):
        weighted = terms.T * weights
        curve = np.linalg.solve(weighted @ terms, weighted @ offsets)
        weights = 1 / (1 + ((offsets - terms @ curve) / COURSE_MM) ** 2) ** 2
    return powers @ curve


def _clear_of(points: np.ndarray, course: Course) -> np.ndarray:
    start, end = as_numbers(course[[0, -1]]).tolist()
    length = abs(end - start)
    along = (as_numbers(points) - start) * (length / (end - start))
    return points.compress((abs(along.imag) > CORE_MM) | (along.real < 0) | (along.real > length), axis=0)
