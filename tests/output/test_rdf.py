import gzip
import re
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from nanopub import Nanopub
from rdflib import PROV, RDF, RDFS, SKOS, VOID, Literal, Namespace, URIRef

import kgsparql
from kgsparql import output
from kgsparql.concepts import vocabulary
from kgsparql.errors import UsageError
from kgsparql.files import bundled
from kgsparql.graph.profile_file import load_profile, shipped_profiles
from kgsparql.graph.source_list import Source
from tests.output import hostile
from tests.support import ROOT, cli, spawn

# nanopub, and rdflib's own parsers, call names that rdflib has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

KGS, BIOLINK = Namespace(vocabulary.KGS), Namespace(vocabulary.BIOLINK)
MLS = Namespace("http://www.w3.org/ns/mls#")
FORMATS = [".ttl", ".trig", ".nt", ".nq", ".jsonld", ".nanopub.trig"]


@pytest.fixture(scope="module")
def exports(tmp_path_factory, ranking):
    folder = tmp_path_factory.mktemp("exports")
    files = {name: folder / f"out{name}" for name in [*FORMATS, ".kgx"]}
    for file in files.values():
        output.write(ranking, file)
    return files


@pytest.fixture(scope="module")
def dataset(ranking):
    return output.to_rdf(ranking)


def run_of(ranking, **options):
    return str(output.to_rdf(ranking, **options).value(predicate=RDF.type, object=KGS.Run))


def scored(ranking):
    return ranking.table.dropna(subset="score")


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_gives_the_ranking_back(exports, ranking, extension):
    found = kgsparql.query(kgsparql.open_graph(exports[extension]), "predictions")
    expected = scored(ranking)
    assert found["drug"].tolist() == [ranking.iris[drug] for drug in expected["drug"]]
    assert found["drug_name"].tolist() == expected["drug_name"].tolist()
    assert found["rank"].tolist() == expected["rank"].tolist()
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-15)
    provenance = found[["software", "method", "seed", "reference", "graph"]].drop_duplicates()
    model, run = ranking.model, ranking.run
    assert provenance.to_numpy().tolist() == [
        [run.software, model.scorer.method, 0, "reference.csv", run.graph]
    ]


@pytest.mark.parametrize("extension", FORMATS[:-1])
def test_rdflib_reads_the_same_triples_from_every_format(exports, dataset, extension):
    parsed = rdflib.Dataset(default_union=True)
    parsed.parse(exports[extension])
    read, made = ({(s, p, o.toPython()) for s, p, o, _ in one.quads()} for one in (parsed, dataset))
    assert read == made


def test_the_shapes_hold_in_other_tools_too(ranking, tmp_path):
    """rdflib's Turtle parser respells very small decimals."""
    output.write(replace(ranking, table=ranking.table[:2].assign(score=1e-9)), tmp_path / "a.ttl")
    shapes = str(bundled("ontologies") / "shapes.ttl")
    conforms, _, report = pyshacl.validate(str(tmp_path / "a.ttl"), shacl_graph=shapes)
    assert conforms, report


def test_a_prediction_is_a_biolink_association_with_evidence(dataset, ranking):
    row = ranking.table[ranking.table["drug_name"] == hostile.DRUG].iloc[0]
    drug = URIRef("https://go.drugbank.com/drugs/DB00872")
    prediction = dataset.value(predicate=RDF.subject, object=drug)
    assert dataset.value(prediction, RDF.predicate) == BIOLINK.treats
    assert dataset.value(prediction, BIOLINK.knowledge_level) == Literal("prediction")
    assert dataset.value(drug, SKOS.exactMatch) == URIRef("http://identifiers.org/drugbank/DB00872")
    pieces = ranking.evidence[row["drug"], row["disease"]]
    assert len(set(dataset.objects(prediction, BIOLINK.has_evidence))) == len(pieces) > 0
    sources = dataset.objects(prediction, BIOLINK.has_evidence / KGS.statement / KGS.source)
    assert set(map(str, sources)) == {s for p in pieces for e in p.edges for s in e.sources}
    used = set(dataset.objects(prediction, PROV.wasGeneratedBy / PROV.used / RDF.type))
    assert {MLS.Model, VOID.Dataset, KGS.Query} <= used
    unscored = dataset.subjects(RDF.type, KGS.UnscoredCandidate)
    assert "Triptolide" in {str(dataset.value(one, KGS.drugName)) for one in unscored}


