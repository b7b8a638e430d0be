"""Pages that a reader would have to guess about: which way up they are, or which page they are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ballotocr.layout.geometry import Pattern
from ballotocr.layout.model import Form, PrintedCode
from ballotocr.layout.tree import Mistake


class Appearance(NamedTuple):
    """All that can tell one printed side from another."""

    file: str
    index_in_file: int
    turns: list[Pattern]
    blank: bytes | None
    code: PrintedCode | None


def appearances_of(form: Form, file: str) -> list[Appearance]:
    return [
        Appearance(file, index, Pattern.of(form.layout, index + 1).turns(), form.blanks.get(index + 1), page.code)
        for index, page in enumerate(form.layout.pages)
    ]


def orientation_mistakes(sides: Sequence[Appearance]) -> Iterator[Mistake]:
    for side in sides:
        place, upright = ("pages", side.index_in_file), side.turns[0]
        if not upright.cells:
            if not upright.marks and not side.blank:
                yield Mistake(place, "it has no cells, reference marks or blank to know it by; add its `blank`")
            continue
        turn = next((turn for turn in (2, 1) if _confusable(side, side, turn)), None)
        if turn:
            what = "marks, cells and blank" if side.blank else "marks and cells"
            how = "upside down" if turn == 2 else "after a quarter turn"
            fix = (
                "add a `blank` that shows the page's text, or print and list a reference mark that has no twin opposite"
            )
            yield Mistake(place, f"its {what} look the same {how}, so votes could go to the wrong option; {fix}")


def twin_mistakes(sides: Sequence[Appearance], earlier: Sequence[Appearance] = ()) -> Iterator[Mistake]:
    """Sides that look like one before them, in this layout or among the `earlier` ones."""
    for position, side in enumerate(sides):
        for other in (*earlier, *sides[:position]):
            codes_differ = side.code and other.code and int(side.code.value, 16) != int(other.code.value, 16)
            no_votes = not side.turns[0].cells and not other.turns[0].cells
            if not codes_differ and not no_votes and any(_confusable(side, other, turn) for turn in range(4)):
                twin = f"page {other.index_in_file + 1}" + (f" of {other.file}" if other.file != side.file else "")
                fix = "give each its own `blank`, or print and list a reference mark that only one of them has"
                yield Mistake(("pages", side.index_in_file), f"nothing tells it apart from {twin}; {fix}")
                break


def _confusable(side: Appearance, other: Appearance, quarter_turns: int) -> bool:
    if side is not other and not quarter_turns and side.blank and side.blank == other.blank:
        return True
    if not side.turns[quarter_turns].looks_like(other.turns[0]):
        return False
    if not (side.blank and other.blank):
        return True
    from ballotocr.layout.blanks import look_alike  # Pillow takes longer to import than a layout takes to load

    return look_alike(side.blank, other.blank, quarter_turns)
