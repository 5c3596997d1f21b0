"""Which concepts of different files become one, and which never do."""

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql import sources
from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError
from kgsparql.graph.source_list import Source
from kgsparql.sources.changes import Upload, changing, source_iri
from kgsparql.sources.formats import recognise
from kgsparql.sources.joins import JOINED_TO
from kgsparql.sources.loading import put
from tests.sources.stores import write
from tests.support import cli

NODES, EDGES = "id,name,category,synonym,xref\n", "subject,predicate,object\n"
BASE = NODES + (
    "DB00331,Metformin,Drug,Glucophage,CHEBI:6801|UniProtKB:P1|UMLS:C0000009\n"
    "DB00030,Insulin,Drug,,\n"
    "NCBIGene:3630,INSULIN,Gene,,\n"
    "NCBIGene:5310,PKD1,Gene,PBP,HGNC:9008\n"
    "NCBIGene:5037,PEBP1,Gene,PBP|PKD1,\n"
    "C0030567,Parkinson disease,Disease,paralysis agitans,DOID:14330|OMIM:1|OMIM:2|orphanet:7\n"
    "REACT:R-HSA-1,Parkinson disease,Pathway,,\n"
)
DRUG, GENE, DISEASE = "DRUGBANK:DB00331", "NCBIGene:5310", "UMLS:C0030567"


def links(store):
    quads = store.quads_for_pattern(None, ox.NamedNode(JOINED_TO), None)
    return {compact(quad.subject.value): compact(quad.object.value) for quad in quads}


def joined(tmp_path, *texts):
    store = ox.Store()
    sources.load_into(store, [write(tmp_path / f"file{n}", text) for n, text in enumerate(texts)])
    return links(store)


JOINING = {
    "name": (EDGES + "METFORMIN,p,pkd1", {"local:metformin": DRUG, "local:pkd1": GENE}),
    "synonym": (EDGES + "Glucophage,p,HP:1", {"local:glucophage": DRUG}),
    "not the pathway": (
        EDGES + "Parkinson's disease,p,HP:1",
        {"local:parkinson's disease": DISEASE},
    ),
    "by its column": ("drug,gene\nInsulin,HGNC:1", {"local:insulin": "DRUGBANK:DB00030"}),
    "cited": (EDGES + "DOID:14330,p,HGNC:9008", {"DOID:14330": DISEASE, "HGNC:9008": GENE}),
    "citing": (NODES + "MESH:D1,dimethylbiguanide,,,DB00331", {"MESH:D1": DRUG}),
    "own code": ("id,name,drugbank_id\nD1,met,DB00331", {"local:d1": DRUG}),
    "label": (NODES + "RXCUI:1,metformin,,,", {"RXCUI:1": DRUG}),
    "label as synonym": (NODES + "MONDO:1,Paralysis agitans,,,", {"MONDO:1": DISEASE}),
    "shared mapping": (NODES + "MONDO:1,shaking palsy,,,ORPHA:7", {"MONDO:1": DISEASE}),
    "protein": (NODES + "UniProtKB:P2,PKD1,Protein,,", {"UniProtKB:P2": GENE}),
    "other IRI": (EDGES + "https://go.drugbank.com/drugs/DB00331,p,HP:1", {DRUG: DRUG}),
    "numbers": (
        "source_id,source_type,source_name,relation,target_id,target_type,target_name\n"
        "1,Drug,Metformin,targets,1,Gene,PKD1\n",
        {"local:metformin": DRUG, "local:pkd1": GENE},
    ),
}
APART = {
    "drug or gene": EDGES + "Insulin,p,HP:1",
    "alias of two genes": EDGES + "PBP,p,HP:1",
    "another kind": "disease,gene\nMetformin,HGNC:1",
    "a drug's protein": EDGES + "UniProtKB:P1,p,HP:1",
    "one register": NODES + "DB00001,Metformin,Drug,,DB00331",
    "two drugs, one mapping": NODES + "CHEMBL1,phenformin,Drug,,UMLS:C0000009",
    "a class of two drugs": NODES + "MESH:D1,hypoglycemics,,,DB00331|DB00030",
    "a subtype": NODES + "OMIM:1,juvenile parkinsonism,Disease,,",
    "another species": NODES + "MGI:1,Pkd1,Gene,,",
}


@pytest.mark.parametrize("case", JOINING)
def test_joins_in_either_order(tmp_path, case):
    text, expected = JOINING[case]
    assert joined(tmp_path, BASE, text) == joined(tmp_path, text, BASE) == expected


@pytest.mark.parametrize("case", APART)
def test_stays_apart(tmp_path, case):
    assert joined(tmp_path, BASE, APART[case]) == {}


IDS = ["DB00001", "DB00002", "CHEBI:1", "MESH:D1", "UMLS:C0000001", "UniProtKB:P1", "one", "two"]
ROW = st.tuples(st.sampled_from(IDS), st.sampled_from(["", "one", "two"]), st.sampled_from(IDS))


