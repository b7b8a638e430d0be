"""The evidence that a cell is blank: it and its surroundings are no darker than the form's print.

This is a second opinion on the separation of ink, so it imports none of that code and works another way. It compares
the amount of darkness in patches of about a millimetre, which blur and a small misalignment leave unchanged. Nothing
is masked out, and nothing is dropped for being small or pale.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown

STEP = 2  # pixels of a zone to one of the check's
PATCH = (3, 3)  # pixels of the check: a few times a pen's width
HAND_MM = 7.0  # a hand draws this large even over a smaller cell, so the surroundings make it up to this
BEYOND_FILL_MM, WIDEST_FILL_MM = 4.0, 24.0  # paper is sought this far past a cell's shorter side, up to the second
PRINT_DARKNESS = 12.0  # of 255: a patch of the template that is this dark shows how dark this sheet's print is
LIGHT_RANK, USUAL_RANK = 0.1, 0.4  # among patches. Ink only darkens, so the lighter ones show the spread without it
PRINT_SPREADS, PRINT_SLACK = 1.6, 0.1  # print may be darker than usual by so many spreads, and by this share more
WIDEST_SPREAD = 1.6  # the darkest print over the lightest: a wider spread is likelier to be ink
LEAST_NOISE = 0.9  # darkness of 255: JPEG leaves this much in a patch of even the smoothest paper
MOST_NOISE = 2.0  # a wider spread is shading that the template lacks
PRINT_NOISE = 0.025  # of the print's darkness: toner is uneven too
EVEN_ODDS, ODDS_STEP = 8.0, 0.6  # in units of noise: the excess of half-blank cells, and what multiplies the odds by e
MIDDLE_SHARE, LETTER_SHARE = 0.5, 0.7  # of a cell's shorter side; and of the paper's brightness, that a letter leaves
LETTERED_GAIN = 4.0  # on the excess of a small cell with a letter inside, whose allowance hides most of a fine stroke
MOST_ODDS = 1e4  # that a cell is blank: as far as the generated forms bear it out


class Evidence(NamedTuple):
    excess: np.ndarray  # darkness that the print does not explain, in units of the sheet's noise; 1 / STEP of the zone
    blank: np.ndarray  # for each cell, the probability that it is blank


class Patches(NamedTuple):
    seen: np.ndarray  # darkness, over the paper's
    noise: float
    gains: np.ndarray  # the darkness of some patches of print, over the template's


class BlankCheck:
    def __init__(self, zone: Zone, cells: Sequence[Rect], template: np.ndarray) -> None:
        """`template` is the grey picture of the zone with no marks on it."""
        widest = min(max(min(cell[2:]) for cell in cells) + BEYOND_FILL_MM, WIDEST_FILL_MM)
        self._beyond_fills = np.ones((zone.odd_pixels(widest / STEP),) * 2, np.uint8)
        self._count = len(cells)
        expected = self._darkness(template)
        expected -= np.quantile(expected, LIGHT_RANK)
        self._on_print = _some(expected > max(PRINT_DARKNESS, expected.max() / 5))
        self._on_paper = _some(expected <= np.quantile(expected, USUAL_RANK))
        self._print = expected.take(self._on_print)
        # Half a pixel's misalignment moves the print halfway to its neighbours' darkness.
        self._expected = (expected + cv2.dilate(expected, np.ones(PATCH))).clip(0) / 2
        middles = (zone.window(grown(Rect(*cell.centre, 0, 0), MIDDLE_SHARE * min(cell[2:]) / 2)) for cell in cells)
        is_lettered = [template[middle].min(initial=255) < LETTER_SHARE * template.max() for middle in middles]
        is_small = [min(cell[2:]) < HAND_MM for cell in cells]
        self._gains = np.where(np.all([is_lettered, is_small], axis=0), LETTERED_GAIN, 1)
        self.regions = _regions(zone, cells)
        """The cell that each pixel speaks for, or -1."""

    def measure(self, grey: np.ndarray) -> Patches:
        seen = self._darkness(grey)
        lighter, usual = _ranks(seen.take(self._on_paper))
        spread = min(usual - lighter, MOST_NOISE)
        seen -= np.float32(lighter + spread)
        return Patches(seen, max(spread, LEAST_NOISE), seen.take(self._on_print) / self._print)

    def judge(self, patches: Patches, most: float) -> Evidence:
        """`most` is how many times darker than the template's the print may be."""
        printed = cv2.min(self._expected * np.float32(most), 254.0)
        noise = printed * np.float32(PRINT_NOISE) + np.float32(patches.noise)
        # Inks multiply, so the excess is a share of the light that the print left.
        excess = cv2.divide(patches.seen - printed, noise * cv2.max(255 - printed, 128.0), scale=255)
        places = np.flatnonzero(excess > 0)
        peaks = np.zeros(self._count + 1, np.float32)  # the last is for no cell
        np.maximum.at(peaks, self.regions.take(places), excess.take(places))
        odds = np.exp((EVEN_ODDS - self._gains * peaks[:-1]) / ODDS_STEP).clip(max=MOST_ODDS)
        return Evidence(excess, odds / (1 + odds))

    def _darkness(self, grey: np.ndarray) -> np.ndarray:
        """Of each patch, from 0 to 255, against paper that is further off than any fill reaches."""
        small = cv2.resize(grey, None, fx=1 / STEP, fy=1 / STEP, interpolation=cv2.INTER_AREA)
        paper = cv2.morphologyEx(cv2.blur(small, PATCH), cv2.MORPH_CLOSE, self._beyond_fills)
        patches = cv2.boxFilter(small, cv2.CV_32F, PATCH)
        return 255 - cv2.divide(patches, paper + np.float32(0.5), scale=255)


