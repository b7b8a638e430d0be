"""Finding the files to read."""

import fnmatch
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# What operating systems, network drives and programs in the middle of a copy leave in a folder.
LITTER_FILES = (
    *("Thumbs.db", "ehthumbs.db", "desktop.ini", ".DS_Store", "._*", ".localized", ".directory", ".gitkeep"),
    *("*.part", "*.partial", "*.filepart", "*.crdownload", "*.tmp", "~$*", ".~lock.*", ".nfs*"),
    ".*.??????",  # rsync
)
LITTER_FOLDERS = (
    *("__MACOSX", ".AppleDouble", ".Spotlight-V100", ".fseventsd", ".TemporaryItems", ".Trash*", ".thumbnails"),
    *("$RECYCLE.BIN", "#recycle", "@eaDir", "System Volume Information", "lost+found", ".git", ".stfolder"),
)
COARSE_CLOCK_NS = 2 * 10**9  # FAT, as on a scanner's USB stick, keeps times to two seconds
NUMBER = re.compile(r"\d+")

Stamp = tuple[int, int]


class InputFile(NamedTuple):
    path: str  # absolute
    name: str  # below the scanned folder, with /
    batch: str
    stamp: Stamp  # its size, and a number that changes whenever it is written or replaced
    settled: bool  # False while it could be written again without changing its stamp


def _any_of(patterns: Iterable[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)), re.IGNORECASE).match


_is_litter_file, _is_litter_folder = _any_of(LITTER_FILES), _any_of(LITTER_FOLDERS)


class Search:
    """The files below some folders that are new or have changed, in the order in which a scanner numbers them."""

    def __init__(self, known: dict[str, Stamp], own_files: Iterable[Path], count_marker: str) -> None:
        """`own_files` are the layouts, blanks and model; a folder that holds `count_marker` is a count."""
        self.unlisted: list[OSError] = []
        self._known = known
        self._count_marker = count_marker
        self._own = {_identity(path.stat()) for path in own_files}
        self._visited: set[tuple[int, int]] = set()

    def run(self, roots: Sequence[Path]) -> list[InputFile]:
        several = sum(root.is_dir() for root in roots) > 1
        found: dict[str, InputFile] = {}
        for given in roots:
            # Resolved, so that every spelling of a folder gives its files the same paths.
            root = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
            if root.is_dir():
                for path, folder, name in self._walk(str(root), ""):
                    batch = f"{root.name}/{folder}" if several or not folder else folder
                    self._add(found, path, folder + name, batch.rstrip("/"))
            elif not _is_litter_file(root.name):
                self._add(found, str(root), root.name, root.parent.name)
        return sorted(found.values(), key=lambda file: _natural(file.path))

    def _walk(self, path: str, folder: str) -> Iterator[tuple[str, str, str]]:
        try:
            identity = _identity(Path(path).stat())
            entries = [] if identity in self._visited else list(os.scandir(path))
        except FileNotFoundError:
            return
        except OSError as error:
            self.unlisted.append(error)
            return
        self._visited.add(identity)  # a link may lead back up the tree
        if any(entry.name == self._count_marker for entry in entries):
            return
        folders = []
        for entry in entries:
            if _is_folder(entry):
                folders.append(entry)
            elif not _is_litter_file(entry.name):
                yield entry.path, folder, entry.name
        for entry in sorted(folders, key=lambda entry: (entry.is_symlink(), entry.name)):
            if not _is_litter_folder(entry.name):
                yield from self._walk(entry.path, f"{folder}{entry.name}/")

    def _add(self, found: dict[str, InputFile], path: str, name: str, batch: str) -> None:
        try:
            status = os.stat(path)  # noqa: PTH116  (a Path for each of 100,000 files would double the time)
        except OSError:
            # Opening it will say why, or find that it has gone.
            found.setdefault(path, InputFile(path, name, batch, (0, 0), settled=False))
            return
        # A copy can carry its source's modification time, but not its change time.
        stamp = status.st_size, (status.st_mtime_ns + status.st_ctime_ns) % 2**63
        if self._known.get(path) != stamp and _identity(status) not in self._own:
            is_coarse = status.st_ctime_ns % 10**9 == 0 or status.st_mtime_ns % 10**9 == 0
            is_recent = abs(time.time_ns() - status.st_mtime_ns) < COARSE_CLOCK_NS
            found.setdefault(path, InputFile(path, name, batch, stamp, settled=not (is_coarse and is_recent)))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads nowhere
        return False


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _natural(path: str) -> str:
    """Puts out2 before out10."""
    return NUMBER.sub(lambda number: number[0].zfill(20), path)
