"""Print the table of docs/method.md for unseen diseases, with 95% intervals over diseases."""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.quality import contenders
from benchmarks.quality.protocol import Benchmark, calibration_error
from kgsparql.evaluation import bootstrap, metrics

SPLITS = ("given", "disease", "family", "drug")


def held_out(benchmark, split, name, contender, cache):
    """Each fold is kept in the cache, so that a run can be continued or shared out."""
    parts = []
    for fold in benchmark.split(split):
        file = cache / f"{split} {name} {fold.number}.csv"
        if not file.exists():
            benchmark.held_out(split, fold, contender).to_csv(file, index=False)
        parts.append(pd.read_csv(file))
    return pd.concat(parts, ignore_index=True)


def figures(rows, *, top):
    """A disease counts once for each fold that holds some of its pairs."""
    by_fold = [fold for _, fold in rows.groupby("fold")]
    per_disease = pd.concat(metrics.disease_metrics(fold, [top]) for fold in by_fold)
    resamples = bootstrap.Bootstrap(rows["disease"], seed=0)
    for metric, values in per_disease.dropna(axis=1, how="all").items():
        low, high = bootstrap.interval(resamples.mean(values))
        yield f"{metric} {values.mean():.3f} ({low:.3f}–{high:.3f}; n={values.count()})"


def report(split, name, rows):
    for (indication, part), found in rows.groupby(["indication", "part"]):
        cells = ["indications" if indication else split, name, part]
        cells += figures(found, top=10 if split == "drug" else 50)
        if part == "outcome" and not indication:
            cells.append(f"calibration error {calibration_error(found):.3f}")
        print(" | ".join(cells), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "pairs", "indications", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--peer", type=Path, help="the file that peer.py wrote")
    parser.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS[:1])
    parser.add_argument("--only", nargs="+", help="these methods or baselines")
    given = parser.parse_args()

    rows = contenders.METHODS | contenders.BASELINES
    rows |= {"peer": partial(contenders.peer, given.peer)} if given.peer else {}
    given.cache.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark.read(given.store, given.pairs, given.indications)
    for split in given.splits:
        for name in given.only or rows:
            report(split, name, held_out(benchmark, split, name, rows[name], given.cache))


if __name__ == "__main__":
    main()
