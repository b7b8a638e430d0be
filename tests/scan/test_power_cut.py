"""No reading is committed before its evidence is on the disk."""

import errno
import os
import sys

from PIL import Image

from ballotocr.batch import recorder
from ballotocr.count.durable import sync_files
from ballotocr.count.store import Count
from tests.scan.pictures import saved


def put_ballots(desk, ballots):
    for number, ballot in enumerate(ballots):
        desk.put(f"{number}.jpg", saved(Image.fromarray(ballot), "JPEG"))


def test_each_transaction_waits_for_its_kept_files(desk, ballots, monkeypatch):
    synced, transactions = set(), []

    def sync(folder, files):
        sync_files(folder, files)
        synced.update(file.name for file in files)

    def record(count, files, *rest, real=recorder.record_scan):
        assert {file.digest for file in files} <= synced
        transactions.extend([len(files)] if files else [])
        return real(count, files, *rest)

    monkeypatch.setattr(recorder, "sync_files", sync)
    monkeypatch.setattr(recorder, "record_scan", record)
    monkeypatch.setattr(recorder, "COMMIT_PAGES", 2)
    put_ballots(desk, ballots[:5])
    desk.scan()
    assert sum(transactions) == 5
    assert max(transactions) <= 2


def test_nothing_is_stored_if_the_disk_refuses_the_files(desk, ballots, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    put_ballots(desk, ballots[:2])
    monkeypatch.setattr(recorder, "sync_files", refuse)
    assert "make room" in desk.scan(status=1).output
    with Count.open(desk.count) as count:
        assert not count.db.execute("SELECT * FROM images").fetchall()


def test_a_kept_file_is_replaced_only_if_it_is_unsound(desk, ballots):
    put_ballots(desk, ballots[:2])
    desk.scan()
    sound, short = desk.count.glob("originals/*/*")
    inode, data = sound.stat().st_ino, short.read_bytes()
    short.write_bytes(b"")
    put_ballots(desk, ballots[:2])
    desk.scan()
    assert (sound.stat().st_ino, short.read_bytes()) == (inode, data)


def test_other_systems_sync_each_file_and_its_folders(tmp_path, monkeypatch):
    file, synced = tmp_path / "a" / "b", []
    file.parent.mkdir()
    file.touch()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
        sync_files(tmp_path, [file])
    assert sorted(synced) == sorted(path.stat().st_ino for path in (file, file.parent, tmp_path))
