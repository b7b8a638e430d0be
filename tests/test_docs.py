"""The manual names what exists."""

import re
from pathlib import Path

import pytest

from ballotocr.cli import ballotocr as commands

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_commands_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for name, arguments in re.findall(r"(?:^|`|\$ |bin/)ballotocr ([a-z-]+)([^`\n|#&>]*)", text, re.MULTILINE):
        if command := commands.get_command(None, name):
            known = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
            assert set(re.findall(r"--[a-z-]+", arguments)) <= known | {"--help"}, name


def test_the_readme_lists_every_page_and_command():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
    assert [name for name in commands.list_commands(None) if f"`{name}`" not in readme] == []
