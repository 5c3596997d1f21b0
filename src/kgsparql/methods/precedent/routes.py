"""The ways in which evidence leads from a disease to a drug."""

from collections.abc import Sequence
from copy import copy
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgsparql.methods.matrices import (
    Matrix,
    largest,
    masked,
    ordered,
    row_sums,
    scaled,
    selection,
)
from kgsparql.methods.precedent.adjacency import Adjacency
from kgsparql.methods.precedent.cases import Cases, disease_views
from kgsparql.methods.routes import Kind, Route

SIMILAR_DRUGS = 20
SIMILAR_DISEASES = 100
_DRUGS_AT_ONCE = 500


def _shares(similarity: Matrix, floor: float) -> Matrix:
    """Weights that favour the closest members, and add up to less than 1 if none is close."""
    weights = similarity.power(3)
    return scaled(weights, rows=1 / (row_sums(weights) + floor**3))


def _with_mean(similarities: list[Matrix]) -> list[Matrix]:
    """The similarity in all views together, then in each."""
    return [ordered(sum(similarities[1:], similarities[0]) / len(similarities)), *similarities]


class Drugs:
    """All that is known of some drugs before a disease is named."""

    def __init__(self, cases: Cases, adjacency: Adjacency, drugs: Sequence[str]) -> None:
        views = adjacency.by_predicate(drugs, cases.drug_predicates.tolist())
        self.selves = adjacency.selves(drugs)
        self.neighbours = ordered(sum(views[1:], views[0]).sign())
        self.traits = np.array([row_sums(view) for view in views])
        self.vectors = cases.similar_drugs.vectors(views)
        self.own = selection(cases.drugs, drugs)
        self._rows = {drug: row for row, drug in enumerate(drugs)}
        self.similar: list[Matrix] = self._recall(cases, drugs) or self._compare(cases)

    def _recall(self, cases: Cases, drugs: Sequence[str]) -> list[Matrix] | None:
        """A screen asks for the same drugs with each batch of diseases, and comparing is slow."""
        last = _last_compared.get(cases)
        if last is None or not self._rows.keys() <= last._rows.keys():
            return None
        rows = [last._rows[drug] for drug in drugs]
        return None if (last.vectors[rows] != self.vectors).nnz else [m[rows] for m in last.similar]

    def _compare(self, cases: Cases) -> list[Matrix]:
        blocks = []
        for start in range(0, max(1, self.own.shape[0]), _DRUGS_AT_ONCE):
            rows = slice(start, start + _DRUGS_AT_ONCE)
            similarities = _with_mean(cases.similar_drugs.to_members(self.vectors[rows]))
            others = self.own[rows].toarray() == 0
            blocks.append([largest(masked(s, others), SIMILAR_DRUGS) for s in similarities])
        self.similar = [_shares(sparse.vstack(view), 0.1) for view in zip(*blocks, strict=True)]
        _last_compared[cases] = self
        return self.similar


_last_compared: WeakKeyDictionary[Cases, Drugs] = WeakKeyDictionary()


class Diseases:
    """Some diseases, and how far each may draw on the outcomes of the reference set's.

    A disease's own outcomes are the answer, so it never draws on them.
    """

    def __init__(self, cases: Cases, adjacency: Adjacency, diseases: Sequence[str]) -> None:
        self.selves = adjacency.selves(diseases)
        self.direct = adjacency.direct(diseases)
        self.neighbours = adjacency.neighbours(diseases)
        views = disease_views(adjacency, diseases)[: len(cases.similar_diseases.views)]
        self.has_edges = row_sums((views[1] + self.direct).sign()) > 1
        self.vectors = cases.similar_diseases.vectors(views)

        by_predicate = adjacency.by_predicate(diseases, cases.disease_predicates.tolist())
        self._sizes = [row_sums(view) for view in (*views, *by_predicate)]
        # Its name is all that ties a disease to its kin where the hierarchy leaves it out. Where
        # that places both, it knows better: diabetes insipidus is no diabetes mellitus.
        unplaced = [
            row_sums(lineage) == 1 for lineage in (views[0], cases.similar_diseases.views[0])
        ]
        self.by_name = np.logical_or.outer(*unplaced)
        by_lineage, by_edges, *by_name = cases.similar_diseases.to_members(self.vectors)
        by_name = [masked(similarity, self.by_name) for similarity in by_name]
        self._similarities = _with_mean([by_lineage, by_edges, *by_name])
        self._allowed = selection(cases.diseases, diseases).toarray() == 0
        self._draw_on(cases, self._allowed)

    def hiding(self, cases: Cases, hidden: NDArray[np.bool_]) -> Self:
        """The same diseases, each without the outcomes of some more of the reference set's."""
        fewer = copy(self)
        fewer._draw_on(cases, self._allowed & ~hidden)
        return fewer

    def _draw_on(self, cases: Cases, allowed: NDArray[np.bool_]) -> None:
        self.anywhere = allowed.astype(np.float64)
        self.similar = [largest(masked(s, allowed), SIMILAR_DISEASES) for s in self._similarities]
        shares = [_shares(similarity, 0.05) for similarity in self.similar]
        # One approval among a disease's many says less about its relatives than its only one.
        self.nearby = [scaled(share, columns=1 / np.sqrt(cases.sizes)) for share in shares]
        self.traits = np.array(
            [
                self.similar[0].max(axis=1).toarray().ravel(),
                *(shares[0] @ trait for trait in (cases.failures, cases.failures > 0, cases.sizes)),
                *self._sizes,
            ]
        )


def comparable(drugs: Drugs, diseases: Diseases) -> NDArray[np.bool_]:
    """The pairs of two different concepts whose disease the graph describes."""
    different = (diseases.selves @ drugs.selves.T).toarray() == 0
    return np.asarray(different & diseases.has_edges[:, None])


def routes(cases: Cases, drugs: Drugs, diseases: Diseases) -> dict[str, Route]:
    """Every route, by name. Those named ``history`` are the same for any disease."""
    width = drugs.selves.shape[1]
    degrees = np.pad(cases.degrees, (0, width - len(cases.degrees))).clip(min=1)
    damped = Matrix(sparse.diags_array(1 / np.sqrt(degrees)))
    found = {
        "direct": Route(Kind.DIRECT, diseases.direct, damped.sign(), drugs.selves),
        "paths": Route(Kind.PATH, diseases.neighbours, damped, drugs.neighbours),
    }
    closeness, (nearby, *nearby_in_view) = diseases.similar[0], diseases.nearby
    similar, *similar_in_view = drugs.similar
    either = {
        "history": (diseases.anywhere, drugs.own),
        "history of similar": (diseases.anywhere, similar),
        "nearby": (nearby, drugs.own),
        "nearby of similar": (nearby, similar),
        "broad": (scaled(closeness, rows=1 / (row_sums(closeness) + 0.01)), drugs.own),
        # A high power makes the sum all but its largest term.
        "nearest": (closeness.power(6), drugs.own),
    }
    in_views = {
        **{f"nearby {n}": (view, drugs.own) for n, view in enumerate(nearby_in_view)},
        **{f"nearby of similar {n}": (nearby, view) for n, view in enumerate(similar_in_view)},
    }
    for outcome, known, weights in (
        ("approved", cases.approved, either | in_views),
        ("terminated", cases.terminated, either),
    ):
        for name, (by_disease, by_drug) in weights.items():
            found[f"{outcome} {name}"] = Route(Kind.PRECEDENT, by_disease, known, by_drug)
    return found
