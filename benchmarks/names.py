"""How often a small mark or a short stroke on the densest letters of a name is noticed, on generated forms.

python -m benchmarks.names [--forms 90]
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import click
import cv2
import numpy as np

from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.marks.model import load_model
from ballotocr.marks.pen import one_of
from ballotocr.paper.simulate import PENS, PRESETS, Paper, encode, office_form, scan
from ballotocr.paper.simulate.office import KINDS
from ballotocr.reader import Reader
from ballotocr.reading import PageReading
from ballotocr.registration.side import Side
from benchmarks.decks import print_table

FIRST_SEED = 600_000
SCANS = "office", "bitonal", "fax", "rough", "photo"
INKS = "No ink", "A mark of 3.5 to 5.5 mm", "A stroke of 10 mm"
LEAST_DENSITY = 35  # of 255: with less, the row has no name


def on_a_name(paper: Paper, side: Side, rng: np.random.Generator) -> Iterator[tuple[str, Paper]]:
    def pixels(rect: Rect) -> tuple[slice, slice]:
        left, top, width, height = (max(int(mm * paper.per_mm), 0) for mm in rect)
        return np.s_[top : top + height, left : left + width]

    assert side.survey
    density = cv2.blur(cv2.morphologyEx(~paper.printed, cv2.MORPH_OPEN, np.ones((2, 2))), (31, 21))
    for cell in side.cells:
        density[pixels(grown(cell.rect, 5))] = 0
    rows, columns = row = pixels(grown(one_of(side.survey.whole_rows, rng), -1.5))
    if density[row].max(initial=0) < LEAST_DENSITY:
        return
    x, y = np.add(cv2.minMaxLoc(density[row])[3], (columns.start, rows.start)) / paper.per_mm
    pen, size = PENS[one_of(["black", "blue"], rng)], rng.uniform(3.5, 5.5)
    marked = paper.marked(grown(Rect(x, y, 0, 0), size / 2), one_of(["tick", "cross", "circle"], rng), pen, rng, 1)
    yield from zip(INKS, (paper, marked, paper.drawn([[(x - 5, y + 0.3), (x + 5, y - 0.2)]], pen)), strict=True)


@click.command(help=__doc__)
@click.option("--forms", default=90, show_default=True)
def main(forms: int) -> None:
    cv2.setNumThreads(1)
    read, noticed, model = Counter(), Counter(), load_model(None)
    for seed in range(FIRST_SEED, FIRST_SEED + forms):
        office, rng = office_form(KINDS[seed % len(KINDS)], seed, (148, 180)), np.random.default_rng(seed)
        reader, side, printed = Reader([office.form], model), Side(office.form, 1), office.paper.at(200)
        for kind in SCANS:
            for ink, paper in on_a_name(printed, side, rng):
                damage = PRESETS[kind].draw([cell.rect for cell in side.cells], rng)
                image = scan(paper, replace(damage, spread=rng.uniform(0, 0.6)), rng)
                if isinstance(
                    reading := reader.read(open_image(encode([image], PRESETS[kind].file_format))), PageReading
                ):
                    read[kind, ink] += 1
                    noticed[kind, ink] += bool(reading.outside_ink)
    rows = ([kind, *(f"{noticed[kind, ink]} of {read[kind, ink]}" for ink in INKS)] for kind in SCANS)
    print_table(["Scan", *INKS], rows)


if __name__ == "__main__":
    main()
