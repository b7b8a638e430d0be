"""Trains the context network on simulated pages, and writes it to OUT.

SAMPLES are files or folders of marks, as for `train-nmf`. With none, the marks are all synthetic.
"""

from functools import partial
from pathlib import Path

import click
import numpy as np
import torch
from tqdm import tqdm

from ballotocr.marks.context import CHANNELS, SIDE
from ballotocr.training.context.lessons import MOST_KEPT, SHEETS, Lessons, lessons_of
from ballotocr.training.context.network import Network, calibrate, export, train
from ballotocr.training.samples import Part
from ballotocr.training.workers import workers

CALIBRATION_SHARE = 0.04  # further forms, marked by other writers


@click.command(help=__doc__)
@click.argument("samples", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--forms", default=8000, show_default=True, type=click.IntRange(1), help="Each takes about 1.3 MB.")
@click.option("--epochs", default=12.0, show_default=True, type=click.FloatRange(0, min_open=True))
def main(samples: tuple[Path, ...], out: Path, forms: int, epochs: float) -> None:
    torch.manual_seed(0)
    lessons = _gather(samples, "train", forms)
    held_out = _gather(samples, "calibration", max(round(CALIBRATION_SHARE * forms), 1))
    network = Network()
    train(network, lessons, epochs)
    loss, right = calibrate(network, held_out)
    export(network, out)
    click.echo(f"Learnt from {len(lessons.answers):,} cells. Held out: loss {loss:.4f}, {right:.1%} named right.")


def _gather(samples: tuple[Path, ...], part: Part, forms: int) -> Lessons:
    # Room that is never written to takes no memory, whereas joining the forms' arrays would take twice as much.
    windows, answers, count = np.empty((2 * forms * SHEETS * MOST_KEPT, CHANNELS, SIDE, SIDE), np.uint8), [], 0
    with workers() as pool:
        drawn = pool.map(partial(lessons_of, samples, part), range(forms))
        for lessons in tqdm(drawn, desc=f"Forms for {part}", total=forms, unit="form", disable=None):
            windows[count : (count := count + len(lessons.answers))] = lessons.windows
            answers.append(lessons.answers)
    return Lessons(windows[:count], np.concatenate(answers))


if __name__ == "__main__":
    main()
