"""Makes a worker's JPEG decoder misbehave on files that end in an order."""

import ctypes
import os
import resource
import signal
import sys
import time
from pathlib import Path


def decode_jpeg(data, *arguments, **options):
    order, _, place = data.rpartition(b"\xff\xd9")[2].decode().partition(" ")
    if order == "crash":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    elif order == "hang":
        ctypes.PyDLL(None).sleep(600)  # holds the interpreter's lock, as a decoder in a loop would
    elif order == "killed-while" and Path(place).exists():
        os.kill(os.getpid(), signal.SIGKILL)
    elif order == "wait-at" and not Path(place, "go").exists():
        Path(place, "waiting").write_text(str(os.getppid()))
        while not Path(place, "go").exists():
            time.sleep(0.01)
    return real_decode_jpeg(data, *arguments, **options)


if "ballotocr.batch.child" in sys.orig_argv:
    import simplejpeg

    real_decode_jpeg, simplejpeg.decode_jpeg = simplejpeg.decode_jpeg, decode_jpeg
