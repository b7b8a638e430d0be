"""Following a template's print on an image, to a fraction of a millimetre even where the paper is bent."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ballotocr.imaging.correction import Correction, design_both_ways
from ballotocr.imaging.geometry import DRIFT_STEP_MM, Placement, inverse, mesh, mm_to_pixels, project, sample, within
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, box, scaled, softened
from ballotocr.imaging.units import Mm
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown

SCALE = 2.0  # pixels a millimetre
LEAST_POINTS, MOST_POINTS = 8, 140
MOST_ROUNDS = 3
TOLERANCES_MM = (5.0, 2.5, 1.5)  # narrowing, so that points which followed the wrong letter drop out
POINT_SPACING_MM = 7.0
WINDOW = (16, 16)  # pixels: a few letters, in rows that fill OpenCV's vectors
PYRAMID_LEVELS = 2  # reaches about 8 mm
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05)
MOST_BEND_MM = 2.0  # by which a point may stray from the homography
LEAST_FOLLOWED = 0.4  # share of the points; bold marks hide many, and another form has few
LEAST_CLEAR = 0.3  # share of the points: if so many are clear of the voter's ink, it is enough to follow those
MOST_UNLIKE = 0.6  # a window's mean difference, as a share of its mean darkness
SETTLED_MM = 2.5  # a larger correction warped the print enough to track again
NEARLY_ALL, STILL_MM = 0.85, 0.8  # with fewer of the points alike, even so small a one may bring in more
DRIFT_REACH_MM = 11.0  # over which neighbouring points are averaged
BEND_STEP = 3  # of the drift's steps: paper bends over centimetres
STALL_REACH_MM = (12.0, 0.8)  # along a stall and across it, over which the print's moves are averaged
MOST_SLIP_MM = 0.5  # across the feed; a greater move has followed the voter's ink
FAINT_SLOPE = 4.0  # of the darkness, as Sobel's filter gives it: near less print than this, nothing is moved
LEAST_GAIN = 0.15  # the darkness of a sheet's print over the template's
FAINTEST_CORNER = 0.004  # of the strongest; where thin rules meet is far weaker than a letter
PRINT_SHARE = 0.15  # of the darkest print; anything paler may be grain
OUTLIER_MM = 0.35  # a point that strays this far from its neighbours counts half


class Tracker:
    def __init__(self, strokes: np.ndarray, size: tuple[Mm, Mm], cells: Sequence[Rect]) -> None:
        """`strokes` is the darkness of the template's print, spanning `size`."""
        self._shape = round(size[0] * SCALE), round(size[1] * SCALE)
        self._to_pixels = mm_to_pixels(self._shape[0] / size[0], self._shape[1] / size[1])
        self._print = softened(cv2.resize(strokes, self._shape, interpolation=cv2.INTER_AREA))
        self._pixels = _corners(self._print)
        if not self.usable:
            return
        self._points = project(inverse(self._to_pixels), self._pixels)
        clear = ~within(self._points, np.array([grown(cell, WINDOW[0] / SCALE / 2) for cell in cells]))
        self._judged = clear if clear.mean() > LEAST_CLEAR else np.ones_like(clear)
        steps = np.arange(1 - WINDOW[0] // 2, WINDOW[0] // 2, 2)  # the print is soft, so every other pixel serves
        columns, rows = (self._pixels[:, None] + mesh(steps, steps).reshape(-1, 2)).round().astype(int).T
        self._windows = np.ravel_multi_index((rows, columns), self._print.shape, mode="clip")
        self._levels = self._darkness(self._print).clip(1)
        self._nodes = mesh(*(np.arange(0, length + DRIFT_STEP_MM, DRIFT_STEP_MM) for length in size))
        self._node_weights = _nearness(self._nodes[::BEND_STEP, ::BEND_STEP], self._points)
        self._point_weights = _nearness(self._points, self._points) * (1 - np.eye(len(self._points), dtype=np.float32))

    @property
    def usable(self) -> bool:
        """Whether the template has enough print to follow."""
        return len(self._pixels) >= LEAST_POINTS

    def follow(
        self, overview: Overview, placement: Placement, fiducials: np.ndarray, solids: np.ndarray
    ) -> Placement | None:
        """The placement corrected, or None where the print is not there.

        The `fiducials` hold it where there is no print. They were seen as these `solids` of the overview.
        """
        if not self.usable:
            return placement
        for _ in range(MOST_ROUNDS):
            moved, alike = self._track(overview, placement)
            if alike.sum() < LEAST_POINTS:
                return None
            points = np.vstack([self._points[alike], fiducials])
            places = np.vstack([moved[alike], project(inverse(placement.homography), solids)])
            fit = Correction(design_both_ways(points, placement.centre), (places - points).ravel())
            correction = fit.robust(*TOLERANCES_MM).matrix(placement.centre)
            placement = Placement(placement.homography @ correction, placement.centre)
            moves = abs(project(correction, self._points) - self._points).max()
            if moves < (SETTLED_MM if alike.mean() > NEARLY_ALL else STILL_MM):
                break
        strays = project(inverse(correction), moved) - self._points
        followed = alike & (np.hypot(*strays.T) < MOST_BEND_MM)
        if max(followed.mean(), followed[self._judged].mean()) < LEAST_FOLLOWED:
            return None
        surprise = np.hypot(*(strays - _average(self._point_weights, strays, followed)).T)
        bend = _average(self._node_weights, strays, followed / (1 + (surprise / OUTLIER_MM) ** 4))
        return replace(placement, drift=sample(bend, self._nodes / np.float32(BEND_STEP * DRIFT_STEP_MM)))

    def follow_closely(self, overview: Overview, placement: Placement) -> Placement:
        """Corrected again for a stall in the feeder, which moves each line across the sheet as one."""
        to_strokes = inverse(overview.to_grey(overview.small_strokes))
        points = project(inverse(self._to_pixels), mesh(*map(np.arange, self._shape)))
        seen = softened(sample(overview.small_strokes, placement.then(to_strokes).pixels(points)))
        seen = self._as_dark(seen)
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        flow.setFinestScale(0)
        flow.setVariationalRefinementIterations(0)
        moves = flow.calc(self._print, seen, None) / np.float32(SCALE)  # type: ignore[call-overload]
        # Only print says how the paper has moved, and only across its own edges.
        slopes = np.square(np.dstack(cv2.spatialGradient(self._print)).astype(np.float32))

        def fed_along(axis: int) -> np.ndarray:
            across, down = np.multiply(STALL_REACH_MM if axis else STALL_REACH_MM[::-1], SCALE)
            believed = slopes.copy()
            believed[..., 1 - axis] *= abs(moves[..., 1 - axis]) < MOST_SLIP_MM
            sums, weights = (
                cv2.GaussianBlur(each, (0, 0), across, sigmaY=down) for each in (moves * believed, believed)
            )
            return sums / (weights + FAINT_SLOPE**2)

        def left_over(field: np.ndarray) -> float:
            return cv2.norm(self._print, sample(seen, project(self._to_pixels, points + field)), cv2.NORM_L2)

        field = min(map(fed_along, (0, 1)), key=left_over)
        moved = self._nodes + sample(field, project(self._to_pixels, self._nodes))
        return replace(placement, drift=project(inverse(placement.homography), placement.pixels(moved)) - self._nodes)

    def _track(self, overview: Overview, placement: Placement) -> tuple[np.ndarray, np.ndarray]:
        """Where each point is on the page as placed, mm, and whether the print there is alike."""
        coarse = placement.pixels_per_mm * overview.small.shape[1] / overview.grey.shape[1] < 0.7 * SCALE
        strokes = overview.strokes if coarse else overview.small_strokes
        to_mm = inverse(self._to_pixels)
        matrix = inverse(overview.to_grey(strokes)) @ placement.homography @ to_mm
        seen = softened(
            cv2.warpPerspective(strokes, matrix, self._shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        )
        seen = self._as_dark(seen)
        moved, status, errors = cv2.calcOpticalFlowPyrLK(
            self._print, seen, self._pixels, self._pixels.copy(), winSize=WINDOW, maxLevel=PYRAMID_LEVELS, criteria=STOP
        )
        return project(to_mm, moved), (status.ravel() == 1) & (errors.ravel() < MOST_UNLIKE * self._levels)

    def _as_dark(self, seen: np.ndarray) -> np.ndarray:
        return scaled(seen, 1 / max(np.median(self._darkness(seen) / self._levels), LEAST_GAIN))

    def _darkness(self, picture: np.ndarray) -> np.ndarray:
        """The mean of each point's window."""
        return picture.take(self._windows).mean(axis=0, dtype=np.float32)


def _corners(picture: np.ndarray) -> np.ndarray:
    """(n, 2) pixels, spread over all the print. The strongest alone would all be letters, and far from the cells."""
    spacing, on_print = POINT_SPACING_MM * SCALE, cv2.dilate(above(picture, PRINT_SHARE * picture.max()), box(3))
    while True:
        found = cv2.goodFeaturesToTrack(picture, 0, FAINTEST_CORNER, spacing, mask=on_print, blockSize=7)
        if found is None or len(found) <= MOST_POINTS:
            return np.empty((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        spacing *= max((len(found) / MOST_POINTS) ** 0.5, 1.1)


def _nearness(places: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Weights with a long tail, so that a place far from all print follows the nearest."""
    return (1 + ((places[..., None, :] - points) ** 2).sum(axis=-1) / np.float32(DRIFT_REACH_MM**2)) ** -3


def _average(nearness: np.ndarray, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = nearness @ (np.column_stack([values, np.ones(len(values))]) * weights[:, None]).astype(np.float32)
    return sums[..., :2] / sums[..., 2:]
