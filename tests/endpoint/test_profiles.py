"""Each profile reads the example from a loopback server that holds it in that graph's shape."""

import re
from contextlib import ExitStack

import pytest

import kgsparql
from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.vocabulary import BIOLINK
from kgsparql.errors import InputError
from kgsparql.graph import profile_file as profile_file_module
from kgsparql.graph.endpoint import Endpoint
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.profile_file import load_profile, shipped_profiles
from kgsparql.graph.queries import code_of
from kgsparql.graph.treatments import stated_treatments
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint import shapes
from tests.endpoint.graphs import REFERENCE, edge_set
from tests.endpoint.proxy import proxy_for
from tests.graphs import graph_of
from tests.support import cli

PROFILES = ["biolink", "wikidata", "biohealth"]
KINDS = ["store", "oxigraph", pytest.param("virtuoso", marks=pytest.mark.slow)]
PAPER = ["--reference", REFERENCE, "--classifier", "naive-bayes"]


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """Gives a server of some kind with the data in some shape, and starts each only once."""
    started = {}

    def get(shape, kind="oxigraph"):
        if (shape, kind) not in started:
            folder = tmp_path_factory.mktemp(shape)
            file = getattr(shapes, shape)(folder / "graph.nt")
            started[shape, kind] = stack.enter_context(getattr(servers, kind)(folder / kind, file))
        return started[shape, kind]

    with ExitStack() as stack:
        yield get


@pytest.fixture
def opened(serve, tmp_path):
    def get(name, kind):
        if kind == "store":
            kgsparql.load([getattr(shapes, name)(tmp_path / "graph.nt")], store=tmp_path / "store")
            return kgsparql.open_store(tmp_path / "store", profile=name)
        server = serve(name, kind)
        return kgsparql.open_endpoint(server.url, update_url=server.update_url, profile=name)

    return get


