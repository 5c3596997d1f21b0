"""What holds for a ranking whatever the method."""

import logging

import pandas as pd
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgsparql
from kgsparql import Options, Settings
from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError, ModelError, UnknownConceptError, UnknownConceptsError
from kgsparql.files import bundled
from kgsparql.methods import registry
from kgsparql.ranking.results import COLUMNS
from kgsparql.tables import read_reference
from tests.graphs import graph_of, trig_file
from tests.support import cli

EXAMPLE = bundled("example") / "graph.trig"
REFERENCE = bundled("example") / "reference.csv"
DRUGS = ["tolvaptan", "metformin", "everolimus", "octreotide", "levodopa", "amlodipine"]


@pytest.fixture(scope="module")
def graph():
    return kgsparql.open_example()


@pytest.fixture(scope="module", params=list(registry.METHODS))
def model(graph, request):
    return kgsparql.train(graph, settings=Settings(method=request.param))


def table(graph, model, diseases="ADPKD", **options):
    return kgsparql.rank(graph, diseases, model, Options(evidence=0, **options)).table


def test_the_table_has_the_fixed_columns_and_the_whole_pool(graph, model):
    found = table(graph, model)
    assert tuple(found.columns[: len(COLUMNS)]) == COLUMNS
    assert set(found["drug"]) == set(model.outcomes["drug"])
    scored = found.dropna(subset="score")
    assert scored["score"].is_monotonic_decreasing
    assert scored["score"].between(0, 1).all()
    assert scored["rank"].tolist() == scored["score"].rank(method="min", ascending=False).tolist()
    assert found[found["score"].isna()]["note"].all()
    assert found.set_index("drug_name")["known_status"]["Tolvaptan"] == "Approved"


@settings(max_examples=6)
@given(drugs=st.lists(st.sampled_from(DRUGS), min_size=1, unique=True))
def test_a_score_does_not_depend_on_what_else_is_asked(graph, model, drugs):
    everything = table(graph, model, ["Parkinson disease", "ADPKD"])
    few = table(graph, model, candidates=drugs)
    both = few.merge(everything, on=["drug", "disease"])
    assert len(both) == len(drugs)
    assert both["score_x"].equals(both["score_y"])


def test_every_candidate_keeps_its_row(graph, model):
    found = table(graph, model, candidates=["DB99999", "no such drug", "tolvaptan", "DB06212"])
    assert found["drug"].tolist() == [
        "DRUGBANK:DB06212",
        "DRUGBANK:DB99999",
        "no such drug",
        "tolvaptan",
    ]
    assert found["score"].notna().tolist() == [True, False, False, False]
    assert found["note"][1] == "not in the graph"
    assert found["note"][3].startswith("the same concept as Tolvaptan")


def test_top_and_new_only(graph, model):
    whole, new = table(graph, model), table(graph, model, new_only=True, top=3)
    assert new["drug"].tolist() == whole[whole["known_status"] != "Approved"]["drug"][:3].tolist()
    assert new["rank"][0] == 1


def test_a_blocked_concept_is_in_no_path(graph, model):
    def used(**options):
        ranking = kgsparql.rank(
            graph, "ADPKD", model, Options(["tolvaptan"], evidence=99, **options)
        )
        (pieces,) = ranking.evidence.values()
        return {ranking.concepts[iri].name for piece in pieces for iri in piece.via}

    assert "AVPR2" in used()
    assert "AVPR2" not in used(block=["AVPR2"])


def test_warnings_use_the_graphs_words(graph, model):
    found = table(graph, model, "Parkinson disease", candidates=["haloperidol"])
    assert "contraindication" in found["warning"][0]
    found = table(graph, model, "Hyperprolactinemia", candidates=["risperidone"])
    assert "side effect" in found["warning"][0]


def test_an_unknown_disease_is_an_error(graph, model):
    with pytest.raises(UnknownConceptError, match="C9999999"):
        table(graph, model, "C9999999")
    with pytest.raises(UnknownConceptsError, match="2 diseases") as raised:
        table(graph, model, ["C9999999", "C9999998"])
    assert [error.text for error in raised.value.errors] == ["C9999999", "C9999998"]


def test_a_model_is_refused_on_a_graph_that_lost_its_sources(model):
    quads = [q for q in ox.parse(path=EXAMPLE) if "ncbigene" not in q.object.value]
    poorer = graph_of(":g {" + "".join(f"{quad.triple} ." for quad in quads) + "}")
    with pytest.raises(ModelError, match="agree only"):
        table(poorer, model, "C0085413")


