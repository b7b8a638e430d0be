"""Sheets of one page to its templates: a pure function of the images, in their order, and of people's rulings."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from msgspec import structs

from ballotocr.imaging.composite import common_print, on_every_copy
from ballotocr.imaging.geometry import Placement, inverse, project
from ballotocr.imaging.units import Homography
from ballotocr.imaging.zones import Zone
from ballotocr.ink.page import InkReader
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form, Rect
from ballotocr.layout.rects import grown, overlap
from ballotocr.learning.contents import cell_contents
from ballotocr.learning.fitting import Frame, fit_layout
from ballotocr.learning.pile import Pile, Sample, to_pixels
from ballotocr.learning.sorting import sort_again, sort_by_print
from ballotocr.marks.model import Model
from ballotocr.registration.clues import Clues
from ballotocr.registration.picture import Picture
from ballotocr.registration.refine import with_lines
from ballotocr.registration.score import SAME_PLACE_MM
from ballotocr.registration.side import Side
from ballotocr.template.learnt import MOST_PRINTS, SAME_IMAGE, SAMPLE, LearntTemplate, Ruling, ToImage

SETTLES_FROM = 5  # sheets of one print, in a full sample
TORN_OFF = 2  # fiducials that a lone sheet may have lost with a corner
OUTLINE_MM = 0.5  # either side of a cell's edge, that its outline may take


class SheetImage(NamedTuple):
    sheet: str
    image: PageImage
    ruling: Ruling | None = None
    to_sheet: ToImage = SAME_IMAGE  # from fractions of the image, if it only stands in for the sheet's own


def learn(
    form: Form, number: int, sheets: Sequence[SheetImage], model: Model, others: Sequence[str] = ()
) -> list[LearntTemplate]:
    """A template for each print, the commonest first. `others` are the first sheets of those that the page has."""
    bare = Side(form, number)
    pictures = (Picture.decoded(sheet.image, bare.scale * max(bare.page.size)) for sheet in sheets)
    samples = [
        Sample(sheet.sheet, picture, Clues(picture.overview, [bare]), np.reshape(sheet.to_sheet, (3, 3)), sheet.ruling)
        for sheet, picture in zip(sheets, pictures, strict=True)
    ]
    fitted = (each for pile in sort_by_print(samples, bare) for each in _fitted(pile, bare))
    commonest = sorted(fitted, key=lambda each: -len(each[0].copies))[: MOST_PRINTS - len(others)]
    templates = [_template(pile, frames, bare, model) for pile, frames in commonest]
    firsts = [*others, *(template.sheets[0] for template in templates)]
    return [
        structs.replace(
            template,
            unlike=tuple(first for first in firsts if first != template.sheets[0]),
            settled=len(sheets) >= SAMPLE and len(template.sheets) >= SETTLES_FROM,
        )
        for template in templates
    ]


def _fitted(pile: Pile, bare: Side) -> list[tuple[Pile, list[Frame]]]:
    """The pile and its frames, or several piles if it proves to be mixed. None if the layout does not fit."""
    fitted = [(pile := pile.unbent(), frames := _frames(pile, bare))]
    if frames and not pile.varies and not _stays_in_place(frames[0].homography, bare):
        parts = sort_again(pile.reframed(frames[0].homography), bare)
        if len(parts) > 1:
            fitted = [(part, _frames(part, bare)) for part in map(Pile.unbent, parts)]
    return [each for each in fitted if each[1]]


def _stays_in_place(move: Homography, bare: Side) -> bool:
    return bool(abs(project(move, bare.centres) - bare.centres).max() < SAME_PLACE_MM)


def _template(pile: Pile, frames: Sequence[Frame], bare: Side, model: Model) -> LearntTemplate:
    first = pile.copies[0]
    fits = [tuple((first.to_image @ frame.homography).ravel().tolist()) for frame in frames]
    ruling = first.sample.ruling
    picture, inked, printlike = _picture(pile.reframed(frames[0].homography), bare, model)
    return LearntTemplate(
        *bare.key,
        cv2.imencode(".png", picture)[1].tobytes(),
        sheets=tuple(copy.sample.sheet for copy in pile.copies),
        fits=(ruling.fit, *fits[1:]) if ruling else tuple(fits),
        inked=inked,
        printlike=printlike,
        printed=ruling.printed if ruling else (),
        lost_fiducials=_lost_fiducials(frames[0], pile, bare),
        varies=pile.varies,
    )


def _frames(pile: Pile, bare: Side) -> list[Frame]:
    """The one to read by, and those that it does not clearly lead. None if the layout does not fit."""
    first, frames = pile.copies[0], fit_layout(pile, bare)
    close = [frame for frame in frames if frames[0].score - frame.score < 1]
    if not (ruling := first.sample.ruling):
        return close
    ruled = inverse(first.to_image) @ np.reshape(ruling.fit, (3, 3))

    def is_ruled(frame: Frame) -> bool:
        return _stays_in_place(inverse(ruled) @ frame.homography, bare)

    chosen = next(filter(is_ruled, frames), Frame(ruled, 0, np.empty(0, bool)))
    return [chosen._replace(homography=ruled), *(frame for frame in close if not is_ruled(frame))]


def _picture(pile: Pile, bare: Side, model: Model) -> tuple[np.ndarray, tuple[int, ...], tuple[int, ...]]:
    """What the sheets have in common, the cells in which a reader with no template sees ink, and those like print."""
    area = Rect(0, 0, *bare.page.size)
    pages, zone = pile.pages(area, bare.scale), Zone(area, bare.scale)
    picture = common_print(pages, bare.scale)
    placement = Placement(to_pixels(area, bare.scale), bare.centre)
    cells = with_lines(bare, Picture.of(picture), placement, sure=True).cells
    # A cell is as its least inked copy has it. Then more sheets never add to what a person has seen there.
    choices = [on_every_copy(pages), *pages]
    for cell, listed in zip(cells, bare.cells, strict=True):
        window = zone.window(grown(cell, OUTLINE_MM if listed.contest.target == "oval" else -OUTLINE_MM))
        picture[window] = max((choice[window] for choice in choices), key=np.sum)
    for ignored in bare.page.ignore:
        if not any(overlap(ignored, cell) for cell in cells):  # it may hold a signature
            picture[zone.window(ignored)] = 255
    (ink,) = InkReader(model).read([with_lines(bare, Picture.of(picture), placement, sure=True)])
    inked = np.array([bool(cell.doubt) or cell.probabilities[-1] < model.threshold for cell in ink.cells], bool)
    printlike = inked & cell_contents(pages, zone, cells).printlike if cells else inked
    return picture, tuple(np.flatnonzero(inked).tolist()), tuple(np.flatnonzero(printlike).tolist())


def _lost_fiducials(frame: Frame, pile: Pile, bare: Side) -> tuple[int, ...]:
    lost = frame.lost_fiducials
    if not bare.fiducials or (len(pile.copies) == 1 and lost.sum() <= TORN_OFF):
        return ()
    return tuple(np.compress(lost, bare.fiducials.listed).tolist())
