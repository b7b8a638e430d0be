import cv2
import numpy as np
import pytest
from PIL import Image

from ballotocr.layout.load import load_form
from ballotocr.paper.detect import survey_files, write_draft
from ballotocr.paper.detect.sizes import page_size
from ballotocr.paper.simulate import PENS, Damage, Electorate, Line, Paper, Voter, save, scan
from tests.paper.forms import KINDS, MARK, RuledForm, worst_miss


def drafted(folder, *files, **options):
    write_draft(survey_files(files, **options), folder / "draft.yaml")
    return load_form(folder / "draft.yaml").layout


def from_pdf(folder, form):
    (folder / "form.pdf").write_bytes(form.pdf)
    return drafted(folder, folder / "form.pdf")


def rects(layout, page=1):
    return [cell.rect for cell in layout.cells(page)]


def options_of(layout):
    return [option for contest in layout.contests for option in contest.options]


@pytest.mark.parametrize("kind", KINDS)
def test_a_pdf_gives_cells_names_and_contests(tmp_path, kind):
    form = RuledForm(kind, KINDS.index(kind) + 16)
    layout = from_pdf(tmp_path, form)
    assert [option.name for option in options_of(layout)] == [name for name, _ in form.options]
    for option, (_, cells) in zip(options_of(layout), form.options, strict=True):
        assert worst_miss(list(option.columns.values()), cells) <= 0.3
    assert len(layout.contests) == form.contests
    assert len(layout.pages[0].reference_marks) == len(form.reference_marks)
    assert {contest.target for contest in layout.contests} == {"oval" if kind == "ovals" else "cell"}


def test_a_pdf_gives_titles_seats_and_responses(tmp_path):
    boxes = from_pdf(tmp_path, RuledForm("boxes", 6))
    assert boxes.title == "OFFICIAL BALLOT 2030 Board of Governors"
    assert [(each.id, each.title, each.seats) for each in boxes.contests][1] == ("committee-2", "Committee 2", 2)
    assert from_pdf(tmp_path, RuledForm("chinese", 5)).contests[0].seats == 3
    assert list(options_of(from_pdf(tmp_path, RuledForm("responses", 2)))[0].cells) == ["for", "against", "abstain"]


class OddTables(RuledForm):
    def remarks_and_write_in(self):
        rows = [
            ["", "Name", "Vote", "Remarks"],
            ["1", "Ada Li", MARK, ""],
            ["2", "Otto Li", MARK, ""],
            ["3", "", MARK, ""],
        ]
        self.true = self._grid(20, 50, [10, 80, 20, 60], [10] * 4, rows, header=False)

    def nothing_over_the_marks(self):
        self.true = self._grid(20, 50, [80, 20], [10] * 3, [["Name", ""], ["Ada Li", MARK], ["Otto Li", MARK]], False)

    def half_and_half(self):
        self.true = self._grid(20, 50, [80, 80], [10] * 2, [["Ada Li", MARK], ["Otto Li", MARK]], False)

    def name_between(self):
        rows = [["For", "Name", "Against"], [MARK, "Ada Li", MARK], [MARK, "Otto Li", MARK]]
        self.true = self._grid(20, 50, [20, 80, 20], [10] * 3, rows, False)

    def digits_in_the_cells(self):
        self._grid(20, 50, [10, 80, 20], [10] * 2, [["1", "Ada Li", "1"], ["2", "Otto Li", "2"]], False)
        self.true = [(110, 50, 20, 10), (110, 60, 20, 10)]

    def spaced_cells(self):
        self.true = []
        for y, name in ((50, "Ada Li"), (62, "Otto Li")):
            self._grid(20, y, [80], [10], [[name]], False)
            self.true += self._grid(102, y, [20], [10], [[MARK]], False)


@pytest.mark.parametrize("kind", [name for name in vars(OddTables) if not name.startswith("_")])
def test_odd_tables(tmp_path, kind):
    form = OddTables(kind, 3)
    layout = from_pdf(tmp_path, form)
    assert worst_miss(rects(layout), form.true) <= 0.3
    assert [option.name for option in options_of(layout) if not option.write_in] == ["Ada Li", "Otto Li"]
    if kind == "remarks_and_write_in":
        assert worst_miss([options_of(layout)[2].write_in], [(30, 80, 80, 10)]) <= 0.3
        assert any(worst_miss([area], [(130, 60, 60, 30)]) <= 0.3 for area in layout.pages[0].ignore)


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("several", Damage(skew=-3, toner=0.6, show_through=0.1, dust=30)),
        ("chinese", Damage(skew=5, margin=18, backing=20, dpi=150)),
        ("left", Damage(mode="bitonal", aspect=0.48)),
        ("ovals", Damage(photocopies=1)),
        ("right", Damage(folds=(Line(100, 60),), streaks=(Line(182, 60, 90),))),
        ("responses", Damage(mode="colour", skew=7, margin=28, perspective=0.2, desk=True, backing=90, shadow=0.4)),
    ],
)
def test_scans_and_photos(tmp_path, kind, damage):
    form, dpi = RuledForm(kind, 40), damage.dpi or 200
    file = save([scan(Paper(form.picture(), 200), damage)], tmp_path / "blank.jpg", (dpi, dpi * damage.aspect))
    assert worst_miss(rects(drafted(tmp_path, file, size=form.size if damage.margin else None)), form.cells) <= 0.6


