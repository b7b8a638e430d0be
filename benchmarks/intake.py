"""What `scan` costs for each kind of file, against a plain decode of the same pages in the same run.

    python -m benchmarks.intake formats ../shared/data/decks/council-office
    python -m benchmarks.intake cores ../shared/data/decks/council-office
    python -m benchmarks.intake idle ../shared/data/decks/council-office

The deck's JPEGs are converted to each format. A few grey pixels in a corner make every page a new image; since the
handwriting repeats, most pages are held as rescans, which costs a little more than counting them.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import cv2
import numpy as np
import psutil
import pypdfium2
from PIL import Image

DECK = click.argument("deck", type=click.Path(exists=True, file_okay=False, path_type=Path))
DECK_DPI = 200


class Kind(NamedTuple):
    suffix: str
    mode: str
    dpi: int
    options: dict[str, Any]


KINDS = {
    "grey JPEG, 200 dpi": Kind(".jpg", "L", 200, {"quality": 80}),
    "colour JPEG, 300 dpi": Kind(".jpg", "RGB", 300, {"quality": 80}),
    "colour JPEG, 600 dpi": Kind(".jpg", "RGB", 600, {"quality": 80}),
    "Group 4 TIFF, 200 dpi": Kind(".tif", "1", 200, {"compression": "group4"}),
    "Group 4 TIFF, 300 dpi": Kind(".tif", "1", 300, {"compression": "group4"}),
    "grey PNG, 200 dpi": Kind(".png", "L", 200, {"compress_level": 1}),
    "PDF of JPEG, 200 dpi": Kind(".pdf", "L", 200, {"quality": 80}),
    "PDF of Group 4, 200 dpi": Kind(".pdf", "1", 200, {}),
}


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float  # of the largest process


def write_pages(deck: Path, kind: Kind, pages: int, folder: Path) -> list[Path]:
    """A file for each page."""
    folder.mkdir(parents=True)
    sources, paths = sorted(deck.glob("images/*.jpg")), []
    for number in range(pages):
        pixels = np.array(Image.open(sources[number % len(sources)]).convert("L"))
        pixels[:4, :64] = np.repeat(np.unpackbits(np.array([number >> 8, number & 255], np.uint8)), 4) * 255
        pixels = cv2.resize(pixels, None, fx=kind.dpi / DECK_DPI, fy=kind.dpi / DECK_DPI, interpolation=cv2.INTER_CUBIC)
        image = Image.fromarray(pixels > 160) if kind.mode == "1" else Image.fromarray(pixels).convert(kind.mode)
        paths.append(folder / f"{number:05}{kind.suffix}")
        image.save(paths[-1], dpi=(kind.dpi, kind.dpi), **kind.options)
    return paths


def joined(paths: list[Path], target: Path) -> Path:
    if target.suffix == ".pdf":
        document = pypdfium2.PdfDocument.new()
        for path in paths:
            document.import_pages(pypdfium2.PdfDocument(path.read_bytes()))
        document.save(target)
    else:
        with Image.open(paths[0]) as first:
            first.save(target, save_all=True, append_images=[Image.open(path) for path in paths[1:]])
    return target


def plain_decode(path: Path) -> None:
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as document:
            next(document[0].get_objects()).get_bitmap()
    else:
        cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def cost_of(*command: object) -> Cost:
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    sampled = start
    while process.poll() is None:
        time.sleep(0.005)
        if time.perf_counter() - sampled > 0.25:
            sampled, peak = time.perf_counter(), max([peak, *_peak_kilobytes(process)])
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if process.returncode:
        raise click.ClickException(f"{' '.join(map(str, command))} exited {process.returncode}")
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall, peak / 1024)


def _peak_kilobytes(process: psutil.Process) -> Iterator[int]:
    with suppress(psutil.Error, OSError, IndexError):
        for each in (process, *process.children()):
            yield int(Path(f"/proc/{each.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def scan_cost(deck: Path, images: list[Path], jobs: int) -> Cost:
    with tempfile.TemporaryDirectory() as count:
        layout = deck / "ballot.yaml"
        return cost_of("-m", "ballotocr", "scan", *images, "--layout", layout, "--out", count, "--jobs", jobs, "-q")


def least(measure: Callable[[], Cost], repeats: int = 3) -> Cost:
    return Cost(*map(min, zip(*(measure() for _ in range(repeats)), strict=True)))


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@DECK
@click.option("--pages", default=60, show_default=True)
@click.option("--cpu-only", is_flag=True, help="For a busy machine, where wall time means nothing.")
def formats(deck: Path, pages: int, cpu_only: bool) -> None:
    """Milliseconds a page with one worker, less start-up."""
    print(f"{'':26}{'decode':>8}{'scan':>8}{'ratio':>8}{'allowed':>9}{'MB':>6}")
    grey = 0.0
    for name, kind in KINDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            paths = write_pages(deck, kind, pages, Path(scratch, "pages"))
            few, many = paths[:2], paths
            if kind.suffix in (".tif", ".pdf"):
                few, many = ([joined(part, Path(scratch, f"{len(part)}{kind.suffix}"))] for part in (few, many))
            start = time.process_time()
            for path in paths:
                plain_decode(path)
            decode = 1000 * (time.process_time() - start) / pages
            small, large = (least(partial(scan_cost, deck, files, 1)) for files in (few, many))
        each = 1000 * max(large.cpu - small.cpu, 0 if cpu_only else large.wall - small.wall) / (pages - 2)
        allowed = max(1.5 * decode, decode + grey) if grey else decode
        grey = grey or each
        print(f"{name:26}{decode:8.1f}{each:8.1f}{each / decode:8.2f}{allowed:9.1f}{large.megabytes:6.0f}")


@main.command()
@DECK
@click.option("--pages", default=1000, show_default=True)
def cores(deck: Path, pages: int) -> None:
    """Two workers against one, on a folder and on one long file; and memory at a tenth of the pages and at all."""
    print(f"{'':26}{'1 worker':>10}{'2 workers':>11}{'speed-up':>10}{'less start':>12}{'MB, tenth':>11}{'MB':>6}")
    for name in ("grey JPEG, 200 dpi", "Group 4 TIFF, 200 dpi", "PDF of JPEG, 200 dpi"):
        kind = KINDS[name]
        with tempfile.TemporaryDirectory() as scratch:
            paths = write_pages(deck, kind, pages, Path(scratch, "pages"))
            parts = [paths[:2], paths[: pages // 10], paths]
            if kind.suffix != ".jpg":
                parts = [[joined(part, Path(scratch, f"{len(part)}{kind.suffix}"))] for part in parts]
            os.sync()
            (start_one, one), (start_two, two) = (
                [scan_cost(deck, part, jobs) for part in parts[::2]] for jobs in (1, 2)
            )
            tenth = scan_cost(deck, parts[1], 2)
        net = (one.wall - start_one.wall) / (two.wall - start_two.wall)
        times = f"{one.wall:9.1f}s{two.wall:10.1f}s{one.wall / two.wall:10.2f}{net:12.2f}"
        print(f"{name:26}{times}{tenth.megabytes:11.0f}{two.megabytes:6.0f}")


@main.command()
@DECK
def idle(deck: Path) -> None:
    """A run with nothing new, against importing numpy, scipy.ndimage and cv2."""
    with tempfile.TemporaryDirectory() as count:
        scan = "-m", "ballotocr", "scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", count, "-q"
        cost_of(*scan)
        for name, command in {"nothing new": scan, "imports": ("-c", "import numpy, scipy.ndimage, cv2")}.items():
            cost = least(partial(cost_of, *command), 5)
            print(f"{name:14}{1000 * cost.cpu:6.0f} ms of CPU{1000 * cost.wall:6.0f} ms of wall time")


if __name__ == "__main__":
    main()