def test_the_evaluation_and_licences_are_described(ranking):
    rows = [("disease", "approval-count", "recall@50", 0.25, 0.5)]
    evaluation = pd.DataFrame(rows, columns=["split", "model", "metric", "mean", "sd"])
    sources = (Source("urn:a", "a", licence="CC0 1.0"), Source("urn:b", "b", licence="urn:cc"))
    dataset = output.to_rdf(
        replace(
            ranking,
            model=replace(ranking.model, evaluation=evaluation),
            run=replace(ranking.run, sources=sources),
        )
    )
    result = dataset.value(predicate=RDF.type, object=MLS.ModelEvaluation)
    assert float(dataset.value(result, MLS.hasValue)) == 0.25
    assert str(dataset.value(result, MLS.specifiedBy / rdflib.DCTERMS.title)) == "recall@50"
    licences = dataset.objects(None, rdflib.DCTERMS.license)
    titles = {str(dataset.value(one, rdflib.DCTERMS.title, default=one)) for one in licences}
    assert titles == {"CC0 1.0", "urn:cc"}


@pytest.mark.parametrize("extension", FORMATS)
def test_exports_state_nothing_about_the_graph(exports, extension):
    profiles = [load_profile(name) for name in shipped_profiles()]
    quads = list(ox.parse(path=exports[extension]))
    for predicate in {q.predicate.value for q in quads if not isinstance(q.object, ox.Literal)}:
        assert not any(profile.is_edge(predicate) for profile in profiles), predicate
    foreign = {q.predicate.value for q in quads if not q.subject.value.startswith(vocabulary.BASE)}
    assert foreign == {str(SKOS.exactMatch), str(KGS.standardIdentifier)}
    names = {name for profile in profiles for name in (*profile.labels, *profile.synonyms)}
    assert names.isdisjoint(q.predicate.value for q in quads)


@pytest.mark.parametrize("extension", [*FORMATS, ".kgx"])
def test_loading_an_export_changes_nothing(
    exports, extension, hostile_file, rank_candidates, ranking
):
    file = exports[extension]
    files = sorted(file.iterdir()) if file.is_dir() else [file]
    graph = kgsparql.open_graph([hostile_file, *files])
    again = rank_candidates(graph)
    pd.testing.assert_frame_equal(again.table, ranking.table)
    assert (again.iris, again.concepts) == (ranking.iris, ranking.concepts)
    assert again.evidence == ranking.evidence
    assert graph.find("Tolvaptan") == graph.find("http://identifiers.org/drugbank/DB06212")
    assert graph.find("Tolvaptan") == ranking.iris["DRUGBANK:DB06212"]


def test_iris_follow_the_results_and_not_the_time(ranking):
    later = replace(ranking.run, ended=ranking.run.ended + timedelta(days=1), graph="/elsewhere")
    other = ranking.table.assign(score=ranking.table["score"] / 2)
    assert run_of(replace(ranking, run=later)) == run_of(ranking)
    assert run_of(replace(ranking, table=other)) != run_of(ranking)
    assert run_of(replace(ranking, evidence={})) != run_of(ranking)


