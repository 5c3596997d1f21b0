"""Measure kgsparql beside the obvious alternatives: python -m benchmarks.speed --help"""

import shutil
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.speed import generator, peers
from benchmarks.speed.measure import Cost, in_turn, kgsparql, median, python, report
from kgsparql.concepts.identifiers import expand


class Bench:
    """A graph and its pairs, with the store and the model that are made from them once."""

    def __init__(self, folder: Path, graph: Path | None, pairs: Path | None, scale: float = 1):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.cache, self.scale = folder, folder / "cache", scale
        self.graph, self.pairs = graph or folder / "graph.nq.gz", pairs or folder / "pairs.csv"
        if not self.pairs.exists():
            generator.write_graph(self.graph, self.pairs, scale=scale)
        self.table = pd.read_csv(self.pairs)
        self.drugs, self.diseases = (self.table[end].unique() for end in ("drug", "disease"))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def load(self) -> Cost:
        return kgsparql("load", self.graph, "--store", self.fresh("store"), cache=self.cache)

    @property
    def store(self) -> Path:
        if not (self.folder / "store").exists():
            self.load()
        return self.folder / "store"

    def train(self) -> Cost:
        arguments = ["--store", self.store, "--reference", self.pairs, "-o", self.folder / "model"]
        return kgsparql("train", *arguments, cache=self.fresh("cache"))

    @property
    def model(self) -> Path:
        if not (self.folder / "model").exists():
            self.train()
        return self.folder / "model"

    def features(self, pairs: Path, output: str) -> Cost:
        arguments = ["--store", self.store, "--pairs", pairs, "-o", self.folder / output]
        return kgsparql("features", *arguments, cache=self.fresh("cold"))

    def rank(self, store: Path, cache: Path) -> Cost:
        arguments = ["--store", store, "--model", self.model, "-o", self.folder / "one.csv"]
        return kgsparql("rank", self.table["disease"].mode()[0], *arguments, cache=cache)

    def screen(self, diseases: np.ndarray, output: str) -> Cost:
        (self.folder / "diseases.txt").write_text("\n".join(diseases))
        arguments = ["--store", self.store, "--model", self.model, "-o", self.folder / output]
        listed = ["--diseases", self.folder / "diseases.txt"]
        return kgsparql("rank", *listed, *arguments, cache=self.fresh("cold"))

    def per_pair(self) -> float:
        pairs = self.table[["drug", "disease"]].map(expand).values
        return peers.seconds_per_pair(self.store, pairs)


def imports() -> float:
    return python("-c", "import pandas, sklearn, pyoxigraph").seconds


def load(bench: Bench) -> None:
    ours, bare = in_turn(
        bench.load, lambda: python(peers.__file__, bench.graph, bench.fresh("bare")).seconds
    )
    report("load", ours, f"bulk_load: {bare:.1f} s", f"{ours.seconds / bare:.2f} x")


def features(bench: Bench) -> None:
    grid = pd.MultiIndex.from_product([bench.drugs, bench.diseases], names=["drug", "disease"])
    grid.to_frame().to_csv(bench.folder / "grid.csv", index=False)
    for count, work in (
        (len(bench.table), partial(bench.features, bench.pairs, "features.csv")),
        (len(grid), partial(bench.features, bench.folder / "grid.csv", "features.parquet")),
    ):
        cost, per_pair = in_turn(work, bench.per_pair)
        slow = per_pair * count
        ratio = f"{slow / cost.seconds:.1f} x faster"
        report(f"features, {count:,} pairs", cost, f"a query a pair: {slow:,.0f} s", ratio)


