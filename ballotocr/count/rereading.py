"""What becomes of sheets that are read again, after a style was added."""

from ballotocr.count.events import ModelUsed, Reread, Sighting
from ballotocr.count.log import record
from ballotocr.count.scans import Added, RescanFinder, hold_rescans, report_on, search_rescans
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import Count
from ballotocr.reading import Outcome, PageReading


def record_rereading(
    count: Count, outcomes: dict[str, Outcome], model: ModelUsed, find_rescans: RescanFinder
) -> list[Added]:
    """A sheet that shows the same side keeps its reading, and people's decisions with it. Returns the others."""
    with count.writing():
        count.require_open()
        changed = {sheet: new for sheet, new in outcomes.items() if _side(new) != _side(reading_of(count, sheet))}
        digests = {sheet: count.put(changed[sheet]) if sheet in changed else "" for sheet in outcomes}
        record(count, Reread(model, digests))
        hold_rescans(count, search_rescans(count, changed, find_rescans))
        return [report_on(count, _first_image(count, sheet)) for sheet in changed]


def _side(outcome: Outcome) -> object:
    return (outcome.layout, outcome.page) if isinstance(outcome, PageReading) else outcome


def _first_image(count: Count, sheet: str) -> Sighting:
    query = (
        "SELECT path, file, number, images.batch FROM sheets JOIN images ON images.id = image WHERE sheets.sheet = ?"
    )
    path, file, number, batch = count.db.execute(query, [sheet]).fetchone()
    return Sighting(path, file, number, batch, sheet, "", "", False)
