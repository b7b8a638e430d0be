"""A model's file: plain arrays in an `.npz`, never pickled, so that opening one cannot run code."""

import io
import zipfile
import zlib
from typing import Any

import numpy as np

FORMAT = 1
"""Stands for the arrays' names and for the features that they were learnt from: tiles, measures and histograms."""

LARGEST_MODEL = 500_000_000  # bytes of arrays; far more than any pairing needs

Arrays = dict[str, Any]


def nested(name: str, arrays: Arrays) -> Arrays:
    return {f"{name}/{key}": array for key, array in arrays.items()}


def part(name: str, arrays: Arrays) -> Arrays:
    return {key.removeprefix(f"{name}/"): array for key, array in arrays.items() if key.startswith(f"{name}/")}


def pack(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, format=FORMAT, **arrays)
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    """Raises ValueError with the cause, worded to follow "The model cannot be used:"."""
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGEST_MODEL:
            raise ValueError(f"it holds more than {LARGEST_MODEL // 10**6} MB")
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            arrays = {name: np.asarray(array) for name, array in file.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError) as error:
        raise ValueError("it is damaged, or is not an .npz file") from error
    if "format" not in arrays:
        raise ValueError("it is not a ballotocr model")
    if int(arrays["format"]) != FORMAT:
        raise ValueError(f"it has format {arrays['format']}, which needs a newer ballotocr")
    if not all(np.isfinite(array).all() for array in arrays.values() if array.dtype.kind == "f"):
        raise ValueError("some of its numbers are not finite")
    return arrays
