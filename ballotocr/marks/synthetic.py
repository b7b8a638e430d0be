"""Synthetic marks, as voters draw them. Angles are in degrees, and lengths are shares of the mark's size."""

from collections.abc import Callable

import numpy as np

from ballotocr.marks import doodles
from ballotocr.marks.pen import (
    Stroke,
    fitted,
    flicked,
    heading,
    line,
    one_of,
    retraced,
    rounded,
    scatter,
    shaken,
    stretched,
    zigzag,
)

Rng = np.random.Generator

RETRACED_SHARE = 0.07
TREMBLING_SHARE = 0.12
SHORTEST_TICK_ARM = 0.12
LONGEST_BAR_HOOK = 0.08  # well short of a tick's arm: what lies between the two is for a person to decide

_AROUND = np.linspace(0, 1, 48)  # how far along a circle each of its points is


def strokes(shape: str, rng: Rng) -> list[np.ndarray]:
    """One mark of any of SHAPES, or "other": (k, 2) polylines, y down, centred in the unit square and spanning it."""
    drawn = fitted(_SHAPES[shape](rng))
    if shape not in ("filled", "other") and rng.random() < RETRACED_SHARE:
        drawn += [retraced(stroke, rng) for stroke in drawn]
    trembles = rng.random() < TREMBLING_SHARE
    drawn = fitted(shaken(drawn, rng, rng.uniform(0, 0.018 if trembles else 0.014), frequency=22 if trembles else 6))
    return [stroke.view(float).reshape(-1, 2).clip(-0.5, 0.5) + 0.5 for stroke in drawn]


def _tick(rng: Rng) -> list[Stroke]:
    rise = rng.uniform(25, 86)
    opening = rng.uniform(max(26, 72 - rise), min(112, 160 - rise))
    arm = rng.uniform(SHORTEST_TICK_ARM, 0.28) if rng.random() < 0.3 else rng.uniform(0.28, 0.7)
    arm = max(arm, SHORTEST_TICK_ARM / np.sin(np.radians(opening)))  # or it would hide beside the long arm
    start, end = arm * heading(rise + opening), heading(rise)
    down, up = line(start, 0, rng.normal(0, 0.05)), line(0, end, rng.normal(-0.02, 0.035))
    style = rng.random()
    if style < 0.25 and arm > 0.25 and opening < 100:  # a round bottom
        return [rounded(np.array([start, start / 2, -0.05 * (start + end), up[3], up[7], end]))]
    if style > 0.85:  # the lead-in of √
        down = np.append(start + rng.uniform(0.06, 0.2) * heading(rng.uniform(185, 250)), down)
    if style > 0.95:  # and its roof
        up = np.append(up, end + rng.uniform(0.08, 0.35) * heading(rng.uniform(-10, 20)))
    return [np.concatenate([down, up])]


def _circle(rng: Rng) -> list[Stroke]:
    style = rng.random()
    turns = rng.uniform(0.86, 0.98) if style < 0.25 else rng.uniform(0.98, 1.3) if style < 0.88 else rng.uniform(1.3, 2)
    angle = 2 * np.pi * turns * _AROUND
    radius = 1 + rng.normal(0, 0.14 / turns**2) * (_AROUND - 0.5) * turns
    lumpiness = 0.09 if rng.random() < 0.8 else 0.2
    for lobes in range(2, 7):
        radius += rng.normal(0, lumpiness / lobes**1.2) * np.cos(lobes * angle + rng.uniform(0, 2 * np.pi))
    drift = scatter(rng, 0.3, 1) * max(turns - 1.1, 0) * _AROUND  # a second lap misses the first
    ring = radius * np.exp(1j * angle * one_of([-1, 1], rng)) + drift
    if turns > 0.98 and rng.random() < 0.25:  # the pen flies off as it lifts
        ring = np.append(ring, ring[-1] + (ring[-1] - ring[-2]) * rng.uniform(1, 4) * heading(rng.normal(0, 25)))
    elif turns > 0.98 and rng.random() < 0.15:  # or lands inside the ring
        landing = ring[0] * rng.uniform(0.35, 0.7) * heading(rng.normal(0, 25))
        ring = np.append(rounded(np.array([landing, ring[0], ring[3]])), ring[4:])
    start = heading(rng.normal(90, 45) if rng.random() < 0.7 else rng.uniform(0, 360))
    return stretched([ring * start], np.exp(rng.normal(-0.04, 0.25)), rng.normal(0.08, 0.15))


