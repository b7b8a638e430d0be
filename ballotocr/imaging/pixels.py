"""Small operations on uint8 pictures. OpenCV's are several times faster than numpy's on arrays of this size."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

TALL = 2  # height over width from which turning a picture twice pays


def above(picture: np.ndarray, level: float) -> np.ndarray:
    """255 where the picture is over the level."""
    return cv2.threshold(picture, level, 255, cv2.THRESH_BINARY)[1]


def only_above(picture: np.ndarray, level: float) -> np.ndarray:
    """The picture, with 0 where it is not over the level."""
    return cv2.threshold(picture, level, 0, cv2.THRESH_TOZERO)[1]


def at_most(picture: np.ndarray, level: float) -> np.ndarray:
    return cv2.threshold(picture, level, 0, cv2.THRESH_TRUNC)[1]


def scaled(picture: np.ndarray, factor: float) -> np.ndarray:
    return cv2.convertScaleAbs(picture, alpha=factor)


def softened(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (3, 3), 0)


def closed(picture: np.ndarray, width: int, height: int | None = None) -> np.ndarray:
    """With every dark feature that is narrower than this box filled in: the bare paper."""
    return cv2.morphologyEx(picture, cv2.MORPH_CLOSE, box(width, height))


def lengthwise(operation: Callable[..., np.ndarray], picture: np.ndarray, *settings: object) -> np.ndarray:
    """Runs an operation that treats rows and columns alike. OpenCV's filters cost more by the row than by the pixel."""
    if picture.shape[0] < TALL * picture.shape[1]:
        return operation(picture, *settings)
    return cv2.transpose(operation(cv2.transpose(picture), *settings))


def dilated(picture: np.ndarray, side: int) -> np.ndarray:
    return lengthwise(cv2.dilate, picture, box(side))


def shrink(picture: np.ndarray, side: int) -> np.ndarray:
    """Halved until its longer side is near `side`. Halving is the only averaging that OpenCV does quickly."""
    while max(picture.shape[:2]) > 1.45 * side and min(picture.shape[:2]) > 1:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return picture


@cache
def box(width: int, height: int | None = None) -> np.ndarray:
    return np.ones((height or width, width), np.uint8)


def darkness(grey: np.ndarray, paper: np.ndarray, dimmest: int = 0) -> np.ndarray:
    """The share of the paper's light that is lost, from 0 to 255.

    Noise on a black backing is a large share of very little light, so paper counts as at least `dimmest`.
    """
    lit = cv2.max(paper, np.full_like(paper, dimmest)) if dimmest else paper
    return cv2.divide(cv2.subtract(paper, grey), lit, scale=255)


def at_scale(picture: np.ndarray, excess: float) -> np.ndarray:
    """Smoothed where it has so many more pixels than will be sampled that thin strokes could fall between them."""
    if excess < 1.55:
        return picture
    return softened(picture) if excess < 2.6 else cv2.blur(picture, (round(excess) | 1,) * 2)
