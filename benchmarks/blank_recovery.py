"""Which way of combining marked sheets gives the best blank: a per-pixel rank, or low rank plus sparse?

    python -m benchmarks.blank_recovery [--trials 4]

Simulated sheets of the sample ballot are straightened and aligned as `detect` does, and each contender combines
them. In half of the trials the cells are ovals and one candidate gets seven votes in ten. A result is judged
against the true print, and by whether `detect` then finds every cell and no other.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import process_time

import click
import cv2
import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from ballotocr.layout.load import load_form
from ballotocr.layout.model import Contest, Form, Option, Rect
from ballotocr.methods.deep_lrr import deep_lrr
from ballotocr.methods.lrr import lrr, nonnegative_lrr
from ballotocr.paper.detect.align import Print
from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.recover import blank_of
from ballotocr.paper.detect.sheet import Scan, StraightPage
from ballotocr.paper.detect.straighten import straighten
from ballotocr.paper.detect.survey import survey
from ballotocr.paper.simulate import PENS, PRESETS, Electorate, Paper, Voter, print_page, scan

SAMPLE = Path(__file__).parents[1] / "sample_ballots/ballot.yaml"
SHEETS = (5, 12)
PIXELS_SAMPLED = 8_000  # inked pixels on which each low-rank weighting is solved
LAMBDAS = (0.3, 1, 3)  # times 1 / sqrt(pixels); each low-rank method is reported at its best
FAVOURITE = 0.7

Combine = Callable[[np.ndarray], np.ndarray]


def low_rank(clean: Callable[[np.ndarray, float], np.ndarray], strength: float) -> Combine:
    """`clean` gives the low-rank part of a matrix with a column for each sheet; the blank is its mean column."""

    def combine(copies: np.ndarray) -> np.ndarray:
        ink = ~copies.reshape(len(copies), -1).T
        inked = np.flatnonzero(ink.max(axis=1) > 60)
        sample = ink[np.random.default_rng(0).choice(inked, PIXELS_SAMPLED)].astype(float)
        lengths = np.linalg.norm(sample, axis=0)
        cleaned = clean(sample / lengths, strength / np.sqrt(PIXELS_SAMPLED)) * lengths
        # The low-rank part is a weighting of the sheets, so the sample's weights serve the whole page.
        weights = np.linalg.lstsq(sample, cleaned.mean(axis=1))[0]
        blank = ink @ (weights / max(weights.sum(), 1e-9)).astype(np.float32)
        return ~blank.clip(0, 255).astype(np.uint8).reshape(copies.shape[1:])

    return combine


LOW_RANK: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "LRR": lambda X, lam: X @ lrr(X, X, lam, "entries", tol=1e-5).Z,
    "Nonnegative sparse LRR": lambda X, lam: X @ nonnegative_lrr(X, X, lam, 0.01, noise="entries", tol=1e-5).Z,
    "Deep LRR": lambda X, lam: deep_lrr(X, lam, "entries", depth=3)[-1].X,
}
CONTENDERS: dict[tuple[str, float], Combine] = {
    ("Light quantile (the default)", 0): blank_of,
    ("Median", 0): lambda copies: np.median(copies, axis=0).astype(np.uint8),
} | {(name, strength): low_rank(clean, strength) for name, clean in LOW_RANK.items() for strength in LAMBDAS}


def with_ovals(form: Form) -> Form:
    options = tuple(Option(f"Candidate {row + 1}", Rect(30, 60 + 10 * row, 6, 3.6)) for row in range(12))
    contest = Contest(id="board", title="Board", target="oval", marks=("filled",), seats=3, options=options)
    return Form(msgspec.structs.replace(form.layout, contests=(contest,)), {})


def aligned_sheets(form: Form, blank: Paper, truth: StraightPage, rng: np.random.Generator) -> np.ndarray:
    """Marked sheets, scanned and laid over the true blank so that results can be compared with it pixel by pixel."""
    cells = form.layout.cells(1)
    frame, copies = Print(truth), []
    for _ in range(max(SHEETS)):
        paper, _ = Voter(Electorate(), PENS[rng.choice(list(PENS))], rng).vote(blank, form.layout, 1)
        if cells[0].contest.target == "oval" and rng.random() < FAVOURITE:
            paper = paper.filled(cells[0].rect, seed=rng)
        image = scan(paper, replace(PRESETS["office"], feed=0.4, toner=0.7).draw([], rng), rng)
        if overlay := frame.overlay(Print(straighten(Scan("sheet", image, blank.dpi)))):
            copies.append(overlay.grey)
    return np.stack(copies)


def judged(result: np.ndarray, truth: StraightPage, cells: int) -> tuple[float, float, bool]:
    """Square millimetres of marks left and of print lost, and whether the cells are then all found."""
    found, true = PrintMasks(result), PrintMasks(truth.grey)
    near = np.ones((5, 5))
    left = (found.faint > cv2.dilate(true.faint, near)).sum()
    lost = (true.distinct > cv2.dilate(found.faint, near)).sum()
    area = np.prod(truth.size) / truth.grey.size
    return (
        left * area,
        lost * area,
        sum(len(group.cells) for group in survey(replace(truth, grey=result)).groups) == cells,
    )


@click.command(help=__doc__)
@click.option("--trials", default=4, show_default=True)
def main(trials: int) -> None:
    figures = defaultdict(list)
    for trial in range(trials):
        form = with_ovals(load_form(SAMPLE)) if trial % 2 else load_form(SAMPLE)
        blank = print_page(form)
        truth = StraightPage("blank", blank.printed, form.layout.pages[0].size)
        copies = aligned_sheets(form, blank, truth, np.random.default_rng(trial))
        for count in SHEETS:
            for key, combine in CONTENDERS.items():
                start = process_time()
                result = combine(copies[:count])
                seconds = process_time() - start
                figures[count, *key].append((*judged(result, truth, len(form.layout.cells(1))), seconds))
    print("| Sheets | Method | Marks left, mm² | Print lost, mm² | All cells found | CPU, s |\n|" + " --- |" * 6)
    for count in SHEETS:
        for name in dict.fromkeys(name for name, _ in CONTENDERS):
            means = [np.mean(rows, axis=0) for key, rows in figures.items() if key[:2] == (count, name)]
            left, lost, found, seconds = min(means, key=lambda mean: mean[0] + mean[1])
            print(f"| {count} | {name} | {left:.1f} | {lost:.1f} | {found * trials:.0f} of {trials} | {seconds:.2f} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
