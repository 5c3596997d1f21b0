"""Scores that a model has to beat before its graph is worth anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from kgsparql.evaluation.contenders import Contender, Prediction
from kgsparql.evaluation.metrics import Floats, decided
from kgsparql.graph.neighbourhoods import Neighbourhoods, Role
from kgsparql.methods.matrices import Matrix, indicator, row_sums, scaled


def _each(concepts: "pd.Series[str]", values: "pd.Series[float]", absent: float) -> Floats:
    return np.asarray(values.reindex(concepts, fill_value=absent), dtype=np.float64)


def approval_rate(train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
    """The overall odds of approval, moved by the drug's record and by the disease's.

    Each record starts with one pair at the overall rate, so an unseen concept moves nothing.
    """
    train = decided(train)
    overall = (train["approved"].sum() + 0.5) / (len(train) + 1)
    odds = np.full(len(wanted), -logit(overall))
    for end in ("drug", "disease"):
        record = train.groupby(end)["approved"]
        odds += logit(_each(wanted[end], (record.sum() + overall) / (record.size() + 1), overall))
    return Prediction(expit(odds), expit(odds))


def approval_count(train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
    """The drug's number of approvals."""
    return Prediction(_each(wanted["drug"], train.groupby("drug")["approved"].sum(), 0))


def popularity(end: str, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
    """The drug's number of pairs of any status, or the disease's."""
    return Prediction(_each(wanted[end], train.groupby(end).size().astype(float), 0))


class Diffusion:
    """How much of a disease's genes reaches a drug's targets over the gene network.

    It learns nothing. A disease's subtypes lend it their genes.
    """

    STEPS, DAMPING = 3, 0.7

    def __init__(self, subgraph: Neighbourhoods) -> None:
        assert subgraph.background is not None
        self._genes, self._children = subgraph.background.genes, subgraph.children
        links = subgraph.background.edges
        network = self._by_gene(links, self._genes)
        network = (network + network.T).sign()
        damping = 1 / np.sqrt(row_sums(network).clip(min=1))
        self._network = self.DAMPING * scaled(network, rows=damping, columns=damping)
        to_gene = subgraph.edges["neighbour"].isin(self._genes) & ~subgraph.has_role(Role.NEGATED)
        acting = subgraph.has_role(Role.INHIBITS, Role.ACTIVATES, Role.TARGETS)
        self._associations = subgraph.edges[to_gene]
        self._targets = subgraph.edges[to_gene & acting] if acting.any() else self._associations

    def __call__(self, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
        (column, drugs), (row, diseases) = (wanted[end].factorize() for end in ("drug", "disease"))
        lenders = [(n, c) for n, d in enumerate(diseases) for c in (d, *self._children.get(d, ()))]
        places, concepts = pd.Index([concept for _, concept in lenders]).factorize()
        lent = indicator([n for n, _ in lenders], places, (len(diseases), len(concepts)))
        step = reached = (
            (lent @ self._by_gene(self._associations, pd.Index(concepts))).sign().toarray()
        )
        for _ in range(self.STEPS):
            step = step @ self._network
            reached = reached + step
        reached /= reached.sum(axis=1, keepdims=True).clip(min=1)
        targets = self._by_gene(self._targets, pd.Index(drugs))
        targets = scaled(targets, rows=1 / np.sqrt(row_sums(targets).clip(min=1)))
        return Prediction((reached @ targets.T)[row, column])

    def _by_gene(self, edges: pd.DataFrame, concepts: "pd.Index[str]") -> Matrix:
        rows = concepts.get_indexer(pd.Index(edges["concept"].astype(object)))
        columns = self._genes.get_indexer(pd.Index(edges["neighbour"].astype(object)))
        known = (rows >= 0) & (columns >= 0)
        return indicator(rows[known], columns[known], (len(concepts), len(self._genes)))


@dataclass(frozen=True, eq=False)
class Degree:
    """How well connected the drug and the disease are, and nothing else.

    Hubs first is the better guess at which drugs get tried; a fitted direction, at which of
    those get approved.
    """

    degrees: Mapping[str, "pd.Series[float]"]
    fitted: bool

    def __call__(self, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
        if not self.fitted:
            return Prediction((1 + self._of(wanted)).prod(axis=1))
        train = decided(train)
        if train["approved"].nunique() < 2:
            return Prediction(np.zeros(len(wanted)))
        model = LogisticRegression().fit(np.log1p(self._of(train)), train["approved"])
        probability = model.predict_proba(np.log1p(self._of(wanted)))[:, 1]
        return Prediction(probability, probability)

    def _of(self, pairs: pd.DataFrame) -> Floats:
        return np.column_stack([_each(pairs[end], of, 0) for end, of in self.degrees.items()])


@dataclass(frozen=True, eq=False)
class Shuffled:
    """A contender trained on labels that say nothing.

    For a method that also learns which pairs get tried at all, that is a label too: given
    ``drugs``, each training pair gets one of them at random.
    """

    contender: Contender
    seed: int
    drugs: Sequence[str] = ()

    def __call__(self, train: pd.DataFrame, wanted: pd.DataFrame) -> Prediction:
        random = np.random.default_rng([self.seed, *train.index])
        order = random.permutation(len(train))
        train = train.assign(**{n: train[n].to_numpy()[order] for n in ("approved", "status")})
        if self.drugs:
            train = train.assign(drug=random.choice(self.drugs, len(train)))
        found = self.contender(train.drop_duplicates(["drug", "disease"]), wanted)
        # Which pairs have evidence is itself a signal, so the others get scores drawn at random.
        unscored = np.isnan(found.score)
        places = np.arange(len(wanted))
        if not unscored.all():
            places[unscored] = random.choice(places[~unscored], unscored.sum())
        probability, outcome = (
            None if part is None else part[places] for part in (found.probability, found.outcome)
        )
        return Prediction(found.score[places], probability, outcome=outcome)
