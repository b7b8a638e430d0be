"""Pictures of sheets: an upright part of one that was read, or the whole image as it was scanned."""

import math

import cv2
import numpy as np

from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Rect

PIXELS_PER_MM = 8.0  # 200 dpi shows any pen stroke
LONGEST = 2000  # pixels; more than a screen shows, so that enlarging adds detail
MOST_OVERSAMPLING = 4  # bounds the memory of one picture, whatever area is asked for
QUALITY = 88
OFF_THE_IMAGE = (223, 227, 233)  # the review page's background


def upright(image: PageImage, to_image: tuple[float, ...], area: Rect) -> bytes:
    """A JPEG of `area`. `to_image` takes page millimetres to fractions of the image's width and height."""
    scale = min(PIXELS_PER_MM, LONGEST / max(area.width, area.height))
    size = max(1, round(area.width * scale)), max(1, round(area.height * scale))
    homography = np.reshape(to_image, (3, 3))
    native = _pixels_per_mm(np.diag([*image.size, 1]) @ homography, area)
    pixels = _pixels(image, math.ceil(max(image.size) * scale / native))
    height, width = pixels.shape[:2]

    # Sampling a much finer image directly would drop thin strokes, so sample finely and then average.
    factor = min(MOST_OVERSAMPLING, max(1, round(native * width / image.size[0] / scale)))
    fine = size[0] * factor, size[1] * factor
    across, down = area.width / fine[0], area.height / fine[1]
    to_page = np.array([[across, 0, area.x + across / 2], [0, down, area.y + down / 2], [0, 0, 1]])
    to_pixels = np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]]) @ homography @ to_page
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpPerspective(pixels, to_pixels, fine, flags=flags, borderValue=OFF_THE_IMAGE)
    return _jpeg(cv2.resize(crop, size, interpolation=cv2.INTER_AREA))


def as_scanned(image: PageImage) -> bytes:
    pixels = _pixels(image, LONGEST)
    shrink = min(1, LONGEST / max(pixels.shape))
    height, width = (max(1, round(side * shrink)) for side in pixels.shape[:2])
    return _jpeg(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def _pixels_per_mm(to_pixels: np.ndarray, area: Rect) -> float:
    """Along whichever axis is finer: a fax's pixels are not square."""
    x, y = area.centre
    centre, right, below = cv2.perspectiveTransform(np.array([[[x, y], [x + 1, y], [x, y + 1]]]), to_pixels)[0]
    return max(math.dist(centre, right), math.dist(centre, below), 0.1)


def _pixels(image: PageImage, longest: int) -> np.ndarray:
    return image.rgb(longest) if image.has_colour else image.grey(longest)


def _jpeg(pixels: np.ndarray) -> bytes:
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
