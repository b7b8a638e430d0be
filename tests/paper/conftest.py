from pathlib import Path

import pytest

from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import print_page


@pytest.fixture(scope="session")
def sample():
    return Path(__file__).parents[2] / "sample_ballots"


@pytest.fixture(scope="session")
def form(sample):
    return load_form(sample / "ballot.yaml")


@pytest.fixture(scope="session")
def paper(form):
    return print_page(form)
