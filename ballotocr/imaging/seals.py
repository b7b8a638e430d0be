"""Official seals: found by their colour and outline, and washed out of the picture."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.overview import SMALL_SIDE
from ballotocr.imaging.pixels import above, box, closed, darkness, shrink
from ballotocr.imaging.units import PixelsPerMm
from ballotocr.methods.arrays import unit_columns
from ballotocr.methods.deconvolution import Solver, deconvolve, optical_density

RED, GREEN, BLUE = range(3)
HUES = ((RED, GREEN), (BLUE, RED))  # the channel that a red or a blue ink lets through, and one that it stops
LEAST_TINT = 22  # difference between those channels' darkness, of 255
SIZES_MM = (17.0, 65.0)  # of a seal, each way
LEAST_OUTLINE = 0.75  # share of its convex hull that is inked; print hides the rest
LEAST_LETTERING = 0.02  # share of its inside that is inked, which a voter's circle is not
LETTERED_SHARE = 0.65  # of its size, about the middle: where that ink is looked for
CIRCLES_TRIED, CIRCLE_POINTS = 200, 48
WIDEST_STROKE_MM = 11  # the star in the middle
RIM, RIM_MM = 128, 3.6  # a mask's value, and its width about the hull: the ring, its blur and the hull's error


class Seals(NamedTuple):
    washed: np.ndarray  # the grey image without them
    covered: np.ndarray  # 255 inside them, and RIM along their outlines
    tinted: np.ndarray  # 255 on all ink of their colour, the voter's included; a smaller picture


def find_seals(rgb: np.ndarray, grey: np.ndarray, pixels_per_mm: PixelsPerMm) -> Seals | None:
    small = shrink(rgb, SMALL_SIDE)
    factor = round(rgb.shape[1] / small.shape[1])
    channels = [darkness(channel, closed(channel, 7)) for channel in cv2.split(small)]
    seals = None
    for passed, stopped in HUES:
        tinted = above(cv2.subtract(channels[stopped], channels[passed]), LEAST_TINT)
        for hull in _outlines(tinted, pixels_per_mm / factor):
            seals = seals or Seals(grey.copy(), np.zeros(grey.shape, np.uint8), np.zeros_like(tinted))
            outline = hull * factor + factor // 2
            cv2.fillConvexPoly(seals.covered, outline, 255)
            cv2.polylines(seals.covered, [outline], True, RIM, round(RIM_MM * pixels_per_mm))
            cv2.max(seals.tinted, tinted, seals.tinted)
            x, y, width, height = cv2.boundingRect(outline)
            margin = round(3 * pixels_per_mm)
            window = slice(max(y - margin, 0), y + height + margin), slice(max(x - margin, 0), x + width + margin)
            clean = without_seal(rgb[window], pixels_per_mm, (passed, stopped))
            np.copyto(seals.washed[window], clean, where=seals.covered[window] > 0)
    return seals


def _outlines(tinted: np.ndarray, scale: PixelsPerMm) -> list[np.ndarray]:
    joined = cv2.dilate(tinted, box(3))
    found = []
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if min(cv2.boundingRect(contour)[2:]) > SIZES_MM[0] * scale:
            hull = cv2.convexHull(contour)
            # Marks in a pen of the seal's colour may cling to it, and then its hull is not its outline.
            outline = hull if _is_seal(hull, tinted, joined, scale) else _best_circle(contour, joined, scale)
            found += [outline] if outline is hull or _is_seal(outline, tinted, joined, scale) else []
    return found


def _is_seal(outline: np.ndarray, tinted: np.ndarray, joined: np.ndarray, scale: PixelsPerMm) -> bool:
    x, y, width, height = cv2.boundingRect(outline)
    if not all(SIZES_MM[0] < side / scale < SIZES_MM[1] for side in (width, height)):
        return False
    rim, inside = np.zeros((2, *tinted.shape), np.uint8)
    cv2.polylines(rim, [outline], True, 255)
    middle = np.array([x + width / 2, y + height / 2])
    cv2.fillConvexPoly(inside, (middle + LETTERED_SHARE * (outline - middle)).astype(np.int32), 255)
    outlined = cv2.mean(cv2.dilate(joined, box(3)), rim)[0] / 255
    return outlined > LEAST_OUTLINE and cv2.mean(tinted, inside)[0] / 255 > LEAST_LETTERING


def _best_circle(contour: np.ndarray, joined: np.ndarray, scale: PixelsPerMm) -> np.ndarray:
    """Of the circles through three points of a contour, the one that is most inked, as a polygon."""
    points = contour.reshape(-1, 2) @ [1, 1j]
    a, b, c = np.random.default_rng(0).choice(points, (3, CIRCLES_TRIED))
    ratio = (c - a) / np.where(b == a, 1, b - a)
    centres = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag + 1e-9)
    radii = abs(a - centres).clip(SIZES_MM[0] * scale / 2, SIZES_MM[1] * scale / 2)
    rims = centres[:, None] + (radii[:, None] - 1) * np.exp(2j * np.pi * np.arange(CIRCLE_POINTS) / CIRCLE_POINTS)
    rims = (
        np.stack([rims.real, rims.imag], axis=-1).clip(0, np.subtract(joined.shape[::-1], 1)).round().astype(np.int32)
    )
    return rims[(joined[rims[..., 1], rims[..., 0]] > 0).sum(axis=1).argmax()][:, None]


def without_seal(
    rgb: np.ndarray, pixels_per_mm: PixelsPerMm, hue: tuple[int, int], solver: Solver = "least-squares", depth: int = 1
) -> np.ndarray:
    """The grey picture without the ink of one of the HUES, by colour deconvolution: inks add in optical density."""
    # Averaging first keeps the closing from mistaking the brightest noise for paper.
    coarse = cv2.resize(rgb, None, fx=1 / pixels_per_mm, fy=1 / pixels_per_mm, interpolation=cv2.INTER_AREA)
    paper = cv2.resize(closed(coarse, WIDEST_STROKE_MM), rgb.shape[1::-1])
    on_white = 256 * (rgb + np.float32(1)) / (paper + np.float32(1)) - 1
    density = optical_density(on_white[::3, ::3].reshape(-1, 3).T.copy())
    tint = (density[hue[1]] - density[hue[0]]).clip(0)  # a pen of another colour may have left more ink than the seal
    seal_ink = np.median(density[:, tint >= np.percentile(tint, 99) / 2], axis=1)
    neutral = deconvolve(on_white, unit_columns(np.column_stack([np.ones(3), seal_ink])), solver, depth)[0]
    return (cv2.cvtColor(paper, cv2.COLOR_RGB2GRAY) * np.exp(-neutral.clip(0) / 3**0.5)).astype(np.uint8)
