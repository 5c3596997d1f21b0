"""One ranker, many requests: what it does once, and what belongs to each request."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import kgsparql
from kgsparql import Ranker, Request, Settings
from kgsparql.errors import Match
from kgsparql.files import bundled, cache_home
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.ranking import preparation
from kgsparql.tables import read_reference
from tests.graphs import trig_file
from tests.support import cli

EXAMPLE = bundled("example") / "graph.trig"
REFERENCE = bundled("example") / "reference.csv"
QUICK = Settings(classifier="naive-bayes")


@pytest.fixture
def calls(monkeypatch):
    """The texts that were resolved, and the ends that were gathered around."""
    resolved, gathered = Counter(), []
    resolve, gather = KnowledgeGraph.resolve, KnowledgeGraph.gather

    def counted(self, mentions, *more):
        mentions = list(mentions)
        resolved.update(mention.text for mention in mentions)
        return resolve(self, mentions, *more)

    def noted(self, ends, needs):
        gathered.append((bool(ends.drugs), bool(ends.diseases)))
        return gather(self, ends, needs)

    monkeypatch.setattr(KnowledgeGraph, "resolve", counted)
    monkeypatch.setattr(KnowledgeGraph, "gather", noted)
    return resolved, gathered


@pytest.mark.slow
def test_a_first_rank_resolves_each_name_once_and_a_second_gathers_no_training_set(calls, tmp_path):
    resolved, gathered = calls
    cli("load", EXAMPLE, "--store", tmp_path / "store")
    arguments = ["rank", "ADPKD", "--store", tmp_path / "store", "--reference", REFERENCE]
    arguments += ["--classifier", "naive-bayes"]
    resolved.clear()
    first = cli(*arguments).stdout
    assert set(resolved.values()) == {1}
    assert gathered == [(True, True), (False, True), (True, False)]
    resolved.clear()
    assert cli(*arguments).stdout == first
    assert resolved == {"ADPKD": 1}
    assert gathered[3:] == [(False, True), (True, False)]


@pytest.mark.slow
def test_a_second_ranker_finds_its_drugs_prepared_unless_the_file_names_foreign_code(
    ranker, calls, monkeypatch, tmp_path
):
    monkeypatch.setattr(preparation, "LONG_LIST", 1)
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    kgsparql.load([EXAMPLE], tmp_path / "store")

    def rank():
        calls[1].clear()
        with kgsparql.open_store(tmp_path / "store") as graph:
            return Ranker(graph, ranker.model).rank("ADPKD", top=3, allow_mismatch=True)

    first, second = rank(), rank()
    assert calls[1] == [(False, True)]
    assert first.table.equals(second.table)
    assert (first.evidence, first.run.queries) == (second.evidence, second.run.queries)
    (file,) = cache_home().glob("pools/*.pool")
    file.write_bytes(f"cos\nmkdir\n(V{tmp_path / 'made'}\ntR.".encode())
    assert rank().table.equals(first.table)
    assert not (tmp_path / "made").exists()


def test_a_prepared_ranker_reads_only_the_disease(ranker, calls):
    ranker.prepare()
    resolved, gathered = calls
    resolved.clear()
    gathered.clear()
    ranker.rank("Acromegaly", top=3)
    assert (resolved, gathered) == ({"Acromegaly": 1}, [(False, True)])


def test_only_a_model_from_elsewhere_is_tested_against_the_graph(monkeypatch, tmp_path):
    tested = []
    monkeypatch.setattr(preparation, "check_suits", lambda model, graph: tested.append(graph))
    graph = kgsparql.open_example()
    model = kgsparql.train(graph, settings=QUICK)
    kgsparql.rank(graph, "ADPKD", model)
    assert not tested
    kgsparql.save_model(model, tmp_path / "m")
    again = Ranker(graph, kgsparql.load_model(tmp_path / "m"))
    again.rank("ADPKD", evidence=0)
    again.rank("Acromegaly", evidence=0)
    assert tested == [graph]


@pytest.mark.slow
def test_eight_threads_give_the_serial_results_each_with_its_own_provenance(ranker):
    names = ["ADPKD", "C0030567", "Acromegaly", "C0036341"]
    options = [kgsparql.Options(top=2, evidence=2, subtypes=subtypes) for subtypes in (False, True)]
    requests = [Request(name, options=chosen) for name in names for chosen in options]
    serial = list(map(ranker.rank, requests))
    shared = Ranker(ranker.graph, ranker.model)
    kgsparql.search(ranker.graph, "kidne")
    with ThreadPoolExecutor(8) as threads:
        together = list(threads.map(shared.rank, requests))
    for one, other in zip(serial, together, strict=True):
        pd.testing.assert_frame_equal(one.table, other.table)
        assert (one.evidence, one.confidence) == (other.evidence, other.confidence)
        assert one.run.queries == other.run.queries
        assert "search" not in other.run.queries
    assert together[0].run.queries != together[2].run.queries


@pytest.mark.slow
def test_a_ranker_follows_a_change_in_its_store(tmp_path):
    kgsparql.load([EXAMPLE], tmp_path / "store")
    with kgsparql.open_store(tmp_path / "store") as graph:
        ranker = Ranker(graph, reference=REFERENCE, settings=QUICK)
        before = ranker.explain("levodopa", "ADPKD").table
        graph.close()
        more = trig_file(tmp_path / "more.trig", ":g { db:DB01235 :p cui:C0085413 }")
        kgsparql.load([more], tmp_path / "store")
        after = ranker.explain("levodopa", "ADPKD")
    assert (before["direct"][0], after.table["direct"][0]) == (0, 1)
    assert any("http://example.org/p" in note for note in after.notes)


def test_unknown_names_cost_a_batch_nothing_else(tmp_path):
    (tmp_path / "list.txt").write_text("ADPKD\nParkinsen disease\nMTOR\nAcromegaly\n")
    table, lost = tmp_path / "out.csv", tmp_path / "lost.csv"
    for asked in (
        ["--diseases", tmp_path / "list.txt"],
        ["ADPKD", "Parkinsen disease", "MTOR", "Acromegaly"],
    ):
        result = cli("rank", *asked, "--example", "-o", table, "--unmapped", lost, status=1)
        assert pd.read_csv(table)["disease"].nunique() == 2
        assert "UMLS:C0030567" in result.stderr
        reasons = pd.read_csv(lost).set_index("text")["reason"]
        assert "did you mean Parkinson disease" in reasons["Parkinsen disease"]
        assert "no disease" in reasons["MTOR"]


def test_errors_carry_their_fields_and_name_no_flag(ranker):
    (failure,) = ranker.rank(["ADPKD", "Parkinsen disease"], evidence=0).failures
    assert Match("UMLS:C0030567", "Parkinson disease") in failure.suggestions
    assert pickle.loads(pickle.dumps(failure)).fields == failure.fields
    with pytest.raises(kgsparql.UsageError, match="`reference=`"):
        kgsparql.train(kgsparql.open_graph(EXAMPLE))


@pytest.mark.slow
def test_precedents_cite_the_reference_set(ranker):
    outcomes = read_reference(REFERENCE).outcomes
    cited = outcomes.assign(source="registry", phase="3", trials="NCT00000001", reason="")
    found = Ranker(ranker.graph, reference=cited).explain("everolimus", "ADPKD", evidence=50)
    precedents = [p.precedent for pieces in found.evidence.values() for p in pieces if p.precedent]
    assert precedents
    for precedent in precedents:
        assert (precedent.source, precedent.trials) == ("registry", ("NCT00000001",))
        assert (precedent.status == "Approved") == precedent.approved