def _cross(rng: Rng) -> list[Stroke]:
    rise, lean = rng.uniform(24, 62), rng.normal(0, 6)
    arms = rng.uniform(0.6 if rng.random() < 0.65 else 0.27, 1, 4)
    north_east, south_west = arms[:2] * [1, -1] * heading(rise + lean)
    north_west, south_east = arms[2:] * [1, -1] * heading(180 - rise + lean)
    first, second = line(north_east, south_west, rng.normal(0, 0.04)), line(north_west, south_east, rng.normal(0, 0.04))
    style = rng.random()
    if style < 0.04:
        return [_half_cross(north_west, south_west, rng), _half_cross(north_east, south_east, rng)]
    if style > 0.16:
        return [flicked(first, rng, 0.25), flicked(second, rng, 0.25)]
    # The pen stays down between the two lines, which closes a loop on one side.
    first, second = first[:: one_of([-1, 1], rng)], second[:: one_of([-1, 1], rng)]
    if rng.random() < 0.5:
        return [np.concatenate([first, line(first[-1], second[0], rng.normal(0, 0.08)), second])]
    return [rounded(np.concatenate([first[[0, 4, 8, 11]], second[[0, 3, 7, 11]]]))]


def _half_cross(top: complex, bottom: complex, rng: Rng) -> Stroke:
    """One of the two curves, back to back, of the x of algebra."""
    upper, lower = 1j * rng.uniform(0.3, 1.2, 2) * (top.imag, bottom.imag)
    return rounded(np.array([top, 0.1 * top.real + upper, -0.1 * top.real, lower, bottom]))


def _bar(lowest: float, highest: float) -> Callable[[Rng], list[Stroke]]:
    def draw(rng: Rng) -> list[Stroke]:
        bar = line(0, heading(rng.uniform(lowest, highest)), rng.normal(0, 0.022 if rng.random() < 0.85 else 0.06))
        if rng.random() < 0.1:  # it sets out in a curve, which is not yet a tick
            bar = rounded(np.append(bar[3] - 0.25 * bar[-1] * heading(rng.uniform(-50, 50)), bar[3::4]))
        return [flicked(bar, rng, LONGEST_BAR_HOOK)]

    return draw


def _filled(rng: Rng) -> list[Stroke]:
    turns = int(rng.integers(10, 18) if rng.random() < 0.4 else rng.integers(18, 50))  # light, or solid
    style = rng.random()
    if style < 0.3:
        along = np.linspace(0.03, 1, 8 * turns)
        fill = [0.5 * along * np.exp(1j * np.pi * 0.6 * turns * along) + scatter(rng, 0.012, len(along))]
    elif style < 0.75:
        fill = [zigzag(rng, turns, oval=True) * heading(rng.uniform(0, 180))]
    else:
        fill = [zigzag(rng, turns) * heading(one_of([0, 90], rng) + rng.normal(0, 6))]
    if style < 0.75 and rng.random() < 0.4:  # outlined first
        fill.append(0.5 * np.exp(1j * np.linspace(0, 2 * np.pi, 30)))
    return stretched(fill, rng.uniform(0.9, 1.8))


def _clear_mark(rng: Rng) -> list[Stroke]:
    return fitted((_tick, _circle, _cross)[rng.integers(3)](rng))


def _scribbled_out(rng: Rng) -> list[Stroke]:
    mark = _clear_mark(rng) if rng.random() < 0.8 else fitted(_bar(0, 180)(rng))
    scribble = zigzag(rng, int(rng.integers(5, 17))) * heading(one_of([0, 0, 90, rng.uniform(0, 180)], rng))
    scribble = rng.uniform(0.8, 1.3) * scribble.real + 1j * rng.uniform(0.45, 0.9) * scribble.imag
    return [*mark, scribble + scatter(rng, 0.05, 1)]


def _struck_through(rng: Rng) -> list[Stroke]:
    way = rng.uniform(0.5, 0.75) * heading(rng.normal(0, 8))
    offsets = one_of([[0.0], [-0.1, 0.1], [-0.2, 0, 0.2]], rng, [0.5, 0.4, 0.1])
    return _clear_mark(rng) + [line(-way, way, rng.normal(0, 0.02)) + 1j * offset for offset in offsets]


