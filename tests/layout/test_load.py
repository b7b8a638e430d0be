import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import msgspec
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ballotocr.layout.load import load_form, parse_layout
from ballotocr.layout.model import Contest, Layout, Option, Page, Rect
from ballotocr.layout.write import dump_layout

EXAMPLES = Path(__file__).parents[2] / "layouts"
ADA, BO = "{name: Ada, cell: [160, 50, 20, 10]}", "{name: Bo, cell: [160, 60, 20, 10]}"


@pytest.mark.parametrize("name", ["No", "007", "1.10", "null", "2027-03-14", "1e3", "0x1F", "~", "王　明"])
def test_names_stay_as_typed(layout_file, name):
    assert load_form(layout_file("Ada", name)).layout.contests[0].options[0].name == name


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "  \n\n").encode(),
        lambda text: f"---\n{text}...\n".encode(),
        lambda text: json.dumps(yaml.safe_load(text)).encode(),
        lambda text: text.replace("seats: 1", "seats: 1\n    title:\n    threshold: null").encode(),
    ],
)
def test_ways_of_saving_give_the_same_layout(layout_file, save):
    path = layout_file("Ada", "Zoë")
    clean = load_form(path)
    path.write_bytes(save(path.read_text("utf-8")))
    assert load_form(path) == clean


def test_neighbours_may_overlap_by_a_rulers_rounding(layout_file):
    assert load_form(layout_file("[160, 60,", "[160, 59.2,")).layout.cells(1)[1].rect.y == 59.2


def test_unmarked_options_can_be_the_approvals(layout_file):
    path = layout_file("[tick, cross]", "{cross: against}\n    unmarked: for")
    assert load_form(path).layout.contests[0].seats == 1


def test_anchors_share_rules(layout_file):
    path = layout_file("seats: 1", "<<: &rules {seats: 2, unmarked: abstain}", "[tick]", "[tick]\n    <<: *rules")
    assert [(contest.seats, contest.unmarked) for contest in load_form(path).layout.contests] == [(2, "abstain")] * 2


def test_the_short_form_is_the_same_as_listing_the_options(layout_file):
    short = layout_file(f"{ADA}\n      - {BO}", "{cell: [160, 50, 20, 10], step: [0, 10], names: [Ada, Bo]}", name="s")
    assert load_form(short) == load_form(layout_file())


def test_the_short_form_moves_every_column(layout_file):
    layout = load_form(layout_file("name: Lifts", "names: [a, b, c, 007]\n        step: [0.1, 10.1]")).layout
    cells = {"for": Rect(140.3, 120.3, 20, 10), "against": Rect(160.3, 120.3, 20, 10)}
    assert layout.contests[1].options[3] == Option("007", cells=cells)


def test_a_mistake_in_the_short_form_points_at_the_name(layout_file, refusal):
    path = layout_file("name: Lifts", "step: [0, 150]\n        names:\n        - a\n        - b\n        - c")
    assert 'line 20: contest "motions", option "c", cells, for: [140, 390, 20, 10] is off the page' in refusal(path)


TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=130).filter(str.strip)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.one_of(TEXT, st.sampled_from(["No", "007", "1.10", "a: b", "- x", "#1", "null", "1_0", "=", "<<"])))
def test_what_is_written_reads_back_in_any_loader(name):
    options = (Option(name, cells={f"{name}.": Rect(20.25, 30, 10, 8)}),)
    contest = Contest(id=name, title=name, marks=("tick",), options=options)
    layout = Layout(id=name, pages=(Page((210.0, 297.0)),), contests=(contest,))
    text = dump_layout(layout, name, {("contests", 0): name, ("contests", 0, "options", 0): name, ("id",): name})
    assert parse_layout(text) == layout
    assert msgspec.convert(yaml.safe_load(text), Layout) == layout


def test_version_1_of_the_format_opens_whole():
    """The sample is never edited: it stands for the layouts that users keep."""
    text = Path(__file__).with_name("version-1.yaml").read_text("utf-8")
    assert yaml.safe_load(dump_layout(parse_layout(text))) == yaml.safe_load(text)


def test_loading_imports_no_numpy(layout_file, tmp_path):
    from PIL import Image

    Image.linear_gradient("L").save(tmp_path / "blank.png")
    path = layout_file("[210, 297]", "[210, 297]\n    blank: blank.png")
    script = "import sys, pathlib; from ballotocr.layout.load import load_form; load_form(pathlib.Path(sys.argv[1]));"
    subprocess.run([sys.executable, "-c", script + "assert 'numpy' not in sys.modules", path], check=True)


def test_the_layouts_of_the_outside_decks_load(shared):
    paths = list(shared.glob("data/decks/*/ballot.yaml"))
    assert paths
    assert all(load_form(path).layout.cells(1) for path in paths)


def test_the_published_schema_is_current(ballotocr):
    published = json.loads((EXAMPLES / "layout.schema.json").read_text("utf-8"))
    assert json.loads(ballotocr("schema").stdout) == published, "run: ballotocr schema > layouts/layout.schema.json"


@pytest.fixture(scope="module")
def schema():
    published = json.loads((EXAMPLES / "layout.schema.json").read_text("utf-8"))
    jsonschema.Draft202012Validator.check_schema(published)
    return jsonschema.Draft202012Validator(published)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.name)
def test_the_examples_are_valid(schema, path):
    schema.validate(data := yaml.safe_load(path.read_bytes()))
    if "pages" in data:
        load_form(path)


@pytest.mark.parametrize(
    ("old", "new", "valid"),
    [("Ada", "007", True), ("seats", "seets", False), ("cross", "crss", False), ("50, 20, 10", "50, 20", False)],
)
def test_the_schema_catches_mistakes(schema, layout_file, old, new, valid):
    assert schema.is_valid(yaml.safe_load(layout_file(old, new).read_text())) == valid
