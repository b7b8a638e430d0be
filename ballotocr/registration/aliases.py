"""Moves by a row or a column after which a template still looks like itself. Names rule them out on most forms."""

from functools import lru_cache

import numpy as np

from ballotocr.imaging.geometry import inverse, project, shifting
from ballotocr.registration.candidate import CLOSE, Candidate
from ballotocr.registration.picture import Picture
from ballotocr.registration.refine import refine
from ballotocr.registration.score import SAME_PLACE_MM
from ballotocr.registration.side import Side

ALIGNED_MM = 1.0  # cells whose middles differ by less are in one row or column


@lru_cache(64)
def aliases(side: Side) -> list[np.ndarray]:
    """As homographies of the page's millimetres."""
    if not (template := side.template):
        return []
    picture, homography = Picture.of(template.grey), template.placement.homography
    moves = [shifting(*(way * step)) for step in _pitches(side.centres) for way in (1, -1)]
    fits = (refine(side, picture, Candidate(homography @ move, CLOSE)) for move in moves)
    found = (
        (fit.location.seen_centres, move) for move, fit in zip(moves, fits, strict=True) if fit and not fit.objection
    )
    # The refinement may have led back to the template's own place.
    return [
        move for seen, move in found if abs(project(inverse(homography), seen) - side.centres).max() > SAME_PLACE_MM
    ]


def _pitches(centres: np.ndarray) -> list[np.ndarray]:
    """The usual step from one column to the next, and from one row to the next."""
    steps = (np.diff(np.sort(positions)) for positions in centres.T)
    wide = (step[step > ALIGNED_MM] for step in steps)
    return [np.median(step) * np.eye(2)[axis] for axis, step in enumerate(wide) if len(step)]
