"""Names as people type them find one concept, in a store's index and on a server alike."""

import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.concepts.mention import Mention
from kgsparql.errors import AmbiguousConceptError, UnknownConceptError, WrongKindError
from kgsparql.ranking.search import complete
from tests import servers
from tests.graphs import EX, PREFIXES, graph_of, trig_file

GRAPH = """:g {
    :ataxia rdfs:label "Friedreich ataxia" ; umls:hasSTY sty:T047 .
    :subtype rdfs:label "Friedreich ataxia 1" ; skos:altLabel "Friedreich's ataxia" ;
        umls:hasSTY sty:T047 .
    :sicca rdfs:label "Sjögren's syndrome"@en ; umls:hasSTY sty:T047 .
    :aatd rdfs:label "alpha 1-antitrypsin deficiency" ; umls:hasSTY sty:T047 .
    :thal rdfs:label "β-thalassemia" ; umls:hasSTY sty:T047 .
    :chorea rdfs:label "Huntington disease" ; umls:hasSTY sty:T047 .
    :pathway rdfs:label "Huntington's disease", "Prion pathway" ; umls:hasSTY sty:T044 .
    :sign rdfs:label "Hypertension" ; umls:hasSTY sty:T184 .
    :fever rdfs:label "Fever" ; umls:hasSTY sty:T184 .
    :pressure rdfs:label "hypertensive disorder" ; skos:altLabel "hypertension" ;
        umls:hasSTY sty:T047 .
    :sirolimus rdfs:label "Sirolimus" ; skos:altLabel "rapamycin" ; umls:hasSTY sty:T121 ;
        oio:hasDbXref "UNII:W36ZG6FT64" .
    :kanamycin rdfs:label "Kanamycin" ; umls:hasSTY sty:T121 .
    :pkd1 rdfs:label "PKD1" ; skos:altLabel "PBP" ; umls:hasSTY sty:T028 ;
        oio:hasDbXref "NCBIGene:5310", "UniProtKB:P98161", "ENSEMBL:ENSG00000008710", "HGNC:9008" .
    :prkd1 rdfs:label "PRKD1" ; skos:altLabel "PKD1", "PBP", "Friedrich" ; umls:hasSTY sty:T028 .
    :receptor rdfs:label "P2RY12" ; umls:hasSTY sty:T028 .
    :histone rdfs:label "H1-2" ; umls:hasSTY sty:T028 . :other rdfs:label "H12" .
    [] rdfs:label "Sirolimus" .
}"""
FINDS = {
    "disease": {
        "ataxia": ["Friedreich's ataxia", "friedreich\u2019s  ataxia"],
        "sicca": ["Sjogren syndrome", "SJÖGREN SYNDROME", "sjogrens syndrome"],
        "aatd": ["\u03b1-1 antitrypsin deficiency", "Alpha\u20131 antitrypsin deficiency"],
        "thal": ["beta thalassemia"],
        "chorea": ["Huntington's disease"],
        "pressure": ["Hypertension"],
        "fever": ["fever"],
    },
    "drug": {"sirolimus": ["RAPAMYCIN", "sirolimus®", "W36ZG6FT64"]},
    "gene": {
        "pkd1": ["PKD1", "Pkd1", "5310", "P98161-2", "ENSG00000008710.20", "HGNC:9008"],
        "receptor": ["P2RY12"],
        "histone": ["h1 2"],
    },
}


@pytest.fixture(
    scope="module", params=["store", "oxigraph", pytest.param("virtuoso", marks=pytest.mark.slow)]
)
def graph(request, tmp_path_factory):
    if request.param == "store":
        yield graph_of(GRAPH)
        return
    folder = tmp_path_factory.mktemp("names")
    ox.serialize(ox.parse(PREFIXES + GRAPH, ox.RdfFormat.TRIG), folder / "graph.nq")
    with getattr(servers, request.param)(folder / "server", folder / "graph.nq") as server:
        yield kgsparql.open_endpoint(server.url)


@pytest.mark.parametrize("end", FINDS)
def test_each_spelling_finds_the_concept_of_the_kind(graph, end):
    expected = {Mention(text): EX + key for key, texts in FINDS[end].items() for text in texts}
    assert graph.resolve(expected, end).found == expected


def test_a_shared_alias_and_a_pathway_are_refused(graph):
    with pytest.raises(AmbiguousConceptError):
        graph.find("PBP", "gene")
    with pytest.raises(WrongKindError):
        graph.find("prion pathway", "disease")


@pytest.mark.parametrize(
    ("text", "end", "first"),
    [
        ("rapamicin", "drug", "Sirolimus (rapamycin)"),
        ("Friedrich ataxia", "disease", "Friedreich ataxia"),
        ("Sjogrin syndrome", "disease", "Sjögren's syndrome"),
        ("PKD11", "gene", "PKD1"),
    ],
)
def test_a_near_miss_suggests_and_never_matches(graph, text, end, first):
    with pytest.raises(UnknownConceptError) as failure:
        graph.find(text, end)
    assert next((match.name for match in failure.value.suggestions), None) == first


def test_type_ahead_offers_diseases_and_drugs_only(graph):
    def offered(text, **options):
        return [
            (c.iri.removeprefix(EX), c.synonym, c.kind) for c in complete(graph, text, **options)
        ]

    assert offered("fried") == [("ataxia", "", "disease"), ("subtype", "", "disease")]
    assert offered("fried", limit=1) == [("ataxia", "", "disease")]
    assert offered("Rapa") == [("sirolimus", "rapamycin", "drug")]
    assert offered("thalass") == [("thal", "", "disease")]
    assert offered("rapa", kind="disease") == offered("PKD") == offered(" ") == offered('"%(') == []


def test_the_index_follows_the_store_and_outlives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))

    def found(text):
        with kgsparql.open_store(tmp_path / "store") as graph:
            return list(graph.resolve([Mention(text)]).found.values())

    kgsparql.load([trig_file(tmp_path / "a.trig", GRAPH)], store=tmp_path / "store")
    assert found("Meniere disease") == []
    (index,) = (tmp_path / "cache" / "names").iterdir()
    index.write_bytes(b"damaged" * 1000)
    assert found("sjogren syndrome") == [EX + "sicca"]
    more = trig_file(tmp_path / "b.trig", ':h { :ear rdfs:label "Ménière\'s disease" }')
    kgsparql.load([more], store=tmp_path / "store")
    assert found("Meniere disease") == [EX + "ear"]
