"""A candidate transform for a side, and its improvement from the lines found."""

from typing import NamedTuple

import numpy as np

from ballotocr.imaging.correction import Correction, design, design_both_ways
from ballotocr.imaging.geometry import Placement, inverse, project
from ballotocr.imaging.units import Homography, PagePoints
from ballotocr.registration.edges import Edges

PINNED, CLOSE, LOOSE = 0.0, 0.2, 1.0  # a candidate's looseness: see Correction
NO_POINTS = np.empty((0, 2))
TRUSTED_MM = 1.5  # the standard error at which the nearest line is still the right one
LEAST_NEW_EDGES = 4  # trusted in each round, however doubtful
MOST_ROUNDS = 12
LINE_TOLERANCES_MM = (2.0, 1.0)
MOST_FIDUCIAL_MISS_MM = 3.0  # lines that pull the page so far from a fiducial are others, such as those a row along


class Candidate(NamedTuple):
    homography: Homography  # from the page's millimetres to the overview's pixels
    looseness: float
    fiducials: np.ndarray = NO_POINTS  # the centres of the fiducials that were seen, mm
    solids: np.ndarray = NO_POINTS  # and where they were seen, pixels

    def fiducials_as_seen(self, homography: Homography) -> np.ndarray:
        """Where the fiducials were seen on a page placed so, mm."""
        return project(inverse(homography), self.solids)


def grow(candidate: Candidate, edges: Edges, grey: np.ndarray, centre: PagePoints) -> Homography:
    """The homography refitted to the lines, from those nearest the fiducials outward.

    A line is used only once the fit so far says closely where it is. Far from the fiducials, the nearest line to a
    rough candidate may belong to the next row.
    """
    terms = design(edges.middles, edges.axes, centre)
    trusted = found = np.zeros(len(terms), bool)
    offsets = np.zeros(len(terms))
    for _ in range(MOST_ROUNDS):
        used = trusted & found
        correction = _correction(candidate, terms[used], offsets[used], centre)
        candidate = candidate._replace(homography=candidate.homography @ correction.matrix(centre))
        if trusted.all():
            break
        doubt = correction.doubt(terms)
        trusted = trusted | (doubt <= max(TRUSTED_MM, np.sort(doubt[~trusted])[:LEAST_NEW_EDGES][-1]))
        offsets, found = edges.nearest(grey, Placement(candidate.homography, centre))
    return candidate.homography


def _correction(candidate: Candidate, terms: np.ndarray, offsets: np.ndarray, centre: PagePoints) -> Correction:
    """To a candidate's fiducials, and to the lines with these terms."""
    terms = np.concatenate([design_both_ways(candidate.fiducials, centre), terms])
    moves = np.append(candidate.fiducials_as_seen(candidate.homography) - candidate.fiducials, offsets)
    return Correction(terms, moves, candidate.looseness).robust(*LINE_TOLERANCES_MM)
