"""Which pairs a model is trained on, and which it is tested on.

``pairs`` always has the columns ``drug``, ``disease`` and ``approved``, and ``family`` for a
split by family.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.concepts.identifiers import compact
from kgsparql.errors import InputError
from kgsparql.evaluation.metrics import SOUGHT
from kgsparql.tables.headings import MISSING

Rows = NDArray[np.intp]

# Each of them is scored for every disease.
SAMPLED_DRUGS = 500

# What a split keeps out of training: each entry lists the columns that make up one unit.
_UNITS = {
    "pair": [["drug", "disease"]],
    "drug": [["drug"]],
    "disease": [["disease"]],
    "both": [["drug"], ["disease"]],
    "family": [["family"]],
}
_PLURALS = {"drug": "drugs", "disease": "diseases", "family": "disease families"}


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions of the training and the test pairs. Repeats and folds count from 0."""

    train: Rows
    test: Rows
    repeat: int = 0
    number: int = 0


def random_folds(
    pairs: pd.DataFrame, split: str, *, folds: int, seed: int, repeat: int = 0
) -> list[Fold]:
    """One repeat of stratified folds that keep the split's units whole.

    Under ``both``, a fold trains on the pairs that share neither a drug nor a disease with its
    own share of each, so a repeat tests about one pair in ``folds``.
    """
    random = np.random.default_rng([seed, repeat])
    dealt = np.array([_deal(pairs, unit, folds, random) for unit in _UNITS[split]])
    made = [
        Fold(
            train=np.flatnonzero((dealt != number).all(axis=0)),
            test=np.flatnonzero((dealt == number).all(axis=0)),
            repeat=repeat,
            number=number,
        )
        for number in range(folds)
    ]
    return [fold for fold in made if len(fold.test)]


def _deal(pairs: pd.DataFrame, unit: list[str], folds: int, random: np.random.Generator) -> Rows:
    """Each pair's fold. Units with approvals, terminations or both are each dealt out evenly."""
    units = pairs.groupby(unit)["approved"]
    if units.ngroups < folds:
        plural = _PLURALS[unit[0]] if len(unit) == 1 else "pairs"
        raise InputError(
            f"Can't make {folds} folds from {units.ngroups} {plural}. "
            "Ask for fewer folds or another split, or use a larger reference set."
        )
    kind = units.any().to_numpy(dtype=int) + units.all().to_numpy(dtype=int)
    order = np.lexsort((random.permutation(units.ngroups), kind))
    dealt: Rows = np.argsort(order)[units.ngroup().to_numpy()] % folds
    return dealt


def indication_fold(pairs: pd.DataFrame, *, seed: int, repeat: int = 0) -> Fold:
    """A fifth of the sought pairs of some drugs, each of which keeps at least one to train on."""
    random = np.random.default_rng([seed, repeat])
    sought = pairs.reset_index(drop=True)[pairs["status"].isin(SOUGHT).to_numpy()]
    groups = [rows.index for _, rows in sought.groupby("drug") if len(rows) > 1]
    if not groups:
        raise InputError("No drug has two approved or tried diseases. Use a larger reference set.")
    chosen = (groups[number] for number in random.permutation(len(groups))[:SAMPLED_DRUGS])
    test = np.concatenate([random.permutation(rows)[: -(-len(rows) // 5)] for rows in chosen])
    return Fold(np.setdiff1d(np.arange(len(pairs)), test), np.sort(test), repeat=repeat)


def given_folds(pairs: pd.DataFrame, split: str) -> list[Fold]:
    """The folds that the column ``fold`` names, provided that they keep the split's units whole."""
    labels = pairs["fold"].fillna("").astype(str)
    if blank := labels.isin(MISSING).sum():
        raise InputError(f"The fold column is empty for {blank:,} pairs. Give each a fold.")
    if labels.nunique() < 2:
        raise InputError("The fold column names one fold. It takes two or more.")
    for unit in _UNITS[split]:
        spread = labels.groupby([pairs[name] for name in unit]).transform("nunique") > 1
        if spread.any():
            leaking = pairs.loc[spread, unit].drop_duplicates()
            raise InputError(
                f"The given folds leak under `splits={split}`: "
                f"{len(leaking):,} of the {_PLURALS[unit[0]]} lie in more than one, such as "
                f"{compact(leaking.iloc[0].iloc[0])}. Choose the split that the folds were made "
                "for, or leave out `fold_column=`."
            )
    return [
        Fold(np.flatnonzero(labels != label), np.flatnonzero(labels == label), number=number)
        for number, label in enumerate(sorted(set(labels)))
    ]


def rebalance(approved: NDArray[np.bool_], share: float, *, seed: int, repeat: int = 0) -> Rows:
    """Positions of as many pairs as can be kept with this share of approvals among them."""
    random = np.random.default_rng([seed, repeat])
    yes, no = np.flatnonzero(approved), np.flatnonzero(~approved)
    total = min(len(yes) / share, len(no) / (1 - share))
    kept = [
        random.choice(rows, round(total * part), replace=False)
        for rows, part in ((yes, share), (no, 1 - share))
    ]
    return np.sort(np.concatenate(kept))
