"""A worker process: answers pickled requests on standard input until the scan goes away."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
from typing import BinaryIO

from ballotocr.errors import BallotError


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the scan ends its workers itself
    replies = os.fdopen(os.dup(1), "wb")
    # Decoders print their complaints, which belong neither among the replies nor in cron's mail.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    try:
        serve(sys.stdin.buffer, replies)
    except (BallotError, OSError) as error:
        _reply(replies, error)
    except Exception as error:
        _reply(replies, BallotError(f"a worker failed: {error!r}"))


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    from ballotocr.batch.tasks import Tasks  # after the redirection, and so that a failed import is reported

    tasks = Tasks(pickle.load(requests))
    # Cycles are sought once a request, when little is alive, and not among all that has been loaded.
    gc.freeze()
    gc.disable()
    _reply(replies, [])
    while True:
        task, items, seconds = pickle.load(requests)
        # The scan enforces the time limit. This ends a hung worker whose scan was killed.
        faulthandler.dump_traceback_later(2 * seconds, exit=True)
        answers = tasks.run(task, items)
        faulthandler.cancel_dump_traceback_later()
        _reply(replies, answers)
        gc.collect()


def _reply(replies: BinaryIO, answer: object) -> None:
    pickle.dump(answer, replies)
    replies.flush()


if __name__ == "__main__":
    main()
