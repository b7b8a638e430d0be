"""Arithmetic on rectangles."""

from collections.abc import Iterable

from ballotocr.layout.model import Rect


def grown(rect: Rect, x: float, y: float | None = None) -> Rect:
    y = x if y is None else y
    return Rect(rect.x - x, rect.y - y, rect.width + 2 * x, rect.height + 2 * y)


def bounds(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*((rect.x, rect.y, rect.right, rect.bottom) for rect in rects), strict=True)
    return Rect(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def overlap(first: Rect, second: Rect) -> bool:
    return first.x < second.right and second.x < first.right and first.y < second.bottom and second.y < first.bottom


def contains(rect: Rect, point: tuple[float, float]) -> bool:
    return rect.x <= point[0] <= rect.right and rect.y <= point[1] <= rect.bottom
