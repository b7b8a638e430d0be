"""Files as scanners and people leave them."""

import os
import resource
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from ballotocr.intake import limits
from ballotocr.intake.folders import Search
from ballotocr.paper.simulate import encode
from tests.scan.pictures import saved


def test_every_file_is_accounted_for_and_reported_once(desk, ballots):
    first = desk.put("box 1/A.JPG", encode(ballots[:1]))
    desk.put("box 1/copy.jpg", first.read_bytes())
    desk.put("box 1/deep/选票.png", encode(ballots[1:2], "png"))
    desk.put("box 2/pages.TIF", encode([*ballots[2:4], *[np.full_like(ballots[0], 255)] * 2], "tiff"))
    desk.put("box 2/pages.pdf", encode(ballots[4:6], "pdf"))
    desk.put("no suffix", saved(Image.fromarray(ballots[6]), "WEBP"))
    desk.put(os.fsdecode(b"\xd1\xa1.bmp"[::-1]), saved(Image.fromarray(ballots[7]), "BMP"))
    desk.put("cut.jpg", encode(ballots[8:9])[:9000])
    desk.put("empty.jpg", b"")
    desk.put("notes.txt", b"box 3 is missing")
    os.mkfifo(desk.images / "pipe")
    (desk.images / "box 1/loop").symlink_to(desk.images)
    for litter in ("Thumbs.db", "box 1/.DS_Store", "box 1/._A.JPG", "next.jpg.PART", "@eaDir/thumbnail.jpg"):
        desk.put(litter, encode(ballots[9:10]))
    before = first.stat()

    done = desk.scan("--quiet", status=3)

    assert desk.statuses() == [
        ("box 1/A.JPG", 1, "read"),
        ("box 1/copy.jpg", 1, "duplicate"),
        ("box 1/deep/选票.png", 1, "read"),
        ("box 2/pages.TIF", 1, "read"),
        ("box 2/pages.TIF", 2, "read"),
        ("box 2/pages.TIF", 3, "empty"),
        ("box 2/pages.TIF", 4, "empty"),
        ("box 2/pages.pdf", 1, "read"),
        ("box 2/pages.pdf", 2, "read"),
        ("cut.jpg", 1, "set-aside"),
        ("empty.jpg", 1, "set-aside"),
        ("no suffix", 1, "read"),
        ("notes.txt", 1, "set-aside"),
        ("pipe", 1, "set-aside"),
        ("pmb.\\xa1\\xd1", 1, "read"),
    ]
    assert desk.ballots() == 8
    assert {row["batch"] for row in desk.export("sheets")} == {"images", "box 1", "box 1/deep", "box 2"}
    named = [line.partition(":")[0] for line in done.output.splitlines()]
    assert named == ["box 1/copy.jpg", "cut.jpg", "empty.jpg", "notes.txt", "pipe"]
    assert (first.stat().st_mtime_ns, first.stat().st_ctime_ns) == (before.st_mtime_ns, before.st_ctime_ns)

    assert desk.scan("--quiet").output == ""
    first.touch()
    (desk.images / "cut.jpg").touch()
    desk.put("notes.txt", b"box 3 was found")
    assert [line.partition(":")[0] for line in desk.scan("--quiet", status=3).output.splitlines()] == ["notes.txt"]
    assert len(desk.statuses()) == 15
    desk.run("verify", desk.count)


