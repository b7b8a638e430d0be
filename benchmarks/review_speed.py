"""Times the review page in headless Chromium, and `report`, on a small count, a wide one and a long one.

    python -m benchmarks.review_speed [--count WAITING CANDIDATES]...

The stored readings are made up, as in large_count.py: one sheet in ten holds a doubtful mark. The pictures are cut
from simulated 200 dpi scans, decoded afresh for each. An item's time runs from the key to the frame that shows the
next one with its pictures drawn.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import psutil
import yaml
from msgspec.structs import replace
from playwright.sync_api import Page, sync_playwright

from ballotocr.cli._table import table
from ballotocr.count.binding import open_for_scan
from ballotocr.count.events import ModelUsed
from ballotocr.count.originals import path_of
from ballotocr.count.questions import waiting
from ballotocr.count.scans import ScannedFile, ScannedImage, record_scan
from ballotocr.count.store import digest_of
from ballotocr.layout.load import load_form
from benchmarks.large_count import BATCH, run
from benchmarks.made_up import election, made_up_reading

SIZES = ((150, 21), (1_000, 210), (10_000, 21))  # questions waiting, and candidates
ITEMS = 40
QUICK_PERSON = 0.4  # seconds between keys
SETTLE = 2  # seconds for work behind the screen to end
STRAIGHT_ON = (1 / 210, 0, 0, 0, 1 / 297, 0, 0, 0, 1)
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

TIME_A_KEY = """() => {
  const before = document.querySelector("[data-ready]");
  window.took = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => {
      const item = document.querySelector("[data-ready]");
      if (item && item !== before) setTimeout(() => resolve(performance.now() - timeStamp)); // after the paint
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, { once: true }));
}"""


def fill(folder: Path, questions: int, candidates: int) -> int:
    """Adds sheets until that many questions wait, and returns their number."""
    (folder / "ballot.yaml").write_text(yaml.safe_dump(election(candidates), sort_keys=False))
    run("simulate", "--layout", folder / "ballot.yaml", "--count", 4, "--out", folder / "deck", "--jobs", 1)
    digests = []
    for image in (folder / "deck/images").iterdir():
        digests.append(digest_of(image.read_bytes()))
        (kept := path_of(folder / "count", digests[-1])).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(image, kept)
    rng, sheets = random.Random(0), 0
    with open_for_scan(folder / "count", [load_form(folder / "ballot.yaml")]) as count:
        while sum(waiting(count).values()) < questions:
            files = []
            for number in range(sheets, sheets := sheets + BATCH):
                reading = replace(made_up_reading(rng, candidates), to_image=STRAIGHT_ON)
                page, name = ScannedImage(1, f"{number:032x}", reading), f"{number}.jpg"
                files.append(ScannedFile(str(folder / name), name, f"box-{sheets}", 0, 0, rng.choice(digests), [page]))
            record_scan(count, files, ModelUsed("made up", digest_of(b"")))
    return sheets


@contextmanager
def review_page(count: Path) -> Iterator[Page]:
    command = [sys.executable, "-m", "ballotocr", "review", str(count)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            assert server.stdout
            page.goto(server.stdout.readline().split()[1])
            page.get_by_role("textbox").fill("benchmark")
            page.keyboard.press("Enter")
            page.wait_for_selector("[data-ready]")
            yield page
    finally:
        server.terminate()
        server.wait()


def cpu_spent() -> float:
    """Seconds so far, in the server and the browser. The test driver between us and the browser is left out."""
    processes = psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:2]) for process in processes if "driver" not in process.exe())


def time_keys(page: Page, keys: Sequence[str], pause: float) -> tuple[list[float], float]:
    """Each key's milliseconds, and the mean milliseconds of CPU, with the saving and prefetching that follow it."""
    times, start = [], cpu_spent()
    for key in keys:
        page.evaluate(TIME_A_KEY)
        page.keyboard.press(key)
        times.append(page.evaluate("window.took"))
        time.sleep(pause)
    time.sleep(SETTLE)
    return times, 1000 * (cpu_spent() - start) / len(keys)


def time_the_page(count: Path) -> dict[str, tuple[list[float], float]]:
    with review_page(count) as page:
        time.sleep(SETTLE)
        return {
            f"next item, a key every {QUICK_PERSON} s": time_keys(page, "1" * ITEMS, QUICK_PERSON),
            "next item, no pause": time_keys(page, "1" * ITEMS, 0),
            "undo": time_keys(page, "uuuuu", 1),
            "a gallery": time_keys(page, "gnn", 1),
            "opening the spot check": time_keys(page, "s", 1),
            "its next page": time_keys(page, ["PageDown"] * 3, 1),
        }


def measure(folder: Path, questions: int, candidates: int) -> None:
    sheets = fill(folder, questions, candidates)
    image = str(min((folder / "deck/images").iterdir()))
    decode = 1000 * min(
        timeit.repeat(lambda: cv2.imread(image, cv2.IMREAD_GRAYSCALE), timer=time.process_time, number=1)
    )
    print(f"{sheets:,} sheets of {candidates + 9} cells, {questions:,} or more waiting; a decode is {decode:.1f} ms")
    rows: list[tuple[object, ...]] = [("", "median ms", "slowest ms", "CPU ms", "CPU, in decodes")]
    for name, (times, cpu) in time_the_page(folder / "count").items():
        rows.append((name, round(statistics.median(times)), round(max(times)), round(cpu), round(cpu / decode, 1)))
    print(table(rows))
    costs = {"start-up (--help)": run("--help"), "report": run("report", folder / "count")}
    rows = [(name, round(cost.wall, 2), round(cost.cpu, 2)) for name, cost in costs.items()]
    print(table([("", "wall s", "CPU s"), *rows]), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    limits = "at least 150 questions waiting, and up to 210 candidates; nine more cells are motions"
    parser.add_argument("--count", type=int, nargs=2, action="append", metavar=("WAITING", "CANDIDATES"), help=limits)
    for questions, candidates in parser.parse_args().count or SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), questions, candidates)


if __name__ == "__main__":
    main()
