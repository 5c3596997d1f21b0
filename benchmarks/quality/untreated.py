"""Print the figures of docs/method.md for diseases with no treated relative, and for gene lists."""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

import kgsparql
from benchmarks.quality import contenders
from kgsparql.concepts.mention import Mention
from kgsparql.evaluation import bootstrap, metrics
from kgsparql.graph.needs import Ends
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.discovery import DiscoveryScorer
from kgsparql.methods.precedent import PrecedentScorer
from kgsparql.ranking.reference_set import pairs_in
from kgsparql.tables import read_reference

TOP = 50


@dataclass(frozen=True, eq=False)
class Untreated:
    """``train`` lacks every test disease and its relatives. ``test`` has IRIs and ``gene_list``."""

    subgraph: Neighbourhoods
    train: pd.DataFrame
    test: pd.DataFrame
    drugs: list[str]
    gene_lists: dict[str, list[str]]

    @classmethod
    def read(cls, store: Path, folder: Path) -> "Untreated":
        test, reference, relatives = (
            pd.read_csv(folder / f"{name}.csv")
            for name in ("designations", "reference", "relatives")
        )
        hidden = {
            *test["disease"],
            *relatives["relative"][relatives["disease"].isin(test["disease"])],
        }
        known = read_reference(reference[~reference["disease"].isin(hidden)])
        sets = [line.split("\t") for line in (folder / "gene-lists.gmt").read_text().splitlines()]
        with kgsparql.open_store(store) as graph:

            def iris(texts, kind):
                found = graph.resolve(map(Mention, texts), kind).found
                return {mention.text: iri for mention, iri in found.items()}

            drugs = iris((folder / "drugs.txt").read_text().split(), "drug")
            diseases = iris(test["disease"], "disease")
            genes = iris({gene for row in sets for gene in row[2:]}, "gene")
            train = pairs_in(graph, known.select(DiscoveryScorer.statuses)).pairs
            train = train[~train["disease"].isin(diseases.values())]
            ends = Ends({*drugs.values(), *train["drug"]}, {*diseases.values(), *train["disease"]})
            subgraph = graph.gather(ends, DiscoveryScorer.needs)
        test = test.assign(drug=test["drug"].map(drugs), disease=test["disease"].map(diseases))
        lists = {row[0]: [genes[gene] for gene in row[2:] if gene in genes] for row in sets}
        return cls(subgraph, train, test, sorted(set(drugs.values())), lists)

    @property
    def diseases(self) -> list[str]:
        return sorted(set(self.test["disease"]))

    def ranks(self, grid, rows, column="disease") -> pd.DataFrame:
        """The rank of the drug of each test pair whose ``column`` is in ``rows``."""
        test = self.test[self.test[column].isin(rows)]
        at = (
            pd.Index(rows).get_indexer(test[column]),
            pd.Index(self.drugs).get_indexer(test["drug"]),
        )
        return test.assign(rank=metrics.pool_ranks(grid)[at])

    def from_genes(self, pool) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The ranks by ``score`` and by ``mechanism`` when a disease is only its list of genes."""
        subgraph = replace(self.subgraph.around([]), parents={}, children={}, names={}, types={})
        for name, genes in self.gene_lists.items():
            subgraph = subgraph.with_genes(name, genes, "")
        names = list(self.gene_lists)
        found = pool.score(subgraph, names)
        grids = found.score, found.parts["mechanism"]
        return tuple(self.ranks(grid, names, "gene_list") for grid in grids)


def recall(ranks: pd.DataFrame) -> "pd.Series[float]":
    """The share of each disease's designated drugs that are in its top 50."""
    return (ranks["rank"] <= TOP).groupby(ranks["disease"]).mean()


def report(name, ranks):
    found = recall(ranks)
    low, high = bootstrap.interval(bootstrap.Bootstrap(ranks["disease"], seed=0).mean(found))
    figures = f"{found.mean():.3f} ({low:.3f}–{high:.3f})", f"{ranks['rank'].median():.0f}"
    print(" | ".join([name, *figures, f"{len(found)} diseases"]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="a store that `kgsparql fetch` built")
    parser.add_argument("folder", type=Path, help="the folder of designations.csv")
    parser.add_argument("--ablation", action="store_true", help="add `precedent` and the ablations")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    data = Untreated.read(given.store, given.folder)
    diseases = data.diseases
    inputs = data.subgraph, data.train, data.drugs, diseases

    scorer = DiscoveryScorer.fit(data.subgraph, data.train, seed=given.seed)
    pool = scorer.prepare(data.subgraph, data.drugs)
    found = pool.score(data.subgraph, diseases)
    ranks = data.ranks(found.score, diseases)
    report("discovery", ranks)
    levels = ranks["disease"].map(
        dict(zip(diseases, (c.level for c in found.confidence), strict=True))
    )
    for level, rows in ranks.groupby(levels):
        report(f"  {level}", rows)
    report("mechanism alone", data.ranks(found.parts["mechanism"], diseases))
    report("count of rows", data.ranks(contenders.row_count(*inputs)["score"], diseases))
    for name, rows in zip(("gene lists", "  mechanism alone"), data.from_genes(pool), strict=True):
        report(name, rows)
    if given.ablation:
        report("precedent", data.ranks(contenders.scores(PrecedentScorer, *inputs).score, diseases))
        for name, contender in contenders.ABLATIONS.items():
            report(name, data.ranks(contender(*inputs)["score"], diseases))


if __name__ == "__main__":
    main()