def test_training_is_seeded_reused_and_never_stale(graph, tmp_path, caplog):
    caplog.set_level(logging.INFO, "kgsparql")
    paper = Settings(classifier="logistic-regression", seed=11)
    first = kgsparql.train(graph, REFERENCE, paper)
    assert "Using the model" not in caplog.text
    assert table(graph, kgsparql.train(graph, REFERENCE, paper)).equals(table(graph, first))
    assert "Using the model" in caplog.text
    more = trig_file(tmp_path / "more.trig", ":g { db:DB06212 :p cui:C0085413 }")
    assert (
        kgsparql.train(kgsparql.open_graph([EXAMPLE, more]), REFERENCE, paper).checksum
        != first.checksum
    )


def test_a_pair_can_be_left_out(graph, model):
    chosen = Settings(method=model.scorer.method, without=[("tolvaptan", "ADPKD")])
    without = kgsparql.train(graph, settings=chosen)
    assert without.training.approved == model.training.approved - 1
    with pytest.raises(InputError, match="no training pair"):
        kgsparql.train(graph, settings=Settings(without=[("levodopa", "ADPKD")]))


def test_treatment_edges_serve_as_the_reference_set_where_there_is_none(graph, tmp_path):
    outcomes = kgsparql.train(graph).outcomes
    approved = outcomes[outcomes["status"] == "Approved"]
    edges = [
        f"db:{drug[9:]} biolink:treats cui:{disease[5:]} ."
        if row % 2
        else f"cui:{disease[5:]} biolink:treated_by db:{drug[9:]} ."
        for row, (drug, disease) in enumerate(
            zip(approved["drug"], approved["disease"], strict=True)
        )
    ]
    treats = trig_file(tmp_path / "treats.trig", ":t {" + "".join(edges) + "}")
    own = kgsparql.train(kgsparql.open_graph([EXAMPLE, treats]))
    assert own.training.reference == "the graph's treatment edges"
    assert set(map(compact, own.outcomes["drug"])) == set(approved["drug"])
    statuses = table(kgsparql.open_graph([EXAMPLE, treats]), own)["known_status"]
    assert set(statuses) == {"", "Treatment in the graph"}
    assert "--reference" in cli("rank", "ADPKD", "--graph", EXAMPLE, status=2).stderr


def test_a_feature_table_trains_the_model_that_its_graph_does(graph, tmp_path):
    cli("features", "--example", "--pairs", REFERENCE, "-o", tmp_path / "f.csv")
    cli(
        "train",
        "--features",
        tmp_path / "f.csv",
        "--classifier",
        "naive-bayes",
        "-o",
        tmp_path / "m",
    )
    from_table = table(graph, kgsparql.load_model(tmp_path / "m"))
    from_graph = table(graph, kgsparql.train(graph, settings=Settings(classifier="naive-bayes")))
    pd.testing.assert_series_equal(from_table["score"], from_graph["score"], atol=1e-5)


def test_a_gene_among_the_candidates_gets_no_score(graph, model):
    found = table(graph, model, candidates=["tolvaptan", "AVPR2"])
    assert found["score"].notna().tolist() == [True, False]
    assert found["note"][1] == "no drug, by its semantic type"


def test_swapped_reference_columns_are_refused(graph):
    swapped = read_reference(REFERENCE).outcomes.rename(
        columns={"drug": "disease", "disease": "drug"}
    )
    with pytest.raises(InputError, match="swapped"):
        kgsparql.train(graph, swapped[["drug", "disease", "status"]])


def test_a_lens_that_renames_a_precedent_needs_a_new_model(graph):
    lensed = kgsparql.open_example(
        lens=pd.DataFrame([["C0030567", "C0000001"]], columns=["a", "b"])
    )
    with pytest.raises(ModelError, match="a lens or another spelling"):
        table(lensed, kgsparql.train(graph), "Parkinson disease")


def test_a_disease_found_by_name_keeps_its_known_outcomes(graph):
    outcomes = read_reference(REFERENCE).outcomes
    outcomes["disease"] = outcomes["disease"].replace("UMLS:C0030567", "MONDO:0005180")
    model = kgsparql.train(graph, outcomes, Settings(classifier="naive-bayes"))
    found = table(graph, model, "Parkinson disease", candidates=["levodopa"])
    assert found["known_status"][0] == "Approved"


def test_exports_name_no_folder(tmp_path):
    cli("load", EXAMPLE, "--store", tmp_path / "store")
    files = [tmp_path / name for name in ("out.ttl", "out.json")]
    arguments = ["--store", tmp_path / "store", "--reference", REFERENCE, "--classifier", "cart"]
    cli("rank", "ADPKD", *arguments, "-o", files[0], "-o", files[1])
    for file in files:
        assert str(tmp_path) not in file.read_text()
        assert str(EXAMPLE.parent) not in file.read_text()
