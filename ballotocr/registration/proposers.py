"""Ways to candidate where a side lies on one image. What they measure is shared between the sides."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

import cv2
import numpy as np

from ballotocr.imaging.features import QUICK, THOROUGH, Effort, Features, by_features, describe_image
from ballotocr.imaging.geometry import FLAT, corners, inverse, project
from ballotocr.imaging.lines import Lines, find_lines
from ballotocr.imaging.outline import Outline, find_outline
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import scaled
from ballotocr.imaging.solids import Solids, find_solids
from ballotocr.registration.candidate import CLOSE, PINNED, Candidate
from ballotocr.registration.side import Side

FILLING_SHARE = 0.88  # of the image: a page that covers so much has no desk or backing around it
CROPPED_SHAPE = 0.02  # difference in proportions between a page and a scan that is cut to it
MOST_LOST_MARKS = 2  # a page that has lost more is not a whole page
OFF_CENTRE_MM = 5.5  # more than bent paper explains, and less than a row
MOST_MISFIT_MM = 20.0  # a page so far off its paper is not worth testing
SIDE_VOTES = 4  # lines that an edge of the paper counts as
OFF_SHEET = 0.4  # of their darkness is left to strokes off the paper, in case its outline ended at a fold
MOST_TESTED = 32  # of a table's candidates, which come with those that meet the most lines first
NO_SEGMENTS = np.empty((0, 2, 2))


class Clues:
    """What is measured on an image, each when it is first needed."""

    def __init__(self, overview: Overview, sides: Sequence[Side]) -> None:
        self.overview, self.sides = overview, sides
        self._features: dict[Effort, Features] = {}

    @cached_property
    def solids(self) -> Solids:
        return find_solids(self.overview, min(side.thinnest_fiducial for side in self.sides))

    @cached_property
    def outline(self) -> Outline:
        return find_outline(self.overview)

    def sheet(self, size: tuple[float, float]) -> Outline:
        """The outline, at no cost where a page of this size seems to be the whole image."""
        shape = self.overview.grey.shape
        stretch = max(shape) / min(shape) * min(size) / max(size)
        if abs(stretch - 1) > CROPPED_SHAPE or self.overview.has_dark_border:
            return self.outline
        whole = corners(-0.5, -0.5, *shape[::-1])
        return Outline(whole, whole)

    @cached_property
    def coarse_lines(self) -> Lines | None:
        strokes = self.overview.small_strokes
        lines = (
            None if self.overview.has_dark_border else find_lines(strokes, self.overview.to_grey(strokes), NO_SEGMENTS)
        )
        return lines if lines and lines.tilt < FLAT else self._lines_on_paper(strokes)

    @cached_property
    def fine_lines(self) -> Lines | None:
        return self._lines_on_paper(self.overview.strokes)

    def _lines_on_paper(self, strokes: np.ndarray) -> Lines | None:
        """The paper's edges show its perspective better than a narrow table does, and a desk's grain misleads."""
        to_grey = self.overview.to_grey(strokes)
        sheet = project(inverse(to_grey), self.outline.corners).round().astype(np.int32)
        on_sheet = cv2.fillConvexPoly(np.zeros_like(strokes), sheet, 255)
        off_sheet = scaled(strokes, OFF_SHEET)
        return find_lines(
            cv2.max(strokes & on_sheet, off_sheet), to_grey, self.outline.sides.repeat(SIDE_VOTES, axis=0)
        )

    def features(self, effort: Effort) -> Features:
        if effort not in self._features:
            self._features[effort] = describe_image(self.overview, effort)
        return self._features[effort]


def by_marks_on_a_scan(clues: Clues, side: Side) -> list[Candidate]:
    """Two or three marks show no perspective, so with a desk in view the paper's edges are tried first."""
    candidates = by_marks(clues, side)
    return [
        candidate
        for candidate in candidates
        if candidate.looseness == PINNED or _fills_image(clues, side, candidate.homography)
    ]


def by_marks(clues: Clues, side: Side) -> list[Candidate]:
    return side.fiducials.by_similarity(clues.solids) if side.fiducials and len(side.fiducials.sides) > 1 else []


def by_corner_marks(clues: Clues, side: Side) -> list[Candidate]:
    return side.fiducials.by_outermost(clues.solids) if side.fiducials else []


def by_paper_and_marks(clues: Clues, side: Side) -> list[Candidate]:
    if not (side.fiducials and len(side.fiducials.sides) > 1):
        return []
    papers = clues.outline.spreadings(side.page.size)
    return [candidate for paper in papers for candidate in side.fiducials.on_paper(paper, clues.solids)]


