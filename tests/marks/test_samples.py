import gzip
import json

import cv2
import numpy as np
import pytest

from ballotocr.errors import UsageError
from ballotocr.marks.synthetic import strokes
from ballotocr.marks.tiles import NAMES
from ballotocr.training.comparison import with_sources_held_out
from ballotocr.training.samples import load_samples, part_of
from ballotocr.training.trainer import draw_corpora


def cell_with_a_cross():
    cell = np.tile(np.linspace(190, 240, 120).astype(np.uint8), (60, 1))
    cell[1:3] = cell[:, -3:-1] = 20
    cv2.line(cell, (45, 15), (75, 45), 40, 2)
    return cv2.line(cell, (45, 45), (75, 15), 40, 2)


@pytest.mark.parametrize("shape", NAMES)
def test_synthetic_marks_span_the_unit_square(shape):
    rng = np.random.default_rng(1)
    for _ in range(100):
        points = np.concatenate(strokes(shape, rng))
        assert points.min() >= 0 and points.max() <= 1
        assert np.ptp(points, axis=0).max() == pytest.approx(1)


def test_the_split_is_fixed():
    assert [part_of(f"writer {number}") for number in range(8)] == [
        "calibration",
        "train",
        "train",
        "train",
        "train",
        "train",
        "train",
        "train",
    ]


def test_pictures_are_named_by_folder_or_file_and_lose_their_rules(tmp_path):
    for name in "Cross/1.PNG", "甲/cross_02.jpg", "blank/3.png":
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(cv2.imencode(".png", cell_with_a_cross())[1].tobytes())
    (tmp_path / "notes.txt").write_text("not a mark")
    samples = load_samples([tmp_path])
    assert [sample.shape for sample in samples] == ["cross", "cross"]
    assert samples[0].mark.shape == pytest.approx((35, 35), abs=3)


def test_a_writer_stays_in_one_part(tmp_path):
    writers = [f"w{number % 30}" for number in range(90)]
    records = [
        {"label": "Tick", "writer": who, "strokes": [[[0, 5], [at, 9], [99, 0]]]} for at, who in enumerate(writers)
    ]
    with gzip.open(tmp_path / "pens.jsonl.gz", "wt", encoding="utf-8-sig") as file:
        file.write("\r\n\r\n".join(map(json.dumps, records)))
    np.savez(tmp_path / "ink.npz", images=[cell_with_a_cross()] * 90, labels=["cross"] * 90, writers=writers)
    samples = load_samples([tmp_path])
    assert [sample.part for sample in samples] == [part_of(writer) for writer in writers * 2]
    assert {sample.part for sample in samples} == {"train", "calibration", "test"}

    corpora = draw_corpora(with_sources_held_out(samples, ["ink"]), 600)
    assert [set(corpus.sources) - {"synthetic"} for corpus in corpora] == [{"pens"}, {"pens"}, {"ink"}]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("notes.txt", b"", "holds no marks"),
        ("tick/1.png", b"", "not a picture"),
        ("maybe/1.png", b"", "neither its folder nor its name is a shape"),
        ("a.npz", b"PK\x03\x04 cut short", "a.npz"),
        ("a.npz", b"text", "a.npz"),
        ("a.jsonl.gz", b"plain text", "a.jsonl.gz"),
        ("a.jsonl", b'{"label": "tick"}', "strokes"),
        ("a.jsonl", b'{"label": "star", "strokes": [[[0, 0]]]}', "'star' is not one of tick"),
    ],
)
def test_bad_samples_are_named(tmp_path, name, data, cause):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        load_samples([tmp_path])