@pytest.fixture(scope="module")
def paper_model(tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "paper.model"
    cli("train", "--example", *PAPER, "-o", file)
    return file


def profile_file(folder, text):
    (folder / "own.toml").write_text(text)
    return folder / "own.toml"


def rejects_graph(request, forward):
    """As Blazegraph does where it holds plain triples."""
    trace = b"SPARQL-QUERY: queryStr=\njava.util.concurrent.ExecutionException: "
    cause = b"com.bigdata.rdf.sparql.ast.QuadsOperationInTriplesModeException"
    return faults.Reply(500, {}, trace + cause) if "GRAPH" in request.text else forward()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_reads_the_same_links_names_and_types(opened, name, kind):
    graph = opened(name, kind)
    named = graph.runner.values("concepts-by-text", shapes.NAMES.values(), *graph.profile.labels)
    found = set().union(*named.values())
    assert len(found) == len(shapes.NAMES)
    subgraph, names = graph.gather(Ends(found), Needs(types=True)), graph.names(found)
    links = {(names[c], names[n]) for c, _, n, outgoing, _ in edge_set(subgraph) if outgoing}
    assert links == {(shapes.NAMES[s], shapes.NAMES[o]) for s, _, o in shapes.EDGES}
    assert links == {
        (names[n], names[c]) for c, _, n, outgoing, _ in edge_set(subgraph) if not outgoing
    }

    disease = graph.find("C0085413")
    drug = graph.resolve([Mention("DB00331", "Metformin")]).found.popitem()[1]
    assert (subgraph.types[drug], subgraph.types[disease]) == (
        ("Pharmacologic Substance",),
        ("Disease or Syndrome",),
    )
    assert graph.type_census()["Gene or Genome"] > 0
    assert stated_treatments(graph).empty

    parents = graph.parents(found)
    hierarchy = {(s, o) for s, p, o in shapes.EDGES if p.endswith("subClassOf")}
    assert sum(map(len, parents.values())) == len(hierarchy)
    assert disease in graph.subtypes(parents[disease][0])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_predictions_are_no_edges_under_any_graph_name(opened, kind):
    graph = opened("biolink", kind)
    ranking = kgsparql.rank(
        graph,
        "C0085413",
        kgsparql.train(graph, REFERENCE, kgsparql.Settings(classifier="naive-bayes")),
        kgsparql.Options(top=5, evidence=1),
    )
    concepts = list(ranking.iris.values())
    before = edge_set(graph.edges(concepts))
    run = kgsparql.write_back(ranking, graph)
    triples = list(
        graph.members[0].backend.query(f"CONSTRUCT {{?s ?p ?o}} {{ GRAPH <{run}> {{?s ?p ?o}} }}")
    )
    kgsparql.delete_run(graph, run)
    graph.members[0].backend.replace_graph("http://example.org/innocent", triples)
    graph = kgsparql.KnowledgeGraph(graph.members[0].backend, profile=graph.profile, refresh=True)
    assert edge_set(graph.edges(concepts)) == before
    assert stated_treatments(graph).empty
    graph.members[0].backend.replace_graph("http://example.org/innocent", [])


def test_an_asserted_association_outlasts_a_negated_one(tmp_path):
    (tmp_path / "graph.ttl").write_text(
        f"""@prefix b: <{BIOLINK}> . @prefix : <http://example.org/> .
        :drug b:treats :disease .
        [ b:subject :drug ; b:predicate b:treats ; b:object :disease ; b:negated true ] .
        [ b:subject :drug ; b:predicate b:treats ; b:object :disease ] ."""
    )
    graph = kgsparql.open_graph(tmp_path / "graph.ttl", profile="biolink")
    assert len(stated_treatments(graph)) == 1
    assert len(graph.edges(["http://example.org/drug"])) == 1


def test_wikidata_ranks_on_a_server_that_rejects_named_graphs(serve, tmp_path):
    with proxy_for(serve("wikidata")) as proxy:
        proxy.fault = rejects_graph
        assert "--profile wikidata" in cli("inspect", "--endpoint", proxy.url).stdout
        graph = ["--endpoint", proxy.url, "--profile", "wikidata"]
        cli("rank", "DOID:898", *graph, *PAPER, "-o", tmp_path / "ranking.csv")
    assert "DRUGBANK:DB06212,Tolvaptan,UMLS:C0085413" in (tmp_path / "ranking.csv").read_text()


def test_a_name_selects_the_profile_and_its_address(serve, tmp_path, monkeypatch):
    for file in profile_file_module._FOLDER.glob("*.toml"):
        local = f'endpoint = "{serve("wikidata").url}"'
        (tmp_path / file.name).write_text(re.sub("(?m)^endpoint = .*", local, file.read_text()))
    monkeypatch.setattr(profile_file_module, "_FOLDER", tmp_path)
    graph = kgsparql.open_endpoint("wikidata")
    assert (graph.profile_name, graph.title) == ("wikidata", serve("wikidata").url)
    assert graph.find("DOID:898").startswith(shapes.WD)


@pytest.mark.parametrize("name", shipped_profiles())
def test_no_query_about_the_graph_has_exists(name):
    """QLever works out the inside of EXISTS for the whole graph, whatever is bound outside."""
    queries = load_profile(name).queries
    having = {key for key in queries if "EXISTS" in code_of(queries[key].text).upper()}
    assert all(key.startswith(("run", "prediction")) for key in having), having


def test_a_graphs_own_treatments_run_from_drug_to_disease():
    graph = graph_of(
        """:g { :a :rev_indication :x . :x :indication :b . :b :indication :x .
        :x biolink:in_clinical_trials_for :a, :c . :x :NEG_TREATS :d . :x umls:hasSTY sty:T121 }"""
    )
    assert stated_treatments(graph).map(local_name).to_numpy().tolist() == [
        ["x", "a", "Approved"],
        ["x", "b", "Approved"],
        ["x", "c", "Trial"],
    ]


def test_types_come_from_a_second_endpoint_which_gets_no_credentials(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("KGSPARQL_TOKEN", "for-the-first")
    with proxy_for(serve("medgen")) as medgen:
        text = f'extends = "wikidata"\ntypes_endpoint = "{medgen.url}"\ntypes_profile = "medgen"'
        graph = kgsparql.open_endpoint(serve("wikidata").url, profile=profile_file(tmp_path, text))
        cancer = next(c for c, kind in shapes.TYPES.items() if kind == "T191" and "/umls/" in c)
        item, drug = graph.find(cancer), graph.find("DB00331")
        assert graph.types([item, drug]) == {
            item: ("Neoplastic Process",),
            drug: ("Pharmacologic Substance",),
        }
    assert not any("Authorization" in request.headers for request in medgen.requests)


def test_medgen_is_enough_to_name_the_second_endpoint(tmp_path):
    profile = load_profile(profile_file(tmp_path, 'types_endpoint = "medgen"'))
    assert load_profile(profile.types_profile).endpoint == profile.types_endpoint != ""


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (None, "There is no file"),
        ("SELECT ?value ?concept { VALUES ?concept { ?_concepts_iri } }", "select .concept .value"),
        ("SELECT ?concept ?value { ?concept a ?value }", "same batch"),
        ("SELECT ?concept ?value { VALUES ?concept { ?_concepts_iri } } LIMIT 9", "lose rows"),
    ],
)
def test_a_query_that_cannot_stand_in_is_refused(tmp_path, query, cause):
    if query:
        (tmp_path / "types.rq").write_text(query)
    with pytest.raises(InputError, match=cause):
        load_profile(profile_file(tmp_path, '[queries]\ntypes = "types.rq"'))


