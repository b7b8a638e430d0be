import pytest

from ballotocr.review.app import review_app
from tests.chromium import browser, open_page, served  # noqa: F401
from tests.review.helpers import MadeCount, Reviewer


@pytest.fixture
def made(tmp_path):
    return MadeCount(tmp_path / "count")


@pytest.fixture
def client(made):
    return review_app(made.folder, "en").test_client()


@pytest.fixture
def sit_down(open_page):  # noqa: F811
    """Opens the review page and gives a name."""
    return lambda address, name="Mei", **options: Reviewer(open_page(address, **options), name)
