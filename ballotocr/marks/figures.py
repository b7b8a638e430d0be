"""Fits ideal figures to skeletons: a line, two lines meeting at a corner, two lines crossing, and a ring.

Each function takes (n, k) complex points about their mean, y down, and gives named measures, each an array of n.
Lengths are in tile pixels and directions in radians. A misfit is the distance of the skeleton from the figure.
"""

import numpy as np

from ballotocr.marks.tiles import SIDE

Measures = dict[str, np.ndarray]

TINY = np.float32(1e-3)
HALF_MIDDLE = 5  # pixels either side of the centre: about a third of a stroke
_SIDES = np.array([1, -1], np.float32)[:, None, None, None]
_RIDGE = np.eye(5)  # makes the fit solvable for a straight line or a single point
_DIAGONALS = np.array([1 - 1j, -1 + 1j, -1 - 1j, 1 + 1j], np.complex64)


def _farthest(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return points[np.arange(len(points)), distances.argmax(axis=-1)]


def _unit(steps: np.ndarray) -> np.ndarray:
    return steps * (1 / (np.abs(steps) + TINY))


def _misfits(figure: str, distances: np.ndarray) -> Measures:
    """As logarithms: the difference between one pixel and two matters, and that between ten and twenty does not."""
    worst, mean = np.log(0.3 + np.array([distances.max(axis=1), distances.sum(axis=1) / distances.shape[1]]))
    return {f"{figure} worst misfit": worst, f"{figure} mean misfit": mean}


def _from_lines(points: np.ndarray, starts: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Distances from the nearer of two line segments, given as (2, n) start points and steps to their ends."""
    turned = (points - starts[..., None]) * _unit(lines).conj()[..., None]
    turned -= np.minimum(np.maximum(turned.real, 0), np.abs(lines)[..., None])
    return np.minimum(*np.abs(turned))


def fit_stroke(points: np.ndarray, ink: np.ndarray) -> Measures:
    """The mark as one stroke: straight, or turning a corner at the lowest of its three outermost points."""
    first = _farthest(points, np.abs(points))
    from_first = points - first[:, None]
    second = _farthest(points, np.abs(from_first))
    chord = _unit(second - first)
    chord = np.where(chord.real > chord.imag, chord, -chord)  # towards the upper right
    level = chord.conj()[:, None]
    aside = (from_first * level).imag
    direction = chord * chord  # the same from either end
    return {
        "direction cosine": direction.real,
        "direction sine": direction.imag,
        "line width": np.log1p(aside.max(axis=1) - aside.min(axis=1)),
        **_corner(points, np.array([first, second, _farthest(points, np.abs(aside))]).T),
        **_outline(ink * level),
    }


def _corner(points: np.ndarray, outermost: np.ndarray) -> Measures:
    corner = _farthest(outermost, outermost.imag)
    steps = outermost - corner[:, None]
    leaning = _unit(steps).real
    is_arm = 3 * (steps != 0)  # outweighs any leaning, so that the corner is not taken for an arm
    arms = np.array([_farthest(steps, is_arm - leaning), _farthest(steps, is_arm + leaning)])
    lengths, directions = np.log1p(np.abs(arms)), np.abs(np.angle(arms))
    return {
        **_misfits("corner", _from_lines(points, corner[None], arms)),
        "left arm": lengths[0],
        "right arm": lengths[1],
        "left arm direction": directions[0],
        "right arm direction": directions[1],
    }


def _outline(level_ink: np.ndarray) -> Measures:
    """A broad pen's skeleton loses a short arm, but the ink is still wider at that end of the stroke."""
    start, end = level_ink.real < -HALF_MIDDLE, level_ink.real > HALF_MIDDLE
    # Shifted clear of zero, upwards and downwards, so that the points outside a part never win.
    across = np.array([start, ~(start | end), end]) * (level_ink.imag + _SIDES * SIDE)
    upper, lower = across[1].min(axis=2), across[0].max(axis=2)
    widths, offsets = np.log1p(np.maximum(lower - upper - 2 * SIDE, 0)), np.arcsinh(lower + upper)
    parts = list(enumerate(("start", "middle", "end")))
    return {f"{part} width": widths[at] for at, part in parts} | {f"{part} offset": offsets[at] for at, part in parts}


def fit_crossing(points: np.ndarray) -> Measures:
    """Two lines that join the points reaching farthest towards opposite corners."""
    x, y = points.real, points.imag
    squared = x * np.abs(y).sum(axis=1, keepdims=True) + 1j * y * np.abs(x).sum(axis=1, keepdims=True)
    tips = _farthest(points, (squared * _DIAGONALS.conj()[:, None, None]).real)
    starts, lines = tips[0::2], tips[1::2] - tips[0::2]
    meeting = ((starts[1] - starts[0]).conj() * lines[::-1]).imag / ((lines[0].conj() * lines[1]).imag + TINY)
    meeting, slope, length = meeting.clip(0, 1), np.abs(_unit(lines).imag), np.abs(lines)
    return {
        **_misfits("crossing", _from_lines(points, starts, lines)),
        **{f"crossing place {line}": meeting[line] for line in range(2)},
        **{f"crossing slope {line}": slope[line] for line in range(2)},
        **{f"crossing length {line}": length[line] for line in range(2)},
    }


def fit_ring(points: np.ndarray) -> Measures:
    """The ellipse ax² + by² + cxy + dx + ey = 1, by least squares."""
    x, y = points.real.copy(), points.imag.copy()
    terms = np.array([x * x, y * y, x * y, x, y]).swapaxes(0, 1)
    weights = np.linalg.solve(terms @ terms.swapaxes(1, 2) + _RIDGE, terms.sum(axis=2, keepdims=True)).astype(
        np.float32
    )
    a, b, c, d, e = weights.swapaxes(0, 1)
    slope = np.sqrt((2 * a * x + c * y + d) ** 2 + (2 * b * y + c * x + e) ** 2)
    outside = (((weights.swapaxes(1, 2) @ terms)[:, 0] - 1) / (slope + TINY)).clip(-9, 9)
    angles = np.sort(np.arctan2(y, x), axis=1)
    gap = np.maximum((angles[:, 1:] - angles[:, :-1]).max(axis=1), angles[:, 0] + 2 * np.pi - angles[:, -1])
    way = _unit(points)
    thrice = way * way * way * outside
    lobes = np.log1p(np.abs([thrice.sum(axis=1), (thrice * way).sum(axis=1)]))
    return {
        **_misfits("ring", np.abs(outside)),
        "ring bulge": np.arcsinh(outside.max(axis=1)),
        "ring gap": np.log(gap),
        "ring flatness": (np.hypot(a - b, c) / (np.abs(a + b) + 1e-9))[:, 0].clip(0, 2),
        "ring three corners": lobes[0],
        "ring four corners": lobes[1],
    }