def check_sheet(checks: Sequence[BlankCheck], greys: Sequence[np.ndarray]) -> list[Evidence]:
    """For all the zones of a sheet. One alone may be all ink, which would then pass for dark print."""
    patches = [check.measure(grey) for check, grey in zip(checks, greys, strict=True)]
    overall = _most_gain(np.concatenate([own.gains for own in patches])) if patches else 0
    return [check.judge(own, min(_most_gain(own.gains), overall)) for check, own in zip(checks, patches, strict=True)]


def _most_gain(gains: np.ndarray) -> float:
    least, usual = _ranks(gains)
    return min(usual + PRINT_SPREADS * (usual - least) + PRINT_SLACK * usual, WIDEST_SPREAD * least)


def _regions(zone: Zone, cells: Sequence[Rect]) -> np.ndarray:
    """Each cell's own pixels, and those of a small cell's surroundings that are nearer to it than to another."""
    owners, distances = np.full(zone.shape, -1, np.int32), np.full(zone.shape, np.inf)
    for number, cell in enumerate(cells):
        window = zone.window(grown(cell, max(HAND_MM - min(cell[2:]), 0) / 2))
        points = zone.to_mm(np.mgrid[window][::-1].transpose(1, 2, 0))
        distance = (abs(points - cell.centre) - np.divide(cell[2:], 2)).max(axis=-1)
        nearer = distance < distances[window]
        owners[window][nearer], distances[window][nearer] = number, distance[nearer]
    return owners[::STEP, ::STEP].copy()


def _some(mask: np.ndarray, most: int = 600) -> np.ndarray:
    """Flat places, evenly taken from a mask."""
    places = np.flatnonzero(mask)
    return places[:: len(places) // most + 1]


def _ranks(values: np.ndarray) -> tuple[float, float]:
    """The light one and the usual one."""
    if not len(values):
        return 0.0, 0.0
    light, usual = np.sort(values)[[int(LIGHT_RANK * len(values)), int(USUAL_RANK * len(values))]].tolist()
    return light, usual
