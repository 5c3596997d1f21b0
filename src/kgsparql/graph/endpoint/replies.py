"""Reads one reply. It is well formed or the call raises, but its rows may still be too few."""

import csv
import io
import json
import re

import pandas as pd

from kgsparql.graph.endpoint.retries import IncompleteAnswer
from kgsparql.graph.endpoint.table import Table
from kgsparql.graph.endpoint.transport import Transport

_JSON = "application/sparql-results+json, application/json;q=0.9"
# Virtuoso quotes every cell but numbers, so a row cut anywhere, or followed by text, shows.
_LAST_CELL = re.compile(r'["\n,][-+.\deE]*\r?\n\Z')


class Replies:
    """Asks for JSON, which all servers write alike, or for CSV where that is much faster."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._is_virtuoso = False

    def table(self, query: str) -> Table:
        """The rows with their RDF terms."""
        return self._json(self._transport.send(query, accept=_JSON).body)

    def text(self, query: str) -> pd.DataFrame:
        """The rows as text. Virtuoso writes CSV ten times as fast as JSON."""
        reply = self._transport.send(query, accept="text/csv" if self._is_virtuoso else _JSON)
        if reply.headers.get("Content-Type", "").lower().startswith("text/csv"):
            return self._csv(reply.body)
        return self._json(reply.body).text

    def _json(self, body: bytes) -> Table:
        try:
            document = json.loads(body)
            table = Table.of(document["head"]["vars"], document["results"]["bindings"])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            text = body.decode(errors="replace")
            # The server's error text, if there is any, starts near where the JSON stops.
            raise self._unreadable(text, text.rfind("}", 0, getattr(error, "pos", 0)) + 1) from None
        # Only Virtuoso still writes this key. Its Server header seldom gets past a gateway.
        self._is_virtuoso = "ordered" in document["results"]
        return table

    def _csv(self, body: bytes) -> pd.DataFrame:
        try:
            text = body.decode()
            header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
            if set(map(len, rows)) <= {len(header)} and _LAST_CELL.search(text[-100:]):
                return pd.DataFrame(rows, columns=header, dtype=object)
        except (ValueError, csv.Error):
            text = body.decode(errors="replace")
        # The next attempt gets JSON, in case it is the format that this server has trouble with.
        self._is_virtuoso = False
        raise self._unreadable(text, text.rfind('"\n') + 1)

    def _unreadable(self, text: str, stop: int) -> IncompleteAnswer:
        address, quote = self._transport.address, self._transport.quote
        if re.match(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", text, re.IGNORECASE):
            return IncompleteAnswer(
                f"{address} sent an HTML page instead of results ({quote(text)}). Check that it "
                "is the URL of the SPARQL service itself, and that it needs no login."
            )
        return IncompleteAnswer(
            f"{address} sent results that are cut off or malformed "
            f"({quote(text[stop:]) or 'nothing follows'})."
        )
