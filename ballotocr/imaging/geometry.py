"""The map from a page's millimetres to an image's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ballotocr.imaging.units import Homography, PagePoints, PixelPoints, PixelsPerMm

DRIFT_STEP_MM = 2.5  # a feeder that stalls stretches a band about twice as wide
FLAT = 0.05  # the most tilt that uneven feed gives a scan
MOST_REMAP_SIDE = 32_766  # OpenCV's limit


def project(homography: Homography, points: np.ndarray) -> np.ndarray:
    """Points (..., 2) through a 3x3 matrix."""
    if not points.size:
        return points
    return cv2.perspectiveTransform(points.reshape(1, -1, 2), homography).reshape(points.shape)


def inverse(matrix: Homography) -> Homography:
    """All zeros for a fit that has collapsed, which then shows no cells and is dropped like any wrong guess."""
    return cv2.invert(matrix.astype(float, copy=False))[1]


def tilt(homography: Homography, size: Sequence[float]) -> float:
    """The share by which perspective changes the scale over an area of this width and height."""
    across, down, unit = abs(homography[2]).tolist()
    return float((across * size[0] + down * size[1]) / unit) if unit else np.inf


def scaling(x: float, y: float) -> Homography:
    """From one picture's pixels to those of the same picture resized by these factors."""
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def resizing(source: np.ndarray, target: np.ndarray) -> Homography:
    return scaling(target.shape[1] / source.shape[1], target.shape[0] / source.shape[0])


def mm_to_pixels(x: PixelsPerMm, y: PixelsPerMm) -> Homography:
    """For a picture that spans the page."""
    return np.array([[x, 0, -0.5], [0, y, -0.5], [0, 0, 1]])


def from_fractions(picture: np.ndarray) -> Homography:
    """To a picture's pixels from fractions of its width and height."""
    return mm_to_pixels(picture.shape[1], picture.shape[0])


def shifting(x: float, y: float) -> Homography:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def corners(x: float, y: float, width: float, height: float) -> np.ndarray:
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], np.float32)


def within(points: np.ndarray, rects: np.ndarray) -> np.ndarray:
    """Whether each of (n, 2) points is in any of the rectangles."""
    table = rects.reshape(-1, 1, 4)
    return np.any(((points >= table[..., :2]) & (points <= table[..., :2] + table[..., 2:])).all(axis=2), axis=0)


def mesh(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """(len(ys), len(xs), 2) points."""
    return np.stack(np.meshgrid(xs, ys), axis=-1).astype(np.float32)


def sample(picture: np.ndarray, pixels: PixelPoints) -> np.ndarray:
    """The picture's values at (rows, columns, 2) positions."""
    if max(pixels.shape) > MOST_REMAP_SIDE:
        axis = int(np.argmax(pixels.shape))
        return np.concatenate([sample(picture, half) for half in np.array_split(pixels, 2, axis)], axis)
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Placement:
    homography: Homography
    centre: PagePoints  # the middle of the cells: where scale and direction are measured
    drift: np.ndarray | None = None  # (rows, columns, 2) mm by which the paper strays from the homography

    def pixels(self, points: PagePoints) -> PixelPoints:
        """Where (rows, columns, 2) float32 page points lie on the image."""
        if self.drift is not None:
            points = points + sample(self.drift, points / np.float32(DRIFT_STEP_MM))
        return project(self.homography, points)

    def then(self, matrix: Homography) -> "Placement":
        return replace(self, homography=matrix @ self.homography)

    def after(self, matrix: Homography) -> "Placement":
        """For a page that lies on this one by that homography."""
        drift = self.drift
        if drift is not None:
            nodes = mesh(*(DRIFT_STEP_MM * np.arange(length) for length in drift.shape[1::-1]))
            there = project(matrix, nodes)
            drift = project(inverse(matrix), there + sample(drift, there / np.float32(DRIFT_STEP_MM))) - nodes
        return Placement(self.homography @ matrix, self.centre, drift)

    @cached_property
    def pixels_per_mm(self) -> PixelsPerMm:
        return float(cv2.contourArea(project(self.homography, self.centre + corners(0, 0, 1, 1)))) ** 0.5
