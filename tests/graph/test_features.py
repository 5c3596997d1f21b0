"""Features from matrices equal a plain computation on sets, and the per-pair named query."""

from collections import Counter

import pandas as pd
import pyoxigraph
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql.concepts.semantic_types import find_type, group_of
from kgsparql.graph.needs import Ends, Needs
from kgsparql.methods.counts import pair_counts
from tests.graphs import EX, graph_of

PAPERS_NEEDS = Needs(types=True, answers=True)

NAMED = [f":c{n}" for n in range(8)]
nodes = st.sampled_from([*NAMED, "_:a", "_:b"])
predicates = st.sampled_from([":p", ":q", "rdfs:subClassOf", "rdfs:seeAlso", "a"])
edges = st.lists(
    st.tuples(st.sampled_from([":g1", ":g2", ""]), nodes, predicates, nodes),
    min_size=10,
    max_size=60,
)
typings = st.dictionaries(nodes, st.sets(st.sampled_from(["T028", "T047", "T116", "T126"])))


def build(quads, types):
    statements = [f"{g} {{ {s} {p} {o} }}" for g, s, p, o in quads]
    statements += [f":g1 {{ {c} umls:hasSTY sty:{t} }}" for c in types for t in types[c]]
    return graph_of("\n".join(statements))


def iri(node):
    return EX + node[1:]


def expected(quads, types, drug, disease):
    links = {(s, o) for _, s, p, o in quads if p not in ("rdfs:seeAlso", "a")}
    links |= {(o, s) for s, o in links}
    between = {c for c in NAMED if {(drug, c), (disease, c)} <= links} - {drug, disease}
    counts = Counter(direct=int((drug, disease) in links))
    for concept in between:
        names = [find_type(code).name for code in types.get(concept, ())]
        counts.update([*names, group_of(names)] if names else [])
    return between, +counts


@settings(max_examples=60)
@given(edges, typings)
def test_random_graphs(quads, types):
    graph = build(quads, types)
    pairs = [(drug, disease) for drug in NAMED[:3] for disease in NAMED[3:5]]
    drugs, diseases = ([iri(pair[side]) for pair in pairs] for side in (0, 1))
    table = pair_counts(graph.gather(Ends(drugs, diseases), PAPERS_NEEDS), drugs, diseases)
    for (drug, disease), counts in zip(pairs, table.to_dict("records"), strict=True):
        between, wanted = expected(quads, types, drug, disease)
        assert +Counter(counts) == wanted
        rows = kgsparql.query(graph, "intermediates", drug=iri(drug), disease=iri(disease))
        assert set(rows["intermediate"]) == set(map(iri, between))
        by_type = Counter(find_type(kind).name for kind in rows["type"].dropna())
        assert by_type == {name: n for name, n in wanted.items() if find_type(name)}


def test_scattered_pairs_count_like_a_grid():
    graph = graph_of(
        "".join(
            f":g {{ :d{n} :p :m{n}, :hub . :x{n} :p :m{n}, :hub . :m{n} umls:hasSTY sty:T028 }}"
            for n in range(30)
        )
    )
    drugs, diseases = ([f"{EX}{end}{n}" for n in range(30)] for end in "dx")
    subgraph = graph.gather(Ends(drugs, diseases), PAPERS_NEEDS)
    assert pair_counts(subgraph, drugs, diseases)["Gene or Genome"].tolist() == [1] * 30
    assert pair_counts(subgraph, drugs, diseases[::-1]).columns.tolist() == ["direct"]


@pytest.fixture
def small():
    return graph_of(
        """:g { db:DB00001 :p :gene, :bare, owl:Thing . cui:C0000001 :p :gene, :bare, owl:Thing .
        :gene umls:hasSTY sty:T028 ; rdfs:label "PKD1" }"""
    )


def test_untyped_intermediates_and_unknown_ends_are_reported(small, caplog):
    pairs = pd.DataFrame({"drug": ["db00001", "DB99999"], "disease": "C0000001"})
    found = kgsparql.features(small, pairs)
    assert found.table["drug"].tolist() == ["DRUGBANK:DB00001", "DRUGBANK:DB99999"]
    assert found.table["Gene or Genome"].tolist() == [1, pd.NA]
    assert found.unmapped["text"].tolist() == ["DRUGBANK:DB99999"]
    assert "1 intermediates have no semantic type" in caplog.text


def test_a_blocked_concept_is_no_intermediate(small):
    pairs = pd.DataFrame({"drug": ["DB00001"], "disease": "C0000001"})
    assert "Gene or Genome" not in kgsparql.features(small, pairs, block=["pkd1"]).table
    with pytest.raises(kgsparql.KgsparqlError, match="Can't block 'PKD9'"):
        kgsparql.features(small, pairs, block=["PKD9"])


def test_an_rdflib_graph_gives_the_same(small):
    triples = small.target.query("CONSTRUCT WHERE { ?s ?p ?o }")
    text = triples.serialize(format=pyoxigraph.RdfFormat.N_TRIPLES)
    graph = kgsparql.open_graph(rdflib.Graph().parse(data=text, format="nt"))
    pairs = pd.DataFrame({"drug": ["DB00001"], "disease": "C0000001"})
    assert kgsparql.features(graph, pairs).table.equals(kgsparql.features(small, pairs).table)
