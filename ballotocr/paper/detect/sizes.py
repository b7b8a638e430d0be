"""How large a page is, when all there is to go on is an image."""

import math
import re

from ballotocr.errors import UsageError
from ballotocr.layout.limits import MAX_PAGE_MM, MIN_PAGE_MM
from ballotocr.paper.detect.sheet import MM_PER_INCH

PAPERS = {
    "A4": (210, 297),
    "Letter": (215.9, 279.4),
    "A5": (148, 210),
    "A3": (297, 420),
    "Legal": (215.9, 355.6),
    "Tabloid": (279.4, 431.8),
    "A6": (105, 148),
    "B5": (176, 250),
    "B4": (250, 353),
}
"""The likeliest first."""

USUAL_DPI = (200, 300, 150, 100, 600, 400, 240, 96, 72)
SCREEN_DPI = 100  # a tag below this is some program's default, not a measurement
NEAR_A_PAPER = 6  # mm by which a scanner's frame may differ from the sheet
LONGER_SIDES = (90, 620)  # mm


def parse_size(text: str) -> tuple[float, float]:
    if name := next((name for name in PAPERS if name.lower() == text.strip().lower()), None):
        return PAPERS[name]
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*[x×]\s*(\d+(?:\.\d+)?)\s*(?:mm)?", text, re.IGNORECASE)
    if not match or not all(MIN_PAGE_MM <= float(side) <= MAX_PAGE_MM for side in match.groups()):
        raise UsageError(f"{text} is not a size of paper. Give one of {', '.join(PAPERS)}, or millimetres: 185x260.")
    return float(match[1]), float(match[2])


def page_size(width: float, height: float, dpi: float | None) -> tuple[tuple[float, float], str | None]:
    """The size in mm of a flat scan of so many pixels, and the paper's name if the size is a guess."""
    shaped = papers_shaped(width, height)
    tagged = (width / dpi * MM_PER_INCH, height / dpi * MM_PER_INCH) if dpi else (0, 0)
    name = min(PAPERS, key=lambda name: math.dist(sorted(tagged), PAPERS[name]))
    measured = round(tagged[0], 1), round(tagged[1], 1)
    if (miss := math.dist(sorted(tagged), PAPERS[name])) < NEAR_A_PAPER:
        return _turned(name, width, height) if miss < 0.3 else measured, None
    # Tags are often wrong, so a usual paper at a usual resolution outweighs one that gives an odd size.
    for name in shaped:
        if any(abs(max(width, height) / usual * MM_PER_INCH - PAPERS[name][1]) < 1 for usual in USUAL_DPI):
            return _turned(name, width, height), name
    if dpi and dpi >= SCREEN_DPI and LONGER_SIDES[0] < max(tagged) < LONGER_SIDES[1]:
        return measured, None
    if shaped:
        return _turned(shaped[0], width, height), shaped[0]
    name = min(("A4", "Letter", "Legal"), key=lambda name: abs(_misshape(name, width, height)))
    scale = PAPERS[name][1] / max(width, height)
    return (round(width * scale, 1), round(height * scale, 1)), f"as long as {name}"


def photographed_size(width: float, height: float) -> tuple[tuple[float, float], str]:
    """The size of a sheet whose sides are foreshortened, so that only their rough proportion is known."""
    name = "Letter" if abs(_misshape("Letter", width, height)) < 0.015 else "A4"
    return _turned(name, width, height), name


def papers_shaped(width: float, height: float) -> list[str]:
    return [name for name in PAPERS if abs(_misshape(name, width, height)) < 0.004]


def _misshape(name: str, width: float, height: float) -> float:
    short, long = PAPERS[name]
    return math.log(max(width, height) / min(width, height) * short / long)


def _turned(name: str, width: float, height: float) -> tuple[float, float]:
    short, long = PAPERS[name]
    return (long, short) if width > height else (short, long)
