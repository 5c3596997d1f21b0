"""What Oxigraph does with text that a user wrote. These functions run in a worker process.

The module imports no scientific package, so that a worker starts at once.
"""

import io
import re
import resource
import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pyoxigraph as ox

from kgsparql.errors import InputError, LimitError, StoreError, UsageError
from kgsparql.graph import store_folder
from kgsparql.graph.queries import code_of
from kgsparql.graph.union import run_query

Form = Literal["rows", "boolean", "triples"]


class Dataset(NamedTuple):
    """The folders of stores, and files of N-Quads, which a query sees as one."""

    folders: tuple[Path, ...] = ()
    dumps: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Question:
    """A query, and the extensions of the formats wanted for rows and for triples.

    ``default_graphs`` and ``named_graphs`` replace the query's own FROM clauses. ``most_bytes``
    limits the answer, and ``most_memory`` what the query may use beside the open dataset.
    """

    text: str
    rows_as: str = "json"
    triples_as: str = "nt"
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()
    may_federate: bool = True
    most_bytes: int | None = None
    most_memory: int | None = None


class Answer(NamedTuple):
    """A whole answer, in the format that has the extension ``syntax``."""

    form: Form
    syntax: str
    content: bytes


class FederationError(UsageError):
    """A query with SERVICE, where none may be called."""


class _Capped(io.BytesIO):
    def __init__(self, limit: int | None) -> None:
        super().__init__()
        self._limit = limit

    def write(self, data: Any) -> int:
        if self._limit is not None and self.tell() + len(data) > self._limit:
            raise LimitError(
                f"The answer is larger than the limit of {self._limit / 1e6:g} MB, so none of it "
                "was sent. Ask for less, or for pages with ORDER BY, LIMIT and OFFSET.",
                asked=self.tell() + len(data),
                limit=self._limit,
            )
        return super().write(data)


def serialized(
    results: ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples,
    rows_as: str,
    triples_as: str,
    most_bytes: int | None = None,
) -> Answer:
    """Read the results to their end. A store works them out only now, so it can fail at any row."""
    content = _Capped(most_bytes)
    if isinstance(results, ox.QueryTriples):
        rdf = ox.RdfFormat.from_extension(triples_as)
        if rdf is None:
            raise UsageError(
                f"This query gives triples: use ttl, nt, rdf or jsonld, not {triples_as!r}."
            )
        results.serialize(content, rdf)
        return Answer("triples", triples_as, content.getvalue())
    table = ox.QueryResultsFormat.from_extension(rows_as)
    if table is None:
        raise UsageError(f"This query gives rows: use csv, tsv, json or xml, not {rows_as!r}.")
    results.serialize(content, table)
    form: Form = "boolean" if isinstance(results, ox.QueryBoolean) else "rows"
    return Answer(form, rows_as, content.getvalue())


def prepare(dataset: Dataset) -> tuple[str, ...]:
    """Open the dataset as it is now, and give its versions. It stays open until it changes."""
    _limit_memory(None)
    versions = versions_of(dataset)
    _opened(dataset, versions)
    return versions


def answer(dataset: Dataset, versions: tuple[str, ...], question: Question) -> Answer:
    """Run a query on the dataset that was prepared."""
    store = _opened(dataset, versions)
    _limit_memory(question.most_memory)
    try:
        if not question.may_federate:
            _refuse_service(question.text)
        results = _run(store, question)
        return serialized(results, question.rows_as, question.triples_as, question.most_bytes)
    except (RuntimeError, OSError) as error:
        if versions_of(dataset) != versions:
            raise StoreError("The store changed during the query. Run it again.") from None
        advice = " and any SERVICE that it calls" * question.may_federate
        raise InputError(f"The query failed: {error}. Check its functions{advice}.") from None


def versions_of(dataset: Dataset) -> tuple[str, ...]:
    """Texts that change whenever the dataset does."""
    return tuple(map(store_folder.version, dataset.folders))


@lru_cache(maxsize=1)
def _opened(dataset: Dataset, versions: tuple[str, ...]) -> ox.Store:
    stores = [store_folder.current(folder)[1] for folder in dataset.folders]
    if len(stores) == 1 and not dataset.dumps:
        return stores[0]
    union = ox.Store()
    for store in stores:
        union.bulk_extend(store)
    for dump in dataset.dumps:
        union.bulk_load(path=dump, format=ox.RdfFormat.N_QUADS, lenient=True)
    return union


def _limit_memory(extra: int | None) -> None:
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    # Other systems count their memory in other ways, and don't enforce this limit.
    if sys.platform == "linux" and hard == resource.RLIM_INFINITY:
        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (hard if extra is None else held + extra, hard))


def _run(
    store: ox.Store, question: Question
) -> ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples:
    if question.default_graphs or question.named_graphs:
        try:
            default = list(map(ox.NamedNode, question.default_graphs))
            named = list(map(ox.NamedNode, question.named_graphs))
        except ValueError as error:
            raise InputError(f"A graph's name must be an IRI: {error}") from None
        return run_query(store, question.text, default_graph=default, named_graphs=named)
    return run_query(store, question.text)


def _refuse_service(text: str) -> None:
    """Let the parser that will run the query judge it, since no pattern reads SPARQL as it does.

    Letters put inside the word leave a name, a string or a comment valid, but spoil the keyword.
    """
    spoilt, count = re.subn(r"(?i)(?<=ser)(?=vice)", f"x{secrets.token_hex(3)}", text)
    try:
        if count:
            run_query(ox.Store(), spoilt)
    except InputError:
        if not re.search(r"(?<![?$:])service\b", code_of(text), re.IGNORECASE):
            raise
        raise FederationError(
            "This endpoint refuses SERVICE. Run the query with `kgsparql query`, or at an "
            "endpoint that calls this one."
        ) from None


def as_ntriples(content: bytes, extension: str, base: str) -> bytes | None:
    """The distinct triples of a document, or None if one of them is about another triple."""
    # Unlike rdflib's, this parser never fetches a JSON-LD context.
    quads = ox.parse(content, ox.RdfFormat.from_extension(extension), base_iri=base)
    triples = {quad.triple for quad in quads}
    if any(isinstance(triple.object, ox.Triple) for triple in triples):
        return None
    return ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
