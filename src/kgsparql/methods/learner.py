"""A method with its settings. Training and evaluation both fit a method through this."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from numpy.typing import ArrayLike

from kgsparql.errors import UsageError
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods import classifiers, registry
from kgsparql.methods.paper import PaperScorer
from kgsparql.methods.scorer import Scorer


def reads_features(scorer: type[Scorer]) -> bool:
    """Whether a method is a classifier on the feature table, which counts only typed concepts."""
    return issubclass(scorer, PaperScorer)


@dataclass(frozen=True)
class Learner:
    """``classifier`` is None unless the method is a classifier on the feature table."""

    scorer: type[Scorer]
    seed: int = 0
    classifier: Any = None

    @classmethod
    def choose(
        cls, method: str | None, classifier: Any = None, seed: int = 0, *, from_table: bool = False
    ) -> Self:
        """The method asked for. A classifier or a feature table implies the one that takes them."""
        is_implied = from_table or classifier is not None
        scorer = registry.scorer_class(
            method or (registry.PAPER if is_implied else registry.DEFAULT)
        )
        if reads_features(scorer):
            return cls(scorer, seed, classifiers.FOREST if classifier is None else classifier)
        if is_implied:
            lack = "needs a graph, not a feature table" if from_table else "takes no classifier"
            raise UsageError(f'The {scorer.method} method {lack}. Set `method="paper"`.')
        return cls(scorer, seed)

    @property
    def classifier_name(self) -> str:
        """The classifier on one line, or nothing if the method has none."""
        return "" if self.classifier is None else " ".join(str(self.classifier).split())

    def fit(self, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> Scorer:
        """Learn from pairs of a graph."""
        if self.classifier is None:
            return self.scorer.fit(subgraph, pairs, seed=self.seed)
        return PaperScorer.fit(subgraph, pairs, seed=self.seed, classifier=self.classifier)

    def importance(self, fitted: PaperScorer) -> "pd.Series[float] | None":
        """Each feature's importance, which the paper reports for its forest."""
        if self.classifier != classifiers.FOREST:
            return None
        return pd.Series(fitted.fitted.estimator.feature_importances_, fitted.features)

    def fit_table(self, values: pd.DataFrame, approved: ArrayLike) -> PaperScorer:
        """Learn from a feature table."""
        return PaperScorer.fit_table(values, approved, seed=self.seed, classifier=self.classifier)
