"""RDF files, streamed to Oxigraph's parsers with no Python work per statement."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import IO

import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.sources import guards
from kgsparql.sources.blocks import BLOCK_BYTES, MAX_LINE_BYTES, as_file, read_blocks
from kgsparql.sources.restrictions import Expressions, graphs_with_restrictions
from kgsparql.sources.rows import Skipped

_LINE_BASED = (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS)
_GUARDS = {ox.RdfFormat.JSON_LD: guards.sound_json_ld, ox.RdfFormat.RDF_XML: guards.sound_xml}


@dataclass(frozen=True)
class RdfFile:
    """A file in one of the RDF syntaxes."""

    path: Path
    syntax: ox.RdfFormat
    skip_invalid: bool = False

    def graph_names(self) -> set[str]:
        """The IRIs of the graphs that the file names itself."""
        if not self.syntax.supports_datasets:
            return set()
        with self._stream(Skipped(self.path)) as stream:
            quads = ox.parse(stream, self.syntax, base_iri=self._base)
            names = set(map(attrgetter("graph_name"), quads))
        return {name.value for name in names if isinstance(name, ox.NamedNode)}

    def add_to(self, store: ox.Store, graph: ox.NamedNode) -> None:
        """Add the file's quads, and its triples in ``graph``."""
        skipped = Skipped(self.path)
        with self._stream(skipped) as stream:
            store.bulk_load(stream, self.syntax, base_iri=self._base, to_graph=graph)
        skipped.report()
        self._unfold_restrictions(store, graph)

    def _unfold_restrictions(self, store: ox.Store, graph: ox.NamedNode) -> None:
        graphs = graphs_with_restrictions(store)
        own = {graph, *map(ox.NamedNode, self.graph_names() if graphs - {graph} else ())}
        readers = [Expressions(store, name) for name in own if name in graphs]
        if edges := [edge for reader in readers for edge in reader.edges()]:
            store.bulk_extend(edges)
            log.info(f"{self.path}: read {len(edges):,} edges from OWL's class expressions.")
        if unread := sum(reader.unread for reader in readers):
            log.info(
                f"{self.path}: {unread:,} class expressions give no edge, since they name no one "
                "concept that every member is related to (unions, 'only', cardinalities)."
            )

    @property
    def _base(self) -> str:
        return self.path.absolute().as_uri()

    @contextmanager
    def _stream(self, skipped: Skipped) -> Iterator[IO[bytes]]:
        guard = _GUARDS.get(self.syntax, guards.shallow_triple_terms)
        blocks = guard(self.path, read_blocks(self.path))
        if self.skip_invalid and self.syntax in _LINE_BASED:
            blocks = self._valid_lines(blocks, skipped)
        try:
            yield as_file(blocks)
        except SyntaxError as error:
            raise InputError(self._explain(error)) from None
        except MemoryError:
            raise InputError(f"{self.path} holds a term of over 16 MiB. Shorten it.") from None

    def _explain(self, error: SyntaxError) -> str:
        if "LoadDocumentCallback" in error.msg:
            return (
                f"{self.path} refers to a remote JSON-LD context, and loading never fetches "
                "anything. Put the context in the file itself."
            )
        line = f", line {error.lineno}," if error.lineno else ""
        skip = ", or pass `skip_invalid=True`" if self.syntax in _LINE_BASED else ""
        cause = error.msg.split(": ", 1)[-1] if error.lineno else error.msg
        return f"{self.path}{line} isn't valid {self.syntax.name}: {cause[:300]}. Correct it{skip}."

    def _valid_lines(self, blocks: Iterator[bytes], skipped: Skipped) -> Iterator[bytes]:
        stream, number = as_file(blocks), 1
        while block := stream.read(BLOCK_BYTES) + (rest := stream.readline(MAX_LINE_BYTES)):
            if len(rest) == MAX_LINE_BYTES:
                raise MemoryError
            lines = block.splitlines(keepends=True)
            if self._parses(block):
                yield block
            else:
                # One by one, because the parser also loses the line after an unclosed quote.
                for offset, line in enumerate(lines):
                    if self._parses(line):
                        yield line
                    else:
                        skipped.add(number + offset)
            number += len(lines)

    def _parses(self, text: bytes) -> bool:
        try:
            deque(ox.parse(text, self.syntax), maxlen=0)
        except SyntaxError:
            return False
        return True
