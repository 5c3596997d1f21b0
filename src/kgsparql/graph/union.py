"""A user's query on a store. This module imports no scientific package."""

import re
from typing import Any

import pyoxigraph as ox

from kgsparql.errors import InputError
from kgsparql.graph.queries import code_of


def run_query(
    store: ox.Store, text: str, **options: Any
) -> ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples:
    """Unless the query has FROM, or ``options`` a default graph, it sees every graph."""
    has_dataset = re.search(r"(?<![\w?$:])FROM\b", code_of(text), re.IGNORECASE)
    # Listing the graphs instead would cost a look into each of them for every row.
    is_union = not has_dataset and options.get("default_graph") is None
    try:
        return store.query(text, use_default_graph_as_union=is_union, **options)
    except SyntaxError as error:
        raise InputError(f"The query isn't valid SPARQL: {error}") from error
