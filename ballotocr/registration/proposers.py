"""Where a side may lie on an image. A proposer need not be right: every candidate is refined and scored alike."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from operator import itemgetter

import numpy as np

from ballotocr.imaging.features import QUICK, THOROUGH, Effort, match_features
from ballotocr.imaging.geometry import corners, inverse, project, shifting
from ballotocr.imaging.lines import Lines
from ballotocr.imaging.outline import Outline
from ballotocr.imaging.units import Homography, Mm
from ballotocr.registration.candidate import CLOSE, Candidate
from ballotocr.registration.clues import Clues
from ballotocr.registration.fiducials import Fiducials
from ballotocr.registration.side import Side

MOST_MISFIT_MM = 20.0  # a page so far off its paper is not worth refining
MOST_REFINED = 24  # of a grid's candidates, which come with those that meet the most lines first
PAPER_SHAPES = (1, 1.093, 1 / 1.093)  # A4 and Letter, either of which may be printed on the other
ON_PAPER, ON_IMAGE = (0.85, 1.1), (0.6, 1.12)  # scales of the print, where it would be 1 if its page filled these

Proposer = Callable[[Clues, Side], list[Candidate]]


def by_fiducials(clues: Clues, side: Side) -> list[Candidate]:
    """The quick path: two or more fiducials on a flat scan."""
    return side.fiducials.by_similarity(clues.solids) if side.fiducials and len(side.fiducials.sides) > 1 else []


def by_corner_fiducials(clues: Clues, side: Side) -> list[Candidate]:
    """Four of them also show perspective and oblong pixels."""
    return side.fiducials.by_outermost(clues.solids) if side.fiducials else []


def by_outline(clues: Clues, side: Side) -> list[Candidate]:
    """The page spread over its paper, then moved to suit the template or, without one, the fiducials."""
    size = side.page.size
    if side.template:
        return _anchored(clues, side, side.template.thumbnail.match(clues.overview, clues.paper(size).spreadings(size)))
    if not side.fiducials:
        return []
    papers = clues.outline.spreadings(size)
    return [found for paper in papers for found in side.fiducials.on_paper(paper, size, clues.solids)]


def by_features(clues: Clues, side: Side, effort: Effort = QUICK) -> list[Candidate]:
    """The corners of the template's print."""
    if not side.template:
        return []
    pixel = max(clues.overview.grey.shape) / effort.side
    return _anchored(clues, side, match_features(side.template.features(effort), clues.features(effort), pixel))


def by_lines(clues: Clues, side: Side) -> list[Candidate]:
    """Every place where the layout's lines meet the image's, with the fiducials and without."""
    if not side.grid:
        return []
    searches: list[tuple[Lines | None, Fiducials | None]] = [(clues.fine_lines, None)]
    if side.fiducials and len(clues.solids.sides) >= side.fiducials.needed:
        searches = [(clues.coarse_lines, side.fiducials), (clues.fine_lines, side.fiducials), *searches]
    matches = (side.grid.match(lines, fiducials, clues.solids) for lines, fiducials in searches if lines)
    return [candidate for found in matches for candidate in _likeliest(clues, side, found)]


def by_targets(clues: Clues, side: Side) -> list[Candidate]:
    """Every place where the layout's boxes and ovals meet the image's. A template makes this needless."""
    if side.template or not side.targets:
        return []
    paper, lines, size = clues.outline, clues.fine_lines, side.page.size
    if lines and not paper.seen:  # the lines show which way is level
        level = project(inverse(lines.to_image), paper.corners)
        low, high = np.sort(level, axis=0).reshape(2, 2, 2).mean(axis=1)
        four = project(lines.to_image, corners(*low, *(high - low)))
        papers = [
            spread @ _stretching(1 / _stretch(spread, size), size) for spread in Outline(four, four).spreadings(size)
        ]
        return _likeliest(clues, side, side.targets.match(clues.holes, papers, ON_IMAGE))
    papers = [spread @ _stretching(shape, size) for spread in paper.spreadings(size) for shape in PAPER_SHAPES]
    return _likeliest(clues, side, side.targets.match(clues.holes, papers, ON_PAPER))


def _stretch(homography: Homography, size: tuple[Mm, Mm]) -> float:
    """The scale down the page over the scale across it, at its middle."""
    origin, right, _, below = project(homography, np.divide(size, 2) + corners(0, 0, 1, 1))
    return float(np.hypot(*(below - origin)) / np.hypot(*(right - origin)))


def _stretching(ratio: float, size: tuple[Mm, Mm]) -> Homography:
    """Gives a page that stretch about its middle, by shrinking it one way."""
    middle = shifting(size[0] / 2, size[1] / 2)
    return middle @ np.diag([min(1 / ratio, 1), min(ratio, 1), 1]) @ inverse(middle)


def _likeliest(clues: Clues, side: Side, homographies: Iterable[Homography]) -> list[Candidate]:
    """Without a template, only the paper rules out a wild one. With one, the image may show just part of the sheet."""
    misfits = [(clues.outline.misfit(found, side.page.size).mm > MOST_MISFIT_MM, found) for found in homographies]
    near = (found for is_wild, found in sorted(misfits, key=itemgetter(0)) if side.template or not is_wild)
    return _anchored(clues, side, islice(near, MOST_REFINED))


def _anchored(clues: Clues, side: Side, homographies: Iterable[Homography]) -> list[Candidate]:
    if side.fiducials:
        return [side.fiducials.anchored(homography, clues.solids) for homography in homographies]
    return [Candidate(homography, CLOSE) for homography in homographies]


QUICK_PROPOSERS: tuple[Proposer, ...] = (by_fiducials,)
OTHER_PROPOSERS: tuple[Proposer, ...] = (
    by_corner_fiducials,
    by_outline,
    by_features,
    partial(by_features, effort=THOROUGH),
    by_lines,
    by_targets,
)
"""Cheapest first."""
