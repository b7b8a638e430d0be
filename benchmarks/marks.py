"""The CPU time to name one sheet's marks, beside a plain decode of one scan.

python benchmarks/marks.py SCAN.jpg
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import cv2
import numpy as np

from ballotocr.marks.model import IS_KIND, load_model
from ballotocr.training.corpus import draw

ROUNDS = 50
MARKS_A_SHEET = (3, 20, 200)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan")
    decode = partial(cv2.imread, parser.parse_args().scan, cv2.IMREAD_GRAYSCALE)
    cv2.setNumThreads(1)
    model, rng = load_model(None), np.random.default_rng(0)
    crops = [crop for crop, shape, _ in draw([], 4000, rng) if IS_KIND[shape].any()]
    print("| Marks | ms | Of a decode |\n| --- | --- | --- |")
    for count in MARKS_A_SHEET:
        sheets = ([crops[place] for place in rng.integers(len(crops), size=count)] for _ in range(ROUNDS))
        # Taking turns leaves the processor's caches as cold as they are in a scan.
        decoding, reading = zip(
            *((seconds(decode), seconds(partial(model.read, sheet))) for sheet in sheets), strict=True
        )
        print(f"| {count} | {median(reading) * 1e3:.2f} | {median(reading) / median(decoding):.2f} |")


if __name__ == "__main__":
    main()
