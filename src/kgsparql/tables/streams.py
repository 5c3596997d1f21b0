"""A file's bytes, unpacked as they are read."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.tables.source import table_file

# Far above what real dumps reach. The first bytes may unpack to any multiple.
MAX_RATIO = 500
FREE_BYTES = 64 * 2**20
PEEK_BYTES = 8 * 2**20

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ZIP_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
_RETURN = bytes.maketrans(b"\r", b"\n")
_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)")


class _Guarded(io.RawIOBase):
    """A stream that reports damage in plain words, and stops a compression bomb."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, file: IO[bytes], name: str) -> None:
        self._stream, self._file, self._name = stream, file, name
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except DAMAGE as error:
            raise damaged(self._name, error) from error
        self._size += len(data)
        # Measured against what was read so far, so that a large bomb is caught as early as a small.
        if self._file.seekable() and self._size > max(FREE_BYTES, MAX_RATIO * self._file.tell()):
            raise InputError(
                f"{self._name} unpacks to over {MAX_RATIO} times its size, as a compression bomb "
                "does. If you trust it, unpack it first."
            )
        buffer[: len(data)] = data
        return len(data)


def damaged(name: str, cause: object) -> InputError:
    """The error for a file that breaks off, or isn't what its first bytes say."""
    return InputError(f"{name} is damaged or incomplete ({cause}). Download or save it again.")


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Stream a plain, gzip, bzip2, xz or one-file zip file, whatever its extension.

    The first ``peek()`` shows up to ``PEEK_BYTES``. Every failure is an ``InputError``.
    """
    content = table_file(path).content
    with ExitStack() as stack:
        try:
            if content is None:
                file = stack.enter_context(Path(path).open("rb"))
            else:
                file = io.BufferedReader(io.BytesIO(content))
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
        stream = _unpacked(file, str(path))
        stack.callback(stream.close)
        yield io.BufferedReader(_Guarded(stream, file, str(path)), PEEK_BYTES)


def has_more_lines(path: StrPath, limit: int) -> bool:
    """Whether over ``limit`` lines hold anything. Counting is far quicker than reading rows."""
    count = 0
    with open_bytes(path) as stream:
        while count <= limit and (block := stream.read(PEEK_BYTES)):
            if block.startswith(b"PK\x03\x04"):  # a workbook, which has its own limit
                return False
            ends = np.frombuffer(block.translate(_RETURN, b',;|\t "\0'), np.uint8) == ord("\n")
            count += int(np.count_nonzero(ends[1:] & ~ends[:-1]))
    return count > limit


def _unpacked(file: io.BufferedReader, name: str) -> IO[bytes] | io.BufferedIOBase:
    start = file.peek()
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if _BZIP2.match(start):
        return bz2.open(file)
    if start.startswith(b"\xfd7zXZ\0"):
        return lzma.open(file)
    if start.startswith(b"PK\x03\x04") and file.seekable():
        return _unzipped(file, name)
    return file


def _unzipped(file: io.BufferedReader, name: str) -> IO[bytes]:
    try:
        archive = zipfile.ZipFile(file)
        members = [m for m in archive.namelist() if not re.search(r"^__MACOSX/|/$", m)]
        # For any other method, zipfile unpacks all that it has read at once, however much that is.
        bounded = {member.compress_type for member in archive.infolist()} <= _ZIP_METHODS
        if bounded and len(members) == 1:
            return archive.open(members[0])
    except (*DAMAGE, RuntimeError, ValueError) as error:  # such as a password
        raise damaged(name, error) from error
    if not bounded:
        raise InputError(f"{name} is zipped by another method than deflate. Unpack it first.")
    if "[Content_Types].xml" not in members:
        raise InputError(
            f"{name} is an archive of {len(members)} files. Unpack it and name one; "
            "if it is a spreadsheet, save it as .xlsx or CSV."
        )
    file.seek(0)  # a workbook is read as the archive that it is
    return file
