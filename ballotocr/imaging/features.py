"""Placing a page by matching corners of its print with those of the template."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import project, resizing
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.units import Homography

DISTINCT_RATIO = 0.9  # a match must beat the runner-up by this much; tables repeat, so it is lenient
INLIER_PIXELS = 3.0
LEAST_INLIERS = 12
BORDER_PIXELS = 16  # half of an ORB patch
TEMPLATE_LEVELS, LEVEL_RATIO = 6, 1.15  # the template is described at many sizes once, so each image needs few
TEMPLATE_SIZE, TEMPLATE_CORNERS = 1.1, 3  # times the image's: a page may overfill a scan, and each size needs corners
AVERAGED_BELOW = 0.6  # a stronger reduction would skip pixels


class Effort(NamedTuple):
    side: int  # pixels along the image's longer side
    corners: int
    levels: int


QUICK = Effort(side=560, corners=300, levels=1)
THOROUGH = Effort(side=1100, corners=1200, levels=3)


class Features(NamedTuple):
    points: np.ndarray
    descriptors: np.ndarray


def _describe(strokes: np.ndarray, effort: Effort, ratio: float) -> Features:
    factor = effort.side / max(strokes.shape)
    size = [max(round(factor * length), 1) for length in strokes.shape[::-1]]
    view = cv2.resize(strokes, size, interpolation=cv2.INTER_AREA if factor < AVERAGED_BELOW else cv2.INTER_LINEAR)
    detector = cv2.ORB.create(effort.corners, ratio, effort.levels, BORDER_PIXELS)
    corners, descriptors = detector.detectAndCompute(view, None) if min(size) > 2 * BORDER_PIXELS else ((), None)
    if descriptors is None or len(corners) < LEAST_INLIERS:
        return Features(np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))
    return Features(project(resizing(view, strokes), np.asarray(cv2.KeyPoint.convert(corners))), descriptors)


def describe_template(strokes: np.ndarray, to_mm: Homography, effort: Effort) -> Features:
    points, descriptors = _describe(
        strokes,
        Effort(round(TEMPLATE_SIZE * effort.side), TEMPLATE_CORNERS * effort.corners, TEMPLATE_LEVELS),
        LEVEL_RATIO,
    )
    return Features(project(to_mm, points) if len(points) else points, descriptors)


def describe_image(overview: Overview, effort: Effort) -> Features:
    strokes = overview.small_strokes if effort is QUICK else overview.strokes
    points, descriptors = _describe(strokes, effort, LEVEL_RATIO**2)
    return Features(project(overview.to_grey(strokes), points) if len(points) else points, descriptors)


def match_features(template: Features, image: Features, pixel: float) -> list[Homography]:
    """The homography that most matches agree on, if any. `pixel` is the size of one that the corners were found on."""
    if not (len(template.points) and len(image.points)):
        return []
    distances, nearest = cv2.batchDistance(
        image.descriptors, template.descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2
    )
    distinct = distances[:, 0] < DISTINCT_RATIO * distances[:, 1]
    if distinct.sum() < LEAST_INLIERS:
        return []
    source, target = template.points[nearest[distinct, 0].astype(int)], image.points[distinct]
    homography, inliers = cv2.findHomography(source, target, cv2.USAC_MAGSAC, INLIER_PIXELS * pixel)
    return [] if homography is None or inliers.sum() < LEAST_INLIERS else [homography]
