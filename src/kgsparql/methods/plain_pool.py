"""A pool for a method that has nothing to prepare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.scorer import Evidence, Scores


class _ReadsBothEnds(Protocol):
    def score(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], diseases: Sequence[str]
    ) -> Scores: ...

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]: ...


@dataclass(frozen=True, eq=False)
class PlainPool:
    """Hands the method the drugs' edges together with those of each request's diseases."""

    scorer: _ReadsBothEnds
    around_drugs: Neighbourhoods
    drugs: Sequence[str]

    def score(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> Scores:
        """Score every drug for every disease."""
        both = self.around_drugs.joined(subgraph).around([*self.drugs, *diseases])
        return self.scorer.score(both, self.drugs, diseases)

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """For each of these drugs, up to ``limit`` pieces of evidence."""
        return self.scorer.explain(self.around_drugs.joined(subgraph), drugs, disease, limit)
