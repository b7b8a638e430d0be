from tests.chromium import browser, open_page, served  # noqa: F401
