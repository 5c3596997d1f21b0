"""Fits the ensemble. Each member leaves out a fold of disease families, and is tried on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods import records
from kgsparql.methods.discovery import sampling
from kgsparql.methods.discovery.calibration import HeldOut
from kgsparql.methods.discovery.cases import DISEASE_TERMS, DRUG_TERMS, Cases, disease_views
from kgsparql.methods.discovery.descriptions import read_diseases, read_drugs
from kgsparql.methods.discovery.features import Pairs, likeliest, routes
from kgsparql.methods.discovery.network import Network, network_concepts
from kgsparql.methods.discovery.neural import Perceptron
from kgsparql.methods.discovery.outcomes import Outcome, outcome_features
from kgsparql.methods.discovery.reading import Known, index
from kgsparql.methods.discovery.sides import Diseases, Drugs, chunks
from kgsparql.methods.discovery.tailored import Tailored
from kgsparql.methods.families import relatives
from kgsparql.methods.matrices import (
    Floats,
    Indices,
    Matrix,
    indicator,
    ordered,
    row_sums,
    scaled,
    selection,
)
from kgsparql.methods.scorer import State
from kgsparql.methods.similarity import Similarity

# A disease is shown as it is, without its relatives' pairs, or as nothing but a list of genes.
SCENES = ("as it is", "no relatives", "genes alone")
# The most diseases of each scene that a member learns from, and that it is tried on.
_LEARNT_FROM, _TRIED_ON = (1000, 1000, 400), (50, 150, 25)
_OUTCOME_WEIGHTS = (1.0, 0.25, 0.0)
# An inherited disease with no more pairs than this is taken for a rare one.
_RARELY_TRIED = 30
_DRAWN_AT_ONCE = 400_000


@dataclass(frozen=True, eq=False)
class Member:
    """Two models: of a pair being tried at all, and of an approval against a terminated trial.

    A reference set that lacks one of those two statuses gives no ``outcome``.
    """

    tried: Perceptron
    outcome: Outcome | None

    def state(self) -> State:
        """The weights."""
        return {"tried": self.tried.state(), "outcome": self.outcome and self.outcome.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        outcome = None if state["outcome"] is None else Outcome.from_state(state["outcome"])
        return cls(Perceptron.from_state(state["tried"]), outcome)


class Lessons:
    """The reference set, with each of its diseases described as if it were unseen."""

    def __init__(self, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> None:
        drugs, diseases = (sorted(set(pairs[end])) for end in ("drug", "disease"))
        restating = index(records.restating(subgraph, pairs))
        known = Known(index(()), index(drugs), index(diseases), restating)
        known = known.extended([*drugs, *network_concepts(subgraph.background)])
        reading, of_diseases = read_diseases(subgraph, known, diseases)
        known = known.extended(reading.added)
        of_drugs = read_drugs(subgraph, known, drugs)[1]
        network = Network(subgraph.background, known.concepts, reading.open)

        def having(rows: pd.DataFrame) -> Matrix:
            at = known.diseases.get_indexer(index(rows["disease"]))
            columns = known.drugs.get_indexer(index(rows["drug"]))
            return indicator(at, columns, (len(diseases), len(drugs)))

        is_inherited = (row_sums(of_diseases.causal) > 0) | (row_sums(of_diseases.phenotypes) > 3)
        tried = having(pairs)
        tried -= sampling.placebos(
            having(pairs[pairs["status"] == "Trial"]), of_drugs.targets, tried
        )
        tried = ordered(tried)
        # A cancer's drugs serve many other cancers, whatever gene they aim at.
        causal = scaled(of_diseases.causal, rows=1 - of_diseases.is_cancer)
        names = [subgraph.names.get(drug, "") for drug in drugs]
        self.cases = cases = Cases(
            known=known,
            names=[subgraph.names.get(disease, "") for disease in diseases],
            tried=tried,
            approved=having(pairs[pairs["status"] == "Approved"]),
            terminated=having(pairs[pairs["status"] == "Terminated"]),
            folds=sampling.folds(diseases, subgraph),
            kinds=np.array([is_inherited, of_diseases.is_cancer], dtype=float),
            excess=of_diseases.excess,
            lack=of_diseases.lack,
            side_effects=of_drugs.side_effects,
            contraindications=of_drugs.contraindications,
            tailored=Tailored.among(tried, causal, of_drugs, names),
            similar_diseases=Similarity(disease_views(of_diseases, network), DISEASE_TERMS),
            similar_drugs=Similarity(of_drugs.views, DRUG_TERMS),
        )
        self.drugs = Drugs.of(cases, network, of_drugs, selection(known.drugs, drugs))
        own = selection(known.diseases, diseases)
        whole = Diseases.of(cases, network, of_diseases, own)
        listed = Diseases.of(cases, network, of_diseases.genes_alone(), own)
        kin = Matrix(relatives(diseases, subgraph), dtype=float)
        everyone, with_genes = np.arange(len(diseases)), np.flatnonzero(row_sums(of_diseases.genes))
        self._scenes = [(whole, own, everyone), (whole, kin, everyone), (listed, kin, with_genes)]

    def _shown(
        self, fold: int, held_out: bool, random: np.random.Generator, pairs: int
    ) -> Iterator[tuple[int, Indices, Diseases]]:
        """A sample of the diseases outside a fold, without its pairs; or else of those inside."""
        limits = _TRIED_ON if held_out else _LEARNT_FROM
        for scene, (diseases, hidden, rows) in enumerate(self._scenes):
            rows = random.permutation(rows[(self.cases.folds[rows] == fold) == held_out])
            rows = rows[: limits[scene]]
            for chunk in chunks(len(rows), len(self.cases.known.drugs), pairs):
                some = diseases.take(rows[chunk])
                yield (
                    scene,
                    rows[chunk],
                    some.hiding(hidden[rows[chunk]], None if held_out else fold),
                )

    def member(self, fold: int, random: np.random.Generator) -> Member:
        """Learn from all but a fold. Its pairs are neither examples nor precedents."""
        cases, drugs, totals = self.cases, self.drugs, self.cases.totals(fold)
        nobody = self._scenes[0][0].take(np.zeros(0, dtype=np.intp))
        layout = Pairs.of(routes(drugs, nobody, totals), drugs, nobody)
        plain = layout.plain_weights()
        width = len(plain) + outcome_features(drugs, nobody, totals).shape[1]
        of_tried, of_outcome = [], []
        for scene, rows, diseases in self._shown(fold, False, random, _DRAWN_AT_ONCE):
            found = routes(drugs, diseases, totals)
            tried, approved, terminated = (
                pairs[rows].toarray() > 0
                for pairs in (cases.tried, cases.approved, cases.terminated)
            )
            plausible = found["broad"].sums() + 0.1 * found["same gene"].sums()
            drawn = sampling.drawn(tried, approved, plausible, random)
            decided = _OUTCOME_WEIGHTS[scene] * (_damped(approved) + _damped(terminated))
            places = np.flatnonzero(drawn + decided)
            features = Pairs.at(found, drugs, diseases, places).features()
            of_tried.append(sampling.examples(features, places, tried, drawn, rows))
            more = outcome_features(drugs, diseases, totals, places[decided.flat[places] > 0])
            of_outcome.append(sampling.examples(features, places, approved, decided, rows, more))

        tried_model = Perceptron.fit(of_tried, layout.directions(), plain, random)
        has_both = cases.approved.nnz and cases.terminated.nnz
        return Member(tried_model, Outcome.fit(of_outcome, width) if has_both else None)

    def trials(self, fold: int, member: Member, random: np.random.Generator) -> Iterator[HeldOut]:
        """The member's log odds for every drug, for a sample of the diseases that it left out."""
        totals = self.cases.totals(None)
        for scene, rows, diseases in self._shown(fold, True, random, 50_000):
            found = routes(self.drugs, diseases, totals)
            pairs = Pairs.of(found, self.drugs, diseases)
            log_odds = member.tried.log_odds(pairs.features()).reshape(len(rows), -1)
            tried = self.cases.tried[rows].toarray() > 0
            is_bare = np.full(len(rows), SCENES[scene] == "no relatives")
            inherited, cancer = self.cases.kinds[:, rows] > 0
            is_rare = inherited & ~cancer & (self.cases.sizes[rows] <= _RARELY_TRIED)
            best = log_odds.flat[likeliest(found)]
            yield HeldOut(rows, is_bare, is_rare, log_odds, tried, diseases.traits.T, best)


def _damped(pairs: NDArray[np.bool_]) -> Floats:
    """Weights under which a disease with many pairs doesn't drown the rest."""
    return np.asarray(pairs / np.sqrt(pairs.sum(axis=1, keepdims=True).clip(min=1)))
