"""A guess at where a side lies, and its improvement from the lines found."""

from typing import NamedTuple

import numpy as np

from ballotocr.locate.correction import Correction, design, design_both_ways
from ballotocr.locate.edges import EdgeFit, Edges
from ballotocr.locate.placement import Placement, inverse, project

PINNED, CLOSE, LOOSE = 0.0, 0.2, 1.0  # a guess's looseness: see Correction
NO_POINTS = np.empty((0, 2))
TRUSTED_MM = 1.5  # the standard error at which the nearest line is still the right one
LEAST_NEW_EDGES = 4  # trusted in each round, however doubtful
MOST_ROUNDS = 12
LINE_TOLERANCES_MM = (2.0, 1.0)
MOST_MARK_MISS_MM = 3.0  # lines that pull the page so far from a mark are other lines, such as those a row along


class Guess(NamedTuple):
    homography: np.ndarray  # from the page's millimetres to the overview's pixels
    looseness: float
    marks: np.ndarray = NO_POINTS  # the centres of the reference marks that were seen, mm
    blobs: np.ndarray = NO_POINTS  # and where they were seen, pixels
    witnessed: bool = False  # it counts only if its mark bears the lines out, so any that are found may be used

    def marks_as_seen(self, homography: np.ndarray) -> np.ndarray:
        """Where the marks were seen on a page placed so, mm."""
        return project(inverse(homography), self.blobs)


def grow(guess: Guess, edges: Edges, grey: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The homography refitted to the lines, from those nearest the marks outward.

    A line is used only once the fit so far says closely where it is. Far from the marks, the nearest line to a
    rough guess may belong to the next row.
    """
    terms = design(edges.middles, edges.axes, centre)
    trusted = found = np.zeros(len(terms), bool)
    offsets = np.zeros(len(terms))
    for _ in range(MOST_ROUNDS):
        used = trusted & found
        correction = _correction(guess, terms[used], offsets[used], centre)
        guess = guess._replace(homography=guess.homography @ correction.matrix(centre))
        if trusted.all():
            break
        doubt = correction.doubt(terms)
        trusted = trusted | (doubt <= max(TRUSTED_MM, np.sort(doubt[~trusted])[:LEAST_NEW_EDGES][-1]))
        offsets, found = edges.nearest(grey, Placement(guess.homography, centre))
    return guess.homography


def settle(guess: Guess, edges: Edges, fit: EdgeFit, centre: np.ndarray) -> np.ndarray:
    """The homography refitted to all the lines that were found from it."""
    terms = design(edges.middles[fit.found], edges.axes[fit.found], centre)
    return guess.homography @ _correction(guess, terms, fit.offsets[fit.found], centre).matrix(centre)


def _correction(guess: Guess, terms: np.ndarray, offsets: np.ndarray, centre: np.ndarray) -> Correction:
    """To a guess's marks, and to the lines with these terms."""
    terms = np.concatenate([design_both_ways(guess.marks, centre), terms])
    moves = np.append(guess.marks_as_seen(guess.homography) - guess.marks, offsets)
    return Correction(terms, moves, guess.looseness).robust(*LINE_TOLERANCES_MM)
