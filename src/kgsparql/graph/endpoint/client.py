"""The backend itself."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd
import pyoxigraph as ox

from kgsparql.errors import EndpointError, InputError, UsageError
from kgsparql.graph.backend import BatchQuery, Results
from kgsparql.graph.endpoint import writer
from kgsparql.graph.endpoint.reader import Reader
from kgsparql.graph.endpoint.settings import Settings
from kgsparql.graph.endpoint.target import Target
from kgsparql.graph.endpoint.transport import Transport
from kgsparql.graph.rewriting import Query, fill
from kgsparql.progress import log


class Endpoint:
    """A SPARQL endpoint, and perhaps the URL that takes its updates.

    Credentials come from the URL, or else from the environment variables whose names begin with
    ``credentials``, such as ``KGSPARQL_TOKEN`` and ``KGSPARQL_UPDATE_TOKEN``. With None, queries
    get none from there, and updates take those of ``KGSPARQL_UPDATE`` only if
    ``update_credentials`` says so. Threads may share an endpoint.
    """

    version = None

    def __init__(
        self,
        url: str,
        *,
        update_url: str | None = None,
        credentials: str | None = "KGSPARQL",
        update_credentials: str | None = None,
    ) -> None:
        writing = update_credentials or (credentials and f"{credentials}_UPDATE")
        self._settings = Settings.from_environment()
        self._target = Target.parse(url, variables=credentials)
        self._update = Target.parse(update_url, variables=writing) if update_url else None
        self._reader = Reader(Transport(self._target, self._settings))
        self.address = self.title = self._target.address
        self.host = self._target.host
        self.writable = self._update is not None
        self.cache_lifetime = self._settings.cache_lifetime

    @cached_property
    def cache_key(self) -> str:
        return self._target.fingerprint

    def close(self) -> None:
        """An endpoint holds nothing open between requests."""

    def allow_writers(self) -> None:
        """An endpoint locks no writer out."""

    def query(self, text: str) -> Results:
        """Run a query. ASK and CONSTRUCT run as SELECT, whose rows can be counted."""
        query = Query.parse(text)
        if query.form == "SELECT":
            return self._reader.select(query).solutions()
        if query.form == "DESCRIBE":
            raise InputError(
                "There is no telling whether an endpoint's answer to DESCRIBE is complete. "
                "Write the query with CONSTRUCT."
            )
        table = self._reader.select(query.solutions())
        if query.form == "CONSTRUCT":
            return table.triples(query)
        answer = json.dumps({"head": {}, "boolean": bool(table.rows)})
        return ox.parse_query_results(answer, ox.QueryResultsFormat.JSON)

    def select(self, text: str) -> pd.DataFrame:
        return self._reader.select(Query.parse(text)).text

    def select_batches(
        self, query: BatchQuery, keys: Sequence[str], size: int
    ) -> Iterator[tuple[Sequence[str], pd.DataFrame]]:
        return self._reader.select_batches(query, keys, size)

    def row_cap(self) -> int | None:
        """The most rows that the server sends in a reply, or None if a probe meets no cap."""
        return self._reader.row_cap()

    def replace_graph(self, name: str, triples: Sequence[ox.Triple]) -> None:
        if self._update is None:
            raise UsageError(
                f"To write to {self.address}, pass the URL that takes its SPARQL updates as "
                "`update_url=`."
            )
        target, same_server = self._update, self._update.origin == self._target.origin
        if same_server and not target.authorization:
            secrets = target.secrets | self._target.secrets
            target = replace(target, authorization=self._target.authorization, secrets=secrets)
        graph = ox.NamedNode(name)
        distinct = list(dict.fromkeys(reversed(triples)))[::-1]
        writer.replace_graph(Transport(target.with_all_graphs(), self._settings), graph, distinct)
        # A login page or a read-only mirror answers 200 too, so look at what arrived.
        reader = Reader(Transport(self._target.with_all_graphs(), self._settings))
        found = reader.count(Query.parse(fill("content", graph=graph)))
        if found != len(distinct):
            problem = (
                f"{target.address} accepted {len(distinct):,} triples for {graph}, but "
                f"{self.address} shows {found:,}."
            )
            if same_server or (found and distinct):
                raise EndpointError(f"{problem} Check `update_url=`, and write them again.")
            log.warning("%s That is as expected only if the two are separate databases.", problem)
