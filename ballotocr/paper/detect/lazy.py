from contextlib import nullcontext
from functools import cached_property
from typing import TypeVar

Value = TypeVar("Value", covariant=True)


class lazy(cached_property[Value]):
    """A cached property without the lock that Python 3.11 shares among all instances: sheets would wait in turn."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()