def test_a_straight_blank_keeps_its_frame(tmp_path, form, paper):
    layout = drafted(tmp_path, save([scan(paper, Damage(shift=(3, -2)))], tmp_path / "blank.png"))
    assert worst_miss(rects(layout), [(x + 3, y - 2, *size) for x, y, *size in rects(form.layout)]) <= 0.2


def test_halftone_shading_and_a_seal_are_not_print_in_a_cell(tmp_path):
    form = RuledForm("right", 40)
    shaded = form.picture().copy()
    shaded[430:500, 170:1480] = np.minimum(shaded[430:500, 170:1480], 200)
    dotted = Paper(np.array(Image.fromarray(shaded).convert("1").convert("L")), 200).sealed((175, 85), 30)
    file = save([scan(dotted, Damage(mode="colour", blur=0, noise=0))], tmp_path / "blank.png")
    assert worst_miss(rects(drafted(tmp_path, file)), form.cells) <= 0.6


def test_marked_sheets_give_the_blank(tmp_path, form, paper):
    rng, files = np.random.default_rng(1), []
    for index, damage in enumerate(
        [Damage(turns=2), Damage(skew=2, feed=0.5), Damage(shift=(2, 1)), Damage(skew=-1), Damage()]
    ):
        marked, _ = Voter(Electorate(), PENS["felt"], rng).vote(paper, form.layout, 1)
        files.append(save([scan(marked, damage, rng)], tmp_path / f"{index}.jpg"))
    layout = drafted(tmp_path, *files)
    assert len(layout.pages) == 1
    assert worst_miss(rects(layout), rects(form.layout)) <= 0.6
    blank = np.asarray(Image.open(tmp_path / "draft-blank.png"))
    left_over = (blank < 200) & (cv2.erode(paper.printed, np.ones((11, 11))) == 255)
    assert left_over.sum() < 5 * paper.per_mm**2  # of some 300 mm² a sheet: specks where all five voters' ink lies


def test_the_same_table_with_other_names_is_another_page_and_an_empty_back_is_none(tmp_path):
    class Names(RuledForm):
        def list(self):
            self.font, self.rule, self.shade, self.border = "Helvetica", 0.3, 1, 0.3
            self._grid(20, 50, [120, 20], [10] * 12, [[next(self.names), MARK] for _ in range(12)], False)

        def _furniture(self, title):
            self.size = 210, 297
            self._text(title, 20, 25, 5)

        def pick(self, *choices):
            return choices[0]

    pages = [Names("list", seed).picture() for seed in (1, 6)]
    layout = drafted(tmp_path, save([*pages, np.full_like(pages[0], 250)], tmp_path / "sides.tif"))
    assert [len(layout.cells(page + 1)) for page in range(len(layout.pages))] == [12, 12]


@pytest.mark.parametrize(
    ("pixels", "dpi", "size"),
    [
        ((1654, 2339), None, (210, 297)),
        ((1165, 1654), None, (148, 210)),
        ((1240, 1754), 72, (210, 297)),
        ((3508, 2480), 200, (297, 210)),
        ((1704, 2200), 200, (216.4, 279.4)),
        ((1000, 2000), 200, (127, 254)),
    ],
)
def test_page_size(pixels, dpi, size):
    assert page_size(*pixels, dpi)[0] == size


def test_the_command_takes_names_and_spares_what_exists(ballotocr, tmp_path, form, paper):
    blank, out = save([scan(paper, Damage(turns=1))], tmp_path / "ballot-blank.png"), tmp_path / "ballot.yaml"
    original, names = blank.read_bytes(), [option.name for option in options_of(form.layout)]
    listed = tmp_path / "names.txt"
    listed.write_text("\r\n\r\n".join(names), "utf-8-sig")
    done = ballotocr("detect", blank, "--out", out, "--names", listed, "--turn", 270)
    assert "Contests: 3. Options: 12. Cells: 16." in done.stdout and "`seats: 1` is a placeholder" in done.stdout
    assert [option.name for option in options_of(load_form(out).layout)] == names
    assert blank.read_bytes() == original
    assert Image.open(tmp_path / "ballot-cells.png").size == (1654, 2339)

    draft = out.read_bytes()
    assert "--force" in ballotocr("detect", blank, "--out", out, status=2).stderr
    listed.write_text("Ada")
    done = ballotocr("detect", blank, "--out", out, "--names", listed, "--turn", 270, "--force", status=2)
    assert "has 1 names, but the ballot has 12 options" in done.stderr
    assert out.read_bytes() == draft


def test_the_command_explains_useless_input(ballotocr, tmp_path):
    white = save([np.full((1100, 850), 255, np.uint8)], tmp_path / "white.png")
    (cut := tmp_path / "cut.png").write_bytes(white.read_bytes()[:200])
    assert "No empty table cells" in ballotocr("detect", white, "--out", tmp_path / "a.yaml", status=1).stderr
    assert "incomplete or damaged" in ballotocr("detect", cut, "--out", tmp_path / "a.yaml", status=2).stderr
    assert not (tmp_path / "a.yaml").exists()
