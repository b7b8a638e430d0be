"""A picture of each step of reading a sheet's cells, side by side."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from ballotocr.check.drawing import Note, with_notes
from ballotocr.check.pictures import CONTESTS
from ballotocr.imaging.zones import Zone
from ballotocr.ink.blank_check import EVEN_ODDS, Evidence
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.sheet import SheetInk
from ballotocr.layout.rects import bounds

OFF_THE_ZONES = 215  # grey level
GREY_AT_EVEN_ODDS = 128  # of an excess that leaves a cell as likely marked as blank
MARK_COLOURS = np.array(CONTESTS, np.uint8)
NO_CELL_COLOUR = (150, 150, 150)


def _excess(ink: ZoneInk, evidence: Evidence) -> np.ndarray:
    darkness = (evidence.excess * (GREY_AT_EVEN_ODDS / EVEN_ODDS)).clip(0, 255).astype(np.uint8)
    return cv2.resize(255 - darkness, ink.grey.shape[::-1], interpolation=cv2.INTER_NEAREST)


def _separated(ink: ZoneInk, _: Evidence) -> np.ndarray:
    picture, found, marks = np.full((*ink.grey.shape, 3), 255, np.uint8), ink.ownership.components, ink.cells.components
    picture[found.ys, found.xs] = NO_CELL_COLOUR
    picture[marks.ys, marks.xs] = MARK_COLOURS.take(marks.labels, axis=0, mode="wrap")
    return picture


STEPS: dict[str, Callable[[ZoneInk, Evidence], np.ndarray]] = {
    "The scan, straightened": lambda ink, _: ink.grey,
    "The template that it is compared with": lambda ink, _: ink.stencil.template,
    "The blank check: darkness that the template does not explain": _excess,
    "The separation: each cell's mark in a colour, and other ink in grey": _separated,
}


def steps_picture(ink: SheetInk) -> Image.Image:
    """Of the areas around the cells, each where it lies on the page. There must be a cell."""
    zones = [each.zone for each in ink.zones]
    page = Zone(bounds(zone.rect(0, 0, *zone.shape[::-1]) for zone in zones), zones[0].scale)
    panels = []
    for step in STEPS.values():
        panel = Image.new("RGB", page.shape[::-1], (OFF_THE_ZONES,) * 3)
        for zone_ink, evidence in zip(ink.zones, ink.evidence, strict=True):
            rows, columns = page.window(zone_ink.zone.area)
            panel.paste(Image.fromarray(step(zone_ink, evidence)), (columns.start, rows.start))
        panels.append(panel)
    return with_notes(
        panels, [Note("From left to right:"), *(Note(f"{at}. {name}") for at, name in enumerate(STEPS, 1))]
    )
