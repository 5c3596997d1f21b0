"""A few costly results, kept for the threads that will ask for them again."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Keeps the ``size`` values used last. Each is made once, and making one holds up no reader."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, T] = {}
        self._reading, self._making = threading.Lock(), threading.RLock()

    def _kept(self, key: Hashable) -> T | None:
        with self._reading:
            if key in self._values:
                self._values[key] = self._values.pop(key)
            return self._values.get(key)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value for this key, which ``make`` gives if it isn't kept."""
        if (value := self._kept(key)) is not None:
            return value
        with self._making:
            if (value := self._kept(key)) is None:
                value = make()
                with self._reading:
                    self._values[key] = value
                    if len(self._values) > self._size:
                        del self._values[next(iter(self._values))]
            return value
