"""The context network, which reads a cell in place: with its print, its neighbours' ink and the scanner's faults."""

from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from ballotocr.methods.perceptron import softmax
from ballotocr.shapes import READINGS

EMBEDDED = Path(__file__).with_name("context.onnx")
CHANNELS, SIDE = 4, 48  # of a window
DOUBTS = ("", "faint", "touching")
"""What else the network can say of a mark: nothing; it may be erased; it lies astride two cells."""
BATCH = 16  # windows whose layers fit in the processor's cache


class ContextNetwork:
    def __init__(self, path: Path = EMBEDDED) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
        self._lock = Lock()  # the network keeps its input between two calls

    def read(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From (n, CHANNELS, SIDE, SIDE) uint8, the probabilities of each of READINGS, and of each of DOUBTS."""
        scores = np.empty((len(windows), len(READINGS) + len(DOUBTS)))
        with self._lock:
            for start in range(0, len(windows), BATCH):
                self._network.setInput(windows[start : start + BATCH].astype(np.float32))
                scores[start : start + BATCH] = self._network.forward()
        return softmax(scores[:, : len(READINGS)]), softmax(scores[:, len(READINGS) :])
