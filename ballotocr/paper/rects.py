"""How rectangles stand to each other."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ballotocr.layout.model import Rect

Item = TypeVar("Item")

ALIGNED = 1.5  # mm within which two edges are in line


def between(left: float, top: float, right: float, bottom: float) -> Rect:
    return Rect(left, top, right - left, bottom - top)


def transposed(rect: Rect) -> Rect:
    return Rect(rect.y, rect.x, rect.height, rect.width)


def holds(area: Rect, rect: Rect) -> bool:
    """Whether the middle of `rect` is in `area`."""
    x, y = rect.centre
    return area.x < x < area.right and area.y < y < area.bottom


def shared_width(first: Rect, second: Rect) -> float:
    return min(first.right, second.right) - max(first.x, second.x)


def shared_height(first: Rect, second: Rect) -> float:
    return min(first.bottom, second.bottom) - max(first.y, second.y)


def alike(first: Rect, second: Rect) -> bool:
    """Whether two rectangles have much the same size."""
    return all(abs(one - other) < max(0.7, 0.12 * one) for one, other in zip(first[2:], second[2:], strict=True))


def clusters(items: Iterable[Item], place: Callable[[Item], float], gap: float = ALIGNED) -> list[list[Item]]:
    """The items in order of place, split wherever the next is more than `gap` further on."""
    groups: list[list[Item]] = []
    for item in sorted(items, key=place):
        if not groups or place(item) - place(groups[-1][-1]) > gap:
            groups.append([])
        groups[-1].append(item)
    return groups
