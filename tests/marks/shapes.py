"""Marks as polylines in the unit square."""

import numpy as np


def arc(turns=1.0, radius=0.5):
    angles = np.linspace(0, 2 * np.pi * turns, 60) - 1.2
    return np.column_stack([0.5 + radius * np.cos(angles), 0.5 + radius * np.sin(angles)])


TICK = [(0, 0.6), (0.3, 1), (1, 0)]
SLASH, BACKSLASH, DASH = [(0, 1), (1, 0)], [(0, 0), (1, 1)], [(0, 0.5), (1, 0.5)]

PLAIN = {
    "tick": [TICK],
    "circle": [arc()],
    "cross": [SLASH, BACKSLASH],
    "slash": [SLASH],
    "backslash": [BACKSLASH],
    "dash": [DASH],
}
UNTIDY = {
    "hooked tick": ("tick", [[(0, 0.65), (0.12, 0.55), (0.35, 1), (0.8, 0), (1, 0)]]),
    "tick with a very short arm": ("tick", [[(0, 0.82), (0.12, 1), (1, 0)]]),
    "retraced tick": ("tick", [TICK, np.add(TICK, (0.04, 0.01))]),
    "cross in one stroke": ("cross", [[(1, 0), (0, 1), (0, 0), (1, 1)]]),
    "cross of a wide cell": ("cross", [[(0, 0.2), (1, 0.75)], [(0, 0.75), (1, 0.2)]]),
    "cross with a gap at a rule": ("cross", [[(0, 0), (0.15, 0.15)], [(0.25, 0.25), (1, 1)], SLASH]),
    "barbed dash": ("dash", [[(0, 0.4), (0, 0.58)], DASH]),
    "open circle": ("circle", [arc(0.9)]),
    "overshot circle": ("circle", [arc(), arc(0.25, 0.44)]),
}
ODD = {
    "cross over a circle": [arc(), SLASH, BACKSLASH],
    "circled tick": [arc(), np.multiply(TICK, 0.5) + 0.25],
    "struck-through tick": [TICK, DASH],
    "struck-through cross": [SLASH, BACKSLASH, DASH],
    "half tick": [TICK, [(0.45, 0.2), (0.9, 0.65)]],
    "scribbled-out cross": [SLASH, BACKSLASH, [(step / 8, 0.2 + 0.6 * (step % 2)) for step in range(9)]],
    "triangle": [[(0.5, 0), (0, 1), (1, 1), (0.5, 0)]],
    "seven": [[(0.1, 0), (0.8, 0), (0.3, 1)]],
    "upright": [[(0.5, 0), (0.5, 1)]],
    "plus": [DASH, [(0.5, 0), (0.5, 1)]],
    "equals": [[(0, 0.3), (1, 0.3)], [(0, 0.7), (1, 0.7)]],
}
