"""Synthetic writing that is no ballot mark: digits, letters, signs and scrawls."""

from itertools import pairwise

import numpy as np

from ballotocr.marks.pen import Stroke, fitted, heading, rounded, scatter, stretched

# Commas part the strokes of a glyph, and each point is an x digit and a y digit. The pen curves past the points,
# but stops and turns at one that follows a slash.
GLYPHS = {
    "upright": "40 49",
    "1": "23 /50 59",
    "1 with a foot": "23 /50 59, 29 89",
    "2": "12 30 80 83 /19 89",
    "3": "11 50 91 /44 95 89 18",
    "4": "50 /06 96, 62 69",
    "open 4": "20 /15 85, 70 69",
    "5": "80 /20 /24 73 97 59 18",
    "6": "70 22 09 79 85 35 17",
    "7": "10 /80 39",
    "crossed 7": "10 /80 39, 25 85",
    "8": "71 40 01 45 98 49 08 45 71",
    "9": "71 30 03 35 74 /71 69",
    "A": "09 /40 89, 26 66",
    "B": "10 19, 10 70 83 /34 95 89 19",
    "C": "71 50 11 05 18 59 78",
    "E": "80 /10 /19 89, 14 64",
    "F": "80 /10 19, 14 64",
    "H": "10 19, 70 79, 14 74",
    "K": "10 19, 70 /15 79",
    "L": "10 /19 79",
    "M": "09 /10 /46 /80 99",
    "N": "19 /10 /79 70",
    "P": "19 /10 70 84 15",
    "Q": "40 01 08 49 98 91 40, 56 99",
    "R": "19 /10 70 83 /24 89",
    "S": "81 40 02 44 96 59 08",
    "T": "00 80, 40 49",
    "U": "10 17 49 77 70",
    "W": "00 /29 /43 /79 90",
    "Y": "00 /45 80, 45 49",
    "Z": "10 /80 /19 89",
    "a": "73 32 06 39 77 /72 78 99",
    "b": "10 /19 69 86 54 16",
    "d": "75 34 07 39 77 /70 79",
    "e": "15 /85 71 21 06 39 88",
    "h": "10 /19 25 64 75 79",
    "n": "12 /19 23 62 74 79",
    "?": "22 30 80 83 44 46, 48 49",
    "!": "40 46, 48 49",
    "%": "19 80, 11 22 12, 77 88 78",
    "=": "03 93, 06 96",
    "+": "04 84, 40 48",
    "#": "30 29, 70 69, 03 93, 06 96",
    "asterisk": "11 77, 71 17, 40 48",
    "<": "80 /04 88",
    ">": "00 /84 08",
    "caret": "09 /40 89",
    "arrow": "04 94, 61 /94 67",
    "arrow up": "49 40, 13 /40 73",
    "arrow down": "40 49, 16 /49 76",
    "triangle": "40 /09 /99 40",
    "triangle down": "49 /00 /90 49",
    "square": "00 /09 /99 /90 00",
    "star": "19 /40 /79 /03 /93 19",
    "heart": "49 03 10 40 /43 50 90 93 49",
    "wave": "05 20 45 69 94",
    "bow tie": "01 /98 /91 /08 01",
    "two slashes": "09 50, 49 90",
    "two uprights": "20 29, 60 69",
    "人": "40 45 09, 44 67 99",
    "大": "03 93, 40 46 09, 44 67 99",
    "不": "00 90, 50 34 06, 43 49, 64 96",
    "正": "10 80, 40 49, 44 84, 24 29, 09 99",
    "否": "00 90, 50 32 04, 42 45, 62 94, 26 /29 /79 /76 26",
    "同": "10 19, 10 /80 /89 68, 32 62, 34 /37 /67 /64 34",
}


def _spelled(spelling: str, rng: np.random.Generator) -> list[Stroke]:
    strokes = []
    for words in map(str.split, spelling.split(",")):
        points = np.array([complex(int(word[-2]), int(word[-1])) for word in words]) + scatter(rng, 0.3, len(words))
        stops = [0, *(at for at, word in enumerate(words) if word[0] == "/"), len(words) - 1]
        strokes.append(np.concatenate([rounded(points[a : b + 1], 2) for a, b in pairwise(stops)]))
    return strokes


def glyph(rng: np.random.Generator) -> list[Stroke]:
    spelling = list(GLYPHS.values())[rng.integers(len(GLYPHS))]
    return stretched(fitted(_spelled(spelling, rng)), rng.uniform(0.7, 1.1), rng.normal(0.05, 0.1))


def word(rng: np.random.Generator) -> list[Stroke]:
    """Two or three glyphs in a row, such as a number or "no"."""
    return [stroke + 0.9 * place for place in range(rng.integers(2, 4)) for stroke in glyph(rng)]


def scrawl(rng: np.random.Generator) -> list[Stroke]:
    return [rounded(scatter(rng, 1, int(rng.integers(9, 16))))]


def spiral(rng: np.random.Generator) -> list[Stroke]:
    along = np.linspace(0.05, 1, 70)
    return [along * np.exp(2j * np.pi * rng.uniform(2.2, 3.2) * along) * heading(rng.uniform(0, 360))]
