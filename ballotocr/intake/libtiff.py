"""Fax and JPEG coding inside a TIFF, decoded so that damage is an error.

libtiff fills in the rows that it cannot decode, and only warns. Pillow discards the warnings; OpenCV writes them to
standard error, where they are caught here.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from ballotocr.intake.refusals import damaged

COMPLAINT = re.compile(rb"TIFF_(?:Error \S+|Warning (?:Fax\w+|JPEGLib|LibJpeg):) (.+)")
_listening = threading.Lock()


def decode_strictly(tiff: bytes, colour: bool) -> np.ndarray:
    flags = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    with _opencv_log() as log:
        pixels = cv2.imdecode(np.frombuffer(tiff, np.uint8), flags)
    if complaint := COMPLAINT.search(log[0]):
        raise damaged(complaint[1].decode(errors="replace").strip())
    if pixels is None:
        raise damaged("its pixels cannot be decoded")
    return pixels


@contextmanager
def _opencv_log() -> Iterator[list[bytes]]:
    """Yields a list that afterwards holds what was written. A pipe, because a file would miss it on a full disk."""
    log: list[bytes] = []
    source, sink = os.pipe()
    with _listening, os.fdopen(source, "rb") as pipe:
        listener = threading.Thread(target=lambda: log.append(pipe.read()))
        listener.start()
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_WARNING)
        standard_error = os.dup(2)
        os.dup2(sink, 2)
        os.close(sink)
        try:
            yield log
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            cv2.utils.logging.setLogLevel(level)
            listener.join()
