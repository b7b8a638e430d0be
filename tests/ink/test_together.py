"""Sheets are read several at a time. No reading may depend on its company."""

import numpy as np
import pytest

from ballotocr import reader
from ballotocr.intake.decode import open_image
from ballotocr.paper.simulate import PENS, Damage, Electorate, Line, Voter, encode, scan
from ballotocr.reading import Empty, PageReading, SetAside

DAMAGES = [
    {},
    {"streaks": (Line(111, 60),)},
    {"mode": "bitonal"},
    {"turns": 2, "dust": 300},
    {"folds": (Line(111, 57),), "photocopies": 1},
]


def mixed_files(ballot, draw):
    rng = np.random.default_rng(3)
    papers = [
        Voter(Electorate(odd_marks=0.3), PENS["black"], rng).vote(ballot.paper, ballot.layout, 1)[0] for _ in DAMAGES
    ]
    pages = [scan(paper, Damage(skew=1, **damage)) for paper, damage in zip(papers, DAMAGES, strict=True)]
    touching = ballot.paper.drawn(draw.ring(111, 49.5, 7.5) + draw.cross(114.5, 56.5, 7.5) + draw.cross(90, 75.5))
    pages += [scan(paper, Damage(mode="colour")) for paper in (touching, touching.sealed((107, 70)), ballot.paper)]
    pages.insert(2, np.full_like(pages[0], 240))
    pages.insert(5, pages[0][: len(pages[0]) // 3])
    return [encode([page], "png") for page in pages]


@pytest.mark.parametrize("room", [reader.BYTES_TOGETHER, 12_000_000], ids=["all at once", "a few at a time"])
def test_each_sheet_reads_to_the_last_bit_as_it_does_alone(ballot, draw, monkeypatch, room):
    monkeypatch.setattr(reader, "BYTES_TOGETHER", room)
    files = mixed_files(ballot, draw)
    alone = [ballot.reader.read(open_image(file)) for file in files]
    assert {type(outcome) for outcome in alone} == {PageReading, Empty, SetAside}
    assert list(ballot.reader.read_all(map(open_image, files))) == alone
    assert list(ballot.reader.read_all(map(open_image, reversed(files)))) == alone[::-1]


def test_only_as_many_sheets_wait_as_there_is_room_for(ballot, draw, monkeypatch):
    monkeypatch.setattr(reader, "BYTES_TOGETHER", 1)
    files = iter(mixed_files(ballot, draw))
    next(ballot.reader.read_all(map(open_image, files)))
    assert len(list(files)) == 9
