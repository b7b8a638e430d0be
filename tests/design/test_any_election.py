import json
import os
import random
from pathlib import Path

import pypdfium2
import pytest

from ballotocr.layout.load import parse_layout
from ballotocr.layout.source import Source, SourceError
from ballotocr.layout.write import dump_layout
from ballotocr.paper.design.ballot import design

POINTS = 72 / 25.4
WORDS = [
    "Li",
    "Okonkwo",
    "Kılıç",
    "Montgomery-Smythe",
    "W" * 24,
    "王文明",
    "买买提·艾力",
    "关于修改章程的议案（草案）",
    "7",
]


def awkward_election(rng):
    def text(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    def some(**keys):
        return {key: value for key, value in keys.items() if rng.random() < 0.4}

    def contest(number):
        options = [{"name": f"{text(3)} {n}"} | some(detail=text(2)) for n in range(rng.choice([1, 2, 7, 30]))]
        responses = ["for", *dict.fromkeys(text(2) for _ in range(rng.randrange(4)))]
        extras = some(title=text(12), heading=text(3), responses=responses, target="oval", write_ins=2, page=number + 1)
        return {"id": f"c{number}", "seats": rng.choice([1, "unlimited"]), "options": options} | extras

    look = some(paper=rng.choice(["A5", "A4", "Letter"]), orientation="landscape", names="columns", seal=True)
    look |= some(numbers=False, subtitle=text(20), language="zh-Hant")
    return {"id": "x", "title": text(8), "design": look, "contests": [contest(n) for n in range(rng.randint(1, 3))]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("BALLOTOCR_ELECTIONS", 12))))
def test_awkward_text_stays_on_the_page_and_out_of_the_cells(seed):
    try:
        layout, pdf, *_ = design(Source(json.dumps(awkward_election(random.Random(seed))), "election"), Path())
    except SourceError as error:
        assert "not fit" in str(error)
        return
    assert parse_layout(dump_layout(layout)) == layout
    for number, page in enumerate(pypdfium2.PdfDocument(pdf), 1):
        side, characters = layout.pages[number - 1], page.get_textpage()
        kept_clear = [cell.rect for cell in layout.cells(number)] + list(side.reference_marks)
        kept_clear += [cell.option.write_in for cell in layout.cells(number) if cell.option.write_in]
        for index in range(characters.count_chars()):
            if characters.get_text_range(index, 1).strip():
                left, bottom, right, top = (length / POINTS for length in characters.get_charbox(index))
                top, bottom = side.size[1] - top, side.size[1] - bottom
                assert min(left, top, side.size[0] - right, side.size[1] - bottom) >= 10
                assert not [r for r in kept_clear if r.x < right and left < r.right and r.y < bottom and top < r.bottom]
