"""A picture of each step of finding and reading a sheet's cells, side by side."""

from collections.abc import Callable
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image

from ballotocr.check.drawing import Colour, Note, Overlay, with_notes
from ballotocr.check.pictures import CONTESTS, EMPTY, REFERENCE, UNSEEN
from ballotocr.imaging.geometry import corners, project
from ballotocr.imaging.zones import Zone
from ballotocr.ink.blank_check import EVEN_ODDS, Evidence
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.sheet import SheetInk
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds
from ballotocr.reader import Reader
from ballotocr.registration.picture import require_workable
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.search import Search

OFF_THE_ZONES = 215  # grey level
GREY_AT_EVEN_ODDS = 128  # of an excess that leaves a cell as likely marked as blank
MARK_COLOURS = np.array(CONTESTS, np.uint8)
FITTING: Colour = (0, 190, 0)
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


def steps_picture(reader: Reader, image: PageImage) -> Image.Image:
    """As far as the reader gets."""
    panels = _registration_panels(reader, image)
    if (ink := reader.ink(image)) and ink.zones:
        panels |= _ink_panels(ink)
    notes = [Note("From left to right:"), *(Note(f"{at}. {name}") for at, name in enumerate(panels, 1))]
    return with_notes(list(panels.values()), notes)


def _registration_panels(reader: Reader, image: PageImage) -> dict[str, Image.Image]:
    picture = reader.picture(image)
    overview, search = picture.overview, Search(picture, reader.sides)
    size = overview.grey.shape[::-1]
    clues, fits = (Overlay(Image.fromarray(overview.medium), size) for _ in range(2))
    with suppress(RefusalError):
        require_workable(overview.grey)
        _outline(clues, search.clues.outline.corners, EMPTY)
        for centre, side in zip(*search.clues.solids, strict=True):
            clues.box(Rect(centre.real, centre.imag, 0, 0), REFERENCE, opacity=0, grown=side)
        if not search.at_length():
            search.by_layout()
    for fit in sorted(search.fits, key=lambda fit: not fit.objection):
        for cell in fit.location.cells:
            _outline(fits, project(fit.location.rough, corners(*cell)), UNSEEN if fit.objection else FITTING)
    return {
        "The paper's edges, and what may be a reference mark": clues.image,
        "Each place that was tried: green if the cells fit there, and red if not": fits.image,
    }


def _outline(overlay: Overlay, points: np.ndarray, colour: Colour) -> None:
    for start, end in zip(points, np.roll(points, 1, axis=0), strict=True):
        overlay.line(start, end, colour)


def _ink_panels(ink: SheetInk) -> dict[str, Image.Image]:
    """Of the areas around the cells, each where it lies on the page."""
    zones = [each.zone for each in ink.zones]
    page = Zone(bounds(zone.rect(0, 0, *zone.shape[::-1]) for zone in zones), zones[0].scale)
    panels = {}
    for name, step in STEPS.items():
        panel = panels[name] = Image.new("RGB", page.shape[::-1], (OFF_THE_ZONES,) * 3)
        for zone_ink, evidence in zip(ink.zones, ink.evidence, strict=True):
            rows, columns = page.window(zone_ink.zone.area)
            panel.paste(Image.fromarray(step(zone_ink, evidence)), (columns.start, rows.start))
    return panels
