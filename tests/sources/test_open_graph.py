"""What a plain ``kgsparql fetch`` builds. It is one test, since the build takes a minute."""

import csv

import pandas as pd
import pytest

import kgsparql
from kgsparql import sources, tables
from kgsparql.concepts.identifiers import compact, expand
from kgsparql.graph.drug_facts import drug_facts, listed_drugs
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import ANSWER_ROLES
from kgsparql.graph.source_list import Source
from kgsparql.sources.changes import Upload, changing, source_iri
from kgsparql.sources.facts import NAME, Facts
from tests.sources.stores import write
from tests.support import cli, shared

pytestmark = pytest.mark.slow

DISEASES = {
    "UMLS:C0085413": ["ADPKD", "autosomal dominant polycystic kidney disease", "ORPHA:730"],
    "UMLS:C0030567": ["MONDO:0005180", "MESH:D010300", "DOID:14330", "paralysis agitans"],
    "UMLS:C0016719": ["Friedreich's ataxia"],
    "UMLS:C0020179": ["Huntington's disease", "OMIM:143100"],
}
DRUGS = {
    "DRUGBANK:DB00331": ["CHEBI:6801", "CHEMBL1431", "metformin hydrochloride"],
    "DRUGBANK:DB00945": ["aspirin"],
    "DRUGBANK:DB00877": ["rapamycin"],
    "DRUGBANK:DB01001": ["albuterol", "salbutamol"],
    "DRUGBANK:DB00313": ["valproate"],
    "DRUGBANK:DB00619": ["Gleevec", "imatinib mesylate"],
}
GENES = {
    "NCBIGene:5310": ["PKD1", "HGNC:9008", "ENSG00000008710"],
    "NCBIGene:2475": ["FRAP1", "UniProtKB:P42345"],
}


def test_from_an_earlier_store_to_a_ranking(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("KGSPARQL_HOME", str(home))
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KGSPARQL_MIRROR", str(shared("mirror")))
    with changing(home / "store") as change:
        for name in ("mondo", "protein-interactions"):
            old = Source(source_iri(name), name, licence="CC", origins=("urn:a",), checksums=("0",))
            change.add(Upload(old, [Facts([("urn:old", NAME, "old")])]))

    assert "CC BY-NC" in cli("fetch").stdout
    assert "protein-interactions" not in {source.name for source in sources.list_sources()}
    with kgsparql.open_store() as graph:
        assert not graph.having(NAME, "old")
        check_names(graph)
        check_drugs(graph)
        check_biology(graph)
        check_tables(graph, home)

    published = pd.read_csv(shared("paper/adpkd-candidates.csv"))
    cuis = write(tmp_path / "cuis.txt", "\n".join(published["Identifier"]))
    options = "--method", "precedent", "--reference", home / "repodb.csv"
    cli("rank", "ADPKD", *options, "--candidates", cuis, "-o", tmp_path / "out.csv")
    assert sum(bool(row["score"]) for row in csv.DictReader((tmp_path / "out.csv").open())) >= 13


def check_names(graph):
    for end, concepts in {"disease": DISEASES, "drug": DRUGS, "gene": GENES}.items():
        for identifier, texts in concepts.items():
            assert [compact(graph.find(text, end)) for text in texts] == [identifier] * len(texts)


def check_drugs(graph):
    approved = listed_drugs(graph)
    names = set(graph.names(approved).values())
    assert len(approved) >= 2000
    assert names >= {"Pirfenidone", "Tetrabenazine", "Selumetinib", "Baricitinib", "Edaravone"}
    assert names.isdisjoint({"MK-2206", "Vistusertib"})  # which one source puts in phase 4
    assert not [name for name in names if name[0].islower() or name.startswith("DRUGBANK")]
    pirfenidone, rofecoxib = drug_facts(graph, map(expand, ["DB04951", "DB00533"])).itertuples()
    assert pirfenidone[1:] == ("approved", "2011", ("oral",), ("L04AX05",), ())
    assert "Worldwide (2004; Cardiotoxicity)" in rofecoxib.withdrawn


def check_biology(graph):
    """Most rare diseases have a gene and a phenotype, if only through a close relative."""
    diseases = set(map(expand, pd.read_csv(shared("discovery/designations.csv"))["disease"]))
    parents = graph.parents(diseases)
    narrow = {
        p for p, below in graph.children(set().union(*parents.values())).items() if len(below) <= 10
    }
    lenders = [{d, *graph.subtypes(d), *narrow.intersection(parents.get(d, ()))} for d in diseases]
    edges = graph.edges(set().union(*lenders))
    roles = graph.roles(edges["predicate"].unique())
    to_gene = edges["neighbour"].isin(graph.of_kind("gene"))
    to_phenotype = edges["outgoing"] & (edges["predicate"].map(roles) == "phenotype")
    for rows, share in ((to_gene, 0.8), (to_phenotype, 0.7)):
        have = set(edges["concept"][rows])
        assert sum(not have.isdisjoint(group) for group in lenders) >= share * len(diseases)


def check_tables(graph, home):
    reference = pd.read_csv(home / "reference.csv", dtype=str)
    assert set(reference["source"]) == {"repoDB", "ChEMBL", "DrugCentral"}
    assert reference["trials"].str.match(r"NCT\d{8}").sum() > 3000
    expected = pd.read_csv(shared("discovery/reference.csv"))[["drug", "disease"]]
    assert len(expected.merge(reference[["drug", "disease"]].drop_duplicates())) > 0.95 * len(
        expected
    )

    pairs = tables.read_reference(home / "repodb.csv").pairs[["drug", "disease"]].map(expand)
    subgraph = graph.gather(Ends(set(pairs["drug"]), set(pairs["disease"])), Needs())
    assert pairs.isin(set(subgraph.edges["concept"])).all(axis=1).sum() >= 0.9 * 9039
    assert not subgraph.has_role(*ANSWER_ROLES).any()

    untreated = pd.read_csv(home / "untreated.csv")
    assert len(untreated) > 250
    assert untreated.merge(reference.query("source == 'repoDB'"), on=["drug", "disease"]).empty
