"""Notes and progress bars. Both go to standard error, and both follow the logger's level."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn

from tqdm import tqdm

log = logging.getLogger("kgsparql")

# Takes a task's description, how much of it is done, and its size if that is known.
Watcher = Callable[[str, float, float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)

if TYPE_CHECKING:
    _Tqdm = tqdm[NoReturn]
else:
    _Tqdm = tqdm


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Tell the watcher of each step of every bar made in this block, even of hidden bars."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class _Bar(_Tqdm):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._watcher, self._description, self._done = _watcher.get(), options["desc"], 0.0
        self.update(0)

    def update(self, n: float | None = 1) -> bool | None:
        self._done += n or 0
        if self._watcher is not None:
            self._watcher(self._description, self._done, self.total)
        return super().update(n or 0)


def bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A bar that appears only on a terminal, and only once the work proves long."""
    return _Bar(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        leave=False,
        disable=None if log.isEnabledFor(logging.INFO) else True,
    )
