"""The paper's own graph, features and scores."""

import pandas as pd
import pyshacl
import pytest
import rdflib

import kgsparql
from kgsparql.errors import ModelError
from tests.support import REPODB, ROOT, cli, shared


@pytest.fixture
def adpkd(tmp_path):
    cli("load", shared("graphs/adpkd.nq.gz"), "--store", tmp_path / "store")
    return ["--store", tmp_path / "store"]


def rank_table_3(graph, model, file, *more):
    candidates = shared("paper/adpkd-candidates.csv")
    cli("rank", "C0085413", *graph, "--model", model, "--candidates", candidates, "-o", file, *more)
    return pd.read_csv(file)


def test_the_features_are_the_papers_before_and_after_a_write_back(adpkd, authors_model, tmp_path):
    wanted = shared("paper/adpkd-features.csv")
    pd.read_csv(wanted)[["drug", "disease"]].to_csv(tmp_path / "pairs.csv", index=False)
    for _ in range(2):
        cli("features", *adpkd, "--pairs", tmp_path / "pairs.csv", "-o", tmp_path / "f.csv")
        assert (tmp_path / "f.csv").read_text() == wanted.read_text()
        rank_table_3(adpkd, authors_model, tmp_path / "r.csv", "--write-back")


def test_the_ranking_is_the_papers(adpkd, authors_model, tmp_path):
    table = rank_table_3(adpkd, authors_model, tmp_path / "r.csv")
    both = table.merge(pd.read_csv(shared("paper/adpkd-scores.csv")), on="drug")
    assert len(both) == 21
    assert both["score_x"].corr(both["score_y"], method="spearman") >= 0.95
    scored = table.dropna(subset="score")
    assert scored["drug_name"].iloc[[0, -1]].tolist() == ["mozavaptan", "sorafenib"]
    assert (scored["predicted_class"] == "Approved").equals(scored["score"] > 0.5)
    assert table.tail(3)[["drug_name", "note"]].to_numpy().tolist() == [
        [name, "not in the graph"] for name in ("S3I-201", "Teriflunomide", "Genz-123346")
    ]


@pytest.mark.parametrize("lens", ["C1174836,C1831731", "SKI-606\tbosutinib"])
def test_a_lens_gives_the_papers_21_drugs(adpkd, authors_model, tmp_path, lens):
    (tmp_path / "lens.txt").write_text(lens + "\n")
    table = rank_table_3(adpkd, authors_model, tmp_path / "r.csv", "--lens", tmp_path / "lens.txt")
    wanted = pd.read_csv(shared("paper/adpkd-scores.csv"))["drug"]
    assert set(table.dropna(subset="score")["drug"]) == set(wanted)
    notes = table.set_index("drug")["note"]
    assert "UMLS:C1831731" in notes["UMLS:C1174836"]
    assert notes["UMLS:C1831731"] == "merged with UMLS:C1174836"


def test_the_papers_winner_rests_on_the_rat(authors_model):
    graph = kgsparql.open_graph(shared("graphs/adpkd.nq.gz"))
    options = kgsparql.Options(candidates=["mozavaptan"])
    ranking = kgsparql.rank(graph, "C0085413", kgsparql.load_model(authors_model), options)
    ((piece,),) = ranking.evidence.values()
    assert ranking.concepts[piece.via[0]].name == "rattus norvegicus"
    assert piece.fall == ranking.table["score"][0]
    assert all(edge.sources for edge in piece.edges)


def test_a_model_is_refused_on_a_graph_with_other_types(authors_model):
    with pytest.raises(ModelError, match="graph unlike this one"):
        kgsparql.rank(kgsparql.open_example(), "ADPKD", kgsparql.load_model(authors_model))
    cli("rank", "ADPKD", "--example", "--model", authors_model, "--allow-mismatch")


@pytest.mark.slow
def test_the_authors_model_is_refused_on_the_open_graph(open_store, authors_model, tmp_path):
    (tmp_path / "one.txt").write_text("DB01235\n")
    for more in ([], ["--candidates", tmp_path / "one.txt"]):
        arguments = ["rank", "C0030567", "--store", open_store, "--model", authors_model, *more]
        assert "graph unlike this one" in cli(*arguments, status=1).stderr


@pytest.mark.slow
def test_the_main_job_on_the_open_graph(tmp_path):
    store, export = tmp_path / "store", tmp_path / "out.ttl"
    cli("load", shared("graphs/open-graph.nq.gz"), "--store", store)
    result = cli(
        *("rank", "C0030567", "--store", store, "--reference", shared(REPODB), "--method", "paper"),
        *("--write-back", "-o", export, "-o", tmp_path / "out.csv"),
    )
    assert "1,131 withdrawn or suspended; 392 duplicate" in result.stderr
    shapes = str(ROOT / "ontologies" / "shapes.ttl")
    conforms, _, report = pyshacl.validate(rdflib.Graph().parse(export), shacl_graph=shapes)
    assert conforms, report
    scored = pd.read_csv(tmp_path / "out.csv").dropna(subset="score")
    with kgsparql.open_store(store) as graph:
        stored = kgsparql.query(graph, "predictions").dropna(subset="score")
    assert sorted(stored["score"]) == pytest.approx(sorted(scored["score"]), abs=1e-6)
