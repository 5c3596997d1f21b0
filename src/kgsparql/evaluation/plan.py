"""The folds of each split that a design asks for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from kgsparql.errors import InputError
from kgsparql.evaluation.design import Design
from kgsparql.evaluation.folds import (
    Fold,
    Rows,
    given_folds,
    indication_fold,
    random_folds,
    rebalance,
)
from kgsparql.evaluation.metrics import SOUGHT, decided
from kgsparql.evaluation.results import split_label

# The connected pairs of each outcome that a cancer subset must have to train on.
_FEWEST = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Folds under a name such as ``disease`` or ``pair:cancers``.

    ``within`` says that one model scores all of a disease's held-out pairs. ``pool`` holds the
    drugs among which those are ranked, where a graph lets all of them be scored. Where the ranking
    is ``per`` drug, it holds diseases.
    """

    name: str
    folds: list[Fold]
    within: bool
    pool: Sequence[str]
    per: str = "disease"


def plan(
    pairs: pd.DataFrame, design: Design, *, drugs: Sequence[str], notes: list[str]
) -> list[Split]:
    """Every split, checked before any model is trained. ``drugs`` are those to rank, if any."""
    training = np.flatnonzero(~pairs["in_test_set"])
    kinds = list(dict.fromkeys(design.splits or (["disease"] if design.test is None else [])))
    by_cancer = design.by_cancer or design.cancers is not None or design.non_cancers is not None

    def split(name: str, folds: list[Fold]) -> Split:
        within = name.partition(":")[0] in ("disease", "family", "test")
        return _checked(Split(name, folds, within, drugs if within else []), pairs, notes)

    splits = []
    for kind in kinds:
        if kind == "indication":
            folds = _folds(pairs, kind, design, lambda repeat: training)
            diseases = sorted(set(pairs["disease"].iloc[training]))
            splits.append(Split(kind, folds, within=False, pool=diseases, per="drug"))
            continue
        splits.append(split(kind, _folds(pairs, kind, design, lambda repeat: training)))
        for subset, rows in _cancer_subsets(pairs, training, design) if by_cancer else ():
            name = f"{kind}:{subset}"
            try:
                folds = _folds(pairs, kind, design, rows)
                _check_size(pairs, folds)
                splits.append(split(name, folds))
            except InputError as error:
                notes.append(f"There are no figures for {split_label(name)}. {error}")
    if design.test is not None:
        splits.append(split("test", [Fold(training, np.flatnonzero(pairs["in_test_set"]))]))
    return splits


def _folds(
    pairs: pd.DataFrame, kind: str, design: Design, rows_of: Callable[..., Rows]
) -> list[Fold]:
    folds = []
    for repeat in range(design.repeats):
        rows = rows_of(repeat=repeat)
        if kind == "indication":
            made = [indication_fold(pairs.iloc[rows], seed=design.seed, repeat=repeat)]
        elif design.fold_column:
            made = given_folds(pairs.iloc[rows], kind)
        else:
            options = {"folds": design.folds, "seed": design.seed, "repeat": repeat}
            made = random_folds(pairs.iloc[rows], kind, **options)
        folds += [replace(fold, train=rows[fold.train], test=rows[fold.test]) for fold in made]
    return folds


def _check_size(pairs: pd.DataFrame, folds: list[Fold]) -> None:
    for fold in folds:
        train = pairs.iloc[fold.train]
        if np.bincount(train["approved"][train["connected"]], minlength=2).min() < _FEWEST:
            raise InputError(f"A fold would train on fewer than {_FEWEST} pairs of one outcome.")


def _cancer_subsets(
    pairs: pd.DataFrame, rows: Rows, design: Design
) -> Iterator[tuple[str, Callable[..., Rows]]]:
    """Each subset's name, and its rows in a given repeat."""
    if "cancer" not in pairs:
        raise InputError(
            "No semantic type says which diseases are cancers. List them with `cancers=`, or the "
            "others with `non_cancers=`."
        )
    approved, cancer = pairs["approved"].to_numpy(), pairs["cancer"].to_numpy()[rows]

    def subset(own: Rows, like: Rows | None, *, repeat: int) -> Rows:
        if like is None:
            return own
        if len(set(approved[like])) < 2:
            raise InputError("The other diseases have no balance of outcomes to copy.")
        return own[rebalance(approved[own], approved[like].mean(), seed=design.seed, repeat=repeat)]

    for name, chosen in (("cancers", cancer), ("non-cancers", ~cancer)):
        yield name, partial(subset, rows[chosen], None)
        yield f"{name}-rebalanced", partial(subset, rows[chosen], rows[~chosen])


def _checked(split: Split, pairs: pd.DataFrame, notes: list[str]) -> Split:
    label, sought = split_label(split.name), pairs["status"].isin(SOUGHT).to_numpy()
    if not split.folds or not all(sought[fold.train].any() for fold in split.folds):
        raise InputError(
            f"On {label}, a fold has no approved pair to train on, or none has a pair to test. "
            "Choose another split, or use a larger reference set."
        )
    outcomes = [decided(pairs.iloc[fold.test])["approved"].nunique() for fold in split.folds]
    mixed, ranked = outcomes.count(2), sought & pairs["drug"].isin(split.pool).to_numpy()
    if split.pool and (outside := sum((sought & ~ranked)[f.test].sum() for f in split.folds)):
        notes.append(f"On {label}, {outside:,} pairs aren't ranked, as their drug is no candidate.")
    if not mixed and not any(ranked[fold.test].any() for fold in split.folds):
        raise InputError(
            f"On {label}, no fold holds both an Approved and a Terminated pair, so there is "
            "nothing to measure. Ask for fewer folds. Approvals alone need a graph, the default "
            "method, and a split by disease or family."
        )
    if mixed < len(split.folds) and any(outcomes):
        notes.append(
            f"On {label}, {len(split.folds) - mixed} of {len(split.folds)} folds hold one outcome "
            "only, and give no AUROC, AUPRC, F1, accuracy or kappa."
        )
    return split
