import socket
import threading

import psutil
import pytest

from ballotocr.paper.simulate import encode
from tests.scan.test_unattended import wait_for

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_same_count(desk, other_desk, ballots, faulty_decoder, tmp_path):
    for each in (desk, other_desk):
        each.put("1.jpg", encode(ballots[:1]) + b"wait-at " + bytes(tmp_path))
        each.put("2.tif", encode(ballots[1:6], "tiff"))
        each.put("3.pdf", encode(ballots[6:11], "pdf"))
        each.put("4.jpg", encode(ballots[:1]) + b"wait-at " + bytes(tmp_path))
        each.put("5.jpg", encode(ballots[11:])[:9000])
    killed = []

    def kill_the_worker_that_is_reading():
        try:
            wait_for(lambda: (tmp_path / "waiting").exists() and (tmp_path / "waiting").read_text())
            worker = int((tmp_path / "waiting").read_text())
            if worker in workers:
                psutil.Process(worker).kill()
                killed.append(worker)
        finally:
            (tmp_path / "go").touch()

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **local) as cluster:
        workers = [nanny.pid for nanny in cluster.workers.values()]
        killer = threading.Thread(target=kill_the_worker_that_is_reading)
        killer.start()
        with desk.start("--scheduler", cluster.scheduler_address, "--timeout", 120, "--quiet") as run:
            output, errors = run.communicate()
        killer.join()
        (survivor,) = set(workers) - set(killed)
        assert not [
            child for child in psutil.Process(survivor).children() if "ballotocr.batch.child" in child.cmdline()
        ]

    assert len(killed) == 1
    assert (run.returncode, output + errors) == (3, other_desk.scan("--quiet", status=3).output)
    assert desk.ballots() == 11
    assert desk.statuses() == other_desk.statuses()
    assert desk.export("marks") == other_desk.export("marks")


def test_a_scheduler_that_is_not_there(desk, ballots, monkeypatch):
    monkeypatch.setattr("ballotocr.batch.cluster.CONNECT_SECONDS", 0.2)
    desk.put("1.jpg", encode(ballots[:1]))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = desk.scan("--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}", status=1)
    assert "cannot reach the Dask scheduler" in done.stderr
