"""Feature tables: the paper's counts for pairs whose outcome is known."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.concepts.semantic_types import all_groups, all_types
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.headings import FLAGS, MISSING
from kgsparql.tables.layout import is_identifier
from kgsparql.tables.pairs import PAIR_HEADINGS, STATUS_HEADINGS
from kgsparql.tables.reference import to_reference
from kgsparql.tables.source import Source, describe, problem
from kgsparql.tables.table import read_table

# Ours and the authors' columns that are known not to be features.
_OTHER_HEADINGS = (*PAIR_HEADINGS, "drug_id_EKP", "disease_id_EKP", "note")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[., ']\d{3})+")


@dataclass(frozen=True)
class FeatureTable:
    """Pairs and their features, row for row. The other fields are as in ``Reference``."""

    pairs: pd.DataFrame
    """``drug``, ``disease``, ``approved``, and ``fold`` if the table has one."""
    values: pd.DataFrame
    """``direct``, then the count of each type, group and class."""
    outcomes: pd.DataFrame
    dropped: dict[str, int]
    name: str
    sha256: str


def read_features(source: Source) -> FeatureTable:
    """Read a table that ``kgsparql features --method paper`` wrote, or the paper's own."""
    name = describe(source)
    known = {*(kind.name for kind in all_types()), *all_groups()}
    table = read_table(source, expected=(*_OTHER_HEADINGS, "direct", *known))
    counts = [column for column in table.columns if column in known or is_identifier(column)]
    if "direct" not in table or not counts:
        raise InputError(
            f"{name} isn't a table of the paper's features: it needs a 'direct' column, and "
            "columns headed by semantic types. Make one with `kgsparql features --method paper`."
        )
    if not any(heading in table for heading in STATUS_HEADINGS):
        raise InputError(f"{name} has no outcomes to learn from. Add a 'status' column.")
    # In a fixed order, so that moving columns about can't change a seeded model.
    features = ["direct", *sorted(counts, key=lambda column: (column in all_groups(), column))]
    if unknown := table.columns.difference([*features, *_OTHER_HEADINGS]).tolist():
        log.warning("%s: not features, so left out: %s.", name, ", ".join(map(repr, unknown[:20])))

    reference = to_reference(table, source)
    values = _numbers(table.loc[reference.pairs.index, features], name)
    absent = values.isna().all(axis=1)
    unconnected = values.eq(0).all(axis=1)
    keep = ~(absent | unconnected)
    if not keep.any():
        raise InputError(f"{name} has no connected pair. Check the graph that it was made from.")
    steps = {"not in the graph": int(absent.sum()), "unconnected": int(unconnected.sum())}
    pairs = reference.pairs.filter(["drug", "disease", "approved", "fold"])
    return FeatureTable(
        pairs[keep].reset_index(drop=True),
        values[keep].astype(int).reset_index(drop=True),
        reference.outcomes,
        reference.dropped | {reason: count for reason, count in steps.items() if count},
        reference.name,
        reference.sha256,
    )


def _numbers(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The cells as counts. A row is either wholly empty or wholly filled."""
    codes, cells = pd.factorize(table.to_numpy().ravel())
    codes = codes.reshape(table.shape)
    values = np.array([_count(cell) for cell in cells])[codes]
    empty = np.array([cell in MISSING for cell in cells])[codes].all(axis=1, keepdims=True)
    wrong = np.isnan(values) & ~empty
    wrong[:, 0] |= values[:, 0] > 1
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        wanted = "a count, in plain digits" if column else "0 or 1"
        cell = cells[codes[row, column]][:60]
        raise problem(
            name, table.index[row], f"{table.columns[column]!r} is {cell!r}. Write {wanted}."
        )
    return pd.DataFrame(values, table.index, table.columns)


def _count(cell: str) -> float:
    if _GROUPED.fullmatch(cell):
        # A count is whole, so only "1.000" is in doubt: one or a thousand, by country.
        if re.fullmatch(r"\d+[.,]000", cell):
            return math.nan
        cell = re.sub(r"\D", "", cell)
    try:
        number = float(FLAGS.get(cell.lower(), cell.replace(",", ".")))
    except ValueError:
        return math.nan
    return number if 0 <= number < 2**31 and number.is_integer() else math.nan
