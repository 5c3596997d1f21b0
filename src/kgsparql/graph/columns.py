"""Tables of categorical text, in which a million rows cost little more than their IRIs once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def categorical(rows: pd.DataFrame) -> pd.DataFrame:
    """The same table with categorical columns."""
    columns = {}
    for name in rows.columns:
        codes, values = pd.factorize(rows[name])
        distinct = pd.Index(np.asarray(values, dtype=object), dtype=object)
        columns[name] = pd.Categorical.from_codes(codes, distinct)
    return pd.DataFrame(columns)


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Categorical tables, one below the other."""
    columns = {}
    for name in tables[0].columns:
        parts = [table[name].cat for table in tables]
        offsets = np.cumsum([0, *(len(part.categories) for part in parts)])
        codes = [p.codes.to_numpy() + offset for p, offset in zip(parts, offsets, strict=False)]
        values = np.concatenate([part.categories.to_numpy(dtype=object) for part in parts])
        columns[name] = _tidy(np.concatenate(codes), values)
    return pd.DataFrame(columns)


def rename(column: "pd.Series[str]", names: Mapping[str, str]) -> pd.Categorical:
    """A column with some values replaced, and with no unused category."""
    values = np.array([names.get(value, value) for value in column.cat.categories], dtype=object)
    return _tidy(column.cat.codes.to_numpy(), values)


def unpack(rows: pd.DataFrame, name: str, separator: str) -> pd.DataFrame:
    """A row for each of the joined values in the last column, which is given this name."""
    cells = [cell.split(separator) for cell in rows.iloc[:, -1].tolist()]
    codes, values = pd.factorize(np.fromiter(chain.from_iterable(cells), dtype=object))
    spread = rows.iloc[np.repeat(np.arange(len(cells)), list(map(len, cells))), :-1]
    return spread.assign(**{name: pd.Categorical.from_codes(codes, pd.Index(values, dtype=object))})


def where(column: "pd.Series[str]", test: Callable[[str], bool]) -> NDArray[np.bool_]:
    """Which rows pass a test that is run once for each distinct value."""
    passed = np.array([test(value) for value in column.cat.categories], dtype=bool)
    return passed[column.cat.codes.to_numpy()]


def without_echoes(rows: pd.DataFrame) -> pd.DataFrame:
    """Edges, less those of a default graph that only repeats the named ones."""
    if "" not in rows["source"].cat.categories:
        return rows
    in_default = (rows["source"] == "").to_numpy()
    rows = rows.iloc[np.argsort(in_default, kind="stable")]
    repeated = rows.duplicated([name for name in rows.columns if name != "source"])
    return rows[~(repeated & (rows["source"] == ""))]


def _tidy(codes: NDArray[np.integer], values: NDArray[np.object_]) -> pd.Categorical:
    """Sorted, distinct, used categories: the same whatever order the rows came in."""
    used = np.zeros(len(values), dtype=bool)
    used[codes] = True
    renumbered = np.zeros(len(values), dtype=np.int32)
    first, distinct = pd.factorize(values[used])
    # The stable sort passes quickly over values that are in order already, as most are.
    order = np.argsort(distinct, kind="stable")
    renumbered[used] = np.argsort(order)[first]
    return pd.Categorical.from_codes(renumbered[codes], pd.Index(distinct[order], dtype=object))
