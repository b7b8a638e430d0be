"""Fitting the layout to a pile, with as much search as it takes.

A regular table also fits a row along, and may fit upside down. So to the score of each fit is added all that a pile
shows and one sheet does not. As in that score, a lead of 1 is clear. No weak sign gives one alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.composite import common_print, median
from ballotocr.imaging.geometry import corners, inverse, project, shifting
from ballotocr.imaging.outline import Outline
from ballotocr.imaging.solids import as_points, same_size
from ballotocr.imaging.units import Homography
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.learning.contents import cell_contents, nameless_rows
from ballotocr.learning.pile import Pile, to_pixels
from ballotocr.registration.candidate import CLOSE, PINNED, Candidate
from ballotocr.registration.grid import RULER_MM
from ballotocr.registration.picture import Picture
from ballotocr.registration.refine import Fit, refine
from ballotocr.registration.score import SAME_PLACE_MM, lines_score, ranked
from ballotocr.registration.search import Search
from ballotocr.registration.side import Side

AROUND_MM = 25.0  # the page, since the pile's own frame may be some rows off
FADED = 0.4  # share of the edges
CONTENTS_SCALE = 3.0  # pixels a millimetre
CONTENDING, MOST_CONTENDERS = 4.0, 5  # behind the best: what the cells hold is looked at only for these

# A fiducial counts against a fit by how far it lies from where the cells put it, on flat paper.
FIDUCIAL_MM = 2.0  # for each 1, besides the error in foretelling its place
FEED_ERROR, STRETCH_ERROR = 0.008, 0.03  # shares of a length; and of the ratio between the axes
LOST_FIDUCIAL = 3.0
BEYOND_SHEAR = 3  # fiducials: no homography puts so many in place beside a slipped table

CENTRED_MM, OFF_CENTRE_MM = 2.0, 6.0  # between which print counts more and more as off the middle of its paper
OFF_PAPER_MM = 20.0  # for each 1 more
OFF_PAPER_EDGES, OFF_IMAGE_MIDDLE = 1.8, 0.7  # the middle of an image need not be that of its paper
STARTS_ON_HEADING = 0.7  # a spare row is likelier before the first option than after the last
PRINT_IN_CELL = NAMELESS_ROW = 1.0
MARKED_CELL, MARKED_BY = 0.7, 3  # for a cell that so many voters marked


class Frame(NamedTuple):
    homography: Homography  # from the layout's millimetres to the pile's frame
    score: float
    lost_fiducials: np.ndarray  # true for each that is on no sheet


def fit_layout(pile: Pile, bare: Side) -> list[Frame]:
    """Each way that the layout may lie on the pile, the best first. There may be none."""
    area = grown(Rect(0, 0, *bare.page.size), AROUND_MM)
    pages, from_frame = pile.pages(area, bare.scale), to_pixels(area, bare.scale)
    search, fits = _fits(common_print(pages, bare.scale), from_frame, pile, bare)
    if not fits:  # thin outlines fade where the sheets lie badly on each other, and less so in their median
        search, fits = _fits(median(pages), from_frame, pile, bare)
    lines, paper = search.clues.fine_lines, _usual_paper(pile)
    frames = []
    for fit in fits:
        flat = _on_flat_paper(fit, lines.to_image if lines else np.eye(3))
        frame, flat = (inverse(from_frame) @ each for each in (fit.location.rough, flat))
        misses, under_frame = (_fiducial_misses(each, pile, bare) for each in (flat, frame))
        if (under_frame < 1).sum() >= BEYOND_SHEAR:
            misses = under_frame
        total = lines_score(fit) - misses.sum() - _off_paper(flat, paper, bare)
        total -= STARTS_ON_HEADING * _may_start_on_heading(fit, fits)
        frames.append((Frame(frame, total, np.minimum(misses, under_frame) == LOST_FIDUCIAL), fit))
    frames.sort(key=lambda entry: -entry[0].score)
    frames = [entry for entry in frames if entry[0].score > frames[0][0].score - CONTENDING][:MOST_CONTENDERS]
    if len(frames) == 1:
        return [frames[0][0]]
    rescored = (frame._replace(score=frame.score + _by_contents(frame, fit, pile)) for frame, fit in frames)
    return sorted(rescored, key=lambda frame: -frame.score)


def _fits(overlay: np.ndarray, from_frame: Homography, pile: Pile, bare: Side) -> tuple[Search, list[Fit]]:
    search = Search(picture := Picture.of(overlay), [bare])
    # The pile's own frame may rest on fiducials that too few of the sheets have to be in the picture.
    own = refine(bare, picture, Candidate(from_frame, PINNED))
    passed = [fit for fit in (*search.layout_fits(), own) if fit and not fit.objection]
    # The search keeps to the picture's page, which is the wrong part of the paper if the pile is upside down.
    middle = shifting(*bare.centre)
    half_turn = middle @ np.diag([-1, -1, 1]) @ inverse(middle)
    turned = [refine(bare, picture, Candidate(fit.location.rough @ half_turn, CLOSE)) for _, fit in ranked(passed)]
    fits = [fit for _, fit in ranked([*passed, *(fit for fit in turned if fit and not fit.objection)])]
    # Rules that are faint on each sheet are fainter still in the picture.
    if not fits and own and own.share > FADED and (_fiducial_misses(np.eye(3), pile, bare) < 1).sum() >= BEYOND_SHEAR:
        fits = [own]
    return search, fits


def _on_flat_paper(fit: Fit, from_level: Homography) -> np.ndarray:
    """The homography with only a scale and a shift each way, in a view where the print is level and upright.

    A free one can shear or tilt a slipped table until a fiducial is in its place.
    """
    location, edges = fit.location, fit.location.side.edges
    if not edges:
        return location.rough
    to_level = inverse(from_level) @ location.rough
    found = project(to_level, edges.as_found(location.edges))
    across = np.diff(project(to_level, location.side.centre + corners(0, 0, 1, 1))[:2], axis=0)[0]
    onto = (0, 1) if abs(across[0]) > abs(across[1]) else (1, 0)
    pairs = [(edges.middles[edges.axes == axis, axis], found[edges.axes == axis, onto[axis]]) for axis in (0, 1)]
    scales = np.array([np.polyfit(*pair, 1)[0] for pair in pairs])
    # A narrow column says little of its scale, and takes it from the other axis.
    errors = _scale_errors(location.side)
    scales *= abs(scales[::-1] / scales) ** (errors**2 / (errors @ errors + STRETCH_ERROR**2))
    level = np.zeros((3, 3))
    level[2, 2] = 1
    for axis, (wanted, seen) in enumerate(pairs):
        level[onto[axis], [axis, 2]] = scales[axis], seen.mean() - scales[axis] * wanted.mean()
    return from_level @ level


def _scale_errors(side: Side) -> np.ndarray:
    return RULER_MM / np.ptp(side.extent, axis=0)


def _fiducial_misses(flat: Homography, pile: Pile, side: Side) -> np.ndarray:
    """For each fiducial, how much it counts against the page lying in the pile's frame by this homography."""
    if not (fiducials := side.fiducials):
        return np.empty(0)
    errors = np.hypot(FEED_ERROR, np.minimum(_scale_errors(side), STRETCH_ERROR))
    units = FIDUCIAL_MM + 2 * errors * abs(fiducials.points - side.centre)
    misses = []
    for copy in pile.copies:
        solids = copy.sample.clues.solids.through(inverse(copy.rough @ flat))
        apart = (abs(as_points(solids.centres)[:, None] - fiducials.points) / units).sum(axis=2)
        alike = same_size(solids.sides[:, None], fiducials.sides)
        alike &= apart == np.where(alike, apart, np.inf).min(axis=1, keepdims=True)  # a solid is one fiducial at most
        misses.append(np.where(alike, apart, np.inf).min(axis=0, initial=LOST_FIDUCIAL))
    seen = [column[column < LOST_FIDUCIAL] for column in np.transpose(misses)]
    return np.array([np.median(some) if len(some) else LOST_FIDUCIAL for some in seen])