@pytest.mark.parametrize("keep", ["--keep", "--no-keep"])
def test_half_written_files_are_read_once_complete(desk, ballots, keep):
    files = {
        "empty.jpg": encode(ballots[:1]),
        "half.png": encode(ballots[1:2], "png"),
        "half.pdf": encode(ballots[2:4], "pdf"),
        "half.tif": encode(ballots[4:7], "tiff"),
        "reserved.jpg": encode(ballots[7:8]),
    }
    for name, data in files.items():
        written = data[: len(data) // 2 * (name != "empty.jpg")]
        desk.put(name, written.ljust(len(data) * (name == "reserved.jpg"), b"\0"))
    desk.scan(keep, status=3)
    assert [status for *_, status in desk.statuses()].count("set-aside") == 5
    assert desk.ballots() == 1

    for name, data in files.items():
        desk.put(name, data)
    assert desk.scan(keep, "--quiet").output == ""
    assert [status for *_, status in desk.statuses()] == ["read"] * 8
    assert (desk.count / "originals").exists() == (keep == "--keep")
    assert not (desk.count / "incoming").exists()


def test_files_that_change_move_and_vanish(desk, ballots):
    one, other = (saved(Image.fromarray(ballot), "BMP") for ballot in ballots[:2])
    reused = desk.put("reused.bmp", one)
    deleted = desk.put("deleted.jpg", encode(ballots[2:3]))
    desk.put("growing.tif", encode(ballots[3:4], "tiff"))
    desk.put("growing.pdf", encode(ballots[5:6], "pdf"))
    temporary = desk.put("~scan.jpg", encode(ballots[7:8])[:9000])
    desk.put("jammed.jpg", encode(ballots[8:9])[:9000])
    desk.scan(status=3)

    times = reused.stat().st_atime_ns, reused.stat().st_mtime_ns
    os.utime(desk.put("reused.bmp", other), ns=times)  # the same size and time, as after cp -p
    deleted.unlink()
    desk.put("growing.tif", encode(ballots[3:5], "tiff"))
    desk.put("growing.pdf", encode(ballots[5:7], "pdf"))
    temporary.unlink()
    desk.put("renamed.jpg", encode(ballots[7:8]))
    desk.put("jammed.jpg", encode(ballots[9:10]))
    assert "5 new images: 5 read." in desk.scan().output

    assert desk.ballots() == 9
    assert [row for row in desk.statuses() if row[2] != "read"] == [("jammed.jpg", 1, "set-aside")]
    assert encode(ballots[2:3]) in [path.read_bytes() for path in desk.count.glob("originals/*/*")]


def test_the_count_and_the_layout_may_lie_among_the_images(desk, ballots):
    desk.count, desk.layout = desk.images / "count", shutil.copy(desk.layout, desk.images)
    desk.put("1.jpg", encode(ballots[:1]))
    desk.scan()
    assert "No new images" in desk.scan().output
    assert desk.statuses() == [("1.jpg", 1, "read")]
    desk.count = desk.images
    assert "a folder of its own" in desk.scan(status=2).stderr


def test_files_come_in_the_order_of_their_numbers_with_their_batches(tmp_path):
    for name in ("east/box/out10.pnm", "east/box/out2.pnm", "west/1.pnm", "lone.pnm"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    roots = [tmp_path / name for name in ("west", "east", "east/../east", "lone.pnm")]
    assert [(file.name, file.batch) for file in Search({}, [], "count.sqlite").run(roots)] == [
        ("box/out2.pnm", "east/box"),
        ("box/out10.pnm", "east/box"),
        ("lone.pnm", tmp_path.name),
        ("1.pnm", "west"),
    ]


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(desk, ballots):
    os.truncate(desk.put("bytes.jpg", encode(ballots[:1])), limits.MAX_IMAGE_BYTES + 1)
    desk.put("pixels.pgm", b"P5 60000 60000 255 " + bytes(1000))
    page = struct.Struct("<H" + "HHII" * 2 + "I")
    links = (8 + page.size * number for number in range(1, limits.MAX_PAGES + 3))
    desk.put(
        "pages.tif", b"II*\0\x08\0\0\0" + b"".join(page.pack(2, 256, 4, 1, 9, 257, 4, 1, 9, link) for link in links)
    )
    (desk.images / "unreachable.jpg").symlink_to("nowhere")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    with desk.start(preexec_fn=cap) as run:
        run.communicate()
    reasons = desk.reasons()
    assert run.returncode == 3
    assert "limit of 500 MB" in reasons["bytes.jpg"]
    assert "limit of 120,000,000" in reasons["pixels.pgm"]
    assert "limit of 20,000" in reasons["pages.tif"]
    assert "cannot be opened (No such file or directory)" in reasons["unreachable.jpg"]
    assert sum(path.stat().st_size for path in desk.count.glob("originals/*/*")) < 10**6


@pytest.mark.skipif(not shutil.which("scanimage"), reason="needs SANE's scanimage")
def test_scanimage_as_the_producer(desk, tmp_path):
    """Its test backend draws a pattern and no ballot, so each image is decoded whole and then turned away."""
    (tmp_path / "sane").mkdir()
    (tmp_path / "sane/dll.conf").write_text("test\n")
    for kind, mode, depth in [("pnm", "Gray", 16), ("tiff", "Gray", 1), ("png", "Color", 8), ("jpeg", "Color", 8)]:
        batch = [f"--batch={desk.images}/out%d.{kind}", "--batch-count=2", f"--format={kind}"]
        device = [
            "-d",
            "test",
            "--resolution",
            "100",
            "--mode",
            mode,
            "--depth",
            str(depth),
            "--test-picture",
            "Color pattern",
        ]
        environment = os.environ | {"SANE_CONFIG_DIR": str(tmp_path / "sane")}
        subprocess.run(["scanimage", *device, *batch], env=environment, check=True, capture_output=True, timeout=60)
    desk.scan(status=3)
    sheets = [row["sheet"] for row in desk.export("sheets")]
    assert (len(sheets), len(set(sheets)), desk.ballots()) == (8, 4, 0)
    assert not any("damaged" in reason or "not a JPEG" in reason for reason in desk.reasons().values())
