"""Members meet on identifiers, and together answer as one store would."""

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError, UsageError
from kgsparql.graph import spellings
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.member import Member, Part
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.store import MemoryStore
from kgsparql.sources.opening import open_members
from tests.graphs import EX, PREFIXES, graph_of, trig_file
from tests.support import cli

DRUG, PD = "http://identifiers.org/drugbank/DB00413", "http://identifiers.org/umls/C0030567"
GENE, OBO = "http://identifiers.org/ncbigene/1813", "http://purl.obolibrary.org/obo/"
PROFILE = load_profile()


def joined(profiles=None, **trigs):
    members = []
    for name, trig in trigs.items():
        store = ox.Store()
        store.load(f"{PREFIXES} @prefix obo: <{OBO}> . {trig}", ox.RdfFormat.TRIG)
        profile = (profiles or {}).get(name, PROFILE)
        members.append(Member(MemoryStore(store, name), profile, Part(name)))
    return KnowledgeGraph(members)


def facts(edges):
    return set(edges.drop(columns="source").itertuples(index=False, name=None))


def test_members_meet_on_spellings_mappings_and_codes():
    graph = joined(
        chembl=""":g { <http://identifiers.org/chembl.compound/CHEMBL301265>
            rdfs:label "PRAMIPEXOLE" ; owl:sameAs <http://www.drugbank.ca/drugs/DB00413> ;
            :agonist_of <http://purl.uniprot.org/uniprot/P14416> }""",
        hgnc=""":g { <http://identifiers.org/uniprot/P14416> skos:exactMatch
            <http://bio2rdf.org/ncbigene:1813> }""",
        medgen=f"<{GENE}> :causes <http://www.ncbi.nlm.nih.gov/medgen/C0030567> .",
        mondo=""":g { obo:MONDO_0005180 oio:hasDbXref "UMLS:C0030567" ; rdfs:subClassOf :parent ;
            rdfs:label "Parkinson disease" }""",
    )
    assert graph.find("pramipexole") == graph.find("DB00413") == DRUG
    assert graph.find("Parkinson disease") == graph.find("MONDO:0005180") == PD
    assert graph.parents([PD]) == {PD: (EX + "parent",)}
    edges = graph.edges([GENE])
    names = graph.source_names(edges["source"])
    assert {(row.neighbour, names[row.source]) for row in edges.itertuples()} == {
        (DRUG, "g (chembl)"),
        (PD, "medgen"),
    }


@pytest.mark.parametrize("first", [PD, OBO + "MONDO_1"])
@pytest.mark.parametrize(
    ("more", "joins"),
    [
        ("", True),
        ('obo:MONDO_2 oio:hasDbXref "UMLS:C0030567"', False),
        ('obo:MONDO_1 oio:hasDbXref "UMLS:C0000002"', False),
        ('obo:MONDO_1 oio:hasDbXref "UMLS:C0000003", "MESH:D1"', True),
        ("cui:C0030567 :p :x", False),
    ],
)
def test_a_cross_reference_joins_only_where_it_is_one_to_one(first, more, joins, monkeypatch):
    if first == PD:
        monkeypatch.setattr(spellings, "MOST_SEARCHED", 0)
    graph = joined(
        a=":g { cui:C0030567 :p :gene . cui:C0000002 :p :gene }",
        b=f':g {{ obo:MONDO_1 oio:hasDbXref "UMLS:C0030567" . {more} }}',
    )
    assert graph.groups([first])[first] == ((PD, OBO + "MONDO_1") if joins else (first,))


def test_two_members_that_give_one_identifier_meet_on_it():
    graph = joined(a=':g { :x umls:cui "C0030567" }', b=':g { :y umls:cui "C0030567" }')
    assert graph.heads([EX + "y"]) == {EX + "y": PD} and len(graph.groups([PD])[PD]) == 3


def test_a_fact_that_two_members_state_counts_once_and_shows_both(tmp_path):
    fact = ":g { db:DB00413 :binds :gene . cui:C0030567 :p :gene }"
    pair = kgsparql.features(graph_of(fact), _pairs(tmp_path)).table
    graph = joined(lab=fact, public=fact)
    assert kgsparql.features(graph, _pairs(tmp_path)).table.equals(pair)
    assert sorted(graph.source_names(graph.edges([DRUG])["source"]).values()) == [
        "g (lab)",
        "g (public)",
    ]


def _pairs(folder):
    (folder / "pairs.csv").write_text("drug,disease\nDB00413,C0030567\n")
    return folder / "pairs.csv"


def test_each_profile_rules_its_own_member_and_any_can_name_a_treatment(tmp_path):
    (tmp_path / "own.toml").write_text(
        f'same = ["{EX}twin"]\nnot_edges = ["{EX}note"]\n[roles]\ntreatment = ["{EX}p7"]'
    )
    graph = joined(
        {"b": load_profile(tmp_path / "own.toml")},
        a=":g { :drug :twin :other ; :note :kept }",
        b=":g { :drug :twin :brand ; :note :dropped ; :p7 :disease }",
    )
    drug = graph.find(EX + "drug")
    subgraph = graph.gather(Ends([drug]), Needs())
    assert drug == EX + "brand" and subgraph.neighbours.tolist() == [EX + "kept", EX + "other"]
    assert (drug, EX + "disease") in subgraph.treatments


