"""The parts of a page that are resampled: each an upright rectangle in which the lines found lie as the layout says."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Protocol

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement, mesh, sample
from ballotocr.imaging.units import Mm, PagePoints, PixelPoints, PixelsPerMm
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds, overlap

NODE_PIXELS = 8  # between the points that are mapped exactly; the rest are interpolated
AFFINE_MM = 0.15  # a zone that lies this near an affine map is sampled by one, at a third of the cost
NEAREST_EDGES = 4  # that move a node, in each direction
EDGE_SOFTNESS_MM = 0.7  # a node this near an edge moves with it


class Segments(Protocol):
    """Level and upright stretches of line on a page."""

    middles: PagePoints
    axes: np.ndarray  # the coordinate that changes across each
    lengths: np.ndarray  # mm


def counts_within(points: PagePoints, rects: Sequence[Rect]) -> np.ndarray:
    """How many of the (n, 2) points each rectangle holds."""
    table = np.array(rects).reshape(-1, 1, 4)
    return ((points >= table[..., :2]) & (points <= table[..., :2] + table[..., 2:])).all(axis=2).sum(axis=1)


def clusters(rects: Sequence[Rect], spare: Mm) -> list[list[int]]:
    """The indices of the rectangles, in groups whose bounds do not overlap.

    Two groups are also joined if that adds less than `spare` to their area.
    """
    groups = [(rect, [index]) for index, rect in enumerate(rects)]
    for allowed in (0, spare):  # whole tables first, or one row of the next would draw it in
        waiting, groups = groups, []
        for rect, members in waiting:
            while met := next((group for group in groups if _belong_together(group[0], rect, allowed)), None):
                groups.remove(met)
                rect, members = bounds([rect, met[0]]), met[1] + members
            groups.append((rect, members))
    return [sorted(members) for _, members in groups]


def _belong_together(first: Rect, second: Rect, spare: Mm) -> bool:
    whole, one, other = (rect.width * rect.height for rect in (bounds([first, second]), first, second))
    return overlap(first, second) or whole < one + other + spare


class Zone:
    narrowest_row = 0.0  # mm, of those that may be shaded

    def __init__(self, area: Rect, scale: PixelsPerMm, edges: Segments | None = None) -> None:
        """`scale` is in pixels a millimetre. With `edges`, the zone follows the lines found for them."""
        self.area, self.scale = area, scale
        columns, rows = (ceil(length * scale / NODE_PIXELS) for length in area[2:])
        self.shape = rows * NODE_PIXELS, columns * NODE_PIXELS
        # One more node on each side, since resizing does not extrapolate.
        xs, ys = ((np.arange(-1, count + 1) + 0.5) * NODE_PIXELS / scale for count in (columns, rows))
        self._nodes = mesh(area.x + xs, area.y + ys)
        pixels = self.to_pixels(self._nodes).reshape(-1, 2)
        self._node_pixels = np.column_stack([pixels, np.ones(len(pixels))]).astype(np.float32)
        self._affine_fit = np.linalg.pinv(self._node_pixels.astype(float)).astype(np.float32)
        self._pull = _pull_of_edges(self._nodes, edges) if edges else None

    def resample(self, picture: np.ndarray, placement: Placement, offsets: np.ndarray) -> np.ndarray:
        """The zone, from a picture with the pixels that `placement` maps to."""
        nodes = placement.pixels(self._nodes + self._moves(offsets))
        flat = nodes.reshape(-1, 2)
        affine = self._affine_fit @ flat
        if abs(self._node_pixels @ affine - flat).max() < AFFINE_MM * placement.pixels_per_mm:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(picture, affine.T, self.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        inner = np.s_[NODE_PIXELS:-NODE_PIXELS, NODE_PIXELS:-NODE_PIXELS]
        xs, ys = (cv2.resize(plane, None, fx=NODE_PIXELS, fy=NODE_PIXELS)[inner] for plane in cv2.split(nodes))
        return cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def moves(self, points: PagePoints, offsets: np.ndarray) -> np.ndarray:
        """By how many millimetres the lines found move these (n, 2) points."""
        places = ((points - self._nodes[0, 0]) * self.scale / NODE_PIXELS).astype(np.float32)
        return sample(self._moves(offsets), places[None])[0]

    def _moves(self, offsets: np.ndarray) -> np.ndarray:
        if not self._pull:
            return np.zeros_like(self._nodes)
        nearest, weights = self._pull
        return (offsets.take(nearest) * weights).sum(axis=0)

    def window(self, rect: Rect) -> tuple[slice, slice]:
        """The rows and columns that a rectangle covers."""
        (x, y, _, _), scale = self.area, self.scale
        top, bottom = max(round((rect.y - y) * scale), 0), max(round((rect.bottom - y) * scale), 0)
        left, right = max(round((rect.x - x) * scale), 0), max(round((rect.right - x) * scale), 0)
        return slice(top, bottom), slice(left, right)

    def mask(self, rects: Iterable[Rect]) -> np.ndarray:
        """255 on these rectangles."""
        mask = np.zeros(self.shape, np.uint8)
        for rect in rects:
            mask[self.window(rect)] = 255
        return mask

    def to_mm(self, pixels: PixelPoints) -> PagePoints:
        """From (..., 2) columns and rows."""
        return (pixels + 0.5) / self.scale + self.area[:2]

    def to_pixels(self, points: PagePoints) -> PixelPoints:
        return (points - self.area[:2]) * self.scale - 0.5

    def rect(self, left: float, top: float, width: float, height: float) -> Rect:
        return Rect(
            self.area.x + left / self.scale, self.area.y + top / self.scale, width / self.scale, height / self.scale
        )

    def odd_pixels(self, length: Mm) -> int:
        """The size of a kernel that spans this length."""
        return 2 * round((length * self.scale - 1) / 2) + 1


def _pull_of_edges(nodes: PagePoints, edges: Segments) -> tuple[np.ndarray, np.ndarray]:
    """For each node and axis, its nearest edges and their weights: (NEAREST_EDGES, rows, columns, 2) each."""
    nearest = np.zeros((NEAREST_EDGES, *nodes.shape), np.intp)
    weights = np.zeros(nearest.shape, np.float32)
    for axis in (0, 1):
        across = np.flatnonzero(edges.axes == axis)
        count = min(NEAREST_EDGES, len(across))
        # Squared distances add over x and y, so each is worked out once for a row or a column of nodes.
        slack = np.outer(edges.lengths[across] / 4, np.arange(2) != axis)
        by_column, by_row = (
            (abs(line[:, None] - edges.middles[across, index]) - slack[:, index]).clip(0) ** 2
            for index, line in enumerate((nodes[0, :, 0], nodes[:, 0, 1]))
        )
        for row, down in enumerate(by_row):
            squared = by_column + down
            best = np.argpartition(squared, count - 1, axis=1)[:, :count]
            pull = 1 / (np.take_along_axis(squared, best, axis=1) + EDGE_SOFTNESS_MM**2)
            nearest[:count, row, :, axis] = across[best].T
            weights[:count, row, :, axis] = (pull / pull.sum(axis=1, keepdims=True)).T
    return nearest, weights
