"""The default method on real data: the figures of docs/method.md, and what a clinician expects."""

import shutil
from functools import partial

import pandas as pd
import pytest

import kgsparql
from benchmarks.quality import contenders
from benchmarks.quality.protocol import Benchmark, calibration_error
from benchmarks.quality.untreated import Untreated, recall
from kgsparql.evaluation.metrics import disease_metrics
from kgsparql.graph.needs import Ends
from kgsparql.methods.discovery import DiscoveryScorer
from tests.support import REPODB, shared

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def untreated(fetched_home):
    data = Untreated.read(fetched_home / "store", shared("discovery"))
    pool = DiscoveryScorer.fit(data.subgraph, data.train, seed=0).prepare(data.subgraph, data.drugs)
    return data, pool, pool.score(data.subgraph, data.diseases)


@pytest.fixture(scope="module")
def fetched(fetched_home):
    with kgsparql.open_store(fetched_home / "store") as graph:
        yield graph, kgsparql.train(graph, fetched_home / "reference.csv")


def test_it_finds_designated_drugs_for_diseases_with_no_treated_relative(untreated):
    data, _, found = untreated
    assert recall(data.ranks(found.score, data.diseases)).mean() >= 0.4


def test_strong_lists_find_more_than_weak_ones(untreated):
    data, _, found = untreated
    levels = pd.Series([confidence.level for confidence in found.confidence], data.diseases)
    by_level = recall(data.ranks(found.score, data.diseases)).groupby(levels).mean()
    assert by_level["strong"] >= 1.5 * by_level["weak"]
    assert (levels.value_counts(normalize=True) >= 0.1).sum() == 3


def test_genes_alone_find_designated_drugs(untreated):
    data, pool, _ = untreated
    assert recall(data.from_genes(pool)[0]).mean() >= 0.22


@pytest.mark.parametrize(
    ("drug", "disease", "target", "genes"),
    [("DB01590", "C0041341", "2475", {"7248", "7249"}), ("DB00348", "C0002066", "3242", {"3081"})],
    ids=["everolimus: MTOR to TSC1 or TSC2", "nitisinone: HPD to HGD"],
)
def test_a_known_mechanism_is_shown(untreated, drug, disease, target, genes):
    data, pool, _ = untreated
    iris = [f"http://identifiers.org/drugbank/{drug}"], f"http://identifiers.org/umls/{disease}"
    (pieces,) = pool.explain(data.subgraph, *iris, 5)
    paths = [[iri.rpartition("/")[2] for iri in p.via] for p in pieces if not p.precedent]
    assert any(path[0] == target and path[1] in genes for path in paths)


@pytest.mark.parametrize(
    ("drug", "disease"),
    [
        ("levothyroxine", "hyperthyroidism"),
        ("propylthiouracil", "hypothyroidism"),
        ("DB00030", "hypoglycemia"),
    ],
)
def test_the_drug_of_the_opposite_condition_is_far_down(untreated, fetched_home, drug, disease):
    data, pool, _ = untreated
    with kgsparql.open_store(fetched_home / "store") as graph:
        column, asked = data.drugs.index(graph.find(drug, "drug")), [graph.find(disease, "disease")]
        found = pool.score(graph.gather(Ends(diseases=asked), DiscoveryScorer.needs), asked)
    assert (found.score[0] > found.score[0, column]).sum() > 200
    assert "an opposite condition" in found.warnings[0, column]


@pytest.mark.parametrize(
    ("drug", "disease", "is_barred"),
    [
        ("laronidase", "mucopolysaccharidosis type 3", True),
        ("casimersen", "limb-girdle muscular dystrophy", True),
        ("risdiplam", "amyotrophic lateral sclerosis", True),
        ("nusinersen", "spinal muscular atrophy", False),
        ("galsulfase", "mucopolysaccharidosis type 6", False),
        ("nitisinone", "alkaptonuria", False),
    ],
)
def test_a_drug_that_is_made_for_one_gene_stays_with_it(fetched, drug, disease, is_barred):
    graph, model = fetched
    table = kgsparql.rank(graph, disease, model, kgsparql.Options(evidence=0)).table
    row = table[table["drug_name"].str.casefold() == drug].iloc[0]
    assert (row["basis"] == "made for another gene", row["rank"] > 50) == (is_barred, is_barred)


def test_unseen_diseases_of_repodb(open_store):
    files = shared("graphs/benchmark-pairs.csv"), shared("graphs/indications.nq.gz")
    benchmark = Benchmark.read(open_store, *files)
    method = partial(contenders.grids, DiscoveryScorer)
    rows = pd.concat(benchmark.held_out("given", f, method) for f in benchmark.split("given"))
    score, outcome = (
        rows[(rows["part"] == part) & ~rows["indication"]].reset_index(drop=True)
        for part in ("score", "outcome")
    )
    assert disease_metrics(score)["recall@50"].mean() >= 0.66
    assert disease_metrics(outcome)["within_auroc"].mean() >= 0.78
    assert calibration_error(outcome) < 0.05


def test_loading_the_indications_changes_no_score(open_store, tmp_path):
    store = shutil.copytree(open_store, tmp_path / "store")

    def ranking():
        with kgsparql.open_store(store) as graph:
            model = kgsparql.train(graph, shared(REPODB))
            diseases, options = ["C0030567", "C0020538"], kgsparql.Options(evidence=0)
            return kgsparql.rank(graph, diseases, model, options).table.dropna(subset="score")

    before = ranking()
    kgsparql.load(shared("graphs/indications.nq.gz"), store)
    after = ranking()
    assert "Treatment in the graph" in set(after["known_status"])
    columns = ["disease", "drug", "score"]
    assert after[columns].to_numpy().tolist() == before[columns].to_numpy().tolist()
