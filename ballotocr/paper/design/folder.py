"""Writes a designed ballot's files."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from ballotocr.cores import usable_cores
from ballotocr.errors import UsageError
from ballotocr.layout.write import dump_layout
from ballotocr.paper.design.ballot import Ballot
from ballotocr.paper.design.pdf import page_picture

HEADER = """Written by `ballotocr design`, with ballot.pdf. Keep it with its blanks: it reads that print and no other.
To change the ballot, edit the election file and design it again."""


def write_ballot(ballot: Ballot, folder: Path, election: Path) -> Path | None:
    """Returns where a different, earlier design was moved to. Papers printed from it still need its layout."""
    files = {"ballot.pdf": ballot.pdf, "ballot.yaml": dump_layout(ballot.layout, HEADER).encode()}
    blanks = [str(page.blank) for page in ballot.layout.pages]
    with ThreadPoolExecutor(usable_cores()) as pool:
        files |= zip(blanks, pool.map(partial(page_picture, ballot.pdf), range(1, len(blanks) + 1)), strict=True)
    if any((folder / name).resolve() == election.resolve() for name in files):
        raise UsageError(f"The new layout would replace {election}; rename that file, or choose another --out.")

    folder.mkdir(parents=True, exist_ok=True)
    present = {name: (folder / name).read_bytes() for name in files if (folder / name).exists()}
    earlier = None
    if any(data != files[name] for name, data in present.items()):
        earlier = folder / "earlier" / hashlib.sha256(b"".join(present.values())).hexdigest()[:8]
        earlier.mkdir(parents=True, exist_ok=True)
        for path in {*(folder / name for name in present), *folder.glob("blank.png"), *folder.glob("blank-[0-9]*.png")}:
            path.replace(earlier / path.name)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return earlier
