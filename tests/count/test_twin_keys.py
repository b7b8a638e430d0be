"""The sieve in front of the stored keys may never hide one."""

from ballotocr.count.rescans.finder import find_rescans
from ballotocr.count.scans import ScannedFile, ScannedImage, record_scan
from ballotocr.count.store import Count
from tests.count.ballots import MODEL, contest, handwritten, layout


def twin_of(count, sheet, paper):
    image = ScannedImage(1, sheet, handwritten("vvvvv", paper))
    (added,) = record_scan(count, [ScannedFile(f"/{sheet}", sheet, "box", 1, 1, sheet, [image])], MODEL, find_rescans)
    return added.twin


def test_rescans_are_found_whichever_connection_stored_the_first_scan(elect):
    election = elect(layout(contest(names="ABCDE")))
    with Count.open(election.folder) as other:
        assert twin_of(election.count, "one", paper=1) == ""
        assert twin_of(other, "two", paper=2) == ""
        assert twin_of(election.count, "two again", paper=2) == "two"
        assert [twin_of(other, f"filler {paper}", paper) for paper in (3, 4, 5)] == [""] * 3
        assert twin_of(other, "one again", paper=1) == "one"
