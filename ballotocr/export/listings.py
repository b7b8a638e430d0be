"""CSV listings of every cell, every image and every batch. Each is a stream of text, in flat memory."""

from collections.abc import Iterator

from ballotocr.count.contests import contest_results
from ballotocr.count.interpret import CERTAIN, STAGES
from ballotocr.count.sheets import images
from ballotocr.count.side import MARKS
from ballotocr.count.store import Count
from ballotocr.count.totals import batch_totals
from ballotocr.export.spreadsheet import csv_text, fields

STEPS = 10_000  # confidence is printed to four places, rounded down so that only certainty shows as 1


def marks(count: Count) -> Iterator[str]:
    yield "file,image,contest,option,column,mark,confidence,stage,review,sheet,batch\r\n"
    names = {
        place: [fields(cell.contest.id, cell.option.name, cell.column) for cell in side.cells]
        for place, side in count.sides.items()
    }
    figures = [f"{step / STEPS:.4f}" for step in range(STEPS + 1)]
    step, answers = CERTAIN // STEPS, {"y": "yes", "n": "no"}
    for image in images(count):
        if image.status == "read" and (verdict := image.standing.verdict):
            start, end = fields(image.file, image.number), fields(image.sheet, image.batch)
            columns = verdict.marks, verdict.confidence, verdict.stages, verdict.review
            yield "".join(
                [
                    f"{start},{name},{MARKS[mark]},{figures[sure // step]},{STAGES[stage]},{answers[review]},{end}\r\n"
                    for name, mark, sure, stage, review in zip(
                        names[verdict.layout, verdict.page], *columns, strict=True
                    )
                ]
            )


def sheets(count: Count) -> Iterator[str]:
    yield "file,image,status,reason,sheet,batch,state,layout,page,model\r\n"
    for image in images(count):
        verdict = image.standing.verdict
        side = (verdict.layout, verdict.page) if verdict and image.status == "read" else ("", "")
        place = image.file, image.number
        yield csv_text(
            [(*place, image.status, image.reason, image.sheet, image.batch, image.state, *side, image.model)]
        )


def batch_tallies(count: Count) -> Iterator[str]:
    yield "batch,contest,option,response,votes\r\n"
    layouts = count.layouts
    for batch, totals in batch_totals(count):
        yield csv_text(
            (batch, contest.id, option.name, response, votes)
            for contest in contest_results(layouts, totals, {})
            for option in contest.options
            for response, votes in option.votes.items()
        )
