"""Does a score fall further without its top three pieces of evidence than without three others?"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.quality.protocol import Benchmark
from kgsparql.methods.precedent import PrecedentScorer, evidence
from kgsparql.methods.precedent.features import Pairs
from kgsparql.methods.precedent.routes import routes
from kgsparql.methods.routes import terms

DISEASES, TOP_DRUGS, LISTED, REMOVED = 40, 5, 20, 3


def trials(scorer, subgraph, best, disease, random):
    """For each of the disease's best drugs, whether the top three win.

    The three others are drawn from the best twenty pieces, and may include some of the top three.
    """
    _, sides = scorer.sides(subgraph, best, disease)
    found = routes(scorer.cases, *sides)
    pairs = Pairs.of(found, *sides)

    def without(pieces):
        taken = {name: t.sum(keepdims=True) for name, t in terms(found, pieces).items()}
        left = pairs.take(pieces["drug"].to_numpy()[:1]).less(taken)
        return np.nan_to_num(scorer.score_pairs(left)[0])

    for _, pieces in evidence.weigh(found, pairs, scorer.score_pairs, LISTED).groupby("drug"):
        if len(pieces) > REMOVED:
            drawn = pieces.sample(REMOVED, random_state=random)
            yield without(pieces.head(REMOVED)) < without(drawn)


def measure(benchmark, scorer, fold):
    """The trials for a sample of the diseases that the scorer's fold held out."""
    random = np.random.default_rng(0)
    drugs = sorted(set(benchmark.pairs["drug"]))
    unseen = sorted(set(benchmark.pairs["disease"].iloc[fold.test]))
    sample = random.choice(unseen, DISEASES, replace=False).tolist()
    won = []
    for disease, row in zip(
        sample, scorer.score(benchmark.subgraph, drugs, sample).score, strict=True
    ):
        best = [drugs[at] for at in np.argsort(-row)[:TOP_DRUGS]]
        won += trials(scorer, benchmark.subgraph, best, disease, random)
    return won


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "pairs", "indications"):
        parser.add_argument(name, type=Path)
    benchmark = Benchmark.read(**vars(parser.parse_args()))
    fold = benchmark.split("given")[0]
    scorer = PrecedentScorer.fit(benchmark.subgraph, benchmark.pairs.iloc[fold.train], seed=0)
    won = measure(benchmark, scorer, fold)
    print(f"The top three pieces lower the score more for {sum(won)} of {len(won)} pairs.")


if __name__ == "__main__":
    main()
