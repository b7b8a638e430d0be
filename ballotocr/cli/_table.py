"""Tables for a terminal, lined up by the width that text takes there: a Chinese character takes two columns."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """Line breaks and escape sequences in a name must not move the cursor."""
    return "".join(" " if character < " " or "\x7f" <= character < "\xa0" else character for character in text)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to import

    return wcswidth(text)


def table(rows: Sequence[Sequence[object]], indent: str = "  ") -> str:
    """The first row is the header. Columns that hold numbers are set to the right; None is an empty cell."""
    columns = []
    for values in zip(*rows, strict=True):
        texts = ["" if value is None else printable(str(value)) for value in values]
        widest, numeric = max(map(width, texts)), any(isinstance(value, int | float) for value in values)
        padded = [(" " * (widest - width(text)), text) for text in texts]
        columns.append([space + text if numeric else text + space for space, text in padded])
    return "\n".join((indent + "  ".join(cells)).rstrip() for cells in zip(*columns, strict=True))
