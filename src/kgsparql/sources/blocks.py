"""A file as blocks of bytes that a filter can inspect, and blocks as a file again."""

import codecs
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from kgsparql import progress
from kgsparql.tables.streams import open_bytes

BLOCK_BYTES = 1 << 18
MAX_LINE_BYTES = 16 << 20  # Oxigraph's own limit on one term


def read_blocks(path: Path) -> Iterator[bytes]:
    """The unpacked bytes, without a byte-order mark."""
    with open_bytes(path) as stream, progress.bar(f"Loading {path.name}", None, "B") as bar:
        block = stream.read(BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while block:
            yield block
            bar.update(len(block))
            block = stream.read(BLOCK_BYTES)


def as_file(blocks: Iterable[bytes]) -> IO[bytes]:
    """The blocks as one stream."""
    return io.BufferedReader(_Joined(blocks))


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
