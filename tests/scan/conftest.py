import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ballotocr.cli import ballotocr as commands
from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import PENS, Damage, Electorate, Voter, print_page, scan
from benchmarks.kills import LAYOUT


@pytest.fixture(scope="session")
def layout(tmp_path_factory):
    path = tmp_path_factory.mktemp("layout") / "ballot.yaml"
    path.write_text(LAYOUT)
    return path


@pytest.fixture(scope="session")
def papers(layout):
    form, rng = load_form(layout), np.random.default_rng(7)
    blank = print_page(form, dpi=150)
    voters = (Voter(Electorate(blanks=0, odd_marks=0), PENS["black"], rng) for _ in range(12))
    return [voter.vote(blank, form.layout, 1)[0] for voter in voters]


@pytest.fixture(scope="session")
def ballots(papers):
    """Scans of twelve different papers, as arrays."""
    return [scan(paper, Damage(skew=1), seed) for seed, paper in enumerate(papers)]


class Desk:
    """A folder of images and its count."""

    def __init__(self, folder, layout):
        self.images, self.count, self.layout = folder / "images", folder / "count", layout
        self.images.mkdir(parents=True)

    def put(self, name, data):
        path = self.images / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def arguments(self, *options):
        return list(
            map(str, ["scan", self.images, "--layout", self.layout, "--out", self.count, "--jobs", 1, *options])
        )

    def scan(self, *options, status=0):
        """In this process, to save starting one; the workers are real."""
        return self.run(*self.arguments(*options), status=status)

    def start(self, *options, **process):
        command = [sys.executable, "-m", "ballotocr", *self.arguments(*options)]
        return subprocess.Popen(
            command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **process}
        )

    def run(self, *arguments, status=0):
        done = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    def export(self, what):
        return list(csv.DictReader(io.StringIO(self.run("export", what, self.count).stdout)))

    def statuses(self):
        return sorted((row["file"], int(row["image"]), row["status"]) for row in self.export("sheets"))

    def reasons(self):
        return {row["file"]: row["reason"] for row in self.export("sheets")}

    def ballots(self):
        with (self.count / "contests.csv").open(encoding="utf-8-sig") as file:
            return sum(int(row["ballots"]) for row in csv.DictReader(file))


@pytest.fixture
def desk(tmp_path, layout):
    return Desk(tmp_path, layout)


@pytest.fixture
def other_desk(tmp_path, layout):
    return Desk(tmp_path / "other", layout)


@pytest.fixture
def faulty_decoder(monkeypatch):
    """In processes started from now on, a JPEG that ends in an order from faults/sitecustomize.py carries it out."""
    faults = str(Path(__file__).with_name("faults"))
    monkeypatch.syspath_prepend(faults)
    monkeypatch.setenv("PYTHONPATH", faults, prepend=os.pathsep)
