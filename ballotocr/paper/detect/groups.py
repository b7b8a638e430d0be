"""Contests as they stand on the paper, before they have names."""

from dataclasses import dataclass, field
from typing import Literal

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds

Style = Literal["rows", "columns", "boxes", "ovals"]


@dataclass
class Choice:
    cells: list[Rect]
    labels: list[Rect]  # areas that may hold its name, in reading order
    write_in: Rect | None = None


@dataclass
class Group:
    style: Style
    choices: list[Choice]
    headers: list[Rect] = field(default_factory=list)  # where each of an option's cells is named
    top: float = 0  # of its table; a heading stands above this
    titled: bool = False  # whether the table has a title row

    @property
    def cells(self) -> list[Rect]:
        return [cell for choice in self.choices for cell in choice.cells]

    @property
    def extent(self) -> Rect:
        """Its cells and names. The band beside a lone target may run on into a neighbour, so the least one counts."""
        labels = [label for choice in self.choices for label in choice.labels]
        if self.style in ("boxes", "ovals"):
            labels = sorted(labels, key=lambda label: label.width)[:1]
        return bounds([*self.cells, *labels])