@settings(max_examples=25)
@given(st.lists(st.lists(ROW, min_size=1, max_size=4), min_size=2, max_size=3))
def test_no_order_and_no_mapping_merges_two_drugs_or_a_drug_and_a_protein(tmp_path, files):
    texts = [NODES + "".join(f"{a},{name},Entity,,{b}\n" for a, name, b in rows) for rows in files]
    heads = joined(tmp_path, *texts)
    assert heads == joined(tmp_path, *reversed(texts))
    distinct = ["DRUGBANK:DB00001", "DRUGBANK:DB00002", "UniProtKB:P1"]
    assert len({heads.get(concept, concept) for concept in distinct}) == 3


def test_a_file_keeps_a_drug_apart_from_the_protein_of_its_name(tmp_path):
    rows = "subject,subject_type,predicate,object\nInsulin,Drug,p,HP:1\nINSULIN,Protein,p,HP:2\n"
    assert set(joined(tmp_path, BASE, rows).values()) == {"DRUGBANK:DB00030", "NCBIGene:3630"}


def test_numbers_find_their_nodes_or_are_refused(tmp_path):
    drugs, genes = ":ID(Drug),name\n1,Metformin\n", ":ID(Gene),name\n1,PKD1\n"
    typed = joined(tmp_path, BASE, drugs, genes, ":START_ID(Drug),:END_ID(Gene),:TYPE\n1,1.0,p")
    assert (typed["local:1/drug"], typed["local:1/gene"]) == (DRUG, GENE)
    with pytest.raises(InputError, match=r"both Metformin and PKD1.*`prefix=`"):
        joined(tmp_path, drugs, genes, EDGES + "1,p,HP:1")


def test_a_small_file_renames_nothing(tmp_path):
    files = [write(tmp_path / "a", "id,name\nDB00331,METFORMIN HCL"), write(tmp_path / "b", BASE)]
    graph = kgsparql.open_graph(files)
    assert list(graph.names([graph.find("metformin hcl")]).values()) == ["Metformin"]


def test_a_code_with_two_meanings_is_named(tmp_path, caplog):
    joined(tmp_path, "id,name\nD1,aspirin", "id,name\nD1,gout")
    assert "local:d1 is aspirin and gout" in caplog.text


@pytest.mark.parametrize("successor", ["obo:MONDO_2", '"MONDO:2"'])
def test_an_obsolete_term_leads_to_its_successor(tmp_path, successor):
    text = (
        "@prefix obo: <http://purl.obolibrary.org/obo/> ."
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
        f'obo:MONDO_2 rdfs:label "kept" .'
        f'obo:MONDO_1 rdfs:label "old" ; obo:IAO_0100001 {successor} .'
    )
    graph = kgsparql.open_graph(write(tmp_path / "mondo.ttl", text))
    assert compact(graph.find("MONDO:1")) == "MONDO:2"


def test_a_store_joins_reports_and_forgets(tmp_path):
    store = tmp_path / "store"
    mine = write(tmp_path / "mine.csv", EDGES + "Metformin,inhibits,PKD1\nInsulin,p,zebra\n")
    cli("load", mine, "--store", store)
    cli("load", write(tmp_path / "base.csv", BASE), "--store", store)
    with kgsparql.open_store(store) as graph:
        edges = graph.edges([graph.find("metformin")])
        assert [compact(iri) for iri in edges["neighbour"]] == [GENE]
    said = cli("load", mine, "--store", store).stderr
    assert f"2 of 4 concepts joined those of other sources, such as Metformin as {DRUG}" in said
    assert "New: 2, such as Insulin; zebra" in said
    assert "Insulin may be Insulin (DRUGBANK:DB00030) or INSULIN (NCBIGene:3630)" in said
    stranger = write(tmp_path / "stranger.csv", EDGES + "X:1,p,X:2\n")
    assert "shares no concepts" in cli("-q", "load", stranger, "--store", store).stderr
    assert [source.name for source in sources.list_sources(store)] == ["base", "mine", "stranger"]
    sources.remove_sources("base", store)
    assert links(ox.Store.read_only(str(store))) == {}


def test_fetched_concepts_keep_their_identifiers_and_are_never_merged(tmp_path):
    rows = "OMIM:1,juvenile form,,,\nOMIM:2,late form,,,\nMONDO:1,both,,,C0030567|C0000001\n"
    sources.load(write(tmp_path / "mine.csv", NODES + rows), tmp_path / "store")
    base = write(tmp_path / "base.csv", BASE + "C0000001,tremor,Disease,,MONDO:1\n")
    fetched = Source(
        source_iri("base"), "base", licence="CC0", origins=("urn:x",), checksums=("0",)
    )
    with changing(tmp_path / "store") as change:
        put(change, [Upload(fetched, [recognise(base)])])
    assert links(ox.Store.read_only(str(tmp_path / "store"))) == {
        "OMIM:1": DISEASE,
        "OMIM:2": DISEASE,
        "MONDO:1": "UMLS:C0000001",
    }


def test_files_join_a_store_that_is_open_beside_them(tmp_path):
    sources.load(write(tmp_path / "base.csv", BASE), tmp_path / "store")
    memory, base = ox.Store(), ox.Store.read_only(str(tmp_path / "store"))
    sources.load_into(memory, write(tmp_path / "mine", EDGES + "Metformin,p,HP:1"), beside=[base])
    assert links(memory) == {"local:metformin": DRUG}
