"""What a graph tells the layers above it, from several threads and while its store changes."""

import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import kgsparql
from kgsparql.concepts.mention import Mention
from kgsparql.errors import AmbiguousConceptError, InputError, Match, WrongKindError
from kgsparql.graph import background, cache, member
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.provenance import GraphChangedError
from tests.graphs import EX, graph_of, trig_file
from tests.support import spawn

NETWORK = """
:types { :g1 umls:hasSTY sty:T028 . :g2 biolink:category biolink:Gene . :lone umls:hasSTY sty:T028 .
    :protein umls:hasSTY sty:T116 . :alias owl:sameAs :g2 . :pathway umls:hasSTY sty:T044 .
    :process umls:hasSTY sty:T043 . :antibody umls:hasSTY sty:T116, sty:T121 .
    db:DB00001 umls:hasSTY sty:T116 . :disease umls:hasSTY sty:T047 }
:one { :g1 :binds :g2, :protein, :antibody, db:DB00001, :disease ; :in :pathway ; :neg_binds :lone ;
    rdfs:subClassOf :protein . :process :involves :g2 ; :in :pathway . :antibody :binds db:DB00001 }
:two { :g1 :binds :g2 . :g2 :binds :alias }"""


def short(iris):
    return [iri.removeprefix(EX) for iri in iris]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    kgsparql.load(trig_file(tmp_path / "a.trig", NETWORK), tmp_path / "store")
    return tmp_path / "store"


def test_the_background_holds_just_the_edges_among_genes_and_processes():
    network = graph_of(NETWORK).background()
    rows = [" ".join(short(map(str, row))) for row in network.edges.to_numpy()]
    assert rows == [
        "alias involves process False one",
        "g1 binds alias True one",
        "g1 binds alias True two",
        "g1 binds protein True one",
        "g1 in pathway True one",
    ]
    assert short(network.genes) == ["alias", "g1", "lone", "protein"]
    assert short(network.processes) == ["pathway", "process"] and not network.absence


def test_a_graph_without_a_network_says_why():
    assert "types no concept as a gene" in graph_of(":g { :a :p :b }").background().absence
    lonely = graph_of(":g { :a :p :b ; umls:hasSTY sty:T028 }").background()
    assert lonely.edges.empty and "links no gene" in lonely.absence


def test_a_second_process_reads_the_background_and_its_record_from_the_cache(store, monkeypatch):
    def fetch():
        with kgsparql.open_store(store) as graph, graph.recording() as record:
            return graph.background(), record.queries

    first, queries = fetch()
    with monkeypatch.context() as patch:
        patch.delattr(background, "_build")
        second, again = fetch()
    assert second.edges.equals(first.edges) and second.genes.equals(first.genes)
    assert again == queries and "outgoing" in queries
    (file,) = (store.parent / "cache" / "networks").iterdir()
    file.write_bytes(file.read_bytes()[:-40])
    assert fetch()[0].edges.equals(first.edges)


def test_each_thread_has_its_own_record_whatever_was_asked_before():
    graph, start = graph_of(NETWORK), threading.Barrier(4)
    asks = [graph.edges, graph.types, graph.parents, lambda _: graph.background()]

    def queries(ask):
        start.wait()
        with graph.recording() as record:
            ask([EX + "g1"])
        return record.queries

    with ThreadPoolExecutor(4) as pool:
        first, second = (list(pool.map(queries, asks)) for _ in range(2))
    assert first == second
    assert ["neighbours" in record for record in first] == [True, False, False, False]
    assert ["parents" in record for record in first] == [False, False, True, False]


@pytest.mark.slow
def test_another_process_loads_beside_a_graph_that_allows_writers(store, tmp_path):
    more = trig_file(tmp_path / "b.trig", ":three { :lone :binds :g1 }")
    with kgsparql.open_store(store) as graph:
        graph.allow_writers()
        version, size = graph.version, len(graph.background().edges)
        with graph.recording():
            graph.edges([EX + "g1"])
            process = spawn("load", more, "--store", store)
            said = process.communicate()[1]
            assert process.returncode == 0, said
            with pytest.raises(GraphChangedError):
                graph.edges([EX + "g1"])
        assert graph.version != version and len(graph.background().edges) == size + 1


def test_the_version_follows_the_files_the_profile_and_the_lens(tmp_path):
    file, lens = trig_file(tmp_path / "a.trig", NETWORK), tmp_path / "lens.csv"
    lens.write_text(f"{EX}g1,{EX}lone\n")
    choices = [{}, {"profile": "biolink"}, {"lens": lens}]
    versions = [kgsparql.open_graph(file, **options).version for options in choices]
    assert kgsparql.open_graph(file).version == versions[0]
    trig_file(file, ":g { :a :p :b }")
    assert len({*versions, kgsparql.open_graph(file).version}) == 4


