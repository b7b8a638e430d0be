"""What every side carries around its contests: reference marks, the title, the printed code and the page number."""

from ballotocr.layout.election import Election
from ballotocr.layout.model import Page, PrintedCode, Rect
from ballotocr.paper.design.drawing import CENTRE, RIGHT, Box, Drawing, Line, height_of, inset, lines_of
from ballotocr.paper.design.typeset import Style, Typesetter, printed
from ballotocr.paper.design.wording import Wording

EDGE_MM = 10.0  # office printers leave up to 6 mm bare, and feeders crop a few more
MARK_MM = 6.0
CLEARANCE_MM = 4.0  # between a reference mark and other print
SIDE_MARGIN_MM = 13.0
CODE_DIGITS = 8
CODE_MM = (4 * CODE_DIGITS * 1.6, 3.0)
SEAL_MM = 32.0
HEADER_GAP_MM = 4.0


class Frame:
    def __init__(self, election: Election, size: tuple[float, float], typesetter: Typesetter, wording: Wording) -> None:
        self.election, self.size, self.typesetter, self.wording = election, size, typesetter, wording
        margin = EDGE_MM + MARK_MM + CLEARANCE_MM
        self.area = Rect(SIDE_MARGIN_MM, margin, round(size[0] - 2 * SIDE_MARGIN_MM, 1), round(size[1] - 2 * margin, 1))
        right, bottom = (round(side - EDGE_MM - MARK_MM, 1) for side in size)
        corners = [(x, y) for y in (EDGE_MM, bottom) for x in (EDGE_MM, right)]
        odd_one = (EDGE_MM + 3 * MARK_MM, EDGE_MM)  # no turn or mirror of the page puts a mark here
        self.marks = tuple(Rect(x, y, MARK_MM, MARK_MM) for x, y in [*corners, odd_one])
        corner = Rect(round(self.area.right - SEAL_MM, 1), self.area.y, SEAL_MM, SEAL_MM)
        self.seal = corner if election.design.seal else None
        self._title_area = self.area
        if self.seal:  # the title stays in the middle of the page where there is room for that
            beside = self.area._replace(width=self.area.width - SEAL_MM)
            self._title_area = inset(self.area, SEAL_MM) if self.area.width > 5 * SEAL_MM else beside
        self._first, self._later = self._full_header(), self._running_header()

    def top(self, number: int) -> float:
        """Where the contests of a page begin."""
        return round(self._header_box(number).bottom + HEADER_GAP_MM, 1)

    def draw_header(self, drawing: Drawing, number: int) -> None:
        for mark in self.marks:
            drawing.solid(mark)
        clear = self.marks[-1].right + CLEARANCE_MM
        drawing.label(
            self.wording.say("official"), Style(9, bold=True), Rect(clear, EDGE_MM, self.size[0] - 2 * clear, MARK_MM)
        )
        drawing.write(self._first if number == 1 else self._later, self._header_box(number), CENTRE)
        if self.seal and number == 1:
            drawing.items.append(
                Box(Rect(self.seal.x + 2, self.seal.y + 2, SEAL_MM - 4, SEAL_MM - 4), rule=0.15, oval=True)
            )
            drawing.label(self.wording.say("seal"), Style(8), inset(self.seal, 4))

    def draw_footer(self, drawing: Drawing, number: int, pages: int, value: str) -> Page:
        """Finishes the side, and returns its entry in the layout."""
        left, right = self.marks[2], self.marks[3]
        code = PrintedCode(Rect(left.right + 2 * CLEARANCE_MM, left.y + (MARK_MM - CODE_MM[1]) / 2, *CODE_MM), value)
        for slot, black in code.slots:
            if black:
                drawing.solid(slot)
        start = code.area.right + CLEARANCE_MM
        words = [value, self.wording.say("page", page=number, pages=pages)]
        if number < pages:
            words.append(self.wording.say("turn_over", page=number + 1))
        drawing.label(
            "  ·  ".join(words), Style(8), Rect(start, left.y, right.x - CLEARANCE_MM - start, MARK_MM), RIGHT
        )
        return Page(self.size, self.marks, ignore=(self.seal,) if self.seal and number == 1 else (), code=code)

    def _header_box(self, number: int) -> Rect:
        if number > 1:
            return self.area._replace(height=height_of(self._later))
        return self._title_area._replace(height=max(height_of(self._first), SEAL_MM if self.seal else 0))

    def _full_header(self) -> list[Line]:
        design, width = self.election.design, self._title_area.width
        title, large = (
            printed(self.election.title or self.election.id),
            Style(22 if min(self.size) > 200 else 17, bold=True),
        )
        shrink = min(1.0, max(0.72, 0.99 * width / self.typesetter.width(title, large)))
        notice = self.wording.say("notice") if design.notice is None else design.notice
        lines = lines_of(self.typesetter, title, large.scaled(shrink), width)
        for text, style in ((design.subtitle, Style(12)), (notice, Style(9))):
            paragraphs = [
                line for part in text.splitlines() for line in lines_of(self.typesetter, printed(part), style, width)
            ]
            lines += [Line("", style, 1.5), *paragraphs] if paragraphs else []
        return lines

    def _running_header(self) -> list[Line]:
        title = printed(self.election.title or self.election.id)
        return lines_of(self.typesetter, title, Style(13, bold=True), self.area.width)
