"""An existing ballot to a draft layout.

file -> scan -> straight sheet -> blank -> survey of its cells -> layout
   sources   straighten       recover    survey               draft
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from PIL import Image

from ballotocr.cores import usable_cores
from ballotocr.errors import BallotError, UsageError
from ballotocr.layout.limits import MAX_PAGES
from ballotocr.layout.load import load_form
from ballotocr.layout.write import dump_layout
from ballotocr.paper.detect.draft import Draft, draft_layout
from ballotocr.paper.detect.picture import numbered_picture
from ballotocr.paper.detect.recover import sort_into_piles
from ballotocr.paper.detect.sheet import DPI
from ballotocr.paper.detect.sources import count_pages, scans_in
from ballotocr.paper.detect.straighten import straighten
from ballotocr.paper.detect.survey import Survey, survey

THREADS = min(usable_cores(), 8)  # a sheet in hand takes about 150 MB
HEADER = """\
Drafted by `ballotocr detect`. Settle every line marked CHECK before you count with it.
The number after each option is its number in {pictures}."""


def survey_files(
    paths: Sequence[Path],
    size: tuple[float, float] | None = None,
    turns: int = 0,
    all_boxes: bool = False,
    unmarked: bool = False,
) -> list[Survey]:
    """A survey of each different page in the files. Copies of one page are taken to be marked, and give its blank.

    A page that still shows a vote is refused, unless the caller knows it to be `unmarked`.
    """
    if (pages := sum(map(count_pages, paths))) > MAX_PAGES:
        raise UsageError(
            f"The files hold {pages} images, over the limit of {MAX_PAGES}. "
            "Give each blank page once, or about a dozen marked sheets of each page."
        )
    scans = (scan for path in paths for scan in scans_in(path))
    with ThreadPoolExecutor(THREADS) as pool:
        chunks = iter(lambda: list(pool.map(partial(straighten, size=size), islice(scans, THREADS))), [])
        piles = sort_into_piles(chunks, pool)
        surveys = list(pool.map(lambda pile: survey(pile.blank().turned(turns), all_boxes), piles))
    for found in surveys:
        if found.vote and not unmarked:
            x, y = found.vote.centre
            raise BallotError(
                f"{found.sheet.name} is a marked ballot: there is a mark {x:.0f} mm from the left and {y:.0f} mm from "
                "the top, and marked cells would be missing from the layout. Give an unmarked ballot, or a dozen "
                "marked ones with different votes. If that mark is printed on every ballot, add --unmarked."
            )
    if not any(found.groups for found in surveys):
        raise BallotError(
            "No empty table cells, boxes or ovals were found. Give an unmarked ballot, or a dozen marked ones, "
            "with the whole page in view."
        )
    return [found for found in surveys if not found.empty]


def write_draft(
    surveys: list[Survey], out: Path, names: list[str] | None = None, inputs: Sequence[Path] = ()
) -> tuple[Draft, list[Path]]:
    """Writes the layout, with each page's blank and numbered picture beside it. Returns the pictures' paths too."""
    blanks, pictures = (_beside(out, kind, len(surveys), inputs) for kind in ("blank", "cells"))
    draft = draft_layout(surveys, out.stem, [blank.name for blank in blanks], names)
    out.parent.mkdir(parents=True, exist_ok=True)

    def save_blank(found: Survey, path: Path) -> None:
        Image.fromarray(found.sheet.grey).save(path, dpi=(DPI, DPI), compress_level=3)

    with ThreadPoolExecutor(THREADS) as pool:
        saving = pool.map(save_blank, surveys, blanks)
        for page, (found, picture) in enumerate(zip(surveys, pictures, strict=True), 1):
            numbered_picture(found.sheet.grey, draft.layout, page).save(picture, compress_level=1)
        list(saving)
    header = HEADER.format(pictures=pictures[0].name + (" and the rest" if len(pictures) > 1 else ""))
    out.write_text(dump_layout(draft.layout, header, draft.notes), "utf-8")
    try:
        load_form(out)
    except UsageError as error:
        draft.guesses.append(f"The draft cannot be used as it stands. {error}")
    return draft, pictures


def _beside(out: Path, kind: str, pages: int, inputs: Sequence[Path]) -> list[Path]:
    """A path for each page's picture. It replaces only a picture of the layout being replaced, and never an input."""
    paths = [out.with_name(f"{out.stem}-{kind}{f'-{page + 1}' if pages > 1 else ''}.png") for page in range(pages)]
    if any(path.exists() and (not out.exists() or any(map(path.samefile, inputs))) for path in paths):
        return _beside(out, f"new-{kind}", pages, inputs)
    return paths