def test_iris_are_equal_between_processes(tmp_path, hostile_file, ranking):
    base = "https://example.org/kg"
    kgsparql.save_model(ranking.model, tmp_path / "model")
    inputs = ["--graph", hostile_file, "--model", tmp_path / "model"]
    inputs += ["--candidates", bundled("example") / "candidates.csv"]
    process = spawn("rank", "ADPKD", *inputs, "--base", base, "-o", tmp_path / "out.nt")
    _, notes = process.communicate()
    assert process.returncode == 0, notes
    subjects = {quad.subject.value for quad in ox.parse(path=tmp_path / "out.nt")}
    assert run_of(ranking, base=base) in subjects
    assert subjects - set(ranking.iris.values()) == {s for s in subjects if s.startswith(base)}


@pytest.mark.parametrize("base", ["", "example.org", "https://example.org/a b", "http://a/>"])
def test_a_base_must_be_an_iri(base):
    with pytest.raises(UsageError, match="isn't an IRI"):
        output.check_base(base)


def test_each_nanopublication_is_valid(exports, ranking):
    everything = rdflib.Dataset()
    everything.parse(exports[".nanopub.trig"], format="trig")
    heads = [g for g in everything.graphs() if g.identifier.endswith("/Head")]
    assert len(heads) == len(scored(ranking))
    for head in heads:
        one = rdflib.Dataset()
        for name in (head.identifier, *head.objects()):
            one.addN((*triple, name) for triple in everything.graph(name))
        publication = Nanopub(rdf=one)
        assert publication.is_valid
        assert len(list(publication.assertion.subjects(RDF.type, KGS.Prediction))) == 1


def test_kgx_tables(exports, ranking):
    nodes, edges = (pd.read_csv(exports[".kgx"] / f"{n}.tsv", sep="\t") for n in ("nodes", "edges"))
    assert edges["subject"].tolist() == scored(ranking)["drug"].tolist()
    assert edges["score"].tolist() == pytest.approx(scored(ranking)["score"].tolist())
    assert set(edges["knowledge_level"]) == {"prediction"}
    assert sorted(nodes["id"]) == sorted({*edges["subject"], *edges["object"]})
    assert set(nodes["provided_by"]) == {"infores:kgsparql"}


@pytest.mark.parametrize("extension", [".ttl", ".nanopub.trig"])
def test_exports_conform_to_the_shapes(exports, ranking, extension, tmp_path):
    packed = tmp_path / f"out{extension}.gz"
    packed.write_bytes(gzip.compress(exports[extension].read_bytes()))
    assert f"Predictions: {len(scored(ranking))}." in cli("validate", packed).stdout


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r'(vocab#score> ")', r"\g<1>7", "row-"),
        ('"prediction"', '"knowledge_assertion"', "knowledge_level"),
        (r".*\n$", "", "cut short"),
        ("vocab#Prediction>", "vocab#Other>", "holds no prediction"),
        (r"\.\n$", "", "isn't valid N-Triples"),
    ],
)
def test_validate_fails_a_damaged_file(ranking, tmp_path, pattern, replacement, message):
    file = tmp_path / "out.nt"
    output.write(replace(ranking, table=ranking.table[:2]), file)
    file.write_text(re.sub(pattern, replacement, file.read_text()))
    assert message in cli("validate", file, status=1).stderr


def test_validate_explains_a_wrong_file(tmp_path):
    assert "Check the path" in cli("validate", tmp_path / "none.ttl", status=1).stderr
    assert ".ttl" in cli("validate", tmp_path / "out.csv", status=2).stderr


def test_every_term_in_use_is_defined():
    defined = rdflib.Graph().parse(bundled("ontologies") / "vocabulary.ttl")
    folders = [ROOT / name for name in ("src", "queries", "ontologies", "docs")]
    kinds = {".py", ".rq", ".ttl", ".toml", ".trig", ".md"}
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in kinds]
    use = re.compile(r'(?:\bkgs:|KGS \+ "|\{KGS\}|kgsparql/vocab#)([A-Za-z]+)')
    used = {name for file in files for name in use.findall(file.read_text())}
    assert "score" in used
    assert {name for name in used if defined.value(KGS[name], RDFS.comment) is None} == set()
