"""The rules about which part may import which."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("ballotocr/**/*.py")
}


@cache
def imported_by(module):
    """Inside functions too, and with the packages above each module."""
    names = set()
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return {name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1)}


def within(package):
    return {module for module in FILES if f"{module}.".startswith(f"{package}.")}


def reached_from(package):
    reached, waiting = set(), within(package)
    assert waiting
    while waiting:
        reached |= waiting
        waiting = {name for module in waiting & FILES.keys() for name in imported_by(module)} - reached
    return reached


def test_methods_import_nothing_of_the_project():
    assert reached_from("ballotocr.methods") & FILES.keys() == within("ballotocr.methods") | {"ballotocr"}


def test_count_imports_no_opencv():
    assert "sqlite3" in reached_from("ballotocr.count")
    assert "cv2" not in reached_from("ballotocr.count")


def test_nothing_imports_the_command_line():
    importers = {module for module in FILES if "ballotocr.cli" in imported_by(module)}
    assert importers - within("ballotocr.cli") == {"ballotocr.__main__"}


@pytest.mark.parametrize("part", ["paper", "training", "count"])
def test_the_reader_knows_nothing_of(part):
    assert "ballotocr.marks.model" in reached_from("ballotocr.reader")
    assert f"ballotocr.{part}" not in reached_from("ballotocr.reader")


@pytest.mark.parametrize("part", ["template", "registration", "learning", "ink", "paper"])
def test_imaging_knows_nothing_of(part):
    assert f"ballotocr.{part}" not in reached_from("ballotocr.imaging")


def test_the_blank_check_shares_no_code_with_the_separation_of_ink():
    reached = reached_from("ballotocr.ink.blank_check")
    assert reached & within("ballotocr.ink") == {"ballotocr.ink.blank_check"}
    assert "ballotocr.imaging.shade" not in reached


def test_only_training_needs_pytorch():
    assert {module.rpartition(".")[0] for module in FILES if "torch" in imported_by(module)} == {
        "ballotocr.training.context"
    }


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ballotocr", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "cv2", "PIL", "flask", "yaml"}
