"""From every scored pair to the rows that were asked for. No score or rank changes here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kgsparql.errors import UsageError
from kgsparql.ranking.results import LEFT_OUT_COLUMNS, Drug, Tally
from kgsparql.ranking.twins import Twins

KNOWN_TREATMENT = "a known treatment"
_NOT_ASKED = "not asked about"
_NAMED_ALIKE = 20


@dataclass(frozen=True, eq=False)
class Shortlisted:
    """The rows kept, the others with their reasons, and the counts for each list."""

    table: pd.DataFrame
    left_out: pd.DataFrame
    tallies: dict[str, Tally]


@dataclass(frozen=True, eq=False)
class Shortlist:
    """``drugs`` and ``removed`` are keyed by a drug's identifier, and ``only`` holds some.

    ``removed`` gives the reason for each drug that a filter turns away.
    """

    drugs: Mapping[str, Drug]
    removed: Mapping[str, str] = field(default_factory=dict)
    only: Collection[str] = ()
    top: int | None = None
    sort: str = "score"
    new_only: bool = False
    by_drug: bool = False
    by_mechanism: bool = False
    twins: Twins | None = None

    @property
    def head(self) -> str:
        """The column by which the table falls into lists."""
        return "drug" if self.by_drug else "disease"

    def kept(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows that stay."""
        rows = self._judged(rows)
        return self._with_facts(rows[rows["reason"] == ""])

    def apply(self, rows: pd.DataFrame) -> Shortlisted:
        """The same, with an account of the others."""
        rows = self._judged(rows)
        tallies = {}
        for head, own in rows[[self.head, "score", "reason"]].groupby(self.head, sort=False):
            reasons = own["reason"].value_counts(sort=False).drop(["", _NOT_ASKED], errors="ignore")
            ranked = int(own["score"].count())
            removed = {str(reason): int(count) for reason, count in reasons.items()}
            tallies[str(head)] = Tally(ranked, len(own) - ranked, removed)
        stays = rows["reason"] == ""
        left_out = rows.loc[~stays & (not self.only), list(LEFT_OUT_COLUMNS)].reset_index(drop=True)
        return Shortlisted(self._with_facts(rows[stays]), left_out, tallies)

    def _judged(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows in their final order, each with the ``reason`` to leave it out, if any."""
        lists = rows[self.head].factorize()[0]
        if self.sort != "score":
            parts = rows.select_dtypes("float64").columns
            if self.sort not in parts:
                raise UsageError(f"Can't sort by {self.sort!r}. Choose from: {', '.join(parts)}.")
            # The sort is stable, so the score settles ties.
            part = rows[self.sort].to_numpy(dtype=float, na_value=np.nan)
            rows = rows.iloc[np.lexsort((-part, rows["score"].isna(), lists))]
        rows = rows.reset_index(drop=True)
        reason = np.full(len(rows), "", dtype=object)
        if self.only:
            reason[~rows["drug"].isin(self.only)] = _NOT_ASKED
            return rows.assign(reason=reason)
        if self.removed:
            reason[:] = [self.removed.get(drug, "") for drug in rows["drug"].tolist()]
        if self.new_only:
            reason[rows["is_treatment"].to_numpy()] = KNOWN_TREATMENT
        rows["reason"] = reason
        if self.by_mechanism:
            self._fold_mechanisms(rows)
        if self.twins is not None:
            self._fold_twins(rows, self.twins)
        if self.top is not None:
            stays = rows["reason"] == ""
            beyond = stays & (stays.groupby(lists).cumsum() > self.top)
            rows.loc[beyond, "reason"] = f"not in the top {self.top:,}"
        return rows

    def _fold_mechanisms(self, rows: pd.DataFrame) -> None:
        labels = {identifier: drug.mechanism for identifier, drug in self.drugs.items()}
        rows["acts_by"] = [labels.get(drug, "") for drug in rows["drug"].tolist()]
        free = rows[(rows["reason"] == "") & (rows["acts_by"] != "") & rows["score"].notna()]
        first = free.index.to_series().groupby([free["disease"], free["acts_by"]]).transform("min")
        followers = first[first != first.index]
        _fold(rows, followers, "drug_name", "acts like a drug further up the list")

    def _fold_twins(self, rows: pd.DataFrame, twins: Twins) -> None:
        followers: dict[int, int] = {}
        for _, own in rows[rows["score"].notna()].groupby("drug", sort=False):
            # Hidden treatments lead, or their subtypes would pass for new uses.
            own = pd.concat([own[own["reason"] == KNOWN_TREATMENT], own[own["reason"] == ""]])
            row_of = dict(zip(own["disease"].tolist(), own.index, strict=True))
            followers |= {row_of[d]: row_of[lead] for d, lead in twins.leaders(row_of).items()}
        found = pd.Series(list(followers.values()), list(followers), dtype=int).sort_index()
        found = found[(rows["reason"][found.index] == "").to_numpy()]
        is_hidden = (rows["reason"][found] == KNOWN_TREATMENT).to_numpy()
        rows.loc[found.index[is_hidden], "reason"] = "a near twin of a disease that it treats"
        _fold(
            rows, found[~is_hidden], "disease_name", "a near twin of a disease further up the list"
        )

    def _with_facts(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The final table, with a column for each kind of fact that the graph gives of a drug."""
        table = rows.drop(columns=["is_treatment", "reason"]).reset_index(drop=True)
        drugs = self.drugs.values()
        facts = {
            "routes": pd.Series(["; ".join(drug.routes) for drug in drugs]),
            "atc": pd.Series(["; ".join(drug.atc) for drug in drugs]),
            "first_approval": pd.Series([drug.approval_year for drug in drugs]),
            "withdrawn": pd.Series([drug.withdrawn for drug in drugs]),
        }
        if any(d.routes or d.atc or d.approval_year or d.withdrawn for d in drugs):
            at = pd.Index(list(self.drugs)).get_indexer(pd.Index(table["drug"]))
            for name, values in facts.items():
                table[name] = values.array.take(at, allow_fill=True, fill_value="")
        return table


def _fold(rows: pd.DataFrame, leader: "pd.Series[int]", name: str, reason: str) -> None:
    """Leave out the rows in the index of ``leader``, and name them in the rows that it gives."""
    rows.loc[leader.index, "reason"] = reason
    followers: dict[int, list[str]] = {}
    named = rows.loc[leader.index, [name, "known_status"]].to_numpy().tolist()
    # Those with a known status come first, since they say whether the idea is new.
    entries = sorted(zip(leader.tolist(), named, strict=True), key=lambda entry: not entry[1][1])
    for first, (text, status) in entries:
        followers.setdefault(first, []).append(f"{text} ({status})" if status else text)
    alike = np.full(len(rows), "", dtype=object)
    for first, names in followers.items():
        more = len(names) - _NAMED_ALIKE
        alike[first] = "; ".join(names[:_NAMED_ALIKE]) + (f"; and {more:,} more" * (more > 0))
    rows["alike"] = alike
