import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def ballotocr():
    """Runs the command line in a process of its own, and checks the exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "ballotocr", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the outside data in ../shared")
    return SHARED
