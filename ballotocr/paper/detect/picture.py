"""The blank with its options numbered, for checking a draft by eye."""

from functools import cache
from itertools import count, cycle

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ballotocr.layout.model import Layout, Rect
from ballotocr.paper.detect.sheet import PER_MM, pixels

CONTEST_COLOURS = ((0, 90, 200), (0, 135, 70), (170, 0, 150), (0, 130, 150), (190, 30, 30))
REFERENCE_COLOUR = (0, 200, 220)
IGNORED_COLOUR = (245, 140, 0)
TYPE_SIZE = 4.5  # mm, where the cell allows


def numbered_picture(blank: np.ndarray, layout: Layout, page: int) -> Image.Image:
    """Each contest has a colour. An option's cells are 7a, 7b and so on, if it has several."""
    picture = Image.fromarray(cv2.convertScaleAbs(blank, alpha=0.7, beta=76)).convert("RGB")
    draw = ImageDraw.Draw(picture, "RGBA")
    font = cache(ImageFont.load_default)

    def box(rect: Rect, colour: tuple[int, int, int], opacity: int, grown: float = 0) -> None:
        edges = rect.x - grown, rect.y - grown, rect.right + grown, rect.bottom + grown
        draw.rectangle([pixels(edge) for edge in edges], (*colour, opacity), colour, width=3)

    for mark in layout.pages[page - 1].reference_marks:
        box(mark, REFERENCE_COLOUR, 0, grown=1)
    for area in layout.pages[page - 1].ignore:
        box(area, IGNORED_COLOUR, 50)
    numbers = count(1)
    for contest, colour in zip(layout.contests, cycle(CONTEST_COLOURS)):
        for option, number in zip(contest.options, numbers, strict=False):
            if contest.page != page:
                continue
            if option.write_in:
                box(option.write_in, colour, 0, grown=-0.4)
            for index, cell in enumerate(option.columns.values()):
                label = f"{number}{chr(ord('a') + index % 26) if option.cells else ''}"
                size = min(TYPE_SIZE, 0.95 * cell.height, 1.6 * cell.width / len(label))
                box(cell, colour, 190)
                middle = cell.centre[0] * PER_MM, cell.centre[1] * PER_MM
                draw.text(middle, label, "white", font(pixels(size)), anchor="mm")
    return picture
