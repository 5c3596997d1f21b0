"""What ``evaluate`` costs beside a bare scikit-learn loop over the same forest.

Usage: python benchmarks/folds.py [FEATURES] [--folds N] [--jobs N]

The bare side is given its table ready in memory, while
``evaluate`` also reads the file, runs five baselines, and bootstraps.
"""

import argparse
import time

from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from kgsparql import Design, evaluate_features
from kgsparql.files import data_home
from kgsparql.tables import read_features


def timed(label, work):
    wall, cpu = time.perf_counter(), time.process_time()
    area = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label:9} AUROC {area:.3f}  wall {wall:6.1f} s  CPU of this process {cpu:6.1f} s")
    return wall, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="?", default=data_home() / "paper" / "features.csv")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    table = read_features(options.features)

    def bare():
        return cross_val_score(
            RandomForestClassifier(500, random_state=0),
            table.values.to_numpy(),
            table.pairs["approved"].to_numpy(),
            cv=StratifiedKFold(options.folds, shuffle=True, random_state=0),
            scoring="roc_auc",
            n_jobs=options.jobs,
        ).mean()

    def ours():
        design = Design(splits=["pair"], folds=options.folds, jobs=options.jobs)
        figures = evaluate_features(options.features, design).table
        return figures.set_index(["model", "metric"])["mean"]["random-forest", "auroc"]

    # The two sides share the worker processes, so neither is charged for starting them.
    Parallel(options.jobs)(delayed(RandomForestClassifier)() for _ in range(options.jobs))
    (bare_wall, bare_cpu), (wall, cpu) = timed("bare", bare), timed("evaluate", ours)
    print(f"ratio of wall time: {wall / bare_wall:.2f}")
    if options.jobs == 1:
        print(f"ratio of CPU time: {cpu / bare_cpu:.2f}")


if __name__ == "__main__":
    main()