CONCEPTS = [f"<http://identifiers.org/ncbigene/{n}>" for n in range(4)]
STATEMENTS = st.one_of(
    st.tuples(*map(st.sampled_from, (CONCEPTS, [":p", "rdfs:subClassOf", "owl:sameAs"], CONCEPTS))),
    st.tuples(*map(st.sampled_from, (CONCEPTS, ["umls:hasSTY"], ["sty:T028", "sty:T116"]))),
    st.tuples(*map(st.sampled_from, (CONCEPTS, ["rdfs:label"], ['"a"', '"b"']))),
).map(" ".join)


@settings(max_examples=4)
@given(st.dictionaries(STATEMENTS, st.sampled_from(["a", "b", "ab"]), min_size=8, max_size=16))
def test_any_cut_of_a_graph_gives_the_same_answers(shares):
    def trig(names):
        return ":g { " + " . ".join(s for s in shares if set(names) & set(shares[s])) + " }"

    def answers(graph):
        iris = [concept.strip("<>") for concept in CONCEPTS]
        heads = {graph.heads(iris).get(iri, iri) for iri in iris}
        tables = facts(graph.edges(heads)), facts(graph.background().edges)
        return heads, tables, graph.types(heads), graph.names(heads), graph.children(heads)

    respelt = trig("b").replace("identifiers.org/ncbigene/", "bio2rdf.org/ncbigene:")
    assert answers(joined(a=trig("a"), b=respelt)) == answers(graph_of(trig("ab")))


def test_inspect_shows_where_members_meet_and_which_meets_none(tmp_path):
    trig_file(
        tmp_path / "a.trig", f':g {{ db:DB00413 rdfs:label "x" ; :binds <{GENE}>, <{GENE}0> }}'
    )
    trig_file(tmp_path / "b.trig", f':g {{ cui:C0030567 rdfs:label "y" ; :p <{GENE}> }}')
    trig_file(tmp_path / "c.trig", ':g { :x rdfs:label "z" ; :p :y }')
    tables = (f'[members.{name}]\nfiles = ["{name}.trig"]\n' for name in "abc")
    (tmp_path / "members.toml").write_text("".join(tables))
    said = cli("inspect", "--members", tmp_path / "members.toml").stdout
    assert "NCBIGene (2 sampled): 50% in b\n" in said and "(1 sampled): 100% in a\n" in said
    assert "No sampled concept of c is known to another member" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a table for each member"),
        ('[member.a]\nstore = "s"', "`member` stands outside"),
        ('[members.a]\nurl = "x"', "unknown key `url`"),
        ('[members.a]\nfiles = "a.ttl"', "list of quoted texts"),
        ('[members.a]\nstore = "s"\nendpoint = "x"', "just one of"),
        ('write_to = "b"\n[members.a]\nstore = "s"', "must be one of: a"),
        ('[members.a]\nendpoint = "x"\ncredentials = "GITHUB"', "such as"),
        ('[members.a]\nendpoint = "x"\ncredentials = "KGSPARQL_A"', "needs KGSPARQL_A_TOKEN"),
    ],
)
def test_a_faulty_members_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "members.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        open_members(tmp_path / "members.toml")


def test_runs_go_to_one_named_member(tmp_path):
    file = trig_file(tmp_path / "a.trig", ":g { :a :p :b }")
    for name in ("one", "two"):
        kgsparql.load(file, tmp_path / name)
    with open_members(store=tmp_path / "one", files=file) as graph:
        assert graph.target.address == str(tmp_path / "one")
    (tmp_path / "members.toml").write_text('[members.lab]\nstore = "two"')
    both = {"members": tmp_path / "members.toml", "store": tmp_path / "one"}
    with open_members(**both) as graph, pytest.raises(UsageError, match=r"write_to.*one, lab"):
        kgsparql.list_runs(graph)
    with open_members(**both, write_to="lab") as graph:
        assert graph.target.address == str(tmp_path / "two")


def test_a_files_names_join_the_concepts_of_the_graph_beside_it(tmp_path):
    (tmp_path / "lab.csv").write_text("subject,predicate,object\nMetformin,silences,PKD1\n")
    graph = open_members(example=True, files=tmp_path / "lab.csv")
    edges = graph.edges([graph.find("Metformin")])
    assert graph.find("NCBIGene:5310") in set(edges["neighbour"]) and len(edges) > 1


def test_a_name_never_leads_through_a_mapping_to_another_code_of_the_same_vocabulary():
    graph = joined(a=':g { :x rdfs:label "Hiccups" }', b=":g { :x owl:sameAs cui:C0744898 }")
    assert not graph.resolve([Mention("UMLS:C0744896", "Hiccups")]).found