def test_a_cache_that_another_process_has_locked_is_kept(store, monkeypatch):
    monkeypatch.setattr(cache, "LOCK_WAIT_SECONDS", 0)
    with kgsparql.open_store(store) as graph:
        graph.edges([EX + "g1"])
        (file,) = (store.parent / "cache" / "answers").glob("*.sqlite")
        other = sqlite3.connect(file, isolation_level=None)
        other.execute("BEGIN EXCLUSIVE")
        assert short(graph.edges([EX + "process"])["neighbour"].cat.categories) == [
            "alias",
            "pathway",
        ]
        other.close()
        assert file.exists()


def test_a_member_remembers_only_so_much(monkeypatch):
    monkeypatch.setattr(member, "REMEMBERED_ANSWERS", 10)
    monkeypatch.setattr(member, "REMEMBERED_VALUES", 10)
    graph = graph_of(NETWORK)
    for number in range(30):
        assert not graph.having(f"{EX}p{number}") and not graph.types([f"{EX}c{number}"])
    memory = graph.members[0]._memory
    assert len(memory.tables) == 10 and sum(map(len, memory.values.values())) <= 11


def test_values_and_names_are_those_of_the_whole_group():
    graph = graph_of(
        """:g { :a owl:sameAs :b ; rdfs:label "A" ; :route "oral" ; umls:hasSTY sty:T047 .
        :b rdfs:label "B" ; skos:altLabel "Bee", "Biene"@de ; :route "00731", :c .
        :X_0012 rdfs:label "Is_Made_Of" }"""
    )
    assert graph.values([EX + "a"], EX + "route") == {EX + "a": ("00731", EX + "c", "oral")}
    assert graph.having(EX + "route", "00731") == graph.having(EX + "route") == {EX + "a"}
    assert graph.synonyms([EX + "a"]) == {EX + "a": ("B", "Bee")}
    assert graph.diseases() == {EX + "a"} and graph.drugs() == set()
    codes = [EX + "X_0012", EX + "hasTarget", "http://purl.obolibrary.org/obo/NCIT_R116"]
    names = ["is made of", "has target", "may have associated disease"]
    assert graph.predicate_names(codes) == dict(zip(codes, names, strict=True))


def test_errors_carry_their_choices_and_suggestions():
    graph = graph_of(
        """:g { cui:C0020179 rdfs:label "Huntington disease" ; umls:hasSTY sty:T047 .
        :pathway rdfs:label "Huntington disease" ; umls:hasSTY sty:T044 .
        :gene rdfs:label "Huntingtin" ; umls:hasSTY sty:T028 }"""
    )
    disease = Match("UMLS:C0020179", "Huntington disease")
    assert graph.find("Huntington's disease", "disease").endswith("C0020179")
    with pytest.raises(AmbiguousConceptError) as caught:
        graph.find("Huntington disease")
    assert disease in caught.value.choices and "lens" not in str(caught.value)
    with pytest.raises(WrongKindError) as caught:
        graph.find("Huntingtin", "disease")
    assert caught.value.types == ("Gene or Genome",)
    mention = Mention("Huntingten")
    error = graph.failure(mention, graph.resolve([mention], "disease"), "disease")
    assert error.suggestions == (disease,)


def test_a_chain_of_subtypes_is_refused_after_a_few_levels():
    graph = graph_of("".join(f":g {{ :c{n + 1} rdfs:subClassOf :c{n} }}" for n in range(6000)))
    with pytest.raises(InputError, match="over 60 levels"):
        graph.subtypes(EX + "c0")
    assert len(graph.subtypes(EX + "c5990")) == 10


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("", "links no candidate drug to a gene"),
        (":drug :inhibits <http://purl.uniprot.org/uniprot/P1>", "NCBIGene .* UniProtKB"),
        (":drug :inhibits gene:2", "no network of genes links them"),
        (":drug :inhibits gene:2 . gene:2 :binds gene:3 . gene:3 :binds gene:1", "^$"),
        (":drug :inhibits gene:1", "^$"),
    ],
)
def test_the_graph_says_why_no_drug_reaches_a_gene(more, reason):

    genes = "".join(f"gene:{n} umls:hasSTY sty:T028 . " for n in (1, 2, 3))
    prefix = "@prefix gene: <http://identifiers.org/ncbigene/> ."
    graph = graph_of(f"{prefix} :g {{ {genes} :disease :p gene:1 . :drug :p :x . {more} }}")
    subgraph = graph.gather(Ends([EX + "drug"], [EX + "disease"]), Needs(background=True))
    assert re.search(reason, graph.disconnection(subgraph, [EX + "drug"], EX + "disease"))
