"""Text that people type: write-in names, reasons and their own names."""

import unicodedata
from functools import cached_property

from ballotocr.count.store import Count
from ballotocr.count.totals import running_totals
from ballotocr.errors import UsageError

LONGEST_TEXT = 500  # characters


def tidy(text: str, what: str, required: bool = True) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if required and not text:
        raise UsageError(f"say {what}")
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"{what} is longer than {LONGEST_TEXT} characters; shorten it")
    return text


def name_key(name: str) -> str:
    """Equal for two ways of typing one name."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def write_in_names(count: Count, contest: str) -> list[str]:
    """Names to pick from: those written in so far, commonest first, then the printed ones."""
    with count.snapshot():
        written = [key[2] for key, _ in running_totals(count).most_common() if key[:2] == ("name", contest)]
        contests = [each for layout in count.layouts for each in layout.contests if each.id == contest]
    printed = [option.name for each in contests for option in each.options if not option.write_in]
    return list(dict.fromkeys(written + printed))


class Spellings:
    """The printed or first spelling of a name stands, so that case or spacing cannot split its votes."""

    def __init__(self, count: Count) -> None:
        self.count = count

    @cached_property
    def known(self) -> dict[str, str]:
        # From the decisions and not the totals, since a withdrawn sheet may come back with its spelling.
        written = self.count.db.execute(
            "SELECT DISTINCT json_extract(answer, '$.name') FROM decisions"
            " WHERE subject LIKE 'writein:%' AND answer NOT NULL"
        )
        contests = [contest for layout in self.count.layouts for contest in layout.contests]
        open_to_names = [contest for contest in contests if any(option.write_in for option in contest.options)]
        printed = [option.name for contest in open_to_names for option in contest.options]
        return {name_key(name): name for name in [*(name for (name,) in written), *printed]}

    def of(self, name: str) -> str:
        return self.known.setdefault(name_key(name), name)
