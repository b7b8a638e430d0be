"""An election of any width, and readings of its ballots that need no images."""

import random

from ballotocr.reading import CellReading, Handwriting, PageReading
from ballotocr.shapes import READINGS

DOUBTFUL = 0.1  # of the sheets, so that 10,000 questions wait in a count of 100,000
COLUMNS = ("for", "against", "abstain")


def election(candidates: int) -> dict[str, object]:
    """Candidates in tables of up to 21 rows, and three motions of three cells."""
    tables = -(-candidates // 21)
    names = [
        {"name": f"Candidate {index + 1}", "cell": [165 - 16 * (index // 21), 40 + 9 * (index % 21), 16, 9]}
        for index in range(candidates)
    ]
    motions = [
        {
            "name": f"Motion {row + 1}",
            "cells": {c: [120 + 20 * i, 245 + 10 * row, 20, 10] for i, c in enumerate(COLUMNS)},
        }
        for row in range(3)
    ]
    marks = [[10, 10, 6, 6], [194, 10, 6, 6], [10, 281, 6, 6], [194, 281, 6, 6], [24, 11.5, 16, 3]]
    symbols = {"tick": "for", "circle": "for", "cross": "against", "bar": "abstain"}
    return {
        "id": "large",
        "pages": [{"size": [210, 297], "reference_marks": marks}],
        "contests": [
            {"id": "members", "seats": 12 * tables, "marks": symbols, "options": names},
            {"id": "motions", "marks": ["tick"], "threshold": {"more_than": "1/2", "of": "valid"}, "options": motions},
        ],
    }


def made_up_reading(rng: random.Random, candidates: int) -> PageReading:
    marks = rng.choices(("tick", "cross", "dash", "blank"), (4, 3, 1, 2), k=candidates)
    for _ in range(3):
        marks += rng.sample(("tick", "blank", "blank"), 3)
    doubtful = rng.randrange(candidates) if rng.random() < DOUBTFUL else None
    cells = []
    for index, mark in enumerate(marks):
        sure = 0.6 if index == doubtful else 1 - rng.random() / 100
        probabilities = tuple(sure if other == mark else (1 - sure) / (len(READINGS) - 1) for other in READINGS)
        ink = rng.gauss(0, 2), rng.gauss(0, 0.7), rng.uniform(1, 3), rng.uniform(1, 2), rng.uniform(-0.8, 0.8)
        cells.append(CellReading(probabilities, "structure", None if mark == "blank" else Handwriting(*ink)))
    return PageReading("large", 1, tuple(cells), (), 0.9, (1, 0, 0, 0, 1, 0, 0, 0, 1))
