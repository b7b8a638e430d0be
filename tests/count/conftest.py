import pytest
from click.testing import CliRunner

from ballotocr.cli import ballotocr
from tests.count.ballots import Election


@pytest.fixture
def elect(tmp_path):
    """Opens counts. Whatever a test does to one, it must still add up afterwards."""
    opened = []

    def start(*layouts, name="count"):
        opened.append(Election(tmp_path / name, *layouts))
        return opened[-1]

    yield start
    for election in opened:
        with election.count:
            election.check()


@pytest.fixture
def election(elect):
    """Three candidates for two seats, marked with symbols."""
    return elect()


@pytest.fixture
def run():
    """The command line, in this process. Returns all that it printed."""

    def invoke(*arguments, status=0):
        done = CliRunner().invoke(ballotocr, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout + done.stderr

    return invoke
