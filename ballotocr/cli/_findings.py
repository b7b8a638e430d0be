"""What `check` prints."""

import click

from ballotocr.check.findings import Findings
from ballotocr.cli._table import printable, table
from ballotocr.layout.model import Layout, Page
from ballotocr.layout.rules import ContestRules


def print_layout(layout: Layout) -> None:
    pages: list[list[object]] = [["Page", "Size, mm", "Cells", "Found by"]]
    for number, page in enumerate(layout.pages, 1):
        pages.append([number, "{:g} × {:g}".format(*page.size), len(layout.cells(number)), _anchors(page)])
    contests: list[list[object]] = [["Contest", "Page", "Options", "Seats", "Marks"]]
    for contest in layout.contests:
        contests.append([contest.id, contest.page, len(contest.options), contest.seats, _marks(contest)])
    click.echo(f"\n{table(pages)}\n\n{table(contests)}\n")


def print_findings(findings: Findings) -> None:
    cells: list[list[object]] = [
        ["Cell", "Contest", "Option", "Column", "Mark", "Confidence", "Stage", "Review", "Shift, mm"]
    ]
    for found in findings.cells:
        place = found.number, found.cell.contest.id, found.cell.option.name, found.cell.column
        confidence = f"{found.confidence:.6f}"[:-2]  # cut, not rounded, as in `export marks`
        reading = found.mark, confidence, found.stage, "yes" if found.review else "no"
        cells.append([*place, *reading, round(found.shift, 1)])
    click.echo(f"\n{table(cells)}\n")
    click.echo(table([["Contest", "On this ballot"], *([vote.contest, vote.fate] for vote in findings.votes)]) + "\n")
    if findings.reading.outside_ink:
        inks: list[list[object]] = [["Ink outside the cells", "Contest", "Option", "Area, mm"]]
        for ink in findings.reading.outside_ink:
            inks.append([ink.kind, ink.contest, ink.option, str([round(length) for length in ink.area])])
        click.echo(table(inks) + "\n")
    click.echo("For review:" if findings.remarks else "Nothing for review.")
    for remark in findings.remarks:
        click.echo(f"  {printable(remark)}")


def _anchors(page: Page) -> str:
    count = len(page.reference_marks)
    marks = f"{count} reference mark{'s' if count > 1 else ''}" if count else ""
    return " and ".join(filter(None, [marks, page.blank and "its blank"])) or "its table"


def _marks(contest: ContestRules) -> str:
    if isinstance(contest.marks, dict):
        return ", ".join(f"{shape}: {response}" for shape, response in contest.marks.items())
    return ", ".join(contest.marks)
