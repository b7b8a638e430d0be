"""Fax and JPEG coding inside a TIFF, decoded so that damage is an error.

libtiff fills in the rows that it cannot decode, and only warns. Pillow discards the warnings; OpenCV writes them to
standard error, where they are caught here.
"""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ballotocr.intake.raster import decode_with_opencv
from ballotocr.intake.refusals import damaged

COMPLAINT = re.compile(rb"TIFF_(?:Error \S+|Warning (?:Fax\w+|JPEGLib|LibJpeg):) (.+)")
_listening = threading.Lock()


def decode_strictly(tiff: bytes, colour: bool) -> np.ndarray:
    with _opencv_log() as log:
        pixels = decode_with_opencv(tiff, colour)
    if complaint := COMPLAINT.search(log[0]):
        raise damaged(complaint[1].decode(errors="replace").strip())
    return pixels


@contextmanager
def _opencv_log() -> Iterator[list[bytes]]:
    """Yields a list that afterwards holds what was written. A pipe, because a file would miss it on a full disk."""
    log: list[bytes] = []
    source, sink = os.pipe()
    with _listening, os.fdopen(source, "rb") as pipe:
        listener = threading.Thread(target=lambda: log.append(pipe.read()))
        standard_error = os.dup(2)
        os.dup2(sink, 2)
        os.close(sink)
        listener.start()
        try:
            yield log
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            listener.join()
