import shutil
from pathlib import Path

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
import pytest
import reportlab
import yaml

from ballotocr.errors import UsageError
from ballotocr.layout.load import load_form, parse_layout
from ballotocr.layout.source import Source
from ballotocr.layout.write import dump_layout
from ballotocr.paper.design.ballot import design
from ballotocr.paper.design.wording import wording_in

EXAMPLES = Path(__file__).parents[2] / "layouts"
POINTS = 72 / 25.4


def ballot_of(contest=None, folder=Path(), title="Club", **look):
    contest = {"id": "c", "seats": 1, "options": ["Ada", "Bo"]} | (contest or {})
    election = {"id": "club", "title": title, "design": look, "contests": [contest]}
    ballot = design(Source(yaml.safe_dump(election, sort_keys=False), "election.yaml"), folder)
    assert parse_layout(dump_layout(ballot.layout)) == ballot.layout
    return ballot


def text_of(ballot, number=1, rect=None):
    page = pypdfium2.PdfDocument(ballot.pdf)[number - 1]
    height = page.get_height()
    x, y, width, tall = (length * POINTS for length in rect or (0, 0, 500, 500))
    return " ".join(page.get_textpage().get_text_bounded(x, height - y - tall, x + width, height - y).split())


def names(count):
    return [f"Candidate {number}" for number in range(1, count + 1)]


@pytest.mark.parametrize("name", ["council-election.yaml", "union-election-zh.yaml"])
def test_an_example_becomes_a_vector_pdf_with_embedded_fonts_and_a_layout(ballotocr, tmp_path, name):
    assert "1 page of A4" in ballotocr("design", EXAMPLES / name, "--out", tmp_path).stdout
    assert load_form(tmp_path / "ballot.yaml").blanks.keys() == {1}
    objects = list(pypdfium2.PdfDocument(tmp_path / "ballot.pdf")[0].get_objects())
    assert {each.type for each in objects} == {pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH}
    assert b"Helvetica" not in (tmp_path / "ballot.pdf").read_bytes()
    texts = (each for each in objects if each.type == pdfium.FPDF_PAGEOBJ_TEXT)
    assert all(pdfium.FPDFFont_GetIsEmbedded(pdfium.FPDFTextObj_GetFont(text)) for text in texts)


@pytest.mark.parametrize("orientation", ["portrait", "landscape"])
@pytest.mark.parametrize(
    ("paper", "size"), [("A4", (210, 297)), ("A5", (148, 210)), ("A3", (297, 420)), ("Letter", (215.9, 279.4))]
)
@pytest.mark.parametrize("arrangement", ["rows", "columns"])
def test_the_layout_says_where_the_pdf_has_its_lines(paper, size, orientation, arrangement):
    contest = {"responses": ["for", "against"], "write_ins": 1}
    ballot = ballot_of(contest, paper=paper, orientation=orientation, names=arrangement)
    page, pdf_page = ballot.layout.pages[0], pypdfium2.PdfDocument(ballot.pdf)[0]
    assert page.size == (size if orientation == "portrait" else size[::-1])
    assert np.divide(pdf_page.get_size(), POINTS) == pytest.approx(page.size)

    dark = pdf_page.render(scale=5 / POINTS, grayscale=True).to_numpy() < 160  # 5 pixels to the millimetre

    def within(rect, margin):
        left, top, right, bottom = rect.x + margin, rect.y + margin, rect.right - margin, rect.bottom - margin
        return dark[round(top * 5) : round(bottom * 5), round(left * 5) : round(right * 5)]

    for rect in [cell.rect for cell in ballot.layout.cells(1)] + [ballot.layout.contests[0].options[-1].write_in]:
        ruled = within(rect, -0.3)
        assert all(edge.any(axis=0)[2:-2].all() for edge in (ruled[:3], ruled[-3:], ruled.T[:3], ruled.T[-3:]))
        assert not within(rect, 0.6).any()
    for mark in page.reference_marks:
        assert within(mark, 0.2).all()
        assert within(mark, -3).sum() == within(mark, -0.4).sum()
    assert [within(slot, 0.4).mean() for slot, _ in page.code.slots] == [black for _, black in page.code.slots]


def test_each_name_is_printed_beside_its_own_cell():
    people = ["Ayşe Kılıç", "Nguyễn Thị Hương", "欧阳镕", "臺灣國", "김민수", "Жанна", "No", "007", "<b>&", *names(60)]
    people.append("Maria de las Mercedes Fernández y García")
    ballot = ballot_of({"options": people}, numbers=False)
    cells = ballot.layout.cells(1)
    assert [cell.option.name for cell in cells] == people
    edges = sorted({cell.rect.right for cell in cells} | {0})
    assert len(edges) > 2
    for _, option, _, rect in cells:
        left = edges[edges.index(rect.right) - 1]
        assert text_of(ballot, rect=(left, rect.y + 1, rect.x - left, rect.height - 2)) == option.name


def test_in_columns_each_name_runs_down_under_its_own_cell():
    ballot = ballot_of({"options": ["王文明", "李华", "欧阳明珠", "Ada Grant"]}, names="columns", numbers=False)
    for _, option, _, rect in ballot.layout.cells(1):
        below = text_of(ballot, rect=(rect.x, rect.bottom, rect.width, 60))
        assert below.replace(" ", "") == option.name.replace(" ", "")


