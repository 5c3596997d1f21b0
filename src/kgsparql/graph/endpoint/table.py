"""Rows of RDF terms, spelt as in SPARQL's JSON format."""

import json
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pandas as pd
import pyoxigraph as ox

from kgsparql.errors import EndpointError
from kgsparql.graph.rewriting import Query, fill

Term = dict[str, Any]
Row = dict[str, Term]
_UNBOUND = {"value": ""}
_BOOLEAN = "http://www.w3.org/2001/XMLSchema#boolean"


@dataclass(frozen=True)
class Table:
    """``rows`` keeps the RDF terms, and ``text`` has just their IRIs or lexical forms."""

    rows: list[Row]
    text: pd.DataFrame

    @classmethod
    def of(cls, columns: list[str], rows: list[Row]) -> "Table":
        for term in chain.from_iterable(map(dict.values, rows)):
            if not isinstance(term["value"], str) and term.get("type") != "triple":
                raise TypeError("A term's value must be text.")
            if term.get("datatype") == _BOOLEAN:
                # Virtuoso turns "true" into "1".
                term["value"] = {"0": "false", "1": "true"}.get(term["value"], term["value"])
        cells = {name: [str(row.get(name, _UNBOUND)["value"]) for row in rows] for name in columns}
        return cls(rows, pd.DataFrame(cells, index=range(len(rows)), dtype=object))

    def solutions(self) -> ox.QuerySolutions:
        """The rows as the embedded store would give them."""
        labels: dict[str, str] = {}

        def standard(term: Term) -> Term:
            if term.get("type") != "bnode":
                return term
            # Virtuoso's labels, such as nodeID://b1, aren't valid ones.
            return {**term, "value": labels.setdefault(term["value"], f"b{len(labels)}")}

        rows = [{name: standard(term) for name, term in row.items()} for row in self.rows]
        document = json.dumps({"head": {"vars": list(self.text)}, "results": {"bindings": rows}})
        try:
            # Parsing is lazy, so go through the rows once while a failure can be explained.
            all(True for _ in _parsed(document))
        except SyntaxError as error:
            raise EndpointError(f"The endpoint's answer isn't valid RDF: {error}") from error
        return _parsed(document)

    def triples(self, query: Query) -> ox.QueryTriples:
        """What a CONSTRUCT query makes of these rows."""
        store, gap = ox.Store(), "urn:kgsparql:column:"
        for solution in self.solutions():
            row = ox.BlankNode()
            store.add(ox.Quad(row, ox.NamedNode(gap), row))
            for name in self.text:
                if (term := solution[name]) is not None:
                    store.add(ox.Quad(row, ox.NamedNode(f"{gap}{name}"), term))
        cells = "".join(fill("cell", column=name) for name in self.text)
        triples = store.query(
            query.prologue + fill("triples", template=query.template, cells=cells)
        )
        assert isinstance(triples, ox.QueryTriples)
        return triples


def _parsed(document: str) -> ox.QuerySolutions:
    solutions = ox.parse_query_results(document, ox.QueryResultsFormat.JSON)
    assert isinstance(solutions, ox.QuerySolutions)
    return solutions
