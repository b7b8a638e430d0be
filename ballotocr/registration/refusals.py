"""Why an image is set aside, in words for the operator."""

NOT_FOUND = "This ballot was not found on the image. If the sheet is one of its ballots, scan it again flat and whole."
LINES_DO_NOT_FIT = (
    "The cells are not all where the layout puts them. "
    "Check that the sheet is this ballot, whole and not covered by another, and scan it again."
)
PRINT_DIFFERS = (
    "The print differs from the blank ballot. "
    "Check that the sheet is this ballot with the same names, whole and not mirrored, and scan it again."
)
CODE_DIFFERS = "The printed code belongs to another ballot or an older version. Check where this sheet came from."
CODE_UNREADABLE = (
    "The printed code is torn off or covered, so this may or may not be the right ballot. "
    "Check its names, and enter its votes by hand."
)
AMBIGUOUS = (
    "The layout fits this image in more than one way. "
    "Scan it again with its reference marks showing, or enter its votes by hand."
)
TWO_SHEETS = "The image seems to show more than one sheet. Separate the sheets and scan each again."
TOO_COARSE = "The ballot is too small on this image to read safely. Scan it again at 150 dpi or more, or from closer."
TOO_FAINT = "The print is too faint to read safely. Scan the sheet again darker, or enter its votes by hand."
UNLIKE_THE_OTHERS = (
    "The cells fit, but the print could not be matched with that of the other sheets. "
    "Check that the sheet is this ballot with the same names, and scan it again or enter its votes by hand."
)
NOT_KEPT = (
    "The sheet must be read again, but the count did not keep its image and the file has gone. "
    "Scan it again, or enter its votes by hand."
)

NEAREST_MISS_FIRST = (TOO_COARSE, CODE_UNREADABLE, CODE_DIFFERS, PRINT_DIFFERS, TOO_FAINT, LINES_DO_NOT_FIT, NOT_FOUND)


class RefusalError(Exception):
    """The image cannot be read safely. The message is one of the sentences above."""

    def __init__(self, reason: str, nearly: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.nearly = nearly
        """A side with no template that the image almost fits."""
