"""What a graph says of drugs as products: approval, routes, ATC codes and withdrawals."""

from collections.abc import Iterable, Sequence

import pandas as pd

from kgsparql.concepts.vocabulary import KGS
from kgsparql.graph.knowledge_graph import KnowledgeGraph

STATUS: str = KGS + "approvalStatus"
YEAR: str = KGS + "approvalYear"
ROUTE: str = KGS + "route"
ATC: str = KGS + "atcCode"
WITHDRAWAL: str = KGS + "withdrawal"
PROPERTIES: tuple[str, ...] = (STATUS, YEAR, ROUTE, ATC, WITHDRAWAL)
APPROVED, INVESTIGATIONAL = "approved", "investigational"


def listed_drugs(graph: KnowledgeGraph, *, investigational: bool = False) -> set[str]:
    """The drugs that have been approved somewhere, and if asked those in trials. May be empty."""
    approved = graph.having(STATUS, APPROVED)
    return approved | graph.having(STATUS, INVESTIGATIONAL) if investigational else approved


def drug_facts(graph: KnowledgeGraph, drugs: Iterable[str]) -> pd.DataFrame:
    """A row for each IRI, with "" or an empty tuple where the graph is silent.

    ``approval`` is "approved" or "investigational". ``first_approval`` is a year, or text such
    as "before 1982". ``routes``, ``atc`` and ``withdrawn`` are tuples. A withdrawal names its
    countries, and may concern one product only, so it doesn't say that a drug is off the market.
    """
    iris = list(dict.fromkeys(drugs))
    values = {prop: graph.values(iris, prop) for prop in PROPERTIES}
    status, years, routes, atc, withdrawn = (
        [values[prop].get(iri, ()) for iri in iris] for prop in PROPERTIES
    )
    columns = {
        "approval": [APPROVED if APPROVED in s else min(s, default="") for s in status],
        "first_approval": list(map(_earliest, years)),
        "routes": routes,
        "atc": atc,
        "withdrawn": withdrawn,
    }
    return pd.DataFrame(columns, index=pd.Index(iris, dtype=object), dtype=object)


def _earliest(years: Sequence[str]) -> str:
    # "before 1982" is earlier than "1982", and later than "1981".
    return min(years, key=lambda year: (year[-4:], year.isdecimal()), default="")
