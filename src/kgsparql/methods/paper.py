"""The method of Malas et al. (2019): a random forest on the counts of types and groups."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from kgsparql.errors import InputError
from kgsparql.graph.needs import Needs
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods import classifiers
from kgsparql.methods.counts import Paths, columns_of
from kgsparql.methods.estimators import FittedClassifier
from kgsparql.methods.plain_pool import PlainPool
from kgsparql.methods.scorer import Evidence, Scores, State
from kgsparql.methods.statements import statements

CUTOFF = 0.5
_UNSCORED = (
    "no direct or two-step path to the disease",
    "connected only through concepts that have no semantic type",
)


class PaperScorer:
    """``classifier`` is a name of ``classifiers.NAMES``, or any scikit-learn classifier."""

    method: ClassVar[str] = "paper"
    # As published, a treatment edge is a path like any other.
    needs: ClassVar[Needs] = Needs(types=True, answers=True)
    statuses: ClassVar[tuple[str, ...]] = ("Approved", "Terminated")
    self_evaluating: ClassVar[bool] = False
    meanings: ClassVar[Mapping[str, str]] = {
        "score": "How far the concepts between drug and disease resemble those of approved pairs "
        "rather than those of terminated trials. It is not a calibrated chance.",
        "predicted_class": "Approved where the score is above 0.5, and Terminated otherwise.",
    }

    anchors: Sequence[str] = ()

    def __init__(self, features: Sequence[str], fitted: FittedClassifier) -> None:
        self.features = list(features)
        self.fitted = fitted

    @classmethod
    def connected(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """The pairs that have a direct edge or a typed intermediate."""
        return _counts(subgraph, pairs).any(axis=1).to_numpy()

    @classmethod
    def fit(
        cls,
        subgraph: Neighbourhoods,
        pairs: pd.DataFrame,
        *,
        seed: int,
        classifier: Any = classifiers.FOREST,
    ) -> Self:
        """Learn from the pairs that a direct or two-step path connects."""
        values = _counts(subgraph, pairs)
        connected = values.any(axis=1).to_numpy()
        approved = pairs["approved"].to_numpy()[connected]
        return cls.fit_table(values[connected], approved, seed=seed, classifier=classifier)

    @classmethod
    def fit_table(
        cls,
        values: pd.DataFrame,
        approved: ArrayLike,
        *,
        seed: int,
        classifier: Any = classifiers.FOREST,
    ) -> Self:
        """Learn from a feature table."""
        if len(np.unique(approved)) < 2:
            raise InputError(
                "The paper's method needs both Approved and Terminated pairs that the graph "
                "connects. Add the missing outcome to the reference set, or use the default "
                "method, which can learn from approvals alone."
            )
        estimator = (
            classifiers.make(classifier, seed) if isinstance(classifier, str) else classifier
        )
        return cls(list(values.columns), FittedClassifier.fit(estimator, values, approved))

    def probability(self, values: pd.DataFrame) -> NDArray[np.float64]:
        """The scores for a feature table. Absent columns are zero."""
        return self.fitted.probability(values.reindex(columns=self.features, fill_value=0))

    def prepare(self, subgraph: Neighbourhoods, drugs: Sequence[str]) -> "PlainPool":
        """The drugs' edges, kept to be read beside each disease's."""
        return PlainPool(self, subgraph, drugs)

    def score(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], diseases: Sequence[str]
    ) -> Scores:
        """Score the pairs that have a direct edge or a typed intermediate."""
        pairs = list(drugs) * len(diseases), [disease for disease in diseases for _ in drugs]
        values = Paths(subgraph).pair_counts(*pairs)
        connected = values.any(axis=1).to_numpy()
        score = np.full((len(diseases), len(drugs)), np.nan)
        score[connected.reshape(score.shape)] = self.probability(values[connected])
        names = np.array(["", "Terminated", "Approved"], dtype=object)
        has_paths = Paths(subgraph).intermediates(drugs, diseases) > 0
        return Scores(
            score,
            {"predicted_class": names[1 * (score >= 0) + (score > CUTOFF)]},
            unscored=np.array(_UNSCORED, dtype=object)[1 * has_paths],
        )

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """Score each pair again without each path. A negative fall counts against the drug."""
        paths, diseases = Paths(subgraph), [disease] * len(drugs)
        table = paths.pair_counts(drugs, diseases).reindex(columns=self.features, fill_value=0)
        between = paths.between(drugs, diseases)
        neighbours = subgraph.neighbours.to_numpy()
        degrees = np.bincount(subgraph.edges["neighbour"].cat.codes, minlength=len(neighbours))

        # Intermediates of the same types have the same effect, so each kind is tried once.
        options: list[list[tuple[tuple[str, ...], tuple[str, ...]]]] = []
        for row, is_direct in enumerate(table["direct"]):
            found = between.indices[between.indptr[row] : between.indptr[row + 1]]
            rarest_first = neighbours[found[np.lexsort((found, degrees[found]))]]
            options.append([((), ("direct",))] if is_direct else [])
            options[-1] += [
                ((via,), columns_of(subgraph.types.get(via, ()))) for via in rarest_first
            ]
        trials = sorted({(row, kind) for row, found in enumerate(options) for _, kind in found})
        values = table.to_numpy()
        without = values[[row for row, _ in trials]]
        position = {name: column for column, name in enumerate(self.features)}
        for trial, (_, kind) in zip(without, trials, strict=True):
            trial[[position[name] for name in kind if name in position]] -= 1
        # With no path left there is no score, so all of it falls away.
        left = dict(
            zip(trials, self.fitted.probability(without) * without.any(axis=1), strict=True)
        )

        chosen = []
        for row, score in enumerate(self.fitted.probability(values)):
            falls = [(float(score - left[row, kind]), via) for via, kind in options[row]]
            chosen.append(sorted(falls, key=lambda piece: -piece[0])[:limit])

        def steps(drug: str, via: tuple[str, ...]) -> list[tuple[str, str]]:
            return [(drug, via[0]), (disease, via[0])] if via else [(disease, drug)]

        rows = list(zip(drugs, chosen, strict=True))
        edges = statements(
            subgraph, (s for d, found in rows for _, via in found for s in steps(d, via))
        )
        return [
            [
                Evidence(fall, via, tuple(e for s in steps(drug, via) for e in edges.get(s, ())))
                for fall, via in found
            ]
            for drug, found in rows
        ]

    def state(self) -> State:
        """The feature names and the classifier."""
        return {"features": self.features, "classifier": self.fitted.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        if len(set(state["features"]) | {"direct"}) != state["classifier"]["values"].shape[1]:
            raise ValueError("the feature names don't fit the classifier")
        return cls(state["features"], FittedClassifier.from_state(state["classifier"]))


def _counts(subgraph: Neighbourhoods, pairs: pd.DataFrame) -> pd.DataFrame:
    return Paths(subgraph).pair_counts(pairs["drug"].tolist(), pairs["disease"].tolist())
