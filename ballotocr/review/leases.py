"""Deals different questions to people who work at the same time."""

import threading
import time
from collections.abc import Callable, Collection

from ballotocr.count.interpret import Question

HOLD_SECONDS = 120  # an open page renews its hold; a closed one soon lets go


def key_of(question: Question) -> str:
    return f"{question.sheet}/{question.subject}"


class Leases:
    """A courtesy only: it is the count that refuses a second, different answer."""

    def __init__(self) -> None:
        self._holds: dict[str, tuple[float, set[str]]] = {}  # when each desk's hold ends, and its sheets
        self._lock = threading.Lock()

    def deal(
        self, desk: str, size: int, skipped: Collection[str], first_of: Callable[[int], list[Question]]
    ) -> list[Question]:
        """Up to `size` questions, off the sheets at other desks while there are any. `first_of(n)` reads the queue."""
        with self._lock:
            now = time.monotonic()
            self._holds = {name: hold for name, hold in self._holds.items() if name != desk and hold[0] > now}
            taken = {sheet for _, sheets in self._holds.values() for sheet in sheets}
            reach = size + len(skipped) + len(taken)
            while True:
                head = first_of(reach)
                wanted = [question for question in head if key_of(question) not in skipped]
                free = [question for question in wanted if question.sheet not in taken]
                if len(free) >= size or len(head) < reach:
                    break
                reach *= 4
            # The last few are shared, from the far end, so that nobody waits for a page that was left open.
            dealt = (free or wanted[::-1])[:size]
            self._holds[desk] = now + HOLD_SECONDS, {question.sheet for question in free[:size]}
            return dealt
