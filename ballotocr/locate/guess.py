"""A guess at where a side lies, and its improvement from the lines found."""

from typing import NamedTuple

import numpy as np

from ballotocr.locate.correction import Correction, design, design_both_ways
from ballotocr.locate.edges import Edges
from ballotocr.locate.placement import Placement, inverse, project

PINNED, CLOSE, LOOSE = 0.0, 0.2, 1.0  # a guess's looseness: see Correction
NO_POINTS = np.empty((0, 2))
TRUSTED_MM = 1.5  # the standard error at which the nearest line is still the right one
LEAST_NEW_EDGES = 4  # trusted in each round, however doubtful
MOST_ROUNDS = 12
LINE_TOLERANCES_MM = (2.0, 1.0)


class Guess(NamedTuple):
    homography: np.ndarray  # from the page's millimetres to the overview's pixels
    looseness: float
    marks: np.ndarray = NO_POINTS  # the centres of the reference marks that were seen, mm
    blobs: np.ndarray = NO_POINTS  # and where they were seen, pixels

    def marks_as_seen(self, homography: np.ndarray) -> np.ndarray:
        """Where the marks were seen on a page placed so, mm."""
        return project(inverse(homography), self.blobs)


def grow(guess: Guess, edges: Edges, grey: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The homography refitted to the lines, from those nearest the marks outward.

    A line is used only once the fit so far says closely where it is. Far from the marks, the nearest line to a
    rough guess may belong to the next row.
    """
    homography = guess.homography
    mark_terms, terms = design_both_ways(guess.marks, centre), design(edges.middles, edges.axes, centre)
    trusted = found = np.zeros(len(terms), bool)
    offsets = np.zeros(len(terms))
    for _ in range(MOST_ROUNDS):
        used = trusted & found
        moves = np.append(guess.marks_as_seen(homography) - guess.marks, offsets[used])
        correction = Correction(np.concatenate([mark_terms, terms[used]]), moves, guess.looseness)
        homography = homography @ correction.robust(*LINE_TOLERANCES_MM).matrix(centre)
        if trusted.all():
            break
        doubt = correction.doubt(terms)
        trusted = trusted | (doubt <= max(TRUSTED_MM, np.sort(doubt[~trusted])[:LEAST_NEW_EDGES][-1]))
        offsets, found = edges.nearest(grey, Placement(homography, centre))
    return homography
