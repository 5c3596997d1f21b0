"""The methods, each as a function from training pairs to scores for other pairs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.errors import InputError
from kgsparql.evaluation.metrics import Floats
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.counts import pair_counts
from kgsparql.methods.learner import Learner

# These bound the memory that scoring a whole pool takes.
_PAIRS_AT_ONCE = 150_000
_DISEASES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Prediction:
    """For each pair a score, NaN without evidence, and perhaps the chance of an approval.

    ``outcome`` tells Approved from Terminated pairs, where the score is not meant to.
    ``confidence`` is the level that the method gives to the pair's disease.
    """

    score: Floats
    probability: Floats | None = None
    importance: "pd.Series[float] | None" = None
    outcome: Floats | None = None
    confidence: NDArray[np.object_] | None = None


# Takes the training pairs, and the ``drug`` and ``disease`` of the pairs to score.
Contender = Callable[[pd.DataFrame, pd.DataFrame], Prediction]


@dataclass(frozen=True, eq=False)
class Method:
    """Any ranking method, fitted and asked just as ``train`` and ``rank`` do.

    With ``part``, that part of the score takes its place, if the method has it.
    """

    learner: Learner
    subgraph: Neighbourhoods
    part: str = ""

    def __call__(self, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
        fitted = self.learner.fit(self.subgraph, train.reset_index(drop=True))
        column, drugs = wanted["drug"].factorize()
        pool = fitted.prepare(self.subgraph.around(drugs), list(drugs))
        score, probability = np.full((2, len(wanted)), np.nan)
        confidence = np.full(len(wanted), "", dtype=object)
        batch = wanted["disease"].factorize()[0] // _DISEASES_AT_ONCE
        for number in np.unique(batch):
            rows = batch == number
            row, diseases = wanted["disease"][rows].factorize()
            scores = pool.score(self.subgraph.for_diseases(diseases), list(diseases))
            score[rows] = scores.parts.get(self.part, scores.score)[row, column[rows]]
            if "outcome" in scores.parts:
                probability[rows] = scores.parts["outcome"][row, column[rows]]
            if scores.confidence:
                confidence[rows] = np.array([c.level for c in scores.confidence], dtype=object)[row]
        # A method that learns from trials scores what gets tried, whatever comes of it.
        by_outcome = "Trial" in fitted.statuses and not np.isnan(probability).all()
        outcome = probability if by_outcome else None
        return Prediction(score, probability, outcome=outcome, confidence=confidence)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A classifier on the feature table, whose features were counted once, before any fold.

    ``features`` is indexed by drug and disease. Other pairs of a pool are counted in ``subgraph``.
    A pair without a path is neither learnt from nor scored.
    """

    learner: Learner
    features: pd.DataFrame
    subgraph: Neighbourhoods | None

    def __call__(self, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
        values = self.features.iloc[self._rows(train)]
        connected = values.any(axis=1).to_numpy()
        approved = train["approved"].to_numpy()[connected]
        try:
            fitted = self.learner.fit_table(values[connected], approved)
            score = np.concatenate(
                [_probability(fitted.probability, v) for v in self._values(wanted)]
            )
        except ValueError as error:
            raise InputError(
                f"{self.learner.classifier_name} can't learn from a fold of {connected.sum()} "
                f"pairs. {error}"
            ) from error
        return Prediction(score, score, self.learner.importance(fitted))

    def _rows(self, pairs: pd.DataFrame) -> Any:
        return self.features.index.get_indexer(pd.MultiIndex.from_frame(pairs[["drug", "disease"]]))

    def _values(self, wanted: pd.DataFrame) -> Iterator[pd.DataFrame]:
        rows = self._rows(wanted)
        if self.subgraph is None or (rows >= 0).all():
            yield self.features.iloc[rows]
            return
        for start in range(0, len(wanted), _PAIRS_AT_ONCE):
            part = wanted.iloc[start : start + _PAIRS_AT_ONCE]
            counts = pair_counts(self.subgraph, part["drug"].tolist(), part["disease"].tolist())
            yield counts.reindex(columns=self.features.columns, fill_value=0)


def _probability(score: Callable[[pd.DataFrame], Floats], values: pd.DataFrame) -> Floats:
    connected = values.any(axis=1).to_numpy()
    found = np.full(len(values), np.nan)
    if connected.any():
        # Most pairs of a pool have the same few counts, so each distinct row is scored once.
        kind = pd.util.hash_pandas_object(values[connected], index=False).factorize()[0]
        distinct = values[connected].iloc[np.unique(kind, return_index=True)[1]]
        found[connected] = score(distinct)[kind]
    return found