def _usual_paper(pile: Pile) -> Outline:
    """In the pile's frame. Each sheet lies its own way on the scanner, so together they show more than one does."""
    outlines = [(copy, copy.sample.clues.outline) for copy in pile.copies]
    seen = [(copy, outline) for copy, outline in outlines if outline.seen]
    by_edges = 2 * len(seen) >= len(outlines)

    def usual(fours: Sequence[np.ndarray]) -> np.ndarray:
        low, high = np.median([np.sort(four, axis=0).reshape(2, 2, 2).mean(axis=1) for four in fours], axis=0)
        return corners(*low, *(high - low))

    frame = usual([project(inverse(copy.rough), outline.frame) for copy, outline in outlines])
    edges = usual([project(inverse(copy.rough), outline.corners) for copy, outline in seen]) if by_edges else frame
    return Outline(edges, frame, by_edges)


def _off_paper(flat: Homography, paper: Outline, side: Side) -> float:
    misfit = paper.misfit(flat, side.page.size)
    weight = OFF_PAPER_EDGES if misfit.by_edges and misfit.same_shape else OFF_IMAGE_MIDDLE
    off_centre = np.interp(misfit.mm, (CENTRED_MM, OFF_CENTRE_MM), (0, weight))
    return float(off_centre + max(misfit.mm / OFF_PAPER_MM - 1, 0))


def _may_start_on_heading(fit: Fit, rivals: Sequence[Fit]) -> bool:
    """True if the layout also fits a row further on, but not a row back."""
    side, to_page = fit.location.side, inverse(fit.location.rough)
    moves = [project(to_page @ rival.location.rough, side.extent) - side.extent for rival in rivals]
    for axis in {1 - row.axis for row in side.rows}:  # along which the options follow each other
        after, before = (any((way * move[:, axis] > SAME_PLACE_MM).all() for move in moves) for way in (1, -1))
        if after and not before:
            return True
    return False


def _by_contents(frame: Frame, fit: Fit, pile: Pile) -> float:
    """Voters mark the true cells, the printer does not, and a name stands beside each."""
    side, area = fit.location.side, Rect(0, 0, *fit.location.side.page.size)
    pages, zone = pile.reframed(frame.homography).pages(area, CONTENTS_SCALE), Zone(area, CONTENTS_SCALE)
    voters, printlike = cell_contents(pages, zone, fit.location.cells)
    # On one sheet, ink cannot be told from a heading.
    marked = np.minimum(voters[~printlike] / MARKED_BY, 1).sum() if len(pages) > 1 else 0
    nameless = nameless_rows(common_print(pages, CONTENTS_SCALE), zone, side)
    return float(MARKED_CELL * marked - PRINT_IN_CELL * printlike.sum() - NAMELESS_ROW * nameless)
