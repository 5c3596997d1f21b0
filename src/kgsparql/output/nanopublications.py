"""Each prediction as an unsigned nanopublication. kgsparql never publishes them."""

from collections.abc import Iterator

import pyoxigraph as ox

from kgsparql.files import StrPath
from kgsparql.output.predictions import Describer, numbered_rows, run_node
from kgsparql.output.provenance import provenance
from kgsparql.output.rdf import in_graph, write_statements
from kgsparql.output.terms import describe, node, term
from kgsparql.ranking.results import Ranking


def _quads(ranking: Ranking, run: ox.NamedNode, base: str) -> Iterator[ox.Quad]:
    history = [*describe(run, "kgs:Run", {}), *dict.fromkeys(provenance(ranking, run, base))]
    for iri, row in numbered_rows(ranking, run):
        if row["score"] is None:
            continue
        this = node(f"{iri.value}-nanopub")
        head, assertion, origin, info = (
            node(f"{this.value}/{part}") for part in ("Head", "assertion", "provenance", "pubinfo")
        )
        parts = {
            "np:hasAssertion": assertion,
            "np:hasProvenance": origin,
            "np:hasPublicationInfo": info,
        }
        yield from in_graph(describe(this, "np:Nanopublication", parts), head)
        # A describer of its own, since each nanopublication must stand alone.
        yield from in_graph(Describer(ranking, run).row(iri, row), assertion)
        yield ox.Quad(assertion, term("prov:wasGeneratedBy"), run, origin)
        yield from in_graph(history, origin)
        yield from in_graph(describe(this, "", {"dct:created": ranking.run.ended}), info)


def write_nanopublications(ranking: Ranking, path: StrPath, base: str) -> None:
    """Write one TriG file, with four named graphs for each scored row."""
    run = run_node(ranking, base)
    write_statements(_quads(ranking, run, base), path, run)
