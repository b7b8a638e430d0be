"""Reading a manifest, as a spreadsheet saves it: how many ballots each batch should hold."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ballotocr.count.reconcile import loose_name
from ballotocr.errors import UsageError

LARGEST = 10_000_000  # bytes; 100,000 batches take a fifth of it
LONGEST_HEADING = 100  # characters
SEPARATORS = ",;\t|"
# Headings, without case, spaces or punctuation. The first pattern that fits any of them picks the column.
BATCH_HEADINGS = ("batch(name)?|批次(名称)?", "batch.*|.*批次.*|批号", "folder.*|(ballot)?box.*|票箱.*|文件夹.*")
BALLOT_HEADINGS = (
    "(numberof|expected)?ballots(expected)?|expected|选?票数",
    ".*(ballot(?!box)|expected).*|.*票数.*",
    "count|.*sheets|.*papers|张数|数量",
)
TOTAL_ROWS = ("total", "totals", "grand total", "sum", "合计", "总计")
WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?|([1-9]\d{0,2}(?:[,.' ]\d{3}){1,2})(?:[.,]00?)?")

Rows = Iterator[tuple[int, list[str]]]


def read_manifest(path: Path, encoding: str = "utf-8") -> dict[str, int]:
    if path.stat().st_size > LARGEST:
        raise UsageError(f"{path} is larger than {LARGEST // 1_000_000} MB, so it is not a manifest")
    try:
        text = path.read_bytes().decode(encoding).removeprefix("\ufeff")
        for separator in SEPARATORS:
            rows = _rows(text, separator)
            for _, cells in rows:
                headings = [re.sub(r"[\W_]", "", loose_name(cell[:LONGEST_HEADING])) for cell in cells]
                if columns := _columns(headings):
                    return _batches(rows, *columns, width=len(cells))
    except LookupError:
        raise UsageError(f"there is no encoding {encoding}") from None
    except UnicodeError:
        advice = "save it as CSV UTF-8, or name its encoding, as in --encoding gb18030, cp1252 or utf-16"
        raise UsageError(f"{path} is not {encoding} text; {advice}") from None
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}: {error}") from None
    raise UsageError(f"{path} has no header row that names its columns; start it with the row `batch,ballots`")


def _rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(cells := [cell.strip() for cell in cells]):
            yield reader.line_num, cells


def _columns(headings: list[str]) -> tuple[int, int] | None:
    batches = _fitting(headings, BATCH_HEADINGS)
    ballots = _fitting(["" if index in batches else each for index, each in enumerate(headings)], BALLOT_HEADINGS)
    if not (batches and ballots):
        return None
    for columns, what in (batches, "batch"), (ballots, "number of ballots"):
        if len(columns) > 1:
            raise ValueError(f"columns {columns[0] + 1} and {columns[1] + 1} could both be the {what}; keep one")
    return batches[0], ballots[0]


def _fitting(headings: list[str], patterns: tuple[str, ...]) -> list[int]:
    for pattern in patterns:
        if columns := [index for index, heading in enumerate(headings) if re.fullmatch(pattern, heading)]:
            return columns
    return []


def _batches(rows: Rows, batch_column: int, ballot_column: int, width: int) -> dict[str, int]:
    manifest: dict[str, int] = {}
    lines: dict[str, int] = {}
    for line, cells in rows:
        if any(cells[width:]):
            raise ValueError(f"line {line} has more cells than the header; put quotes round a value with a separator")
        cells += [""] * width
        name, typed = cells[batch_column], cells[ballot_column]
        if not name and not typed:
            continue
        if not (digits := WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", typed))):
            raise ValueError(f"line {line}: `{name}` has `{typed}` ballots; give a whole number, or remove the row")
        ballots = int(re.sub(r"\D", "", digits[1] or digits[2]))
        if not name or loose_name(name).rstrip(":") in TOTAL_ROWS:
            if ballots != (total := sum(manifest.values())):
                raise ValueError(f"line {line} names no batch, and its {ballots} is not the total above it ({total})")
        elif (first := lines.setdefault(loose_name(name), line)) != line:
            raise ValueError(f"line {line}: the batch `{name}` is also on line {first}; keep one")
        else:
            manifest[name] = ballots
    if not manifest:
        raise ValueError("no batch is listed under the header")
    return manifest
