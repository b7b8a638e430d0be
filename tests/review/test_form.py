"""The question about a form, in Chromium, on counts that were really scanned."""

from tests.scan.elections import SWAPPED, Election, printed, right_fit, source, with_digits, with_spare_rows


def test_the_right_fit_is_chosen_from_pictures(tmp_path, served, sit_down):
    election, paper = with_spare_rows(tmp_path)
    election.vote(2, paper, rows=[2, 3], shift=(0, 9), backing=245)
    election.scan()
    mei = sit_down(served("review", election.count))
    assert mei.text("h2") == "Sheets that wait for this: 2"
    assert mei.text("figure:not([hidden]) figcaption").startswith("Way 1 of")
    right = right_fit(election)
    mei.press(*"f" * right)
    assert mei.text("figure:not([hidden]) figcaption").startswith(f"Way {right + 1} of")
    mei.press("1")
    mei.saved("The cells and names are right. Run scan again")
    election.scan()
    assert election.counted() == election.cast


def test_print_is_told_from_a_vote_cell_by_cell(tmp_path, served, sit_down):
    election = Election(tmp_path)
    election.vote(3, with_digits(election.paper, election.cells[:3]), rows=[4])
    election.scan()
    mei = sit_down(served("review", election.count))
    mei.look()
    mei.page.get_by_title("Bruno Haddad").click()
    mei.press("3")
    mei.saved("The chosen ones are print")
    election.scan()
    assert [template.printed for template in election.templates().values()] == [(1,)]


def test_another_print_is_turned_away_and_can_be_let_back(tmp_path, served, sit_down):
    election = Election(tmp_path)
    election.vote(3)
    election.vote(paper=printed(source(SWAPPED)), rows=[])
    election.scan()
    mei = sit_down(served("review", election.count))
    assert "not all printed alike" in mei.text(".panel")
    assert mei.page.locator("figcaption").all_inner_texts() == ["These sheets", "Other sheets"]
    mei.press("x")
    mei.saved("Not this ballot")
    assert [status for *_, status in election.statuses()] == ["read"] * 3 + ["set-aside"]
    mei.press("u")
    mei.wait_for("#status", "Undone")
    assert election.pending() == {"004.jpg"}
    assert mei.text("h2") == "Sheets that wait for this: 1"
