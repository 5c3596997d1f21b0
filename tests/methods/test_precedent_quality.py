"""The method `precedent` on the open graph. Its five fits take two minutes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.quality import contenders, faithfulness
from benchmarks.quality.protocol import Benchmark, calibration_error
from kgsparql.evaluation.metrics import disease_metrics
from kgsparql.methods.precedent import PrecedentScorer
from tests.support import shared

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def benchmark(open_store):
    files = shared("graphs/benchmark-pairs.csv"), shared("graphs/indications.nq.gz")
    return Benchmark.read(open_store, *files)


@pytest.fixture(scope="module")
def scorers(benchmark):
    return [
        PrecedentScorer.fit(benchmark.subgraph, benchmark.pairs.iloc[fold.train], seed=0)
        for fold in benchmark.split("given")
    ]


@pytest.fixture(scope="module")
def held_out(benchmark, scorers):
    def rows(fold):
        def fitted(subgraph, train, drugs, diseases):
            scores = scorers[fold.number].score(subgraph, drugs, diseases)
            return {"score": scores.score, "outcome": scores.parts["outcome"]}

        return benchmark.held_out("given", fold, fitted)

    return pd.concat(map(rows, benchmark.split("given")), ignore_index=True)


def means(rows):
    return disease_metrics(rows.reset_index(drop=True)).mean()


def test_one_score_finds_the_approved_drugs_and_puts_them_above_the_terminated(held_out):
    found = means(held_out.query("part == 'score' and not indication"))
    assert found["within_auroc"] >= 0.82
    assert found["recall@50"] >= 0.58


def test_the_outcome_is_calibrated(held_out):
    assert calibration_error(held_out.query("part == 'outcome' and not indication")) < 0.05


def test_it_finds_more_new_indications_than_the_count_of_approvals(benchmark, held_out):
    count = contenders.BASELINES["approval count"]
    counted = pd.concat(benchmark.held_out("given", f, count) for f in benchmark.split("given"))
    ours, theirs = (means(r.query("part == 'score' and indication")) for r in (held_out, counted))
    assert ours["recall@50"] > theirs["recall@50"]


def test_the_top_evidence_matters_most(benchmark, scorers):
    assert np.mean(faithfulness.measure(benchmark, scorers[0], benchmark.split("given")[0])) >= 0.9


def test_a_score_is_the_same_alone_as_among_thousands(benchmark, scorers):
    scorer, subgraph = scorers[0], benchmark.subgraph
    drugs, diseases = (sorted(set(benchmark.pairs[end])) for end in ("drug", "disease"))
    whole = scorer.score(subgraph, drugs, diseases[:75]).score
    for row, column in ((0, 0), (33, 700), (74, 1452)):
        pair = [drugs[column]], [diseases[row]]
        fresh = replace(scorer, cases=replace(scorer.cases))
        alone = fresh.score(subgraph.around([*pair[0], *pair[1]]), *pair).score
        np.testing.assert_array_equal(alone[0, 0], whole[row, column])
