"""The rankings that were written back to a graph, one named graph each."""

import pandas as pd
import pyoxigraph as ox

from kgsparql.concepts.identifiers import local_name
from kgsparql.errors import InputError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.queries import shipped_queries


def _select(graph: KnowledgeGraph, name: str, **values: str) -> pd.DataFrame:
    # Past the cache, since runs come and go while an endpoint's answers are kept.
    return graph.target.select(shipped_queries()[name].bind(**values))


def list_runs(graph: KnowledgeGraph) -> pd.DataFrame:
    """The stored runs, the newest first. One whose writing was cut short isn't ``complete``."""
    runs = _select(graph, "runs")
    for count in ("predictions", "diseases"):
        runs[count] = runs[count].replace("", "0").astype(int)
    return runs.assign(complete=runs["time"] != "")


def find_run(graph: KnowledgeGraph, run: str) -> tuple[str, bool]:
    """The IRI of the run with this IRI or last part of one, and whether it is complete."""
    runs, wanted = list_runs(graph), run.strip().removeprefix("<").removesuffix(">")
    found = runs[(runs["run"] == wanted) | (runs["run"].map(local_name) == wanted)]
    if found.empty:
        raise InputError(f"{graph.target.address} holds no run {run}. See `kgsparql runs list`.")
    if len(found) > 1:
        raise InputError(f"Several runs end in {run}. Give one of: {', '.join(found['run'])}")
    return found["run"].iloc[0], bool(found["complete"].iloc[0])


def run_triples(graph: KnowledgeGraph, run: str) -> list[ox.Triple]:
    """The triples in the named graph with this IRI, in no set order."""
    return [
        ox.Triple(
            ox.NamedNode(subject),
            ox.NamedNode(predicate),
            ox.Literal(value, datatype=ox.NamedNode(datatype)) if datatype else ox.NamedNode(value),
        )
        for subject, predicate, value, datatype in _select(graph, "run-triples", run=run).to_numpy()
    ]


def delete_run(graph: KnowledgeGraph, run: str) -> str:
    """Drop a run's named graph, and give its IRI. No other kind of graph can be dropped here."""
    iri, _ = find_run(graph, run)
    graph.target.replace_graph(iri, [])
    return iri
