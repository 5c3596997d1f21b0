"""Find concepts by a name, a part of one, or an identifier."""

import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.lookup import similar_names


def search(graph: KnowledgeGraph, text: str, *, limit: int = 20) -> pd.DataFrame:
    """The closest concepts first: ``identifier``, ``name``, ``types`` and ``synonym``."""
    exact = graph.resolve([Mention(text.strip())]).found.values()
    similar = similar_names(graph.runner, text)
    heads = graph.lens.heads(iri for iri, _ in similar)
    matched = dict.fromkeys(exact, "")
    for iri, name in similar:
        matched[heads.get(iri, iri)] = matched.get(heads.get(iri, iri)) or name
    iris = list(matched)[:limit]
    names, types, shown = graph.names(iris), graph.types(iris), graph.identifiers(iris)
    rows = [
        (
            shown[iri],
            names.get(iri, ""),
            "; ".join(types.get(iri, ())),
            "" if matched[iri] == names.get(iri) else matched[iri],
        )
        for iri in iris
    ]
    return pd.DataFrame(rows, columns=["identifier", "name", "types", "synonym"])
