"""Telling whether two templates that were learnt apart, as at two stations, show the same print."""

from contextlib import suppress

import numpy as np

from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Form
from ballotocr.registration.picture import Picture
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.score import SAME_PLACE_MM
from ballotocr.registration.search import Search
from ballotocr.registration.side import Side
from ballotocr.template.learnt import LearntTemplate


def same_print(form: Form, one: LearntTemplate, other: LearntTemplate) -> bool:
    """True if the one from fewer sheets would be read against the other, and with its cells in the same places."""
    lesser, greater = sorted((one, other), key=lambda template: len(template.sheets))
    side = Side(form, greater.page, greater)
    picture = Picture.decoded(open_image(lesser.picture), side.scale * max(side.page.size))
    with suppress(RefusalError):
        if fit := Search(picture, [side]).at_length():
            seen = fit.location.seen_centres / picture.overview.grey.shape[::-1] * side.page.size
            return bool(np.median(np.hypot(*(seen - side.centres).T)) < SAME_PLACE_MM)
    return False
