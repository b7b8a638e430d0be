"""Crashes, hangs, kills, full disks and overlapping runs."""

import os
import pty
import resource
import signal
import termios
import time
from contextlib import suppress

import psutil
import pytest

from ballotocr.paper.simulate import encode
from benchmarks import kills


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_random_kills_lose_nothing_and_double_nothing(tmp_path):
    found = kills.trial(tmp_path, kills=2, seed=0, waves=2)
    assert found["kills"] >= 2
    assert (found["lost"], found["doubled"], found["differing"]) == (0, 0, 0)


@pytest.mark.parametrize(("order", "reason"), [(b"crash", "crashed the program"), (b"hang", "took over 3 seconds")])
def test_one_worker_survives_a_faulty_decoder(desk, ballots, faulty_decoder, order, reason):
    for number in range(4):
        desk.put(f"{number}.jpg", encode([ballots[number]]) + order * (number == 1))
    desk.scan("--timeout", 3, status=3)
    assert [status for *_, status in desk.statuses()] == ["read", "set-aside", "read", "read"]
    assert reason in desk.reasons()["1.jpg"]
    assert desk.scan("--quiet").output == ""


def test_an_image_whose_workers_were_killed_is_read_by_the_next_run(desk, ballots, faulty_decoder, tmp_path):
    (shortage := tmp_path / "shortage").touch()
    desk.put("1.jpg", encode(ballots[:1]) + b"killed-while " + bytes(shortage))
    assert "next run will try again" in desk.scan(status=3).stderr
    shortage.unlink()
    desk.scan()
    assert desk.statuses() == [("1.jpg", 1, "read")]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_during_a_scan_and_after_stopping_it(desk, ballots, faulty_decoder, tmp_path, stop):
    desk.put("1.jpg", encode(ballots[:1]) + b"wait-at " + bytes(tmp_path))
    with desk.start("--timeout", 600) as first:
        try:
            wait_for((tmp_path / "waiting").exists)
            (worker,) = psutil.Process(first.pid).children()
            assert "another process holds the count" in desk.scan(status=75).stderr
            desk.run("tally", desk.count)
            assert desk.statuses() == []
            first.send_signal(stop)
            assert "Traceback" not in first.communicate()[1]
        finally:
            (tmp_path / "go").touch()
    desk.scan()
    assert desk.statuses() == [("1.jpg", 1, "read")]
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: worker.status() == psutil.STATUS_ZOMBIE)


def test_a_full_disk_loses_nothing(desk, ballots):
    """A cap on the size of files stops first the database and then the copy of a long TIFF."""
    desk.scan()
    desk.put("pages.tif", encode(ballots, "tiff"))
    for most_bytes in (20_000, 300_000):

        def cap(most_bytes=most_bytes):
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

        with desk.start(preexec_fn=cap) as run:
            errors = run.communicate()[1]
        assert (run.returncode, errors.count("\n")) == (1, 1), errors
        assert "Nothing is lost" in errors
    desk.scan()
    assert [status for *_, status in desk.statuses()] == ["read"] * len(ballots)


def test_a_terminal_gets_a_bar_and_a_run_with_nothing_new_imports_little(desk, ballots):
    desk.put("1.jpg", encode(ballots[:1]))
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with desk.start(stderr=terminal) as run:
        assert "1 new image: 1 read." in run.communicate()[0]
    assert b" images/s]" in os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)

    with desk.start(env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as run:
        output, imports = run.communicate()
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "No new images." in output
    assert "sqlite3" in modules
    assert not modules & {"numpy", "cv2", "scipy", "tqdm"}


def test_a_faulty_model_is_refused_before_the_count_is_opened(desk, tmp_path):
    (tmp_path / "model.npz").write_bytes(b"not a model")
    assert "model.npz" in desk.scan("--model", tmp_path / "model.npz", status=2).stderr
    assert not (desk.count / "count.sqlite").exists()


def test_two_styles_add_up_even_when_a_run_names_only_one(desk, ballots, tmp_path):
    other = tmp_path / "other.yaml"
    other.write_text(kills.LAYOUT.replace("id: card", "id: wide").replace("[60, 20, 24, 9]", "[20, 22, 40, 9]"))
    desk.scan("--layout", other)
    desk.run("simulate", "--layout", other, "--count", 1, "--out", tmp_path / "deck")
    (tmp_path / "deck/images").rename(desk.images / "wide")
    desk.put("1.jpg", encode(ballots[:1]))
    desk.scan()
    assert desk.ballots() == 2
