"""The plain work that large_count.py sets each command against: `python count_floors.py NAME FOLDER`."""

import hashlib
import os
import shutil
import sqlite3
import sys
from collections import deque
from collections.abc import Iterator

import msgspec


def files_in(folder: str) -> Iterator[str]:
    return (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)


def rows(folder: str, table: str) -> sqlite3.Cursor:
    return sqlite3.connect(f"{folder}/count/count.sqlite").execute(f"SELECT * FROM {table}")


def list_files(folder: str) -> None:
    deque(map(os.stat, files_in(f"{folder}/images")), 0)


def read_rows(folder: str) -> None:
    deque(rows(folder, "sheets"), 0)
    deque(rows(folder, "images"), 0)


def decode_readings(folder: str) -> None:
    for _, data in rows(folder, "blobs"):
        hashlib.sha256(data)
        msgspec.msgpack.decode(data)


def hash_files(folder: str) -> None:
    for path in files_in(f"{folder}/count"):
        with open(path, "rb") as file:  # noqa: PTH123
            hashlib.file_digest(file, "sha256")


def copy_files(folder: str) -> None:
    shutil.copytree(f"{folder}/count", f"{folder}/plain-copy", copy_function=shutil.copyfile)
    os.sync()


FLOORS = {"list": list_files, "rows": read_rows, "decode": decode_readings, "hash": hash_files, "copy": copy_files}

if __name__ == "__main__":
    FLOORS[sys.argv[1]](sys.argv[2])
