"""The CPU time of `simulate` and `detect`, beside a plain decode and encode of the same image.

    python -m benchmarks.paper_speed

The large ballot has ten times the cells of the small one, and the large deck ten times the sheets.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import cv2
import numpy as np

from ballotocr.layout.model import Contest, Form, Layout, Option, Page, Rect
from ballotocr.paper.detect import survey_files, write_draft
from ballotocr.paper.simulate import PRESETS, Damage, print_page, save, scan, write_deck


def ballot(columns: int, rows: int, size: tuple[float, float]) -> Form:
    width, height = (size[0] - 20) / columns, (size[1] - 60) / rows
    cells = [Rect(10 + width * (x + 1) - 16, 40 + height * y, 12, height) for x in range(columns) for y in range(rows)]
    options = tuple(Option(f"Candidate {number}", cell) for number, cell in enumerate(cells, 1))
    contest = Contest(id="board", seats=len(cells) // 2, marks={"tick": "for", "cross": "against"}, options=options)
    return Form(Layout(id="speed", pages=(Page(size, (Rect(10, 10, 6, 6),)),), contests=(contest,)), {})


def milliseconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return 1000 * (process_time() - start)


def report(job: str, each: float, image: Path) -> None:
    def recode() -> None:
        cv2.imencode(".jpg", np.asarray(cv2.imread(image, cv2.IMREAD_UNCHANGED)))

    plain = min(milliseconds(recode) for _ in range(5))
    print(f"| {job} | {each:.0f} | {each / plain:.1f} |", flush=True)


def detect(files: list[Path], out: Path) -> None:
    write_draft(survey_files(files), out)


def main(folder: Path) -> None:
    small, large = ballot(1, 30, (210, 297)), ballot(6, 50, (297, 420))
    print("| Job | ms an image | Times a JPEG decode and encode |\n|" + " --- |" * 3)
    decks = [
        (small, 20, "office"),
        (small, 200, "office"),
        (large, 20, "office"),
        (small, 20, "rough"),
        (small, 20, "photo"),
    ]
    for index, (form, count, preset) in enumerate(decks):
        each = milliseconds(partial(write_deck, form, count, folder / str(index), PRESETS[preset])) / count
        job = f"`simulate`, {preset}, {count} sheets of {len(form.layout.cells(1))} cells"
        report(job, each, folder / str(index) / "images/0001.jpg")
    for form in (small, large):
        blank = save([scan(print_page(form), Damage(skew=2))], folder / "blank.jpg")
        each = milliseconds(partial(detect, [blank], folder / "draft.yaml"))
        report(f"`detect`, a skewed blank of {len(form.layout.cells(1))} cells", each, blank)
    for count in (10, 100):
        sheets = sorted((folder / "1/images").iterdir())[:count]
        report(
            f"`detect`, {count} marked sheets",
            milliseconds(partial(detect, sheets, folder / "draft.yaml")) / count,
            sheets[0],
        )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
