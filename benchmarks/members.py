"""Rank from the fetched graph split over two servers, beside the store, each with an empty cache.

    python -m benchmarks.members HOME

HOME is a data folder that `kgsparql fetch` has filled. Virtuoso gets the sources about drugs, with
proteins for genes. Oxigraph's server gets the rest, with other codes for diseases. It exits with 1
if the two rankings differ.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
import pyoxigraph as ox

from benchmarks.speed.measure import kgsparql, report
from tests import servers
from tests.graph.splitting import DISEASES, PROTEINS, SPELLINGS, split

ABOUT_DRUGS = ("drug", "chembl", "sider", "approvals", "fda-products", "withdrawals")


def holders(quad: ox.Quad) -> list[str]:
    source = quad.graph_name.value.rpartition("/")[2]
    return ["drugs" if source.startswith(ABOUT_DRUGS) else "diseases"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path)
    home = parser.parse_args().home
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def rank(name: str, *graph: object):
            options = "--reference", home / "reference.csv", "-o", folder / f"{name}.csv"
            cost = kgsparql("rank", "C0041341", *graph, *options, cache=folder / f"{name}-cache")
            return cost, pd.read_csv(folder / f"{name}.csv")

        registers = {"drugs": SPELLINGS | PROTEINS, "diseases": DISEASES}
        parts = split(ox.Store.read_only(str(home / "store")), folder, holders, registers)
        with (
            servers.virtuoso(folder / "virtuoso", parts["drugs"]) as drugs,
            servers.oxigraph(folder / "oxigraph", parts["diseases"]) as diseases,
        ):
            joined, table = rank("joined", "--endpoint", drugs.url, "--endpoint", diseases.url)
        alone, expected = rank("store", "--store", home / "store")
    report("rank from two servers", joined, alone, f"{joined.seconds / alone.seconds:.2f} x")
    pd.testing.assert_frame_equal(table, expected)


if __name__ == "__main__":
    main()
