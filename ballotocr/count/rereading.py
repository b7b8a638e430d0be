"""What becomes of sheets that are read again, after a style was added or a template was learnt."""

import numpy as np

from ballotocr.count.events import ModelUsed, Reread
from ballotocr.count.log import record
from ballotocr.count.scans import RescanFinder, hold_rescans, search_rescans
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import Count
from ballotocr.reading import NO_TEMPLATE, Outcome, PageReading
from ballotocr.template.learnt import ToImage


def record_rereading(
    count: Count, outcomes: dict[str, Outcome], model: ModelUsed, find_rescans: RescanFinder
) -> list[str]:
    """People's decisions on cells stand, unless the cells are now others. Returns the sheets where they are."""
    with count.writing():
        count.require_open()
        before = {sheet: reading_of(count, sheet) for sheet in outcomes}
        changed = {sheet: new for sheet, new in outcomes.items() if _basis(new) != _basis(before[sheet])}
        kept = [sheet for sheet, new in changed.items() if _has_same_cells(count, before[sheet], new)]
        digests = {sheet: count.put(changed[sheet]) if sheet in changed else "" for sheet in outcomes}
        record(count, Reread(model, digests, tuple(kept)))
        unindexed = {sheet: new for sheet, new in changed.items() if _side(new) != _side(before[sheet])}
        hold_rescans(count, search_rescans(count, unindexed, find_rescans))
        return [sheet for sheet, new in changed.items() if sheet not in kept]


def is_same_place(count: Count, side: tuple[str, int], one: ToImage, other: ToImage) -> bool:
    """True if each cell's middle, as one homography places it, is in that cell as the other does."""
    rects = np.array([cell.rect for cell in count.sides[side].cells]).reshape(-1, 4)
    middles = np.column_stack([rects[:, :2] + rects[:, 2:] / 2, np.ones(len(rects))])
    moved = middles @ (np.linalg.pinv(np.reshape(one, (3, 3))) @ np.reshape(other, (3, 3))).T
    return bool((abs(moved[:, :2] / moved[:, 2:] - middles[:, :2]) < rects[:, 2:] / 2).all())


def _basis(outcome: Outcome) -> object:
    """An outcome is replaced only if this differs. Another model alone would change what people have checked."""
    return (outcome.layout, outcome.page, outcome.template) if isinstance(outcome, PageReading) else outcome


def _side(outcome: Outcome) -> tuple[str, int] | None:
    """Under which its handwriting is indexed."""
    if isinstance(outcome, PageReading) and outcome.template != NO_TEMPLATE:
        return outcome.layout, outcome.page
    return None


def _has_same_cells(count: Count, old: Outcome, new: Outcome) -> bool:
    if not (isinstance(old, PageReading) and isinstance(new, PageReading)):
        return False
    side = old.layout, old.page
    return side == (new.layout, new.page) and is_same_place(count, side, old.to_image, new.to_image)
