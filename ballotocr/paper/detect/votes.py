"""Signs that a page given as a blank has been voted on. Only empty cells are found, so its marked ones would be lost.

One sure sign is enough to refuse the page, so each test here errs toward taking ink for print.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations

import cv2

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.marks.model import Model, load_model
from ballotocr.marks.tiles import tight
from ballotocr.paper.detect.figures import Box
from ballotocr.paper.detect.groups import Group
from ballotocr.paper.detect.ink import SPECK, PrintMasks, window
from ballotocr.paper.detect.lookalikes import lookalikes
from ballotocr.paper.detect.sheet import pixels
from ballotocr.paper.detect.tables import SMALLEST_CELL, WIDEST_CELL
from ballotocr.paper.rects import ALIGNED, alike, holds, transposed
from ballotocr.shapes import READINGS, SHAPES

DRAWN = set(SHAPES) - {"filled"}  # a party's emblem or a dark header is filled too
INSET = 0.7  # mm from the middle of an outline to clear paper
LARGEST_SYMBOL = 4.5  # mm: a tick or cross that is printed at the head of a column
MOST_STROKES = 3  # separate bits of ink in a mark; words have more
DENSEST_MARK = 0.75  # share of a table's cell that a pen covers; a dark header covers more
WORD_HEIGHTS = (1.6, 4.5)  # mm
DENSE_WORD = 0.5  # share of its extent that a blurred word inks
SURE = 0.9  # the model's probability of a shape
THIN = 1  # mm across a printed dash
SAME_PRINT = 0.5  # mm by which two prints of one symbol differ in size
FURTHEST_TARGET = 30  # mm before the first target of a column, or beside one, at which another may stand
DRIFT = 0.015  # mm a mm, of a column on a page that is straight enough to be left as it is


def first_vote(groups: list[Group], tables: list[list[Box]], ink: PrintMasks) -> Rect | None:
    """A cell, box or oval that holds a voter's mark. `groups` are the contests that the page's empty cells gave."""
    lone = [group for group in groups if group.style in ("boxes", "ovals")]
    targets = [cell for group in lone for cell in group.cells]
    signs = []
    for table in tables:
        cells = [box for box in table if not any(holds(box.rect, target) for target in targets)]
        signs += [_in_mark_columns(cells, groups, ink), _like_empty_cells(cells, ink), _drawn_twice(table, ink)]
    return next(chain(*signs, _marked_targets(lone, ink)), None)


def _in_mark_columns(table: list[Box], groups: list[Group], ink: PrintMasks) -> Iterator[Rect]:
    """Marked cells lost from a column of cells for marks, or from such a row where names run downwards."""
    for style, upright in ("rows", lambda rect: rect), ("columns", transposed):
        places = [upright(box.rect) for box in table]
        found = {upright(cell) for group in groups if group.style == style for cell in group.cells} & set(places)
        empty = {upright(box.rect) for box in table if box.empty}
        sizes = _sizes(found)
        empty = {place for place in empty if any(alike(place, size) for size in sizes)}
        columns = {round(place.x): place for place in sorted(empty)}.values()
        for place in sorted(set(places) - empty):
            column = next((cell for cell in columns if _in_column(place, cell)), None)
            if column is None:
                continue
            whole = _rejoined(place, column, places)
            if whole in found:
                continue  # not lost, and its ink may be the specks on a recovered blank
            cell = upright(whole)
            content = ink.print_in(cell, INSET)
            heads = not any(other.y < place.y and _in_column(other, whole) for other in places)
            if content is None or (heads and max(content[2:]) < LARGEST_SYMBOL) or not _is_sparse(cell, ink):
                continue
            if _shape_in(cell, ink) or _runs_over(cell, ink):
                yield cell


def _rejoined(place: Rect, like: Rect, places: list[Rect]) -> Rect:
    """The whole cell, where a stroke from rule to rule has cut it in two. `like` is a whole one in its column."""
    if place.width < like.width - ALIGNED:
        return place._replace(x=like.x, width=like.width)
    whole = place._replace(height=like.height)
    rest = (other for other in places if other != place and holds(whole, other))
    return whole if any(abs(other.bottom - whole.bottom) < ALIGNED for other in rest) else place


def _like_empty_cells(table: list[Box], ink: PrintMasks) -> Iterator[Rect]:
    """Large marks in cells the size of an empty one, whether or not their column was found."""
    empty = _sizes(box.rect for box in table if box.empty)
    for cell, content in _drawn_in(table):
        large = max(content[2:]) > LARGEST_SYMBOL
        if large and any(alike(cell, other) for other in empty) and _shape_in(cell, ink) in DRAWN:
            yield cell


def _drawn_twice(table: list[Box], ink: PrintMasks) -> Iterator[Rect]:
    """One shape at two sizes in like cells, which print never has. The table may have no empty cell left."""
    marks = [(cell, content, shape) for cell, content in _drawn_in(table) if (shape := _shape_in(cell, ink)) in DRAWN]
    for (cell, content, shape), (other_cell, other, other_shape) in combinations(marks, 2):
        by_hand = max(abs(content.width - other.width), abs(content.height - other.height)) > SAME_PRINT
        if shape == other_shape and alike(cell, other_cell) and by_hand:
            yield cell


def _drawn_in(table: list[Box]) -> Iterator[tuple[Rect, Rect]]:
    """The cells and contents that have the size of a mark: larger than a row's number, and no printed dash."""
    for cell, content, *_ in table:
        if content and cell.width < WIDEST_CELL and max(content[2:]) > SMALLEST_CELL and min(content[2:]) > THIN:
            yield cell, content


