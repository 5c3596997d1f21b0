"""The fitted method, prepared for one list of drugs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods.discovery import evidence
from kgsparql.methods.discovery.cautions import Cautions
from kgsparql.methods.discovery.confidence import Leaders, confidences
from kgsparql.methods.discovery.descriptions import DiseaseDescription, read_diseases, read_drugs
from kgsparql.methods.discovery.features import Pairs, likeliest, routes
from kgsparql.methods.discovery.network import Network, network_concepts
from kgsparql.methods.discovery.neural import Perceptron
from kgsparql.methods.discovery.outcomes import Outcome, outcome_features
from kgsparql.methods.discovery.reading import Reading, index
from kgsparql.methods.discovery.sides import Diseases, Drugs, chunks
from kgsparql.methods.matrices import Floats, Indices, row_sums, selection
from kgsparql.methods.routes import Route
from kgsparql.methods.scorer import Evidence, Scores

if TYPE_CHECKING:
    from kgsparql.methods.discovery.scorer import DiscoveryScorer

_PAIRS_AT_ONCE, _FEWEST_DRUGS = 40_000, 400
# Sums of floats differ in their last digits with the size of a batch. A score must not.
_DIGITS = 10


class DiscoveryPool:
    """Nothing in it changes after it is made, so any number of threads may use it."""

    def __init__(
        self, scorer: "DiscoveryScorer", subgraph: Neighbourhoods, drugs: Sequence[str]
    ) -> None:
        self._scorer, cases = scorer, scorer.cases
        known = cases.known.extended(network_concepts(subgraph.background))
        reading, described = read_drugs(subgraph, known, drugs)
        self._known, self._iris = known.extended(reading.added), index(drugs)
        self._network = Network(subgraph.background, self._known.concepts, reading.open)
        own = selection(known.drugs, drugs)
        self._drugs = Drugs.of(cases, self._network, described, own)
        # Confidence is judged on the reference set's drugs, so that it is the same for any pool.
        self._yardstick = Drugs.of_cases(cases, self._network, scorer.similar)
        self._cited = reading.kept(
            reading.usable & (reading.to_gene | ~reading.has_role(Role.INTERACTION))
        )
        self._names = subgraph.names
        self._is_described = row_sums(own) + row_sums(described.classes + described.targets) > 0
        self._totals = cases.totals(None)

    def _read(
        self, subgraph: Neighbourhoods, diseases: Sequence[str]
    ) -> tuple[Reading, DiseaseDescription, Diseases, Indices]:
        """The last of these gives each disease's fold, or -1 if the reference set lacks it."""
        cases = self._scorer.cases
        reading, described = read_diseases(subgraph, self._known, diseases)
        own = selection(cases.known.diseases, diseases)
        folds = (own @ (cases.folds + 1)).astype(np.intp) - 1
        return reading, described, Diseases.of(cases, self._network, described, own), folds

    def score(self, subgraph: Neighbourhoods, diseases: Sequence[str]) -> Scores:
        """Score every drug for every disease."""
        reading, described, side, folds = self._read(subgraph, diseases)
        shape = len(diseases), len(self._iris)
        outcomes = [member.outcome for member in self._scorer.members if member.outcome]
        names = ["score", "precedent", "mechanism", *["outcome"] * bool(outcomes)]
        parts: dict[str, NDArray[Any]] = {name: np.empty(shape) for name in names}
        basis, likely = np.empty(shape, dtype=object), []
        cautions = Cautions(reading, diseases, side)
        for chunk in chunks(shape[0], max(shape[1], _FEWEST_DRUGS), _PAIRS_AT_ONCE):
            some = side.take(np.arange(len(diseases))[chunk])
            ways = routes(self._drugs, some, self._totals)
            pairs = Pairs.of(ways, self._drugs, some)
            likely.append(self._likeliest(some, ways, folds[chunk]))
            features, each = pairs.features(), np.repeat(folds[chunk], shape[1])
            found = [self._chances(pairs, features, each), pairs.precedent(), pairs.mechanism()]
            if outcomes:
                more = outcome_features(self._drugs, some, self._totals)
                found.append(expit(_votes(outcomes, np.hstack([features, more]), each)))
            for name, values in zip(names, found, strict=True):
                parts[name][chunk] = values.reshape(-1, shape[1]).round(_DIGITS)
            basis[chunk] = pairs.basis().reshape(-1, shape[1])
        is_scored = self._is_described & (
            index(diseases).to_numpy()[:, None] != self._iris.to_numpy()
        )
        parts = {name: np.where(is_scored, grid, np.nan) for name, grid in parts.items()}
        has_network = self._network.interactions.nnz + self._network.members.nnz > 0
        return Scores(
            score=parts.pop("score"),
            parts={**parts, "basis": np.where(is_scored, basis, "")},
            unscored="it has no known use, and the graph gives it no target or class",
            warnings=cautions.about(self._drugs, self._names),
            confidence=confidences(
                self._scorer.calibration,
                Leaders(*map(np.concatenate, zip(*likely, strict=True))),
                cautions.warned(self._yardstick),
                side,
                described,
                has_network,
            ),
        )

    def _likeliest(self, diseases: Diseases, ways: dict[str, Route], folds: Indices) -> Leaders:
        found = routes(self._yardstick, diseases, self._totals, ways)
        places = likeliest(found)
        pairs = Pairs.at(found, self._yardstick, diseases, places.ravel())
        chances = self._chances(pairs, pairs.features(), np.repeat(folds, places.shape[1]))
        return Leaders(places % self._yardstick.own.shape[0], chances.reshape(places.shape))

    def _chances(self, pairs: Pairs, features: Floats, folds: Indices) -> Floats:
        log_odds = _votes([member.tried for member in self._scorer.members], features, folds)
        return self._scorer.calibration.chances(log_odds, pairs.disease_traits)

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """For each of these drugs, up to ``limit`` pieces of evidence, its best path among them."""
        if not (limit and drugs):
            return [[] for _ in drugs]
        reading, described, side, (fold,) = self._read(subgraph, [disease])
        some = self._drugs.take(self._iris.get_indexer(index(drugs)))
        found = routes(some, side, self._totals)

        def score(pairs: Pairs) -> Floats:
            features = pairs.features()
            return self._chances(pairs, features, np.full(len(features), fold))

        pieces = evidence.weigh(found, Pairs.of(found, some, side), score, limit)
        cases = self._scorer.cases
        describer = evidence.Describer(cases, some, self._cited, reading, described, disease)
        return describer.describe(pieces, drugs)


def _votes(models: Sequence[Perceptron | Outcome], features: Floats, folds: Indices) -> Floats:
    """The log odds of the member that left a row's fold out, or the mean of all if it has none."""
    total = np.zeros(len(features))
    for fold, model in enumerate(models):
        asked = (folds == fold) | (folds < 0)
        total[asked] += model.log_odds(features if asked.all() else features[asked])
    return np.asarray(total / np.where(folds < 0, len(models), 1))