def test_a_contest_with_no_limit_flows_over_pages():
    ballot = ballot_of({"seats": "unlimited", "options": names(300)})
    contests = ballot.layout.contests
    assert (ballot.paper, [contest.id for contest in contests[:2]]) == ("A4", ["c", "c-2"])
    assert [contest.page for contest in contests] == list(range(1, len(ballot.layout.pages) + 1))
    assert [option.name for contest in contests for option in contest.options] == names(300)
    assert len({page.code.value for page in ballot.layout.pages}) == len(contests)


@pytest.mark.parametrize("more", [{}, {"responses": ["for", "against", "abstain"]}])
def test_a_contest_that_can_be_overvoted_stays_on_one_side(more):
    ballot = ballot_of({"seats": 20, "options": names(300)} | more)
    assert (ballot.paper, len(ballot.layout.pages), len(ballot.layout.contests[0].options)) == ("A3", 1, 300)
    assert "on A3" in ballot.remarks[0]


@pytest.mark.parametrize(
    ("contest", "title", "phrases"),
    [
        ({}, "Club", ["Vote for one only.", "a tick (✓) or a cross (✕)", "more than 1 voids"]),
        ({"target": "oval"}, "Club", ["Fill in the oval"]),
        ({"seats": 2, "minimum": 2, "voids": {"circle": "side"}}, "Club", ["up to 2", "fewer than 2", "whole side"]),
        ({"marks": {"circle": "for", "bar": "abstain"}}, "Club", ["(○) means “For”", "(—) means “Abstain”"]),
        ({"seats": None}, "Club", ["one box for each entry", "For Against"]),
        ({"instructions": "Choose wisely."}, "Club", ["Choose wisely."]),
        ({"marks": {"cross": "against"}, "unmarked": "for"}, "工会选票", ["应选 1 名", "视为“赞成”"]),
        ({"write_ins": 1}, "會員大會選票", ["應選 1 名", "另選人"]),
    ],
)
def test_instructions_follow_the_rules_and_the_language(contest, title, phrases):
    text = text_of(ballot_of(contest, title=title)).replace(" ", "")
    assert [phrase for phrase in phrases if phrase.replace(" ", "") not in text] == []


def test_every_language_has_all_the_words():
    english = wording_in("en")
    for wording in map(wording_in, ["zh-Hans", "zh-Hant"]):
        assert (wording.words.keys(), wording.shapes.keys()) == (english.words.keys(), english.shapes.keys())


def test_the_code_changes_with_the_print_and_with_nothing_else():
    def code(contest):
        return ballot_of(contest).layout.pages[0].code.value

    changed = [{}, {"options": ["Bo", "Ada"]}, {"options": ["Ada", "Bó"]}, {"seats": 2}, {"marks": ["circle"]}]
    assert len(set(map(code, changed))) == len(changed)
    unprinted = {"options": ["Ada", {"name": "Bo", "withdrawn": True}], "threshold": {"at_least": "1/2", "of": "cast"}}
    assert ballot_of(unprinted).pdf == ballot_of().pdf


@pytest.mark.parametrize(
    ("contest", "look", "words"),
    [
        ({"options": ["Ada", "\U00013000"]}, {}, "option .*no font has the character .*U\\+13000.*--font"),
        ({"options": ["Ada", "שרה"]}, {}, "right-to-left"),
        ({"options": ["Ada", "\u200b"]}, {}, "only invisible characters"),
        ({"options": ["Ada", "Ada"]}, {}, "duplicate name"),
        ({"options": []}, {}, "at least one option"),
        ({"options": [{"name": "Ada", "cell": [1, 2, 3, 4]}]}, {}, "unknown key `cell`"),
        ({"seats": None, "marks": {"tick": "for"}}, {}, "`seats` is required"),
        ({"seats": 20, "options": names(300)}, {"paper": "A4"}, "one side of A4.*use larger paper"),
        ({"responses": ["for", *"abcdefghijk"], "write_ins": 1}, {"paper": "A5"}, "do not fit across"),
        ({"options": names(3000)}, {}, "one side of A3"),
        ({"options": [name * 100 for name in names(200)]}, {}, "limit of 150,000 characters"),
        ({}, {"paper": "B5"}, "`A4` or `A5`"),
        ({}, {"font": "lost.ttf"}, "no font file"),
        ({}, {"font": __file__}, "not a font with TrueType outlines"),
    ],
)
def test_mistakes(contest, look, words):
    with pytest.raises(UsageError, match=words):
        ballot_of(contest, **look)


def test_a_font_of_ones_own_comes_first_and_the_packaged_ones_fill_its_gaps(tmp_path):
    shutil.copy(Path(reportlab.__file__).parent / "fonts" / "Vera.ttf", tmp_path)
    ballot = ballot_of({"options": ["Ada", "王文明"]}, tmp_path, font="Vera.ttf")
    assert b"BitstreamVeraSans" in ballot.pdf
    assert "王文明" in text_of(ballot)


def test_designing_again_loses_neither_the_earlier_design_nor_the_election(ballotocr, tmp_path):
    election = shutil.copy(EXAMPLES / "union-election-zh.yaml", tmp_path / "ballot.yaml")
    assert "would replace" in ballotocr("design", election, "--out", tmp_path, status=2).stderr
    ballotocr("design", election, "--out", tmp_path / "out")
    first = load_form(tmp_path / "out" / "ballot.yaml")
    assert "is now in" not in ballotocr("design", election, "--out", tmp_path / "out").stdout
    assert "is now in" in ballotocr("design", election, "--out", tmp_path / "out", "--paper", "letter").stdout
    assert [load_form(path) for path in tmp_path.glob("out/earlier/*/ballot.yaml")] == [first]
