"""A store's folder: who may use it, and how it changes all at once.

The folder is a plain Oxigraph (RocksDB) database. Its state is whatever the file ``CURRENT``
names, and its data files never change once written. So a writer works on a hard-linked copy at
full speed, moves the new files in beside the old ones, and commits by replacing ``CURRENT``.
"""

import fcntl
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from kgsparql.errors import StoreError
from kgsparql.files import StrPath, sync

LOCK_WAIT_SECONDS = 3
_DRAFT = "kgsparql-draft"
_STATE_FILES = ("[0-9]*.sst", "[0-9]*.log", "MANIFEST-[0-9]*", "OPTIONS-[0-9]*")


def existing(folder: StrPath) -> Path:
    """The folder's full path, if it holds a store."""
    path = Path(folder).resolve()
    if not (path / "CURRENT").is_file():
        raise StoreError(
            f"There is no store at {folder}. Check the path, or create one with "
            "`kgsparql load FILE --store DIR`."
        )
    return path


def _state_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in _STATE_FILES for file in folder.glob(pattern))


def version(folder: Path) -> str:
    """Text that changes whenever the store does, whichever program changed it."""
    files = ((file, file.stat()) for file in _state_files(folder))
    return " ".join(f"{file}:{stat.st_size}:{stat.st_mtime_ns}" for file, stat in files)


def read_only(folder: Path) -> ox.Store:
    """Open the store without touching its files."""
    try:
        return ox.Store.read_only(str(folder))
    except (OSError, RuntimeError) as error:
        raise StoreError(
            f"The store at {folder} can't be opened ({error}). Load its sources into a new one."
        ) from error


@dataclass
class _Lock:
    descriptor: int
    readers: int = 0
    writing: bool = False


# POSIX locks belong to the process, and closing any descriptor of the file drops them all.
_locks: dict[Path, _Lock] = {}
_guard = threading.RLock()


def _hold(folder: Path, *, write: bool) -> Callable[[], None]:
    """Take the lock that Oxigraph itself takes, and return the function that lets it go."""

    def settle() -> None:
        if not lock.writing and not lock.readers:
            os.close(_locks.pop(folder).descriptor)
        elif not lock.writing:
            fcntl.lockf(lock.descriptor, fcntl.LOCK_SH)

    def release() -> None:
        with _guard:
            lock.writing &= not write
            lock.readers -= not write
            settle()

    with _guard:
        if folder not in _locks:
            access = os.O_RDWR | os.O_CREAT if os.access(folder, os.W_OK) else os.O_RDONLY
            _locks[folder] = _Lock(os.open(folder / "LOCK", access, 0o666))
        lock = _locks[folder]
        free = not write if lock.writing else _wait(lock.descriptor, write)
        if not free:
            settle()
            raise StoreError(
                f"The store at {folder} is locked: another process is "
                f"{'reading or writing' if write else 'writing to'} it, such as a kgsparql "
                "command, a notebook or `oxigraph serve`. A store takes many readers or one "
                "writer. Let that process finish or stop it, or query its server with --endpoint."
            )
        lock.writing |= write
        lock.readers += not write
    return release


def _wait(descriptor: int, write: bool) -> bool:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.lockf(descriptor, (fcntl.LOCK_EX if write else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            time.sleep(0.05)
        else:
            return True
    return False


def share(folder: Path) -> Callable[[], None]:
    """Keep writers out until the returned function is called."""
    return _hold(folder, write=False)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a copy of the store, which takes its place if the block succeeds."""
    folder = folder.resolve()
    is_new = not (folder / "CURRENT").exists()
    if is_new and folder.exists() and not _is_free(folder):
        raise StoreError(f"{folder} holds other files and no store. Name a new or empty folder.")
    created = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    release = _hold(folder, write=True)
    copy = folder / _DRAFT
    try:
        shutil.rmtree(copy, ignore_errors=True)
        if (folder / "CURRENT").exists():
            read_only(folder).backup(copy)
        yield copy
        _commit(copy, folder)
    finally:
        shutil.rmtree(copy, ignore_errors=True)
        if created and not (folder / "CURRENT").exists():
            shutil.rmtree(folder, ignore_errors=True)
        release()


def _is_free(folder: Path) -> bool:
    """Whether a folder is empty, or holds only what a killed first load left."""
    return folder.is_dir() and ((folder / "LOCK").exists() or not any(folder.iterdir()))


def _commit(copy: Path, folder: Path) -> None:
    # Everything is flushed, so the copy's write-ahead logs are spent and stay behind.
    kept = {file.name for file in _state_files(copy) if file.suffix != ".log"}
    for name in kept:
        sync(copy / name)
        (copy / name).replace(folder / name)
    sync(folder)
    (copy / "CURRENT").replace(folder / "CURRENT")
    sync(folder)
    for file in _state_files(folder):
        if file.name not in kept:
            file.unlink()
