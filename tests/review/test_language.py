import re
import tomllib
from pathlib import Path

import pytest

import ballotocr
from ballotocr.count.reasons import REASONS
from ballotocr.count.reconcile import PROBLEMS
from ballotocr.intake import refusals as intake
from ballotocr.language import PLACEHOLDER, language, language_of
from ballotocr.layout.load import parse_layout
from ballotocr.registration import refusals as locate
from tests.review.helpers import LAYOUT

PACKAGE = Path(ballotocr.__file__).parent
CHINESE = tomllib.loads((PACKAGE / "language/zh.toml").read_text("utf-8"))


def calls(function, files):
    source = "".join(path.read_text("utf-8") for path in PACKAGE.glob(files))
    return set(re.findall(rf'\b{function}\(\s*"([^"]+)"', source))


def test_the_page_has_a_translation_of_each_sentence_and_no_other():
    assert calls("t", "review/static/*.js") == set(CHINESE["page"])


def test_the_report_has_too():
    used = calls("_", "export/templates/*.html") | set(PROBLEMS.values())
    assert used - set(CHINESE["page"]) == set(CHINESE["report"])


def test_every_reason_is_translated():
    constants = (value for module in (intake, locate) for name, value in vars(module).items() if name.isupper())
    reasons = {value for value in constants if isinstance(value, str)} | set(REASONS.values())
    assert reasons - set(CHINESE["stored"]) == set()


def test_every_stored_sentence_is_still_worded_so_in_the_code():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.glob("review/static/*.js")]
    source = re.sub(r'"\s+f?"', "", "".join(path.read_text("utf-8") for path in files))
    pieces = (piece for english in CHINESE["stored"] for piece in PLACEHOLDER.split(english)[::2])
    assert [piece for piece in pieces if piece not in source] == []


def test_translations_keep_their_placeholders():
    for section in CHINESE.values():
        for english, chinese in section.items():
            assert sorted(PLACEHOLDER.findall(english)) == sorted(PLACEHOLDER.findall(chinese)), english


def test_a_filled_in_sentence_is_translated_and_a_typed_one_is_not():
    assert (
        language("zh")
        .sentence(intake.UNREADABLE_FILE.format(cause="a {b} (c)"))
        .startswith("文件无法打开（a {b} (c)）")
    )
    assert language("zh").sentence("Coffee {stain}") == "Coffee {stain}"


@pytest.mark.parametrize(("title", "code"), [("Club election", "en"), ("工会选举", "zh"), ("役員の選挙", "en")])
def test_the_titles_choose_the_language(title, code):
    assert language_of([parse_layout(LAYOUT.replace("Club election", title))]) == code
