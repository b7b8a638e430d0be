import cv2
import numpy as np
import pytest

from ballotocr.marks.model import load_model
from ballotocr.marks.tiles import tight


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    cv2.setNumThreads(1)


@pytest.fixture(scope="session")
def model():
    return load_model(None)


@pytest.fixture(scope="session")
def drawn():
    """A crop of polylines given in the unit square, drawn apart from the code that draws training marks."""

    def draw(*lines, size=32, pen=2, ink=200):
        canvas = np.zeros((4 * size + 80,) * 2, np.uint8)
        cv2.polylines(canvas, [np.int32(np.array(line) * 4 * size + 40) for line in lines], False, ink, 4 * pen)
        return tight(cv2.resize(canvas, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA))

    return draw