def _overdrawn(rng: Rng) -> list[Stroke]:
    pairs = [(_circle, _cross), (_circle, _tick), (_tick, _cross), (_circle, _bar(25, 155))]
    under, over = (fitted(draw(rng)) for draw in pairs[rng.integers(len(pairs))])
    size, shift = rng.uniform(0.7, 1.3), scatter(rng, 0.08, 1)
    return under + [size * stroke + shift for stroke in over]


def _ring_with_more(rng: Rng) -> list[Stroke]:
    """A face, or some other small thing inside a circle: all that tells it from a vote is a few short strokes."""
    if rng.random() < 0.3:
        inside = [rng.uniform(0.3, 0.55) * stroke for stroke in fitted(doodles.glyph(rng))]
    else:
        eyes = [
            line(eye, eye + 1j * rng.uniform(0.01, 0.12)) for eye in rng.uniform(0.09, 0.18) * np.array([-1, 1]) - 0.17j
        ]
        half_mouth = rng.uniform(0.1, 0.26)
        inside = [*eyes, line(-half_mouth, half_mouth, rng.normal(0.05, 0.2)) + 1j * rng.uniform(0.08, 0.2)]
    shift = scatter(rng, 0.035, 1)
    return fitted(_circle(rng)) + [stroke + shift for stroke in inside]


def _half_tick(rng: Rng) -> list[Stroke]:
    """A tick with a stroke across its long arm, which in China means half right, or a tick taken back."""
    arm, rise = rng.uniform(0.3, 0.55), rng.uniform(35, 60)
    across = rng.uniform(0.18, 0.35) * heading(rng.uniform(115, 150))
    tick = np.concatenate([line(arm * heading(rise + rng.uniform(65, 95)), 0), line(0, heading(rise))])
    return [tick, line(across, -across) + rng.uniform(0.5, 0.7) * heading(rise)]


def _side_by_side(rng: Rng) -> list[Stroke]:
    return _clear_mark(rng) + [stroke + rng.uniform(0.7, 1.3) for stroke in _clear_mark(rng)]


def _arc(rng: Rng) -> list[Stroke]:
    """Part of a neighbour's circle, alone or running into another mark."""
    angles = np.radians(rng.uniform(0, 360) + np.linspace(0, rng.uniform(95, 235), 20))
    arc = fitted(stretched([np.exp(1j * angles)], np.exp(rng.normal(0, 0.2))))
    if rng.random() < 0.65:
        return arc
    size = rng.uniform(0.4, 0.9)
    mark = [size * stroke for stroke in _clear_mark(rng)]
    shift = rng.choice(arc[0]) - rng.choice(mark[0])
    return arc + [stroke + shift for stroke in mark]


def _turned_tick(rng: Rng) -> list[Stroke]:
    """An angle that points the wrong way for a tick, and must not pass for a bar either."""
    tick = np.concatenate([line(rng.uniform(0.3, 0.6) * heading(rng.uniform(115, 145)), 0), line(0, heading(48))])
    return [(-tick.conj(), tick.conj(), -tick)[rng.integers(3)]]


_ODD_KINDS: dict[Callable[[Rng], list[Stroke]], float] = {
    doodles.glyph: 0.29,
    doodles.word: 0.03,
    doodles.scrawl: 0.05,
    doodles.spiral: 0.01,
    _ring_with_more: 0.06,
    _scribbled_out: 0.16,
    _struck_through: 0.1,
    _overdrawn: 0.13,
    _half_tick: 0.04,
    _side_by_side: 0.03,
    _arc: 0.06,
    _turned_tick: 0.04,
}


def _other(rng: Rng) -> list[Stroke]:
    return one_of(list(_ODD_KINDS), rng, _ODD_KINDS.values())(rng)


_SHAPES: dict[str, Callable[[Rng], list[Stroke]]] = {
    "tick": _tick,
    "circle": _circle,
    "cross": _cross,
    "slash": _bar(25, 72),
    "backslash": _bar(108, 155),
    "dash": _bar(-11, 13),
    "filled": _filled,
    "other": _other,
}
