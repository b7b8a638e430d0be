"""The file being edited. The page holds a draft of it as plain data, which is judged by the ordinary loader."""

import hashlib
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import msgspec

from ballotocr.errors import UsageError
from ballotocr.export.files import replace_file
from ballotocr.layout.election import Election, election_from
from ballotocr.layout.load import form_from, is_election, layout_from
from ballotocr.layout.model import Form, Layout
from ballotocr.layout.source import Source
from ballotocr.layout.write import dump_data
from ballotocr.paper.design.ballot import Ballot, design
from ballotocr.paper.design.pdf import page_picture

Draft = dict[str, Any]

NEW_ELECTION = """\
id: election
title: Our election
contests:
  - {id: chair, title: Chair, seats: 1, options: [First candidate, Second candidate]}
"""


class Document:
    def __init__(self, path: Path, new: bool) -> None:
        if new and path.exists():
            raise UsageError(f"{path} exists already; leave out --new to edit it.")
        if new and not path.parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}; make it first.")
        self.path, self.new = path.resolve(), new
        self.open()

    def open(self) -> Draft:
        """The file as it is now. Its types must be right; other mistakes are what the editor is for."""
        fresh = self.new and not self.path.exists()
        source = Source(NEW_ELECTION, self.path.name) if fresh else Source.read(self.path)
        self.is_election = is_election(source)
        parsed = self._parse(source)
        self.other_files = _files_named(parsed)
        draft: Draft = msgspec.to_builtins(parsed)
        return draft

    @property
    def version(self) -> str:
        return hashlib.sha256(self._on_disk()).hexdigest()

    def ballot(self, draft: Draft) -> Ballot:
        return design(self._source(draft), self.path.parent)

    def form(self, draft: Draft) -> Form:
        if not self.is_election:
            return form_from(self._source(draft), self.path.parent)
        layout, pdf, *_ = self.ballot(draft)
        return Form(layout, {number: page_picture(pdf, number) for number in range(1, len(layout.pages) + 1)})

    def save(self, draft: Draft, version: str) -> Path | None:
        """Only the opening comment survives, so a file that was written by hand is copied first. Returns the copy."""
        if version != self.version:
            raise UsageError(f"{self.path.name} has changed since it was opened. Reload the page to see it.")
        if self.is_election:
            self.ballot(draft)
        else:
            self.form(draft)
        before = self._on_disk()
        comment = takewhile(lambda line: line.startswith("#"), before.decode("utf-8-sig", "replace").splitlines())
        header = "\n".join(line[1:].removeprefix(" ") for line in comment)
        backup = None
        if before and before != self._written(Source(before, self.path.name), header):
            names = (self.path.with_name(f"{self.path.name}.bak{number or ''}") for number in count())
            backup = next(name for name in names if not name.exists())
            replace_file(backup, before)
        replace_file(self.path, self._written(self._source(draft), header))
        return backup

    def _written(self, source: Source, header: str) -> bytes:
        data = msgspec.to_builtins(self._parse(source))
        if self.is_election:
            data = {key: value for key, value in data.items() if value != {}}
            for contest in data["contests"]:
                contest["options"] = [each["name"] if len(each) == 1 else each for each in contest["options"]]
        return dump_data(data, header).encode()

    def _on_disk(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _parse(self, source: Source) -> Layout | Election:
        return election_from(source) if self.is_election else layout_from(source)

    def _source(self, draft: Draft) -> Source:
        text = msgspec.json.encode(draft)  # JSON is YAML
        if not _files_named(self._parse(Source(text, self.path.name))) <= self.other_files:
            raise UsageError("The page cannot choose files on this computer. Set `blank` or `font` in a text editor.")
        return Source(text, self.path.name)


def _files_named(parsed: Layout | Election) -> set[str]:
    names = [parsed.design.font] if isinstance(parsed, Election) else [page.blank for page in parsed.pages]
    return {name for name in names if name is not None}
