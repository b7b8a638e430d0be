"""Random ruled ballots as vector PDFs, with the true place and name of every cell for marks.

They share only a font with the product, so that `detect` is tried on forms that it had no part in.
"""

import io
from itertools import accumulate, pairwise, product

import numpy as np
import pypdfium2
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from ballotocr.paper.fonts import SIMPLIFIED

GIVEN = ["Ada", "Olga", "Omar", "Chloé", "Dmitri", "Quinn", "Hugo", "Imani", "Keiko", "Otto"]
FAMILY = ["Okafor", "Haddad", "Doody", "Moreau", "Novák", "O'Dowd", "Boone", "Li"]
LATIN_NAMES = [" ".join(name) for name in product(GIVEN, FAMILY)]
CHINESE_NAMES = ["".join(name) for name in product("王吕田周黄叶", "国日明文", ["", "回", "品", "华"])]
RESPONSES = ["For", "Against", "Abstain", "Recuse"]
MARK = None  # in a row of a table, a cell for a mark

pdfmetrics.registerFont(TTFont("Chinese", SIMPLIFIED))


class RuledForm:
    """`options` lists (name, cells) in reading order; `contests` counts them."""

    def __init__(self, kind, seed):
        self.kind = kind
        self.rng = rng = np.random.default_rng(seed)
        self.size = (297, 210) if kind == "chinese" else [(210, 297), (215.9, 279.4)][rng.integers(2)]
        self.options, self.contests, self.reference_marks = [], 0, []
        self.font = self.pick("Helvetica", "Times-Roman", "Helvetica-Bold")
        self.rule, self.shade = self.pick(0.15, 0.2, 0.3, 0.5), self.pick(1, 1, 0.92, 0.85, 0.75)
        self.header_shade, self.border = self.pick(1, 0.8, 0.1), self.pick(self.rule, 0.7)
        self.names = iter(rng.permutation(CHINESE_NAMES if kind == "chinese" else LATIN_NAMES).tolist())
        file = io.BytesIO()
        self.canvas = Canvas(file, (self.size[0] * mm, self.size[1] * mm), invariant=True)
        self._furniture("国营一口田园工会委员选票" if kind == "chinese" else "OFFICIAL BALLOT 2030 Board of Governors")
        getattr(self, kind)()
        self.canvas.save()
        self.pdf = file.getvalue()

    @property
    def cells(self):
        return [cell for _, cells in self.options for cell in cells]

    def picture(self, dpi=200):
        return np.asarray(pypdfium2.PdfDocument(self.pdf)[0].render(dpi / 72).to_pil().convert("L"))

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    # The kinds of form

    def right(self):
        self._list(45, self.rng.integers(3, 21), left=False, responses=1)

    def left(self):
        self._list(45, self.rng.integers(3, 21), left=True, responses=1)

    def responses(self):
        self._list(45, self.rng.integers(2, 19), self.pick(False, True), self.rng.integers(2, 5))

    def several(self):
        top = 42
        for _ in range(3):
            top = 14 + self._list(top, self.rng.integers(2, 6), self.pick(False, True), self.pick(1, 1, 2, 3, 4))

    def two_up(self):
        """Two lists side by side, in one table or in two."""
        count, height, width = self.rng.integers(4, 19), self.pick(8, 10, 11), self.pick(14, 18)
        sides, gap = (self.pick(False, True), self.pick(False, True)), self.pick(0, 5, 10)
        for index, left in enumerate(sides):
            rows = [["Name", "Vote"], *([next(self.names), MARK] for _ in range(count))]
            step = -1 if left else 1
            widths = [80 - width, width][::step]
            self._table(20 + index * (80 + gap), 45, widths, [height] * len(rows), [row[::step] for row in rows])
        self.contests = 1

    def chinese(self):
        count, width, height = self.rng.integers(4, 13), self.pick(14, 17, 19.5), self.pick(10, 14, 16)
        labels, order = self.pick(["符号"], ["符号"], ["赞成", "反对"]), self.pick(1, 1, -1)
        for top in (42, 116)[: self.pick(1, 2)]:
            names = [next(self.names) for _ in range(count)]
            rows = [*([label, *[MARK] * count] for label in labels), ["姓名", *names]][::order]
            heights = [*[height] * len(labels), 34][::order]
            cells = self._grid(20, top, [18, *[width] * count], heights, rows, header=False)
            self.options += [(name, cells[index::count]) for index, name in enumerate(names)]
        self._text("说明：应选三名。赞成画○，反对画×。", 20, 188, 4.5)
        self.contests = 1

    def boxes(self):
        self._targets(*[self.pick(4, 6, 9, 12)] * 2, self.canvas.rect)

    def ovals(self):
        width, height = self.pick((5, 3), (6.5, 4), (4.5, 4.5))
        self._targets(width, height, lambda x, y, w, h: self.canvas.ellipse(x, y, x + w, y + h))

    # Their parts

    def _furniture(self, title):
        width, height = self.size
        corners = [(10, 10), (width - 16, 10), (10, height - 16), (width - 16, height - 16)]
        self.reference_marks = [(x, y, 6, 6) for x, y in corners[: self.pick(0, 1, 3, 4)]]
        for mark in self.reference_marks:
            self.canvas.rect(*self._placed(*mark), stroke=0, fill=1)
        self._text(title, width / 2, 24, self.pick(5, 7, 8) if title.isascii() else self.pick(7, 9, 11), centred=True)
        if self.pick(False, True):
            self._text("Teller's initials", 150, height - 11, 3)
            self.canvas.setLineWidth(self.rule * mm)
            self.canvas.rect(*self._placed(110, height - 15, 36, 8))

    def _list(self, top, count, left, responses):
        width, height = self.pick(14, 16, 20, 24 if responses < 3 else 18), self.pick(8, 9, 10.5)
        numbered, party = self.pick(False, True), self.pick(False, bool(responses < 3))
        widths = [*[11] * numbered, 168 - 11 * numbered - 40 * party - width * responses, *[40] * party]
        heads = RESPONSES[:responses] if responses > 1 else ["Mark"]
        rows = [([*["No."] * numbered, "Candidate", *["Party"] * party], heads)] * self.pick(
            1, 1, 1, int(responses > 1)
        )
        for number in range(count):
            labels = [*[str(number + 1)] * numbered, next(self.names), *[f"Block {'ABC'[number % 3]}"] * party]
            rows.append((labels, [MARK] * responses))
        widths = [*[width] * responses, *widths] if left else [*widths, *[width] * responses]
        self.contests += 1
        self._text(f"Committee {self.contests}", 21, top - 4, 4.5)
        rows = [[*marks, *labels] if left else [*labels, *marks] for labels, marks in rows]
        self._table(21, top, widths, [height] * len(rows), rows)
        return top + height * len(rows)

    def _table(self, x, y, widths, heights, rows):
        cells = self._grid(x, y, widths, heights, rows, header=MARK not in rows[0])
        body = [row for row in rows if MARK in row]
        each = len(cells) // len(body)
        for index, row in enumerate(body):
            self.options.append((next(text for text in row if text in LATIN_NAMES), cells[index * each :][:each]))

    def _grid(self, x, y, widths, heights, rows, header):
        columns, levels = list(accumulate(widths, initial=x)), list(accumulate(heights, initial=y))
        cells, centred = [], self.pick(False, True)
        for index, (row, (top, bottom)) in enumerate(zip(rows, pairwise(levels), strict=True)):
            shade = self.header_shade if header and not index else self.shade if index % 2 else 1
            for text, (left, right) in zip(row, pairwise(columns), strict=True):
                self.canvas.setFillGray(shade)
                self.canvas.rect(*self._placed(left, top, right - left, bottom - top), stroke=0, fill=1)
                self.canvas.setFillGray(shade < 0.5)
                middle = (left + right) / 2, (top + bottom) / 2
                if text is MARK:
                    cells.append((left, top, right - left, bottom - top))
                elif bottom - top > 30:
                    for place, character in enumerate(text):
                        self._text(character, middle[0], middle[1] + 9 * (place - len(text) / 2 + 0.5), 6.5, True)
                else:
                    self._text(text, middle[0] if centred else left + 1.5, middle[1], 3.2, centred)
        self.canvas.setFillGray(0)
        self.canvas.setLineWidth(self.rule * mm)
        self.canvas.grid([x * mm for x in columns], [(self.size[1] - y) * mm for y in levels])
        self.canvas.setLineWidth(self.border * mm)
        self.canvas.rect(*self._placed(x, y, sum(widths), sum(heights)))
        return cells

    def _targets(self, width, height, shape):
        left, framed, step = self.pick(False, True), self.pick(False, True), height + self.pick(3, 6)
        self.canvas.setLineWidth(max(self.rule, 0.25) * mm)
        for x in (20, 112)[: self.pick(1, 2)]:
            top = 42
            for _ in range(2):
                count = self.rng.integers(2, 5)
                self.contests += 1
                self._text(f"Committee {self.contests}", x + 3, top + 6, 4.5)
                self._text("Vote for not more than 2", x + 3, top + 12, 3)
                for index in range(count):
                    cell = (x + 4 if left else x + 74 - width, top + 18 + index * step, width, height)
                    shape(*self._placed(*cell))
                    self.options.append((next(self.names), [cell]))
                    self._text(self.options[-1][0], x + (7 + width if left else 4), cell[1] + height / 2, 3.8)
                if framed:
                    self.canvas.rect(*self._placed(x, top, 80, 20 + count * step))
                top += 28 + count * step

    def _text(self, text, x, y, size, centred=False):
        chinese = max(text, default="") > "\u0100"
        self.canvas.saveState()
        self.canvas.setFont("Chinese" if chinese else self.font, size * mm)
        self.canvas.setLineWidth(0.03 * size * mm)  # the font's default weight is thin, so it is outlined too
        draw = self.canvas.drawCentredString if centred else self.canvas.drawString
        draw(x * mm, (self.size[1] - y - 0.35 * size) * mm, text, mode=2 if chinese else 0)
        self.canvas.restoreState()

    def _placed(self, x, y, width, height):
        return x * mm, (self.size[1] - y - height) * mm, width * mm, height * mm


KINDS = ("right", "left", "responses", "several", "two_up", "chinese", "boxes", "ovals")


def worst_miss(found, true):
    """The furthest that any edge of a true cell lies from its found one, in mm. Infinite if the numbers differ."""
    if len(found) != len(true):
        return np.inf
    found, true = (
        np.array([(x, y, x + width, y + height) for x, y, width, height in rects]) for rects in (found, true)
    )
    return abs(true[:, None] - found).max(axis=2).min(axis=1).max()
