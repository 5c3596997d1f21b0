"""Where files live, and how they are written safely."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import platformdirs

from kgsparql.errors import InputError

StrPath = str | os.PathLike[str]
_T = TypeVar("_T")


def bundled(name: str) -> Path:
    """A file or folder that ships with kgsparql, such as ``queries``."""
    package = Path(__file__).parent
    # A wheel holds queries/ and ontologies/ inside the package; a checkout, at its top.
    return package / name if (package / name).exists() else package.parents[1] / name


def data_home() -> Path:
    """The folder of the default store and the fetched reference set."""
    return Path(os.environ.get("KGSPARQL_HOME") or platformdirs.user_data_dir("kgsparql"))


def cache_home() -> Path:
    """The folder of everything that can be fetched or trained again."""
    return Path(os.environ.get("KGSPARQL_CACHE") or platformdirs.user_cache_dir("kgsparql"))


def sha256(path: StrPath) -> str:
    """The checksum of a file's bytes."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def check_folder(path: StrPath) -> None:
    """Refuse a file to write whose folder doesn't exist."""
    folder = Path(path).resolve().parent
    if not folder.is_dir():
        raise InputError(f"Can't write {path}: create the folder {folder} first.")


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which replaces ``path`` only if the block succeeds."""
    check_folder(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        sync(draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def digest(text: str) -> str:
    """A short name for a long text."""
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class FileCache:
    """Things of one ``kind`` that can be made again, of which the last ``keep`` used are kept.

    A file that is damaged, or that can't be written, is done without.
    """

    kind: str
    suffix: str
    keep: int = 8

    def path(self, key: str) -> Path:
        """Where the thing with this key is kept."""
        return cache_home() / self.kind / f"{digest(key)}{self.suffix}"

    def get(self, key: str, read: Callable[[Path], _T]) -> _T | None:
        """What ``read`` makes of the file, or None if there is no sound one."""
        file = self.path(key)
        try:
            value = read(file)
        except Exception:  # each reader has errors of its own for a damaged file
            return None
        with suppress(OSError):
            os.utime(file)
        return value

    def put(self, key: str, write: Callable[[Path], object]) -> None:
        """Keep what ``write`` saves to the path that it is given."""
        file = self.path(key)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with atomic(file) as draft:
                write(draft)
            by_age = sorted(file.parent.glob(f"[!.]*{self.suffix}"), key=os.path.getmtime)
            for old in by_age[: -self.keep]:
                old.unlink()
