"""Train every contender on every fold, on all cores, and collect the held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kgsparql import progress
from kgsparql.evaluation.contenders import Contender
from kgsparql.evaluation.folds import Fold
from kgsparql.evaluation.metrics import ordinal, pool_ranks

_FEW_PAIRS = 500
_FEW_TRIALS = 30


@dataclass(frozen=True, eq=False)
class Trial:
    """One contender on one fold. With a ``pool``, each test pair is also ranked.

    A ranking ``per`` disease has a pool of drugs, and one per drug a pool of diseases.
    """

    split: str
    model: str
    contender: Contender
    fold: Fold
    pool: Sequence[str] = ()
    per: str = "disease"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A trial's test pairs, with their the fields of its prediction and any ``rank``."""

    pairs: pd.DataFrame
    importance: "pd.Series[float] | None"


def run_trials(pairs: pd.DataFrame, trials: Sequence[Trial], *, jobs: int | None) -> list[HeldOut]:
    """The result of each trial, in order."""
    pairs = pairs[["drug", "disease", "approved", "status"]]
    # Starting processes takes longer than a few fits on a small table.
    is_brief = len(pairs) <= _FEW_PAIRS and len(trials) <= _FEW_TRIALS
    parallel = joblib.Parallel(jobs or (1 if is_brief else -1), return_as="generator", batch_size=1)
    found = []
    with progress.bar("Evaluating", len(trials), "fit") as bar:
        for held_out in parallel(joblib.delayed(run_trial)(pairs, trial) for trial in trials):
            found.append(held_out)
            bar.update()
    return found


def run_trial(pairs: pd.DataFrame, trial: Trial) -> HeldOut:
    """Score one fold. The contender is never shown the labels of the test pairs."""
    train, test = pairs.iloc[trial.fold.train], pairs.iloc[trial.fold.test]
    wanted = test[["drug", "disease"]]
    places = np.arange(len(test))
    if trial.pool:
        ends = [trial.per, "drug" if trial.per == "disease" else "disease"]
        # A test pair outside the pool still needs its score.
        others = sorted(set(test[ends[1]]) - set(trial.pool))
        grid = pd.MultiIndex.from_product([test[trial.per].unique(), [*trial.pool, *others]])
        wanted = grid.to_frame(index=False, name=ends)
        places = grid.get_indexer(pd.MultiIndex.from_frame(test[ends]))

    # The cores are taken by other folds, and sums must not depend on the number of threads.
    with threadpool_limits(1):
        found = trial.contender(train, wanted)

    test = test.assign(
        split=trial.split,
        model=trial.model,
        repeat=trial.fold.repeat,
        fold=trial.fold.number,
        score=found.score[places],
        probability=np.nan if found.probability is None else found.probability[places],
        outcome=(found.score if found.outcome is None else found.outcome)[places],
        confidence="" if found.confidence is None else found.confidence[places],
    )
    if trial.pool:
        # Pairs that the model was told about don't compete: they go below even the unscored.
        size, shape = len(trial.pool), (-1, len(trial.pool) + len(others))
        told = np.zeros(len(grid), dtype=bool)
        known = grid.get_indexer(pd.MultiIndex.from_frame(train[ends]))
        told[known[known >= 0]] = True
        order = np.where(told.reshape(shape), 0, ordinal(found.score.reshape(shape)))
        order[:, :size], order[:, size:] = pool_ranks(order[:, :size]), np.nan
        test["rank"] = order.ravel()[places]
    return HeldOut(test, found.importance)
