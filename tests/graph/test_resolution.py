import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgsparql
from kgsparql.concepts.lens import MAX_GROUP
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError, UnknownConceptError
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile
from tests.graphs import EX, graph_of

PD = "http://identifiers.org/umls/C0030567"
GRAPH = """:g {
    cui:C0030567 rdfs:label "Parkinson disease"@en, "Morbus Parkinson"@de ;
        skos:altLabel "Paralysis agitans", "PD" ; oio:hasDbXref "DOID:14330" ;
        skos:exactMatch <http://purl.obolibrary.org/obo/MONDO_0005180> .
    cui:C0031090 rdfs:label "Periodontal disease" ; skos:altLabel "PD", "Parkinson disease" .
    :item umls:cui "C0085413" ; rdfs:label "ADPKD" .
    :ncit rdfs:label "Gout" . cui:C0000009 rdfs:label "Acne" .
    db:DB00001 biolink:treats cui:C0018099, cui:C0000777 .
}"""


@pytest.fixture(scope="module")
def graph():
    return graph_of(GRAPH)


@pytest.mark.parametrize(
    "text",
    [
        "Parkinson disease",
        "pARKINSON  disease",
        "paralysis AGITANS",
        "Paralysis-agitans",
        "c0030567",
        "doid:14330",
        "MONDO:0005180",
        PD,
    ],
)
def test_names_synonyms_and_mapped_identifiers_reach_one_concept(graph, text):
    assert graph.find(text) == PD


def test_an_identifier_property_resolves_and_is_shown(graph):
    assert graph.find("UMLS C0085413") == EX + "item"
    assert graph.identifiers([EX + "item"]) == {EX + "item": "UMLS:C0085413"}
    assert graph.names([PD]) == {PD: "Parkinson disease"}


def test_an_ambiguous_name_lists_the_choices(graph):
    with pytest.raises(UnknownConceptError, match=r"C0030567 Parkinson.*C0031090 Periodontal"):
        graph.find("PD")


def test_a_misspelt_name_is_never_guessed(graph):
    with pytest.raises(UnknownConceptError, match=r"Did you mean.*\n.*UMLS:C0030567"):
        graph.find("Parkinsen disease")


def test_search_finds_parts_of_names(graph):
    found = kgsparql.search(graph, "agitans")
    assert found.iloc[0].tolist() == ["UMLS:C0030567", "Parkinson disease", "", "Paralysis agitans"]


def test_a_name_stands_in_for_an_absent_identifier_but_not_for_another_code(graph):
    gout, acne = Mention("UMLS:C0000001", "gout"), Mention("UMLS:C0000002", "acne")
    resolution = graph.resolve([gout, acne])
    assert resolution.found == {gout: EX + "ncit"}
    assert resolution.by_name == {gout}


def test_treatment_edges_alone_change_no_other_match(graph):
    gout, other = Mention("UMLS:C0018099", "Gout"), Mention("UMLS:C0000777")
    found = graph.resolve([gout, other]).found
    assert found == {gout: EX + "ncit", other: "http://identifiers.org/umls/C0000777"}


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), min_size=1, max_size=12))
def test_any_name_stays_text(name):
    name = f'x{name}"}} \\u0022 ?_texts #x'
    graph = graph_of(f":g {{ :c rdfs:label {ox.Literal(name)} . :d rdfs:label 'other' }}")
    assert graph.find(name) == EX + "c"


def test_two_spellings_of_an_identifier_are_not_merged_unasked():
    trig = ":g { cui:C0000001 :p :a . <http://bio2rdf.org/umls:C0000001> :p :b }"
    with pytest.raises(UnknownConceptError, match="merge_spellings"):
        graph_of(trig).find("C0000001")
    merging = Profile(**{**vars(load_profile()), "merge_spellings": True})
    graph = graph_of(trig, profile=merging)
    assert len(graph.edges([graph.find("C0000001")])) == 2


