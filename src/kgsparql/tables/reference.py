"""Reference sets: the drug-disease pairs that someone has tried, and what came of them."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError, UsageError
from kgsparql.progress import log
from kgsparql.tables import citations
from kgsparql.tables.headings import FLAGS
from kgsparql.tables.pairs import (
    PAIR_HEADINGS,
    STATUSES,
    pair_columns,
    status_column,
    status_heading,
)
from kgsparql.tables.source import Source, can_reopen, checksum, describe
from kgsparql.tables.stops import stopped_for_efficacy_or_safety
from kgsparql.tables.table import read_table

Stops = Literal["all", "efficacy-safety"]

# The statuses that say how a drug fared.
DECIDED = ("Approved", "Terminated")
_ENDS = ["drug", "drug_name", "disease", "disease_name"]
# Columns that can't be an outcome under another name.
_NEUTRAL = {"source", "reference", "pmid", "doi", "url", "year", "id", "unnamed0"}


@dataclass(frozen=True, eq=False)
class _Rows:
    """Every row of a reference set, from which its pairs are chosen."""

    table: pd.DataFrame
    pair: "pd.Series[int]"
    """The same number for the rows of one pair."""
    excused: "pd.Series[bool]"
    """Terminated, but for a reason that the user doesn't count."""

    def choose(self, statuses: Collection[str]) -> tuple[pd.DataFrame, dict[str, int]]:
        """One row for each pair, with the first of its statuses; and the rows left out."""
        status = self.table["status"]
        unwanted = ~status.isin(list(statuses))
        rank = status.map({name: n for n, name in enumerate(STATUSES)})
        best = rank.mask(unwanted | self.excused).groupby(self.pair).transform("min")
        steps = {
            "withdrawn or suspended": unwanted & status.isin(["Withdrawn", "Suspended"]),
            "in trials, with no outcome": unwanted & (status == "Trial"),
            "of another status": unwanted,
            "terminated, but also approved": (status == "Terminated") & (best == 0),
            "not stopped for efficacy or safety": self.excused,
            "duplicate": rank != best,
        }
        keep, dropped = pd.Series(True, index=status.index), {}
        for reason, drop in steps.items():
            dropped[reason] = int((keep & drop).sum())
            keep &= ~drop
        pairs = citations.merge(self.table[keep], self.pair[keep])
        dropped["duplicate"] += int(keep.sum()) - len(pairs)
        return pairs, {reason: count for reason, count in dropped.items() if count}


@dataclass(frozen=True)
class Reference:
    """The pairs to learn from, and what became of the table's other rows."""

    pairs: pd.DataFrame
    """The columns of ``outcomes``, ``approved``, and the table's other columns."""
    outcomes: pd.DataFrame
    """Every pair: ``drug``, ``drug_name``, ``disease``, ``disease_name`` and ``status``, then
    whichever of ``source``, ``phase``, ``trials`` and ``reason`` the table gives."""
    dropped: dict[str, int]
    """The number of rows left out, by reason."""
    name: str
    sha256: str
    _rows: _Rows = field(repr=False)

    def select(self, statuses: Collection[str]) -> "Reference":
        """The same reference set, with the pairs of these statuses to learn from."""
        pairs, dropped = self._rows.choose(statuses)
        if pairs.empty:
            raise _nothing_to_learn(self.name, statuses)
        return replace(self, pairs=pairs.reset_index(drop=True), dropped=dropped)


def read_reference(source: Source, *, stops: Stops = "all") -> Reference:
    """Read RepoDB, or any table of ``drug``, ``disease`` and ``status``.

    ``pairs`` holds the Approved and Terminated pairs, once each; :meth:`Reference.select` gives
    others. A pair with several statuses takes the first of Approved, Terminated, Trial, Suspended
    and Withdrawn. ``stops="efficacy-safety"`` counts only trials terminated for such a reason.
    """
    if stops not in get_args(Stops):
        raise UsageError(f"stops must be 'all' or 'efficacy-safety', not {stops!r}.")
    table = read_table(source, expected=(*PAIR_HEADINGS, *citations.ALL_HEADINGS))
    reference = to_reference(table, source, stops=stops)
    return replace(reference, pairs=reference.pairs.reset_index(drop=True))


