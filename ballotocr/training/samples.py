"""Labelled marks from files, and the fixed split that says what each may be used for."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import msgspec
import numpy as np

from ballotocr.errors import UsageError
from ballotocr.marks.tiles import NAMES, tight

Part = Literal["train", "calibration", "test"]

PARTS: tuple[Part, ...] = ("test", "test", "calibration", "train", "train", "train", "train", "train", "train", "train")
"""By a hash of the writer. Changing this would put marks that the embedded model has learnt into the test part."""

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
LARGEST_PICTURE = 400  # pixels a side; larger ones are reduced, since a mark is read at far less
LARGEST_MARK = 64  # pixels a side; redrawing a larger one small would break its strokes
LEAST_CONTRAST = 20  # grey levels between paper and ink; a picture with less holds no mark


@dataclass(frozen=True)
class Sample:
    shape: str  # one of NAMES
    source: str
    part: Part
    mark: list[np.ndarray] | np.ndarray
    """Strokes as `synthetic.strokes` gives them, or a tight uint8 crop in which 0 is paper and brighter is ink."""


class _Trajectory(msgspec.Struct):
    label: str
    strokes: list[list[tuple[float, float]]]
    writer: str | int | None = None


def part_of(writer: str | bytes) -> Part:
    """Keeps all of one writer's marks together. A mark with no known writer passes its own bytes."""
    return PARTS[zlib.crc32(writer.encode() if isinstance(writer, str) else writer) % len(PARTS)]


def load_samples(paths: Iterable[Path]) -> list[Sample]:
    """Reads `.jsonl.gz` trajectories, `.npz` pictures, and folders of those or of pictures named by shape."""
    samples: list[Sample] = []
    for path in paths:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        found = [sample for file in files if not file.name.startswith(".") for sample in _load(file, path)]
        if not found:
            raise UsageError(
                f"{path} holds no marks. Give a folder of pictures named by shape (such as tick/001.png), "
                "a .jsonl.gz file of pen trajectories, or an .npz file of pictures."
            )
        samples += found
    return samples


def _load(file: Path, root: Path) -> list[Sample]:
    name = file.name.lower()
    try:
        if name.endswith((".jsonl", ".jsonl.gz")):
            return list(_trajectories(file))
        if name.endswith(".npz"):
            return list(_picture_set(file))
        if name.endswith(PICTURE_SUFFIXES):
            return list(_picture(file, root))
    except (ValueError, KeyError, EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile) as error:
        raise UsageError(f"Cannot use the marks in {file}: {error}") from error
    return []


def _shape(label: str) -> str:
    if (shape := label.strip().lower()) not in NAMES:
        raise ValueError(f"the label {label!r} is not one of {', '.join(NAMES)}")
    return shape


def _trajectories(file: Path) -> Iterator[Sample]:
    source = file.name.split(".")[0]
    with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rt", encoding="utf-8-sig") as lines:
        for line in filter(None, map(str.strip, lines)):
            record = msgspec.json.decode(line, type=_Trajectory)
            strokes = [np.array(stroke, np.float32) for stroke in record.strokes if stroke]
            if not strokes:
                continue
            points = np.concatenate(strokes)
            low, high = points.min(axis=0), points.max(axis=0)
            strokes = [(stroke - (low + high) / 2) / max((high - low).max(), 1e-9) + 0.5 for stroke in strokes]
            yield Sample(_shape(record.label), source, part_of(str(record.writer or line)), strokes)


def _picture_set(file: Path) -> Iterator[Sample]:
    with np.load(file, allow_pickle=False) as arrays:
        images, labels = arrays["images"], arrays["labels"]
        writers = arrays.get("writers", np.full(labels.size, ""))
    if images.ndim != 3 or images.dtype != np.uint8 or not images.shape[:1] == labels.shape == writers.shape:
        raise ValueError("`images` must be 8-bit grey pictures, with one of `labels` and of `writers` for each")
    for image, label, writer in zip(images, labels, writers, strict=True):
        if (ink := _ink(image, shape := _shape(str(label)))) is not None:
            yield Sample(shape, file.stem, part_of(str(writer) or image.tobytes()), ink)


def _picture(file: Path, root: Path) -> Iterator[Sample]:
    folders = [root.resolve().name, *file.relative_to(root).parts[:-1]]
    names = [*reversed(folders), re.split(r"[\W\d_]", file.name)[0]]
    shape = next((name.lower() for name in names if name.lower() in (*NAMES, "blank")), None)
    if shape is None:
        raise ValueError(f"neither its folder nor its name is a shape. Use one of {', '.join(NAMES)}")
    data = np.fromfile(file, np.uint8)
    image = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if data.size else None
    if image is None:
        raise ValueError("it is not a picture that can be opened")
    if shape != "blank" and (ink := _ink(_within(image, LARGEST_PICTURE), shape)) is not None:
        yield Sample(shape, root.resolve().name, part_of(data.tobytes()), _within(ink, LARGEST_MARK))


def _within(image: np.ndarray, side: int) -> np.ndarray:
    scale = min(side / max(image.shape), 1)
    return cv2.resize(image, [round(scale * length) or 1 for length in image.shape[::-1]], interpolation=cv2.INTER_AREA)


def _ink(picture: np.ndarray, shape: str) -> np.ndarray | None:
    """The mark in a dark-on-light picture, without its shading or the cell's rules along the edges."""
    reach = np.ones((min(picture.shape) // 2 | 1,) * 2, np.uint8)  # wider than a stroke, narrower than a shadow
    paper = (
        np.full_like(picture, picture.max()) if shape == "filled" else cv2.morphologyEx(picture, cv2.MORPH_CLOSE, reach)
    )
    darkness = cv2.subtract(paper, picture)
    darkness -= np.minimum(darkness, np.partition(darkness, darkness.size // 8, axis=None)[darkness.size // 8])
    if darkness.max() < LEAST_CONTRAST:
        return None
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((darkness > 0.35 * darkness.max()).view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    rows, columns = picture.shape
    inside = np.isin(
        np.arange(1, len(stats)), pieces[rows // 6 : rows - rows // 6, columns // 8 : columns - columns // 8]
    )
    keep = np.append(False, (inside | ~inside.any()) & (areas >= 0.01 * areas.max()))  # a tight ring is all rim
    if not keep.any():
        return None
    return tight(darkness * cv2.dilate(keep[pieces].view(np.uint8), np.ones((3, 3), np.uint8)))
