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

    Credentials come from the URL or the environment. An ``anonymous`` endpoint, which is one that
    a profile names rather than the user, gets none from the environment for its queries.
    """

    def __init__(self, url: str, *, update_url: str | None = None, anonymous: bool = False) -> None:
        self._settings = Settings.from_environment()
        self._target = Target.parse(url, variables=None if anonymous else "KGSPARQL")
        self._update = Target.parse(update_url, variables="KGSPARQL_UPDATE") if update_url else None
        self._reader = Reader(Transport(self._target, self._settings))
        self.address = self._target.address
        self.cache_lifetime = self._settings.cache_lifetime

    @cached_property
    def cache_key(self) -> str:
        return self._target.fingerprint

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
                "--update-endpoint."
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
                raise EndpointError(f"{problem} Check --update-endpoint, and write them again.")
            log.warning("%s That is as expected only if the two are separate databases.", problem)
