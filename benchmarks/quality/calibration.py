"""Draw docs/calibration.png: scores against outcomes, for families that training never saw."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.quality import contenders
from benchmarks.quality.untreated import Untreated
from kgsparql.methods.discovery import DiscoveryScorer
from kgsparql.methods.families import families

HELD_OUT = 0.25
EDGES = [0, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1]


def bins(data: Untreated) -> pd.DataFrame:
    """The mean score and the share of pairs that were tried, in each range of scores."""
    family = data.train["disease"].map(families(data.train["disease"], data.subgraph))
    names = np.sort(family.unique())
    hidden = family.isin(names[np.random.default_rng(0).random(len(names)) < HELD_OUT])
    train, test = data.train[~hidden], data.train[hidden]
    diseases = sorted(set(test["disease"]))
    scores = contenders.scores(DiscoveryScorer, data.subgraph, train, data.drugs, diseases).score
    pairs = pd.MultiIndex.from_product([diseases, data.drugs])
    tried = pairs.isin(pd.MultiIndex.from_frame(test[["disease", "drug"]]))
    rows = pd.DataFrame({"score": scores.ravel(), "tried": tried}).dropna()
    print(f"{len(diseases):,} diseases, {len(rows):,} pairs")
    return rows.groupby(pd.cut(rows["score"], EDGES), observed=True).agg(
        score=("score", "mean"), tried=("tried", "mean"), pairs=("tried", "size")
    )


def draw(table: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([1e-4, 1], [1e-4, 1], color="0.7", linestyle="--", label="Perfect calibration")
    axes.loglog(table["score"], table["tried"], "o-", color="#1f5f8b", label="Held-out families")
    axes.set(xlabel="Mean score", ylabel="Share of pairs that are approved or were tried")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "folder", "picture"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    table = bins(Untreated.read(given.store, given.folder))
    print(table.to_string())
    draw(table, given.picture)


if __name__ == "__main__":
    main()
