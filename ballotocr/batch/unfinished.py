"""Which entries of half-written files a newly read file settles.

A name proves nothing: a scanner that jams and starts again puts another ballot under the same name, and the entry of
the lost one must stay. So an entry is cleared only by a file that holds the bytes which had been written.
"""

import mmap
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ballotocr.count.originals import path_of
from ballotocr.count.scans import ScannedFile, Unfinished, path_text, unfinished
from ballotocr.count.store import Count

PROBES = 8
PROBE_BYTES = 64
LEAST_VARIETY = 8  # distinct values in a probe; space set aside in advance, or plain white, says nothing


class UnfinishedFiles:
    def __init__(self, count: Count) -> None:
        self._folder = count.folder
        self._by_path: dict[str, list[Unfinished]] = defaultdict(list)
        self._vanished: dict[Unfinished, dict[int, bytes]] = {}
        for entry in unfinished(count):
            self._by_path[entry.path].append(entry)
            if not os.path.lexists(entry.path) and (entry.size == 0 or self._kept(entry).is_file()):
                self._vanished[entry] = self._probes(entry)

    def cleared_by(self, file: ScannedFile, copy: str) -> list[int]:
        """`file` may be some of a file's pages; `copy` is where its bytes are, if it is an image at all."""
        cleared = [entry for entry in self._by_path.get(path_text(file.path), ()) if self._settles(entry, file, copy)]
        if self._vanished and copy:
            with _mapped(copy) as data:
                cleared += [entry for entry in self._vanished if self._is_renamed(entry, file, data)]
        for entry in dict.fromkeys(cleared):
            self._by_path[entry.path].remove(entry)
            self._vanished.pop(entry, None)
        return list({entry.id for entry in cleared})

    def _settles(self, entry: Unfinished, file: ScannedFile, copy: str) -> bool:
        if entry.original == file.digest:  # a second try at the same bytes
            return any(image.number == entry.number and not image.unfinished for image in file.images)
        if not (probes := self._probes(entry)) or not copy:
            return not probes
        # Anywhere in the file, and not all of them: a writer may move its pages, and goes back to fill in links.
        with _mapped(copy) as data:
            return 2 * sum(data.find(probe) >= 0 for probe in probes.values()) >= len(probes)

    def _is_renamed(self, entry: Unfinished, file: ScannedFile, data: mmap.mmap) -> bool:
        if not (probes := self._vanished[entry]):
            return Path(entry.path).parent == Path(path_text(file.path)).parent
        return sum(data[start : start + PROBE_BYTES] != probe for start, probe in probes.items()) <= len(probes) // 4

    def _kept(self, entry: Unfinished) -> Path:
        return path_of(self._folder, entry.original)

    def _probes(self, entry: Unfinished) -> dict[int, bytes]:
        """Samples of what had been written, by position; none where its bytes were not kept."""
        if not self._kept(entry).is_file():
            return {}
        with _mapped(self._kept(entry)) as data:
            starts = (len(data) * index // (PROBES + 1) for index in range(1, PROBES + 1))
            probes = {start: data[start : start + PROBE_BYTES] for start in starts}
        return {
            start: probe
            for start, probe in probes.items()
            if len(probe) == PROBE_BYTES and len(set(probe)) >= LEAST_VARIETY
        }


@contextmanager
def _mapped(path: str | Path) -> Iterator[mmap.mmap]:
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data