def test_a_misspelt_type_is_refused(tmp_path):
    with pytest.raises(InputError, match="no UMLS type"):
        load_profile(profile_file(tmp_path, '[classes]\n"biolink:Gene" = "T28"'))


def test_types_come_from_a_file(serve, tmp_path):
    (tmp_path / "types.csv").write_text("identifier,type\nC0085413,T019\n")
    profile = profile_file(tmp_path, 'extends = "wikidata"\ntypes_file = "types.csv"')
    graph = kgsparql.open_endpoint(serve("wikidata").url, profile=profile)
    assert list(graph.types([graph.find("C0085413")]).values()) == [("Congenital Abnormality",)]


def test_a_profile_restricts_sources_and_predicates(server, tmp_path):
    def read(text):
        graph = kgsparql.open_endpoint(server.url, profile=profile_file(tmp_path, text))
        return edge_set(graph.edges([shapes.DISEASE, shapes.DRUG]))

    everything = read("")
    _, predicate, _, _, source = min(everything)
    assert read(f'not_sources = ["{source}"]') == {e for e in everything if e[4] != source}
    assert read(f'edges = ["{predicate}"]') == {e for e in everything if e[1] == predicate}


@pytest.mark.slow
def test_a_default_graph_beside_named_graphs_is_read(files, tmp_path):
    extra = tmp_path / "extra.nt"
    extra.write_text(f"<{shapes.DRUG}> <{BIOLINK}affects> <http://example.org/extra> .\n")
    expected = edge_set(kgsparql.open_example().edges([shapes.DRUG]))
    expected.add((shapes.DRUG, BIOLINK + "affects", "http://example.org/extra", True, ""))
    for union in (True, False):
        with servers.oxigraph(tmp_path / str(union), *files, extra, union=union) as server:
            graph = kgsparql.KnowledgeGraph(Endpoint(server.url))
            assert edge_set(graph.edges([shapes.DRUG])) == expected


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.slow
def test_inspect_names_the_profile_and_then_the_coverage(serve, name):
    assert f"Add --profile {name}." in cli("inspect", *serve(name).options).stdout
    said = cli("inspect", *serve(name).options, "--profile", name, "--reference", REFERENCE).stdout
    assert re.search(r"Approved pairs +(\d+) of \1 ", said) and "The graph will work" in said
    assert "Disease or Syndrome" in said and "UMLS" in said


@pytest.mark.parametrize(("shape", "profile"), [("wikidata", "biolink"), ("biolink", "wikidata")])
@pytest.mark.slow
def test_a_wrong_profile_gives_advice_and_no_ranking(serve, shape, profile, paper_model):
    for training in (PAPER, ["--model", paper_model]):
        command = ["rank", "C0085413", *serve(shape).options, "--profile", profile, *training]
        result = cli(*command, status=1)
        assert "inspect" in result.stderr and not result.stdout


def test_inspect_finds_the_row_cap_in_few_requests(virtuoso):
    with proxy_for(virtuoso) as proxy:
        inspection = kgsparql.inspect(kgsparql.open_endpoint(proxy.url))
    assert (inspection.row_cap, inspection.fitting) == (100, "default")
    assert len(proxy.requests) <= 60


def test_inspect_says_what_an_unknown_graph_needs(tmp_path):
    with servers.oxigraph(tmp_path / "empty") as server:
        assert "No concept was found" in cli("inspect", *server.options).stdout
    (tmp_path / "own.ttl").write_text(
        '<a:x> <a:kind> <a:Drug> ; <a:title> "x" .'.replace("a:", "urn:a:")
    )
    said = cli("inspect", "--graph", tmp_path / "own.ttl", "--reference", REFERENCE).stdout
    assert "`types`" in said and "urn:a:kind" in said and "[identifiers]" in said