def to_reference(table: pd.DataFrame, source: Source, *, stops: Stops = "all") -> Reference:
    """The reference set in a table that was read. Its pairs keep their line numbers as index."""
    name = describe(source)
    rows = pair_columns(table, name)
    heading = status_heading(table, name)
    rows["status"] = status_column(table, heading, name) if heading else _approvals(table, name)
    cited = citations.columns(table)
    rows = rows.assign(**cited, approved=rows["status"] == "Approved")
    used = {*PAIR_HEADINGS, *cited, heading} - {"fold"}
    rows = pd.concat([rows, table.drop(columns=[h for h in table if h in used])], axis=1)

    pair = pd.Series(_codes(rows["drug"]) * len(rows) + _codes(rows["disease"]), rows.index)
    every = _Rows(rows, pair, pd.Series(False, index=rows.index))
    counted = replace(every, excused=_excused(rows, name)) if stops != "all" else every
    pairs, dropped = counted.choose(DECIDED)
    if pairs.empty and not (rows["status"] == "Trial").any():
        raise _nothing_to_learn(name, DECIDED)
    folds = rows.loc[pairs.index, "fold"] if "fold" in rows else None
    if folds is not None and folds.str.fullmatch(r"[0-9]{1,9}(?:\.0*)?").all():
        pairs["fold"] = folds.astype(float).astype(int)
        rows["fold"] = pd.to_numeric(rows["fold"], errors="coerce").fillna(-1).astype(int)
    outcomes = every.choose(STATUSES)[0][[*_ENDS, "status", *cited]].reset_index(drop=True)
    return Reference(pairs, outcomes, dropped, *_origin(source, table), counted)


def _nothing_to_learn(name: str, statuses: Collection[str]) -> InputError:
    return InputError(f"{name} has no {' or '.join(statuses)} pair to learn from. Add some.")


def _codes(concepts: "pd.Series[str]") -> np.ndarray:
    """A number for each concept. Letter case sets IRIs apart, but not names."""
    codes, texts = concepts.factorize()
    keys = pd.Series([text if ":" in text else text.lower() for text in texts])
    return np.asarray(keys.factorize()[0][codes], dtype=np.int64)


def _approvals(table: pd.DataFrame, name: str) -> str:
    """The status of every row of a table that gives none."""
    for column in table.columns.difference(["fold", "id"]):
        is_known = column in PAIR_HEADINGS or spelling_key(column) in _NEUTRAL
        if not is_known or (table[column].str.lower().isin(FLAGS).all() and len(table) > 1):
            raise InputError(
                f"{name} has no status column, and {column[:60]!r} might hold the outcomes. If it "
                "does, head it 'status'. If every pair is approved, add a status that says so."
            )
    log.info("%s has no status column, so every pair counts as approved.", name)
    return "Approved"


def _excused(rows: pd.DataFrame, name: str) -> "pd.Series[bool]":
    terminated = rows["status"] == "Terminated"
    if not terminated.any():
        return terminated
    if "reason" not in rows:
        raise InputError(
            f"{name} doesn't say why its trials stopped. Add a 'reason' column, or use all stops."
        )
    failures = filter(stopped_for_efficacy_or_safety, rows["reason"][terminated].unique())
    return terminated & ~rows["reason"].isin(list(failures))


def _origin(source: Source, table: pd.DataFrame) -> tuple[str, str]:
    """A name and a checksum. A DataFrame or a pipe has no file, so its cells are summed."""
    if not isinstance(source, pd.DataFrame) and can_reopen(source):
        return Path(source).name, checksum(source)
    return "table", hashlib.sha256(table.to_csv(index=False).encode()).hexdigest()
