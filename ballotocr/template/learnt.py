"""A template that was learnt from sheets, as a count stores it and a worker receives it."""

from collections.abc import Mapping

from msgspec import Struct

SAMPLE = 12  # sheets that a template is learnt from; more add little
CLEAN_FROM = 3  # sheets, with which voters' ink has left the picture
MOST_PRINTS = 6  # of one page; a sheet of yet another is set aside

ToImage = tuple[float, ...]
"""A 3x3 homography by rows, from the page's millimetres to fractions of an image's width and height."""
SAME_IMAGE: ToImage = (1, 0, 0, 0, 1, 0, 0, 0, 1)


class LearntTemplate(Struct, frozen=True):
    """Cells are given by their place in `Layout.cells(page)`."""

    layout: str  # the layout's id
    page: int
    picture: bytes  # a PNG that spans the page: what all the sheets have in common
    sheets: tuple[str, ...]  # a person's ruling is about the first
    # The ways that the layout may lie on the first sheet. The picture follows the first. A draft has none yet.
    fits: tuple[ToImage, ...] = ()
    inked: tuple[int, ...] = ()  # cells that are not empty in the picture
    printlike: tuple[int, ...] = ()  # those of them that hold the same on every sheet
    printed: tuple[int, ...] = ()  # and those that a person said hold print. Only there does the picture explain ink
    lost_fiducials: tuple[int, ...] = ()  # by their place in `reference_marks`: those on none of the sheets
    varies: bool = False  # the print beside the cells differs from sheet to sheet
    unlike: tuple[str, ...] = ()  # the first sheet of each other print of the page
    settled: bool = False  # it is not learnt again when more sheets come

    @property
    def side(self) -> tuple[str, int]:
        return self.layout, self.page

    @property
    def is_clean(self) -> bool:
        """True if all that differs from the picture on a sheet is ink."""
        return len(self.sheets) >= CLEAN_FROM and not self.varies

    @property
    def doubts(self) -> list[str]:
        """What a person must settle before its sheets count."""
        signs = {
            "two-fits": len(self.fits) > 1,
            "lost-fiducial": self.lost_fiducials,
            "varied-print": self.varies,
            "print-in-cells": self.printlike,
        }
        return [doubt for doubt, sign in signs.items() if sign]


Templates = Mapping[str, LearntTemplate]
"""By name, which in a count is the digest."""


class Ruling(Struct, frozen=True):
    """What a person said of a template, as far as it changes how sheets are read."""

    fit: ToImage
    printed: tuple[int, ...]
