"""The commands on a count, after real scans of the sample ballots."""

import json
import shutil
from pathlib import Path

from tests.count.ballots import rows

SAMPLES = Path(__file__).parents[2] / "sample_ballots"


def test_two_stations_that_overlap_give_the_tally_of_one(ballotocr, run, tmp_path):
    images = sorted((SAMPLES / "images").iterdir())
    for name, some in {"north": images[:5], "south": images[3:], "all": images}.items():
        shutil.copytree(SAMPLES, tmp_path / "forms", dirs_exist_ok=True)
        ballotocr("scan", *some, "--layout", tmp_path / "forms/ballot.yaml", "--out", tmp_path / name, "--jobs", 1)
        shutil.rmtree(tmp_path / "forms")  # a count needs no layout file

    run("merge", tmp_path / "north", tmp_path / "south", "--out", tmp_path / "whole")
    assert (tmp_path / "whole/tally.csv").read_bytes() == (tmp_path / "all/tally.csv").read_bytes()
    assert [row["status"] for row in rows(run("export", "sheets", tmp_path / "whole"))].count("duplicate") == 2
    assert f"{len(images)} files rehashed, and unchanged." in run("verify", tmp_path / "whole")
    assert list(json.loads(run("tally", tmp_path / "whole", "--json"))["models"].values()) == ["embedded"]
