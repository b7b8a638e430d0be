"""Fitting the layout to a pile whose first guess was wrong."""

import numpy as np

from ballotocr.imaging.geometry import Placement, from_fractions, inverse, project, shifting
from ballotocr.learning.fitting import fit_layout
from ballotocr.learning.pile import Copy, Pile, Sample
from ballotocr.registration.clues import Clues
from ballotocr.registration.picture import Picture
from ballotocr.registration.refine import with_lines
from tests.registration.sheets import Ballot, table


def test_a_pile_that_was_laid_upside_down_is_also_tried_upright():
    ballot = Ballot(table(9, [], x=118, y=70))
    side, picture = ballot.side, Picture.of(ballot.paper.printed)
    upright = from_fractions(ballot.paper.printed) @ np.diag([1 / 210, 1 / 297, 1])
    half_turn = shifting(*side.centre) @ np.diag([-1, -1, 1]) @ inverse(shifting(*side.centre))
    location = with_lines(side, picture, Placement(upright @ half_turn, side.centre), sure=True)
    sample = Sample("", picture, Clues(picture.overview, [side]), np.eye(3), None)
    best, *_ = fit_layout(Pile([Copy.at(sample, location)]), side)
    assert abs(project(half_turn @ best.homography, side.centres) - side.centres).max() < 1
