"""Counts stored by every release open, whole, in this one. A stored sample is never made again."""

import shutil
from pathlib import Path

import pytest

from ballotocr.count.decisions import history
from ballotocr.count.questions import waiting
from ballotocr.count.rescans.finder import find_rescans
from ballotocr.count.scans import ScannedFile, ScannedImage, record_scan
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import FORMAT_VERSION, Count
from tests.count.ballots import MODEL, rows

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return shutil.copytree(FORMATS / str(request.param), tmp_path / "count")


def test_a_stored_count_verifies_and_gives_its_result(stored, run):
    expected = stored / "expected"
    run("verify", stored, "--digest", (expected / "digest.txt").read_text())
    run("tally", stored, "--out", stored)
    for path in expected.glob("*.csv"):
        now = (
            (stored / path.name).read_text("utf-8")
            if (stored / path.name).exists()
            else run("export", path.stem, stored)
        )
        for row, then in zip(rows(now), rows(path.read_text("utf-8")), strict=True):
            assert then.items() <= row.items()  # later releases may add columns


def test_a_stored_count_goes_on(stored):
    with Count.open(stored) as count:
        assert count.forms["sample"].blanks[1].startswith(b"\x89PNG")
        assert (waiting(count), history(count)[0].who) == ({"mark": 1, "rescan": 1, "set-aside": 1}, "王伟")
        image = ScannedImage(1, "again", reading_of(count, "sheet-01"))
        (added,) = record_scan(
            count, [ScannedFile("/scans/x.png", "x.png", "late", 1, 1, "0", [image])], MODEL, find_rescans
        )
    assert (added.status, added.twin) == ("read", "sheet-01")
