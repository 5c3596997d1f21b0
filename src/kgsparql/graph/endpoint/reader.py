"""Complete answers from a server that may cut them short without saying so.

No header is trusted to announce a cut. The server first counts a query's rows, and the rows are
accepted only if they match. The count ends in a marker row, which a cap or an early stop loses.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from kgsparql.errors import EndpointError
from kgsparql.graph.backend import BatchQuery
from kgsparql.graph.endpoint.replies import Replies
from kgsparql.graph.endpoint.retries import Backoff, IncompleteAnswer, persist
from kgsparql.graph.endpoint.table import Row, Table
from kgsparql.graph.endpoint.transport import Transport
from kgsparql.graph.rewriting import Query, fill

MOST_KEYS = 1000
MOST_ROWS = 50_000
FEWEST_ROWS = 10
MOST_PAGES = 2000
PROBE_ROWS = 20_000


class Reader:
    """Runs SELECT queries, and learns the server's row cap as it goes."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._replies = Replies(transport)
        self._row_limit = MOST_ROWS
        self._short_lengths: set[int] = set()

    def select(self, query: Query) -> Table:
        """All rows of a query, in pages if need be."""
        return persist(lambda: self._whole(query))

    def count(self, query: Query) -> int:
        """How many rows a query has."""
        return persist(lambda: self._count(query)).total()

    def row_cap(self) -> int | None:
        """The most rows that the server sends in a reply, if that is below ``PROBE_ROWS``."""
        numbers = " ".join(map(str, range(int(PROBE_ROWS**0.5) + 1)))
        probe = fill("probe", numbers=numbers, limit=PROBE_ROWS)
        rows = len(persist(lambda: self._replies.text(probe)))
        return rows if rows < PROBE_ROWS else None

    def select_batches(
        self, query: BatchQuery, keys: Sequence[str], size: int
    ) -> Iterator[tuple[Sequence[str], pd.DataFrame]]:
        """All rows for all keys. Batches shrink after a failure, and grow while all goes well."""
        done, growth = 0, 2.0
        while done < len(keys):
            size = min(size, MOST_KEYS)
            batch = window = keys[done : done + size]
            try:
                counts = self._count_each(query, window)
                for batch in _packed(window, counts, self._row_limit):
                    yield batch, self._batch(query, batch, counts)
                    done += len(batch)
                # A count has a row for each key with any rows, and must fit under the cap too.
                fitting = (self._row_limit - 1) * len(window) // max(len(counts), 1)
                size = max(1, min(int(size * growth) + 1, fitting))
            except _RowCap:
                continue
            except IncompleteAnswer:
                if len(batch) == 1:
                    yield batch, self.select(Query.parse(query(batch))).text
                    done += 1
                Backoff().sleep()
                size, growth = max(1, len(batch) // 3), 1.25

    def _count_each(self, query: BatchQuery, keys: Sequence[str]) -> Counter[str]:
        parsed = Query.parse(query(keys))
        counts = self._count(parsed, parsed.first_variable)
        if strays := counts.keys() - set(keys):
            raise EndpointError(
                f"{self._transport.address} answered with rows about "
                f"{self._transport.quote(min(strays))!r}, which wasn't asked for. If a profile "
                "overrides the query, put its VALUES inside each branch of a UNION."
            )
        return counts

    def _batch(self, query: BatchQuery, keys: Sequence[str], counts: Counter[str]) -> pd.DataFrame:
        parsed = Query.parse(query(keys))
        expected = Counter({key: counts[key] for key in keys})
        if expected.total() > self._row_limit:
            return self._paged(parsed, expected.total()).text
        rows = self._replies.text(parsed.text)
        if parsed.first_variable in rows and Counter(rows[parsed.first_variable]) == expected:
            return rows
        if self._reveals_cap(len(rows), expected.total()):
            raise _RowCap
        raise self._mismatch(len(rows), expected.total())

    def _whole(self, query: Query) -> Table:
        # The query goes first, so that the server's complaints are about the user's own text.
        try:
            table = self._replies.table(query.text)
        except IncompleteAnswer:
            if (total := self._count(query).total()) <= FEWEST_ROWS:
                raise
            return self._paged(query, total)
        total = self._count(query).total()
        if len(table.rows) == total:
            return table
        if not 0 < len(table.rows) < total:
            raise self._mismatch(len(table.rows), total)
        self._reveals_cap(len(table.rows), total)
        return self._paged(query, total)

    def _count(self, query: Query, *by: str) -> Counter[str]:
        rows = self._replies.text(query.counted(*by))
        numbers = [str(number) for number in rows.get("kgsparql_rows", ())]
        marks = [bool(mark) for mark in rows.get("kgsparql_end", ())]
        if marks != [False] * (len(numbers) - 1) + [True] or not all(map(str.isdecimal, numbers)):
            self._reveals_cap(len(rows), MOST_ROWS)
            raise IncompleteAnswer(
                f"{self._transport.address} stopped before the end of an answer without saying "
                "so, as after a timeout or at a row cap."
            )
        counts: Counter[str] = Counter()
        for key, number in zip(rows.iloc[:-1, 0], numbers, strict=False):
            counts[key] += int(number)
        return counts

    def _paged(self, query: Query, total: int) -> Table:
        columns = list(self._replies.table(query.head()).text.columns)
        rows: list[Row] = []
        limit = self._row_limit
        while len(rows) < total:
            if total > limit * MOST_PAGES:
                raise EndpointError(
                    f"An answer of {total:,} rows would take more than {MOST_PAGES:,} requests at "
                    f"{self._transport.address}. Ask for less, or load the graph into a store."
                )
            try:
                page = self._replies.table(query.page(columns, len(rows), limit)).rows
            except IncompleteAnswer:
                if limit <= FEWEST_ROWS:
                    raise
                limit = min(limit, total) // 3 + 1
                Backoff().sleep()
                continue
            if not page:
                break
            self._reveals_cap(len(page), min(limit, total - len(rows)))
            rows += page
            limit = min(limit, self._row_limit)
        if len(rows) != total:
            raise self._mismatch(len(rows), total)
        if any(term.get("type") == "bnode" for row in rows for term in row.values()):
            raise EndpointError(
                f"The answer is longer than the row cap of {self._transport.address}, and its "
                "blank nodes can't be matched between pages. Filter them out with isBlank()."
            )
        # Pages that overlap hide as many rows as they repeat.
        distinct = len({json.dumps(row, sort_keys=True) for row in rows})
        if distinct != total and distinct != self._count(query.distinct()).total():
            raise IncompleteAnswer(
                f"{self._transport.address} caps its answers, and orders their rows differently "
                "from one page to the next."
            )
        return Table.of(columns, rows)

    def _reveals_cap(self, length: int, expected: int) -> bool:
        """Note a reply's length. A timeout stops anywhere, but a cap stops twice at one length."""
        if not 0 < length < min(expected, self._row_limit):
            return False
        if length not in self._short_lengths:
            self._short_lengths.add(length)
            return False
        self._row_limit = length
        return True

    def _mismatch(self, length: int, expected: int) -> IncompleteAnswer:
        return IncompleteAnswer(
            f"{self._transport.address} sent {length:,} rows that don't match the {expected:,} it "
            "had counted: a row cap or a timeout cut the answer, or the data is changing."
        )


class _RowCap(Exception):
    """The row limit has just fallen, so the batches need packing again."""


def _packed(keys: Sequence[str], counts: Counter[str], limit: int) -> Iterator[Sequence[str]]:
    """Runs of keys with at most ``limit`` rows. A key that has more stands alone."""
    start = rows = 0
    for end, key in enumerate(keys):
        if rows + counts[key] > limit and end > start:
            yield keys[start:end]
            start, rows = end, 0
        rows += counts[key]
    yield keys[start:]
