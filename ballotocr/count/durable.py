"""Making new files outlast a power cut."""

import ctypes
import os
import sys
from collections.abc import Collection
from pathlib import Path


def sync_files(folder: Path, files: Collection[Path]) -> None:
    """Returns once these files below `folder`, and their names, are on the disk."""
    if sys.platform != "linux":
        parents = {parent for file in files for parent in file.parents if parent.is_relative_to(folder)}
        for path in (*files, *parents):
            _sync(path, whole_disk=False)
    elif files:
        _sync(folder, whole_disk=True)  # one wait for the disk, in place of one for each file


def _sync(path: Path, whole_disk: bool) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not whole_disk:
            os.fsync(descriptor)
        elif ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(code := ctypes.get_errno(), os.strerror(code), str(path))
    finally:
        os.close(descriptor)
