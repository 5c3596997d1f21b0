"""Reference sets: the drug-disease pairs whose outcome is known."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import pandas as pd

from kgsparql import files
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError, UsageError
from kgsparql.progress import log
from kgsparql.tables.pairs import (
    PAIR_HEADINGS,
    STATUS_HEADINGS,
    STATUSES,
    first_of,
    pair_columns,
    status_column,
)
from kgsparql.tables.sheets import Source, describe
from kgsparql.tables.stops import stopped_for_efficacy_or_safety
from kgsparql.tables.table import read_table

Stops = Literal["all", "efficacy-safety"]

_REASON_HEADINGS = ("DetailedStatus", "why_stopped", "reason")
# Columns that can't be an outcome under another name.
_NEUTRAL = {"source", "reference", "pmid", "doi", "url", "year", "id", "unnamed0"}


@dataclass(frozen=True)
class Reference:
    """The pairs to learn from, and what became of the table's other rows."""

    pairs: pd.DataFrame
    """``drug``, ``drug_name``, ``disease``, ``disease_name``, ``approved``, the other columns."""
    outcomes: pd.DataFrame
    """``drug``, ``drug_name``, ``disease``, ``disease_name``, ``status``: every pair."""
    dropped: dict[str, int]
    """The number of rows left out, by reason."""
    name: str
    sha256: str


def read_reference(source: Source, *, stops: Stops = "all") -> Reference:
    """Read RepoDB, or any table of ``drug``, ``disease`` and ``status``.

    Approved and Terminated pairs are kept, once each; a pair with both counts as approved.
    ``stops="efficacy-safety"`` keeps only the trials that were terminated for such a reason.
    """
    if stops not in get_args(Stops):
        raise UsageError(f"stops must be 'all' or 'efficacy-safety', not {stops!r}.")
    table = read_table(source, expected=(*PAIR_HEADINGS, *_REASON_HEADINGS))
    reference = to_reference(table, source, stops=stops)
    return replace(reference, pairs=reference.pairs.reset_index(drop=True))


def to_reference(table: pd.DataFrame, source: Source, *, stops: Stops = "all") -> Reference:
    """The reference set in a table that was read. Its pairs keep their line numbers as index."""
    name = describe(source)
    rows = pair_columns(table, name)
    rows["status"] = status = _statuses(table, name)
    keys = _key(rows["drug"]) + "\n" + _key(rows["disease"])
    pair = pd.Series(keys.factorize()[0], index=rows.index)
    approved = status == "Approved"
    terminated = status == "Terminated"
    steps = {
        "withdrawn or suspended": ~(approved | terminated),
        "terminated, but also approved": terminated & pair.isin(pair[approved]),
    }
    if stops == "efficacy-safety" and terminated.any():
        steps["not stopped for efficacy or safety"] = terminated & ~_failed(table, name)
    keep, dropped = pd.Series(True, index=rows.index), {}
    for reason, drop in steps.items():
        dropped[reason] = int((keep & drop).sum())
        keep &= ~drop
    kept = pair[keep].drop_duplicates().index
    dropped["duplicate"] = int(keep.sum()) - len(kept)
    if kept.empty:
        raise InputError(f"{name} has no Approved or Terminated pair to learn from. Add some.")

    pairs = rows.drop(columns="status").assign(approved=approved)
    others = table.drop(columns=[h for h in PAIR_HEADINGS if h in table and h != "fold"])
    pairs = pd.concat([pairs, others], axis=1).loc[kept]
    if "fold" in pairs and pairs["fold"].str.fullmatch(r"[0-9]{1,9}(?:\.0*)?").all():
        pairs["fold"] = pairs["fold"].astype(float).astype(int)
    by_precedence = status.map(STATUSES.index).sort_values(kind="stable").index
    outcomes = rows.loc[pair[by_precedence].drop_duplicates().index.sort_values()]
    return Reference(
        pairs,
        outcomes.reset_index(drop=True),
        {reason: count for reason, count in dropped.items() if count},
        *_origin(source, table),
    )


def _key(concepts: "pd.Series[str]") -> "pd.Series[str]":
    """Letter case sets IRIs apart, but not names."""
    return concepts.where(concepts.str.contains(":", regex=False), concepts.str.lower())


def _statuses(table: pd.DataFrame, name: str) -> "pd.Series[str]":
    if heading := first_of(STATUS_HEADINGS, table):
        return pd.Series(status_column(table, heading, name), index=table.index)
    for column in table.columns:
        if column not in PAIR_HEADINGS and spelling_key(column) not in _NEUTRAL:
            raise InputError(
                f"{name} has no status column, and {column[:60]!r} might hold the outcomes. If it "
                "does, head it 'status'. If every pair is approved, add a status that says so."
            )
    log.info("%s has no status column, so every pair counts as approved.", name)
    return pd.Series("Approved", index=table.index)


def _failed(table: pd.DataFrame, name: str) -> "pd.Series[bool]":
    heading = first_of(_REASON_HEADINGS, table)
    if heading is None:
        raise InputError(
            f"{name} doesn't say why its trials stopped. Add a 'reason' column, or use all stops."
        )
    reasons = table[heading]
    return reasons.isin(list(filter(stopped_for_efficacy_or_safety, reasons.unique())))


def _origin(source: Source, table: pd.DataFrame) -> tuple[str, str]:
    """A name and a checksum. A DataFrame or a pipe has no file, so its cells are summed."""
    if not isinstance(source, pd.DataFrame) and Path(source).is_file():
        return Path(source).name, files.sha256(source)
    return "table", hashlib.sha256(table.to_csv(index=False).encode()).hexdigest()
