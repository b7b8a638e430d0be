"""Fixtures for tests that drive a local page in real headless Chromium. Import them into a conftest.py."""

import shutil
import subprocess
import sys

import pytest

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def open_page(browser):
    """Opens an address in a fresh profile. A script error or a breach of the security policy fails the test."""
    pages, errors = [], []

    def open_(address, **options):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}, "locale": "en-GB"} | options)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        page.goto(address)
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.close()
    assert not errors


@pytest.fixture
def served():
    """Starts a command that serves a page, and returns the address that it prints."""
    servers = []

    def start(*arguments):
        command = [sys.executable, "-m", "ballotocr", *map(str, arguments)]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        servers.append(server)
        line = server.stdout.readline()
        assert line.startswith("Open http://"), line + server.communicate()[1]
        return line.split()[1]

    yield start
    for server in servers:
        server.terminate()
        assert "Traceback" not in (errors := server.communicate()[1]), errors
