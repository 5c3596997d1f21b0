"""Where files live, and how they are written safely."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from kgsparql.errors import InputError

StrPath = str | os.PathLike[str]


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
