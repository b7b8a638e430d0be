"""The shapes that a cell can hold."""

BARS = ("slash", "backslash", "dash")
SHAPES = ("tick", "circle", "cross", *BARS, "filled")
READINGS = (*SHAPES, "other", "blank")
"""Everything a cell can be read as, in the order of every vector of probabilities."""
