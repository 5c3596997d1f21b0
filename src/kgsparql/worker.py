"""A process for work that may crash or never end.

Oxigraph's parsers overflow the stack on deeply nested text, and a query that it has begun can't be
interrupted. In a process of its own, the first is an error, and the second can be stopped.
"""

import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import Self, TypeVar, cast

from kgsparql.errors import KgsparqlError

T = TypeVar("T")


class CrashError(KgsparqlError):
    """A worker that died. ``is_overflow`` tells whether it ran out of stack."""

    def __init__(self, status: int) -> None:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        super().__init__(f"The work ended early ({cause}). It may need more memory than it had.")
        self.is_overflow = -status in (signal.SIGSEGV, signal.SIGBUS)


class TimeLimitError(KgsparqlError):
    """Work that was stopped after so many ``seconds``."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"The work was stopped at the limit of {seconds:g} seconds.")
        self.seconds = seconds


class Worker:
    """Takes one call at a time. Its process starts on demand, and again after it has ended."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def call(self, function: Callable[..., T], *args: object, seconds: float | None = None) -> T:
        """The result of a module-level function. What it raises is raised here."""
        if self._running and self._running[0].poll() is not None:
            self.stop()
        process, line = self._running = self._running or _start()
        try:
            line.send((function, args))
            if not line.poll(seconds):
                raise TimeLimitError(seconds or 0)
            result, error = line.recv()
        except (EOFError, OSError):
            self.stop()
            raise CrashError(process.wait()) from None
        except BaseException:  # the time limit, or Ctrl-C
            self.stop()
            raise
        if error is not None:
            raise error
        return cast("T", result)

    def interrupt(self) -> None:
        """From any thread, make the call that is under way fail."""
        if running := self._running:
            running[0].kill()

    def stop(self) -> None:
        """End the process, whatever it is doing."""
        running, self._running = self._running, None
        if running:
            with running[0] as process, running[1]:
                process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def run(function: Callable[..., T], *args: object, seconds: float | None = None) -> T:
    """Make one call in a process of its own."""
    with Worker() as worker:
        return worker.call(function, *args, seconds=seconds)


def _start() -> "tuple[subprocess.Popen[bytes], Connection]":
    # A fork is unsafe beside threads, and multiprocessing's spawn would run a user's script again.
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as w; w._serve({theirs.fileno()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    return process, ours


def _end_with_parent() -> None:
    os.read(0, 1)  # Nothing is ever written, so this returns once the parent has gone.
    os._exit(1)


def _serve(descriptor: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    line = Connection(descriptor)
    while True:
        function, args = line.recv()
        try:
            line.send((function(*args), None))
        except Exception as error:
            line.send((None, error))
