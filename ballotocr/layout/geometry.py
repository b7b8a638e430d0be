"""Mistakes in where things are, and whether two arrangements of marks and cells look alike."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ballotocr.layout.limits import MAX_PAGE_MM, MIN_CELL_MM, MIN_PAGE_MM
from ballotocr.layout.model import Layout, Page, Rect
from ballotocr.layout.tree import Mistake, Place

ROUNDING_MM = 1.0  # neighbours measured with a ruler may overlap by this much,
ROUNDING_SHARE = 0.25  # but by no more than this share of the smaller one
OVERHANG_MM = 0.25  # past the page's edge, as when 215.9 is rounded
ALIKE_MM = 1.5  # printing and scanning move lines this far, so a smaller difference tells nothing apart


class Area(NamedTuple):
    rect: Rect
    place: Place
    noun: str


class Pattern(NamedTuple):
    """What a reader without a blank can see of a page."""

    size: tuple[float, float]
    marks: list[Rect]
    cells: list[Rect]

    @classmethod
    def of(cls, layout: Layout, number: int) -> "Pattern":
        page = layout.pages[number - 1]
        return cls(page.size, sorted(page.reference_marks), sorted(cell.rect for cell in layout.cells(number)))

    def turned(self) -> "Pattern":
        """After a quarter turn clockwise."""
        width, height = self.size

        def turn(rects: list[Rect]) -> list[Rect]:
            return sorted(Rect(height - rect.bottom, rect.x, rect.height, rect.width) for rect in rects)

        return Pattern((height, width), turn(self.marks), turn(self.cells))

    def turns(self) -> list["Pattern"]:
        """After none, one, two and three quarter turns."""
        turns = [self]
        for _ in range(3):
            turns.append(turns[-1].turned())
        return turns

    def looks_like(self, other: "Pattern") -> bool:
        return _near(self.size, other.size) and _match(self.marks, other.marks) and _match(self.cells, other.cells)


def _near(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    return all(abs(a - b) <= ALIKE_MM for a, b in zip(first, second, strict=True))


def _match(first: list[Rect], second: list[Rect]) -> bool:
    """Whether two sorted lists hold nearly the same rectangles."""

    def has_twin(rect: Rect) -> bool:
        index = bisect_left(second, (rect.x - ALIKE_MM,))
        while index < len(second) and (x := second[index].x) <= rect.x + ALIKE_MM:
            index = bisect_left(second, (x, rect.y - ALIKE_MM), index)
            if index < len(second) and second[index].x == x:
                if _near(rect, second[index]):
                    return True
                passed = second[index].y > rect.y + ALIKE_MM
                index = bisect_left(second, (x, float("inf")), index) if passed else index + 1
        return False

    return len(first) == len(second) and all(map(has_twin, first))


def geometry_mistakes(layout: Layout) -> Iterator[Mistake]:
    for index, page in enumerate(layout.pages):
        if not all(MIN_PAGE_MM <= side <= MAX_PAGE_MM for side in page.size):
            fix = f"give width and height in millimetres, from {MIN_PAGE_MM} to {MAX_PAGE_MM}; A4 is [210, 297]"
            yield Mistake(("pages", index, "size"), f"{written(page.size)} is not the size of a ballot; {fix}")
            continue
        areas = list(_areas(layout, index))
        misplaced = [mistake for area in areas if (mistake := _misplacement(area, page))]
        yield from misplaced or _overlaps(areas)
        for number, (x, y, width, height) in enumerate(page.ignore):
            if not (-width < x < page.size[0] and -height < y < page.size[1] and min(width, height) > 0):
                fix = "write [x, y, width, height] in millimetres"
                yield Mistake(("pages", index, "ignore", number), f"the area covers none of the page; {fix}")


def written(lengths: tuple[float, ...]) -> str:
    return f"[{', '.join(f'{length:g}' for length in lengths)}]"


def _areas(layout: Layout, index: int) -> Iterator[Area]:
    page = layout.pages[index]
    for number, mark in enumerate(page.reference_marks):
        yield Area(mark, ("pages", index, "reference_marks", number), f"reference mark {number + 1}")
    if page.code:
        yield Area(page.code.area, ("pages", index, "code", "area"), "the printed code")
    for position, contest in enumerate(layout.contests):
        for number, option in enumerate(contest.options if contest.page == index + 1 else ()):
            place, owner = ("contests", position, "options", number), f'"{option.name}" in contest "{contest.id}"'
            for column, rect in option.columns.items():
                key = ("cells", column) if column else ("cell",)
                yield Area(rect, (*place, *key), f"the {f'`{column}` ' if column else ''}cell of {owner}")
            if option.write_in:
                yield Area(option.write_in, (*place, "write_in"), f"the write-in area of {owner}")


def _misplacement(area: Area, page: Page) -> Mistake | None:
    rect, (width, height) = area.rect, page.size
    least = MIN_CELL_MM if area.place[0] == "contests" else MIN_CELL_MM / 3
    if min(rect.width, rect.height) < least:
        problem = f"is too small to read (under {least:g} mm)"
    elif max(-rect.x, -rect.y, rect.right - width, rect.bottom - height) > OVERHANG_MM:
        problem = f"is off the page, which is {width:g} by {height:g} mm"
    else:
        return None
    fix = "write [x, y, width, height] in millimetres from the page's top-left corner"
    return Mistake(area.place, f"{written(rect)} {problem}; {fix}")


def _overlaps(areas: list[Area]) -> Iterator[Mistake]:
    """Sweeps down the page, so that each area meets only those level with it."""
    level: list[tuple[float, float, float, Area]] = []
    for area in sorted(areas, key=lambda area: area.rect.y):
        left, top, right = area.rect.x, area.rect.y, area.rect.right
        level = [entry for entry in level if entry[0] > top]
        for other in (other for _, start, end, other in level if start < right and left < end):
            a, b = area.rect, other.rect
            across, down = min(a.right, b.right) - max(a.x, b.x), min(a.bottom, b.bottom) - a.y
            if _beyond_rounding(across, a.width, b.width) and _beyond_rounding(down, a.height, b.height):
                problem = f"{written(a)} overlaps {other.noun}, {written(b)}, by {across:.3g} by {down:.3g} mm"
                yield Mistake(area.place, f"{problem}; move or resize one of them")
                break
        level.append((area.rect.bottom, left, right, area))


def _beyond_rounding(overlap: float, *sides: float) -> bool:
    return round(overlap, 6) > min(ROUNDING_MM, ROUNDING_SHARE * min(sides))
