"""A learnt template with the layout drawn on it, for a person to compare the names with the print."""

import io
from itertools import cycle

import numpy as np
from PIL import Image

from ballotocr.check.drawing import Overlay
from ballotocr.check.pictures import CONTESTS, UNSEEN
from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Layout, Rect
from ballotocr.layout.rects import bounds, overlap
from ballotocr.review.pictures import QUALITY, upright
from ballotocr.template.learnt import LearntTemplate

PIXELS_PER_MM = 5.0  # at which a label is as large as a printed name
NAME_MM = 45.0  # the most that a label takes
HOLDS_LABEL_MM = 6.0  # a lower cell has its label above it


def fit_picture(layout: Layout, template: LearntTemplate, fit: int, area: Rect, names: bool) -> bytes:
    """A JPEG of an area of the page, as the layout lies by one of the template's fits."""
    page = layout.pages[template.page - 1]
    own, asked = (np.reshape(template.fits[index], (3, 3)) for index in (0, fit))
    to_picture = np.diag([*np.reciprocal(page.size), 1]) @ np.linalg.inv(own) @ asked
    plain = upright(open_image(template.picture), tuple(to_picture.ravel().tolist()), area)
    if not names:
        return plain
    picture: Image.Image = Image.open(io.BytesIO(plain))
    if (shrink := PIXELS_PER_MM * area.width / picture.width) < 1:
        picture = picture.resize((max(round(picture.width * shrink), 1), max(round(picture.height * shrink), 1)))
    overlay = Overlay(picture, area[2:], area[:2])
    for index in template.lost_fiducials:
        overlay.box(page.reference_marks[index], UNSEEN, grown=1)
    cells = [cell.rect for cell in layout.cells(template.page)]
    for contest, colour in zip(layout.contests, cycle(CONTESTS)):
        for option in contest.options if contest.page == template.page else ():
            for rect in option.columns.values():
                overlay.box(rect, colour)
            row = bounds(option.columns.values())
            onward = Rect(row.right + 1, row.centre[1], NAME_MM, 0.1)
            room = min((cell.x - row.x for cell in cells if overlap(cell, onward)), default=NAME_MM)
            overlay.label(
                option.name, row.x, row.y, min(room, area.right - row.x), colour, -(row.height < HOLDS_LABEL_MM)
            )
    file = io.BytesIO()
    overlay.image.save(file, "JPEG", quality=QUALITY)
    return file.getvalue()
