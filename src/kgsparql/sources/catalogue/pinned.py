"""Read the catalogue's tables. Each is pinned by its checksum, so nothing about it is guessed."""

import csv
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from kgsparql.tables.streams import open_bytes


def read_pinned(path: Path, columns: Sequence[str] = (), *, quoted: bool = True) -> pd.DataFrame:
    """A table's cells as text, "" where empty. ``columns`` heads a file that has no header."""
    if path.suffix == ".xlsx":
        return pd.read_excel(path, dtype=object).fillna("").astype(str).astype(object)
    if path.suffix == ".rda":
        return _r_data(path)
    if path.suffix == ".gmt":
        return _gene_sets(path)
    with open_bytes(path) as stream:
        # Comments come before the header, which may itself start with "#" but then has tabs.
        while (line := stream.peek().partition(b"\n")[0]).startswith(b"#") and b"\t" not in line:
            stream.readline()
        return pd.read_csv(
            stream,
            sep="," if ".csv" in path.suffixes else "\t",
            names=list(columns) or None,
            usecols=None if columns else lambda _: True,  # which lets a row have spare cells
            dtype=object,
            na_filter=False,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            encoding_errors="replace",
        )


def _r_data(path: Path) -> pd.DataFrame:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about R classes that it has no match for
        (table,) = rdata.read_rda(path).values()
    return pd.DataFrame({str(name): table[name].astype(str).astype(object) for name in table})


def _gene_sets(path: Path) -> pd.DataFrame:
    lines = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    rows = [(*cells[:2], gene) for cells in lines if cells[0][:1] != "#" for gene in cells[2:]]
    return pd.DataFrame(rows, columns=["set", "name", "gene"], dtype=object)