def test_a_lens_group_is_one_end_and_one_intermediate():
    graph = graph_of(
        """:g { :brand :p :gene, :drug . :drug :p :protein . :disease :p :gene, :protein .
        :gene owl:sameAs :link . :protein skos:exactMatch :link .
        :gene umls:hasSTY sty:T028 . :protein umls:hasSTY sty:T116 }""",
        lens=[(EX + "brand", EX + "drug")],
    )
    assert graph.find(EX + "brand") == EX + "drug"
    subgraph = graph.gather(Ends([EX + "drug"]), Needs(types=True))
    assert subgraph.neighbours.tolist() == [EX + "gene"]
    assert subgraph.types[EX + "gene"] == ("Amino Acid, Peptide, or Protein", "Gene or Genome")


def test_a_runaway_mapping_is_refused_with_its_culprit():
    trig = "".join(f":c{n} owl:sameAs :unknown ." for n in range(MAX_GROUP + 1))
    with pytest.raises(InputError, match=f"most linked is {EX}unknown"):
        graph_of(f":g {{ :c0 :p :x . {trig} }}").find(EX + "c0")


def test_subtypes_lend_their_edges_and_ancestors_stop_at_the_depth():
    graph = graph_of(
        ":g { :a rdfs:subClassOf :b . :b rdfs:subClassOf :c . :c rdfs:subClassOf :d . :a :p :gene }"
    )
    a, b, c = (EX + name for name in "abc")
    assert graph.gather(Ends(diseases=[a]), Needs(ancestors=2)).parents == {a: (b,), b: (c,)}
    wide = graph.gather(Ends(diseases=[c], subtypes=True), Needs())
    assert wide.neighbours.tolist() == [EX + "d", EX + "gene"]


def test_types_tell_a_drug_from_its_namesake():
    graph = graph_of(
        """:g { :drug skos:altLabel "Progesterone" ; umls:hasSTY sty:T121 .
        :level rdfs:label "progesterone" ; umls:hasSTY sty:T033 .
        :gene rdfs:label "PKD1" ; umls:hasSTY sty:T028 }"""
    )
    assert graph.find("progesterone", "drug") == EX + "drug"
    with pytest.raises(UnknownConceptError, match="no disease: the graph types it as Gene"):
        graph.find("PKD1", "disease")


def test_a_label_outranks_a_synonym_in_every_letter_case():
    graph = graph_of(':g { :a rdfs:label "Non-A gout" . :b skos:altLabel "non-a gout" }')
    assert graph.find("non-a gout") == EX + "a"


def test_an_ambiguous_identifier_in_a_lens_merges_nothing():
    trig = ':g { :a oio:hasDbXref "MESH:D1" . :b oio:hasDbXref "MESH:D1" . :c :p :d }'
    with pytest.raises(UnknownConceptError, match="In the lens, 'MESH:D1' is ambiguous"):
        graph_of(trig, lens=[("MESH:D1", EX + "c")]).find(EX + "c")


def test_a_retired_identifier_leads_to_its_last_replacement():
    graph = graph_of(
        """@prefix obo: <http://purl.obolibrary.org/obo/> . :g {
        obo:MONDO_1 obo:IAO_0100001 obo:MONDO_2 ; oio:hasDbXref "OMIM:100100" .
        obo:MONDO_2 obo:IAO_0100001 "MONDO:3" ; rdfs:label "obsolete gout" .
        obo:MONDO_3 rdfs:label "gout" ; oio:hasAlternativeId "MONDO:4" .
        obo:MONDO_5 rdfs:label "acne" ; obo:IAO_0100001 obo:MONDO_6 .
        obo:MONDO_7 obo:IAO_0100001 obo:MONDO_7 }"""
    )
    gout = graph.find("gout")
    texts = ("MONDO:1", "MONDO:2", "MONDO:4", "MIM#100100", "obsolete gout")
    assert {graph.find(text) for text in texts} == {gout}
    assert graph.edges([gout]).empty
    # The graph lacks the first one's replacement, and the second replaces itself.
    assert [graph.find(f"MONDO:{n}")[-7:] for n in (5, 7)] == ["MONDO_5", "MONDO_7"]
