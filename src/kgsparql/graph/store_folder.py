"""A store's folder: who may use it, and how it changes all at once.

The folder is a plain Oxigraph (RocksDB) database. Its state is whatever the file ``CURRENT``
names, and its data files never change once written. So a writer works on a hard-linked copy at
full speed, moves the new files in beside the old ones, and commits by replacing ``CURRENT``.
"""

import fcntl
import os
import re
import shutil
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from kgsparql.errors import StoreError
from kgsparql.files import StrPath, sync

LOCK_WAIT_SECONDS = 3
_DRAFT = re.compile(r"kgsparql-draft-[0-9a-f]{32}")
_JOURNAL = re.compile(r"CURRENT|\d{6,}\.log|MANIFEST-\d{6,}")
_STATE_FILE = re.compile(r"\d{6,}\.(sst|log)|(MANIFEST|OPTIONS)-\d{6,}")


def _holds_store(folder: Path) -> bool:
    return (folder / "CURRENT").is_file() and any(folder.glob("MANIFEST-[0-9]*"))


def existing(folder: StrPath) -> Path:
    """The folder's full path, if it holds a store."""
    path = Path(folder).resolve()
    if not _holds_store(path):
        raise StoreError(
            f"There is no store at {folder}. Check the path, or create one with "
            "`kgsparql load FILE --store DIR`."
        )
    return path


def _state_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if _STATE_FILE.fullmatch(file.name))


def version(folder: Path) -> str:
    """Text that changes whenever the store does, whichever program changed it."""
    parts = [str(folder)]
    # Every change is written to the manifest or to a log, so the data files need no look.
    with suppress(FileNotFoundError), os.scandir(folder) as files:
        for file in sorted((f for f in files if _JOURNAL.fullmatch(f.name)), key=os.fspath):
            # A commit may remove a file between the listing and the look at it.
            with suppress(FileNotFoundError):
                stat = file.stat()
                parts.append(f"{file.name}:{stat.st_size}:{stat.st_mtime_ns}")
    return " ".join(parts)


def current(folder: Path) -> tuple[str, ox.Store]:
    """The store and its version, even while kgsparql prepares a change in a draft."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while any(folder.glob("kgsparql-draft-*/CURRENT")) and time.monotonic() < deadline:
        # The folder's own files stand still until the draft is committed.
        before = version(folder)
        with suppress(StoreError):
            store = read_only(folder)
            if version(folder) == before and any(folder.glob("kgsparql-draft-*/CURRENT")):
                return before, store
        time.sleep(0.05)
    release = share(folder)
    try:
        return version(folder), read_only(folder)
    finally:
        release()


def read_only(folder: Path) -> ox.Store:
    """Open the store without touching its files."""
    try:
        return ox.Store.read_only(str(folder))
    except (OSError, RuntimeError) as error:
        raise StoreError(
            f"The store at {folder} can't be opened ({error}). Load its sources into a new one."
        ) from error


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Explain the error that Oxigraph raises when it comes upon a damaged part of a file."""
    try:
        yield
    except RuntimeError as error:
        raise StoreError(
            f"The store at {folder} is damaged ({error}). Load its sources into a new one."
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
        if _open_elsewhere_in_process(folder):
            raise StoreError(
                f"The store at {folder} is locked: this process has it open as a "
                "pyoxigraph.Store. Delete that object and its query results first."
            )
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


def _open_elsewhere_in_process(folder: Path) -> bool:
    """Whether pyoxigraph holds the lock here, where taking it too would succeed and break it."""
    ours = _locks[folder].descriptor if folder in _locks else None
    for descriptor in {int(entry.name) for entry in Path("/dev/fd").iterdir()} - {ours}:
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), (folder / "LOCK").stat()):
                return True
    return False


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
    if not os.access(folder, os.W_OK) and not (folder / "LOCK").exists():
        return lambda: None  # a read-only copy, which no writer has opened
    return _hold(folder, write=False)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a copy of the store, which takes its place if the block succeeds."""
    folder = folder.resolve()
    created = not folder.exists()
    try:
        if not (created or _holds_store(folder) or _is_free(folder)):
            raise StoreError(f"{folder} is in use and holds no store. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        release = _hold(folder, write=True)
        try:
            _remove_drafts(folder)
            # A new name each time: Oxigraph refuses a folder that this process still has open.
            copy = folder / f"kgsparql-draft-{uuid.uuid4().hex}"
            with reporting_damage(folder):
                if _holds_store(folder):
                    _copy(folder, copy)
                yield copy
            _commit(copy, folder)
        finally:
            try:
                _tidy(folder, created=created)
            finally:
                release()
    except OSError as error:
        raise StoreError(
            f"Can't write to the store at {folder} ({error}). "
            "Check the disk's free space and the folder's permissions."
        ) from error


def _copy(folder: Path, copy: Path) -> None:
    read_only(folder).backup(copy)
    # A read-only backup leaves out the write-ahead logs, which hold other programs' last writes.
    for file in _state_files(folder):
        if file.suffix == ".log":
            (copy / file.name).unlink(missing_ok=True)
            shutil.copyfile(file, copy / file.name)


def _is_free(folder: Path) -> bool:
    """Whether a folder is empty, or holds only what a killed first load left."""
    if not folder.is_dir():
        return False
    names = {file.name for file in folder.iterdir()}
    # Only a commit moves data files in, and a draft outlasts its commit.
    if drafts := {name for name in names if _DRAFT.fullmatch(name)}:
        names -= drafts | {name for name in names if _STATE_FILE.fullmatch(name)}
    return not names or (names == {"LOCK"} and not (folder / "LOCK").stat().st_size)


def _remove_drafts(folder: Path) -> None:
    if not _holds_store(folder):
        for file in _state_files(folder):
            file.unlink()
    for draft in folder.iterdir():
        if _DRAFT.fullmatch(draft.name):
            shutil.rmtree(draft, ignore_errors=True)


def _tidy(folder: Path, *, created: bool) -> None:
    _remove_drafts(folder)
    if not _holds_store(folder):
        (folder / "LOCK").unlink()
        if created:
            folder.rmdir()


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
