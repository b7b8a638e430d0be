"""Why a person is asked about a sheet, as sentences that say what to do."""

from ballotocr.reading import DOUBTS

FORM_DOUBTS = {
    "two-prints": "The sheets are not all printed alike. Check that each name is the one printed beside its cell.",
    "two-fits": "The layout fits this form in more than one way. Choose the one with each name on its own row.",
    "lost-fiducial": "A reference mark of the layout is on none of these sheets. Check that they are this ballot.",
    "varied-print": "The print beside the cells differs from sheet to sheet. Check that the names do not.",
    "print-in-cells": "Some cells hold the same thing on every sheet. Decide whether it is print or a vote.",
}
WAITING = "This sheet is waiting to be read against the form's template."

REASONS = {
    **DOUBTS,
    **FORM_DOUBTS,
    "unlearnt": WAITING,
    "foreign": "A person found that this print is not the ballot.",
    "unsure": "The meaning of this mark is in doubt. Decide what the cell holds.",
    "unknown": "This is no known shape: it may be a doodle or a cancelled mark. Decide what the voter meant.",
    "unlisted": "This contest does not list this shape. Decide what the voter meant.",
    "competing": "The voter used unlike shapes here, and one may mean no. Decide whether this mark is a vote.",
    "stray": "There is ink outside the cells, in line with this option. Decide whether it changes the vote.",
    "write-in": "The voter wrote on this write-in line. Type or pick the name.",
    "no-name": "This write-in line is marked, but no name was found. Type the name, or leave it empty.",
    "handwriting": "This sheet has the same handwriting as an earlier one. Decide whether it is the same paper.",
    "sequence": "This sheet is in a run that repeats an earlier stack. Decide whether it is the same paper.",
    "disputed": "The merged stations disagree on this. Decide it again.",
    "disputed-sheet": "The merged stations disagree on this sheet. Enter its votes by hand, or reject it.",
}