def matrices(bench: Bench) -> None:
    from kgsparql import open_store
    from kgsparql.graph.needs import Ends, Needs
    from kgsparql.methods.counts import Paths

    drugs, diseases = list(map(expand, bench.drugs)), list(map(expand, bench.diseases))
    with open_store(bench.store) as graph:
        subgraph = graph.gather(Ends(drugs, diseases), Needs(types=True))
    theirs = peers.hetmatpy_counts(subgraph, drugs, diseases, bench.fresh("hetmat"))

    def ours() -> dict[str, np.ndarray]:
        return dict(Paths(subgraph).grids(drugs, diseases))

    wanted = theirs()
    assert all(np.array_equal(grid, wanted[name]) for name, grid in ours().items())
    mine, other = (min(timeit.repeat(count, number=1, repeat=3)) for count in (ours, theirs))
    report("the matrix step", f"{mine:.2f} s", f"hetmatpy: {other:.2f} s", f"{mine / other:.2f} x")


def rank(bench: Bench) -> None:
    report("train", bench.train(), "", "")
    bench.rank(bench.store, bench.cache)
    for name, work, runs in (
        ("rank, second run", partial(bench.rank, bench.store, bench.cache), 5),
        ("rank --diseases, CSV", partial(bench.screen, bench.diseases, "all.csv"), 1),
        ("rank --diseases, Parquet", partial(bench.screen, bench.diseases, "all.parquet"), 1),
    ):
        cost, bare = in_turn(work, imports, runs)
        report(name, cost, f"imports: {bare:.2f} s", f"{cost.seconds / bare:.1f} x")


def tenfold(bench: Bench) -> None:
    scales = (bench.scale, 10 * bench.scale)
    small, large = (Bench(bench.folder.with_name(f"scale-{n:g}"), None, None, n) for n in scales)
    for work, measure in (
        ("load, per edge", Bench.load),
        ("features, per pair", lambda b: b.features(b.pairs, "features.csv")),
        ("train, per pair", Bench.train),
        ("rank --diseases, per pair", lambda b: b.screen(b.diseases[:300], "some.parquet")),
    ):
        before, after = measure(small), measure(large)
        report(f"tenfold: {work}", after, before, f"{after.seconds / before.seconds / 10:.2f} x")


def paper_size(bench: Bench) -> None:
    small = Bench(bench.folder.with_name("scale-1"), None, None)
    filler, store = small.folder / "filler.nq.gz", small.folder / "large-store"
    if not store.exists():
        generator.write_filler(filler, concepts=6_925_000, triples=49_000_000)
        cost = kgsparql("load", small.graph, filler, "--store", store, cache=small.cache)
        report("50 million triples: load", cost, "", "")
    for run, cache in (("first", lambda: small.fresh("cold")), ("second", lambda: small.cache)):
        before, after = (
            median(lambda s=s, cache=cache: small.rank(s, cache())) for s in (small.store, store)
        )
        growth = (f"{now / then:.2f} x" for now, then in zip(after, before, strict=True))
        report(f"50 million triples: rank, {run} run", after, before, ", ".join(growth))


ROWS = {row.__name__: row for row in (load, features, matrices, rank, tenfold, paper_size)}


@click.command()
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--graph", type=click.Path(exists=True, path_type=Path), help="Gzipped N-Quads.")
@click.option("--pairs", type=click.Path(exists=True, path_type=Path), help="Its reference set.")
@click.option("--work", type=click.Path(path_type=Path), help="Keep stores and models here.")
@click.option("--scale", default=1.0, help="The size of the generated graph.")
def main(
    rows: tuple[str, ...], graph: Path | None, pairs: Path | None, work: Path | None, scale: float
) -> None:
    """Measure ROWS, by default all. Without --graph and --pairs, the graph is generated."""
    if (graph is None) != (pairs is None):
        raise click.UsageError("Give --graph and --pairs together.")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (work or Path(scratch)) / ("given" if graph else f"scale-{scale:g}")
        bench = Bench(folder, graph, pairs, scale)
        for row in rows or ROWS:
            ROWS[row](bench)
    click.echo(f"Took {time.perf_counter() - start:.0f} s.", err=True)


main()