def _marked_targets(groups: list[Group], ink: PrintMasks) -> Iterator[Rect]:
    """Marked boxes and ovals in a column of empty ones, or close beside one. A printed example stands apart."""
    targets = [cell for group in groups for cell in group.cells]
    kinds: list[tuple[Rect, bool]] = []
    for group in groups:
        if not any(alike(example, group.cells[0]) for example, _ in kinds):
            kinds.append((group.cells[0], group.style == "ovals"))
    for example, oval in kinds:
        for place in lookalikes(example, oval, ink):
            if any(holds(place, target) for target in targets):
                continue
            steps = [(abs(place.x - target.x), place.y - target.y) for target in targets if alike(target, place)]
            in_column = any(x < ALIGNED + DRIFT * abs(y) and -y < place.height + FURTHEST_TARGET for x, y in steps)
            beside = sum(abs(y) < ALIGNED and x < place.width + FURTHEST_TARGET for x, y in steps)
            core = grown(place, -0.15 * min(place[2:])) if oval else place
            if in_column or beside > 1:
                marked = bool(ink.distinct[window(core, -INSET)].any())
            else:  # a box beside a single target may hold the option's number
                marked = beside == 1 and (_runs_over(core, ink) or _shape_in(core, ink) is not None)
            if marked:
                yield place


def _sizes(cells: Iterable[Rect]) -> set[Rect]:
    """The few different sizes among many cells."""
    return {Rect(0, 0, round(cell.width, 1), round(cell.height, 1)) for cell in cells}


def _in_column(place: Rect, cell: Rect) -> bool:
    slack = ALIGNED + DRIFT * abs(place.y - cell.y)
    return place.x > cell.x - slack and place.right < cell.right + slack


def _is_sparse(cell: Rect, ink: PrintMasks) -> bool:
    inside = ink.distinct[window(cell, -INSET)]
    return bool(inside.sum() < DENSEST_MARK * inside.size)


def _runs_over(cell: Rect, ink: PrintMasks) -> bool:
    """Whether a stroke reaches from well inside the cell to its outline, which print keeps clear of."""
    inside = ink.distinct[window(cell, -INSET)]
    if not inside.any():
        return False
    strokes = cv2.connectedComponentsWithStats(inside)[2][1:]
    starts, sizes, room = strokes[:, :2], strokes[:, 2:4], inside.shape[::-1]
    reaches = ((starts == 0) | (starts + sizes == room)).any(axis=1)
    return bool((reaches & (sizes.min(axis=1) > min(room) / 2)).any())


def _shape_in(cell: Rect, ink: PrintMasks) -> str | None:
    """The shape that a count would read in the cell, if it is sure of one."""
    area = window(cell, -INSET)
    if not ink.distinct[area].any():
        return None
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(ink.distinct[area])
    is_stroke = stats[:, 2:4].max(axis=1) >= pixels(SPECK)
    is_stroke[0] = False  # the paper
    if not 0 < is_stroke.sum() <= MOST_STROKES:
        return None
    mark = tight(is_stroke[pieces] * (255 - ink.flat[area]))
    if pixels(WORD_HEIGHTS[0]) < min(mark.shape) < pixels(WORD_HEIGHTS[1]) and (mark > 0).mean() > DENSE_WORD:
        return None  # the letters of a bold word have run together, as if into a dash
    (probabilities,), _ = _model().read([mark])
    shape = READINGS[probabilities.argmax()]
    return shape if shape != "other" and probabilities.max() > SURE else None


@cache
def _model() -> Model:
    return load_model(None)