def by_paper_and_one_mark(clues: Clues, side: Side) -> list[Candidate]:
    return _one_mark_on(clues.outline, clues, side) if len(side.page.reference_marks) <= MOST_LOST_MARKS else []


def by_witness(clues: Clues, side: Side) -> list[Candidate]:
    """The same, early. It proposes no rival a row along, so every side needs a witness to rule those out."""
    if not all(each.witness and each.witness.conclusive for each in clues.sides):
        return []
    return [candidate._replace(witnessed=True) for candidate in _one_mark_on(clues.sheet(side.page.size), clues, side)]


def by_paper_and_blank(clues: Clues, side: Side) -> list[Candidate]:
    if not side.blank:
        return []
    papers = clues.outline.spreadings(side.page.size)
    return [_guess(clues, side, homography) for homography in side.blank.thumbnail.match(clues.overview, papers)]


def by_blank(clues: Clues, side: Side, effort: Effort = QUICK) -> list[Candidate]:
    if not side.blank:
        return []
    pixel = max(clues.overview.grey.shape) / effort.side
    found = by_features(side.blank.features(effort), clues.features(effort), pixel)
    return [_guess(clues, side, homography) for homography in found]


def by_blank_thoroughly(clues: Clues, side: Side) -> list[Candidate]:
    return by_blank(clues, side, THOROUGH)


def by_table_and_marks(clues: Clues, side: Side, fine: bool = False) -> list[Candidate]:
    if not (side.table and side.fiducials and len(clues.solids.sides) >= side.fiducials.needed):
        return []
    lines = clues.fine_lines if fine else clues.coarse_lines
    found = side.table.match(lines, side.fiducials, clues.solids) if lines else []
    possible = (homography for homography in found if not _off_centre_on_a_photo(clues, side, homography))
    return [_guess(clues, side, homography) for homography in islice(possible, MOST_TESTED)]


def by_table_and_marks_finely(clues: Clues, side: Side) -> list[Candidate]:
    return by_table_and_marks(clues, side, fine=True)


def by_table_alone(clues: Clues, side: Side) -> list[Candidate]:
    """Also for a page whose only mark is torn off. A mark that shows anywhere else rules a candidate out."""
    if not (side.table and len(side.page.reference_marks) <= MOST_LOST_MARKS and clues.fine_lines):
        return []
    possible = (
        homography
        for homography in side.table.match(clues.fine_lines)
        if clues.outline.misfit(homography, side.page.size).mm < MOST_MISFIT_MM
        and not _off_centre_on_a_photo(clues, side, homography)
        and not (side.fiducials and side.stray_fiducials(homography, clues.solids, clues.overview).sides.size)
    )
    return [_guess(clues, side, homography) for homography in islice(possible, MOST_TESTED)]


def _one_mark_on(sheet: Outline, clues: Clues, side: Side) -> list[Candidate]:
    if not side.fiducials:
        return []
    size = side.page.size
    return [
        candidate
        for paper in sheet.spreadings(size)
        for candidate in side.fiducials.one_on_paper(paper, size, clues.solids)
    ]


def _fills_image(clues: Clues, side: Side, homography: np.ndarray) -> bool:
    return (
        cv2.contourArea(project(homography, corners(0, 0, *side.page.size))) > FILLING_SHARE * clues.overview.grey.size
    )


def _off_centre_on_a_photo(clues: Clues, side: Side, homography: np.ndarray) -> bool:
    """Lines show a photo's perspective only roughly, and a distant mark may then suit the wrong row better."""
    if _fills_image(clues, side, homography) or not clues.outline.tilted:
        return False
    misfit = clues.outline.misfit(homography, side.page.size)
    return misfit.same_shape and misfit.mm > OFF_CENTRE_MM


def _guess(clues: Clues, side: Side, homography: np.ndarray) -> Candidate:
    return side.fiducials.anchored(homography, clues.solids) if side.fiducials else Candidate(homography, CLOSE)


Way = Callable[[Clues, Side], list[Candidate]]

FIRST_WAYS: tuple[Way, ...] = (by_marks_on_a_scan,)
"""Tried before asking whether the image is empty."""

OTHER_WAYS: tuple[Way, ...] = (
    by_witness,
    by_corner_marks,
    by_paper_and_marks,
    by_paper_and_blank,
    by_blank,
    by_table_and_marks,
    by_marks,
    by_blank_thoroughly,
    by_table_and_marks_finely,
    by_table_alone,
    by_paper_and_one_mark,
)

TABLE_WAYS = (by_table_and_marks, by_table_and_marks_finely, by_table_alone)
"""These give every place that the lines fit, right or wrong."""
