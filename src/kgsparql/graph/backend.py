"""What a store and an endpoint have in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import pandas as pd
import pyoxigraph as ox

Results = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

# Gives the text of a SELECT query for some keys. Each row's first column is one of the keys.
BatchQuery = Callable[[Sequence[str]], str]


class Backend(Protocol):
    """Runs SPARQL. Every answer is complete, or else the call raises."""

    @property
    def address(self) -> str:
        """The folder, files or URL, fit to print: it holds no credentials."""

    @property
    def title(self) -> str:
        """What models and exports call it. They get shared, so it holds no local path."""

    @property
    def host(self) -> str:
        """The server that answers, or empty text if this process does."""

    @property
    def writable(self) -> bool:
        """Whether ``replace_graph`` has somewhere to write."""

    @property
    def version(self) -> str | None:
        """Equal for equal contents. None if they can't be told, as at an endpoint."""

    @property
    def cache_key(self) -> str | None:
        """Equal keys give equal answers within ``cache_lifetime``. None means: don't cache."""

    @property
    def cache_lifetime(self) -> float:
        """For how many seconds a cached answer may be used."""

    def query(self, text: str) -> Results:
        """Run any query, and keep the answer's RDF terms."""

    def select(self, text: str) -> pd.DataFrame:
        """Run a SELECT query. Cells are IRIs or lexical forms, and empty text where unbound."""

    def select_batches(
        self, query: BatchQuery, keys: Sequence[str], size: int
    ) -> Iterator[tuple[Sequence[str], pd.DataFrame]]:
        """Yield each key once, in batches of about ``size``, with all the rows of that batch."""

    def row_cap(self) -> int | None:
        """The most rows that come in one reply, or None if no cap is met."""

    def replace_graph(self, name: str, triples: Sequence[ox.Triple]) -> None:
        """Make a named graph hold just these triples, or drop it if there are none.

        The last triple arrives only after all others have, and is the first to go, so it can
        mark the graph as complete.
        """

    def allow_writers(self) -> None:
        """From now on, let other processes change the data, and follow their changes."""

    def close(self) -> None:
        """Let go of any lock. The next query takes it again."""
