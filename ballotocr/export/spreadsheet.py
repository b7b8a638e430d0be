"""Writing CSV that a spreadsheet shows as it is."""

import csv
import io
from collections.abc import Iterable, Sequence

Row = Sequence[object]
BYTE_ORDER_MARK = "\ufeff"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def csv_text(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def fields(*values: object) -> str:
    """Part of a line, quoted once for use in many."""
    return csv_text([(*values, "")]).removesuffix(",\r\n")
