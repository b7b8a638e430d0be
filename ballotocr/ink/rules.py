"""Subtracting the ruled lines, so that a stroke which crosses a rule or runs along it keeps its shape.

A thin line's profile changes with where it falls between pixels, but its sum across does not. So the sum says
where the pen has been, and only there is the rule's usual profile taken away.
"""

from collections.abc import Sequence

import numpy as np

from ballotocr.imaging.shade import Shade
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect

SAMPLES = 9  # along each side, to learn its usual profile
USUAL = 3  # the sample of that rank by darkness stands for the bare rule: the pen may cover over half of a side
LEAST_EXCESS = 0.22  # share of the bare rule's sum
RIPPLE_RANK, RIPPLE_MARGIN = 0.96, 2.0  # ink is this many times the excess that this share of bare slices stay under
MOST_INKED_ENDS = 0.07  # share of the slices' ends; voters' marks ink fewer
RULE_GAIN = 1.1  # the rule is taken to be this much darker than usual


class Rules:
    """The sides of a zone's ruled cells, as short slices across them."""

    def __init__(self, rects: Sequence[Rect], zone: Zone, half_width: int) -> None:
        sides = set()
        for rect in rects:
            left, top, right, bottom = (
                round((edge - origin) * zone.scale - 0.5)
                for edge, origin in zip((rect.x, rect.y, rect.right, rect.bottom), zone.area[:2] * 2, strict=True)
            )
            sides |= {(0, x, top, bottom) for x in (left, right)} | {(1, y, left, right) for y in (top, bottom)}
        width, across = zone.shape[1], np.arange(-half_width, half_width + 1)
        slices = [np.empty((len(across), 0), np.intp)]
        for level, place, start, end in sorted(sides):
            along = np.arange(start + half_width + 1, end - half_width)  # the corners belong to two rules
            if len(along):
                slices.append(
                    (place + across[:, None]) * width + along if level else along * width + place + across[:, None]
                )
        lengths = np.array([side.shape[1] for side in slices[1:]], np.intp)
        self._places = np.hstack(slices)  # (across, slice)
        self._ends = self._places[[0, -1], ::5]
        self._side = np.repeat(np.arange(len(lengths)), lengths)
        steps = (np.arange(SAMPLES) + 0.5) / SAMPLES
        self._samples = ((lengths.cumsum() - lengths)[:, None] + lengths[:, None] * steps).astype(np.intp)

    def overflow(self, shade: Shade) -> bool:
        """Whether the rules are too thick or too jagged for these slices, as on a fax."""
        ends = shade.dark.take(self._ends)
        return bool(np.count_nonzero(ends > 2 * shade.floor) > MOST_INKED_ENDS * ends.size)

    def ink(self, shade: Shade) -> tuple[np.ndarray, np.ndarray]:
        """The flat places and the darkness of the pen's ink on the rules."""
        slices = shade.dark.take(self._places)
        sums = slices.sum(axis=0, dtype=np.int16)
        if not len(sums):
            return self._places.ravel(), slices.ravel()
        ranked = sums.take(self._samples).argsort(axis=1)[:, USUAL]
        bare = self._samples[np.arange(len(ranked)), ranked].take(self._side)
        usual = sums.take(bare)
        excess = sums - usual
        # A 1-bit rule is now one pixel thick and now two. Slices with clean ends show how much.
        clean = excess[np.maximum(slices[0], slices[-1]) <= shade.floor][::3]
        ripple = np.partition(clean, rank := int(RIPPLE_RANK * len(clean)))[rank] if len(clean) else 0
        inked = np.flatnonzero(excess > np.maximum(LEAST_EXCESS * usual, max(2 * shade.floor, RIPPLE_MARGIN * ripple)))
        rule = slices[:, bare[inked]] * np.float32(RULE_GAIN)
        # Inks multiply, so the pen's darkness is a share of the light that the rule left.
        pen = (slices[:, inked] - rule) * (255 / np.maximum(255 - rule, 110))
        shown = pen > shade.floor
        return self._places[:, inked][shown], np.minimum(pen[shown], 255).astype(np.uint8)
