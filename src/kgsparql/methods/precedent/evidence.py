"""The paths and precedents behind a score, each weighed by scoring the pair again without it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kgsparql.methods.matrices import (
    Floats,
    Matrix,
    entries,
    largest,
    scaled,
)
from kgsparql.methods.precedent.adjacency import WORD, Adjacency
from kgsparql.methods.precedent.cases import Cases
from kgsparql.methods.precedent.features import Pairs
from kgsparql.methods.precedent.routes import Diseases, Drugs
from kgsparql.methods.routes import Kind, Route, terms
from kgsparql.methods.scorer import Evidence, Precedent

# The routes whose largest terms are tried. Every piece of evidence is a term of one of them.
_FOR = ("direct", "paths", "approved nearby", "approved history", "approved nearby of similar")
_AGAINST = ("terminated nearby", "terminated history", "terminated nearby of similar")
# How many shared concepts, and words, are named for each likeness.
_SHARED = 2
# A word that adds less to the cosine of two names, as "of" does, isn't worth naming.
_TELLING_WORD = 0.05


def candidates(routes: Mapping[str, Route], limit: int) -> pd.DataFrame:
    """The pieces worth trying: a ``drug``, and a ``row`` and ``column`` of some ``kind``."""
    # What speaks against a drug comes last, so a short list seldom has room for it.
    limits = dict.fromkeys(_FOR, limit) | dict.fromkeys(_AGAINST, 1 + limit // 6)
    found = pd.concat(routes[name].largest_terms(count) for name, count in limits.items())
    return found.drop_duplicates(ignore_index=True)


def weigh(
    routes: Mapping[str, Route], pairs: Pairs, score: Callable[[Pairs], Floats], limit: int
) -> pd.DataFrame:
    """Each drug's best pieces and their ``fall``. A score falls whole with its last piece."""
    pieces = candidates(routes, limit)
    drugs = pieces["drug"].to_numpy()
    whole = score(pairs)[drugs]
    pieces["fall"] = whole - np.nan_to_num(score(pairs.take(drugs).less(terms(routes, pieces))))
    pieces = pieces[pieces["fall"].abs() > 0].sort_values("fall", ascending=False, kind="stable")
    return pieces.groupby("drug").head(limit)


@dataclass(frozen=True)
class Describer:
    """Names the pieces found for one disease, and looks up the graph's statements of them."""

    cases: Cases
    adjacency: Adjacency
    drugs: Drugs
    disease: Diseases

    def describe(
        self, pieces: pd.DataFrame, drugs: Sequence[str], disease: str
    ) -> list[list[Evidence]]:
        """The evidence for each drug, in the order of the pieces."""
        precedents = self._precedents(pieces[pieces["kind"] == Kind.PRECEDENT])
        concepts = self.adjacency.concepts.tolist()
        drafts = []
        columns = (pieces[key].tolist() for key in ("drug", "kind", "row", "fall"))
        for piece, drug, kind, row, fall in zip(pieces.index, *columns, strict=True):
            precedent = None
            if kind == Kind.PRECEDENT:
                precedent, of_drug, of_disease = precedents[piece]
            else:
                of_drug = of_disease = [row] if kind == Kind.PATH else []
            steps = [(drugs[drug], concepts[c]) for c in of_drug]
            steps += [(disease, concepts[c]) for c in of_disease]
            via = tuple(dict.fromkeys(concept for _, concept in steps if concept != disease))
            if kind == Kind.DIRECT:
                steps = [(disease, drugs[drug])]
            drafts.append((drug, fall, via, steps, precedent))

        edges = self.adjacency.statements(step for draft in drafts for step in draft[3])
        found: list[list[Evidence]] = [[] for _ in drugs]
        for drug, fall, via, steps, precedent in drafts:
            stated = dict.fromkeys(edge for step in steps for edge in edges.get(step, ()))
            found[drug].append(Evidence(fall, via, tuple(stated), precedent))
        return found

    def _precedents(
        self, pieces: pd.DataFrame
    ) -> dict[int, tuple[Precedent, list[int], list[int]]]:
        """Each with the concepts that make the two drugs alike, and those of the two diseases."""
        cases = self.cases
        drugs, rows, columns = (pieces[key].to_numpy() for key in ("drug", "row", "column"))
        is_other = 1 - entries(self.drugs.own, drugs, columns)
        vectors = scaled(self.drugs.vectors[drugs], rows=is_other)
        of_drugs = _best(cases.similar_drugs.shared(vectors, columns))
        cited, position = np.unique(rows, return_inverse=True)
        shared = cases.similar_diseases.shared(self.disease.vectors[cited * 0], cited)
        is_word = np.where(cases.concepts.str.startswith(WORD), 1.0, 0.0)
        of_diseases = _best(scaled(shared, columns=1 - is_word))
        telling = shared * (shared > _TELLING_WORD)
        telling = scaled(telling, rows=1.0 * self.disease.by_name[0, cited], columns=is_word)
        words = [
            tuple(word.removeprefix(WORD) for word in cases.concepts[found])
            for found in _best(telling)
        ]
        approved = (entries(cases.approved, rows, columns) > 0).tolist()
        ends = cases.drugs[columns], cases.diseases[rows]
        precedents = map(Precedent, *ends, approved, (words[p] for p in position))
        found = zip(precedents, of_drugs, (of_diseases[p] for p in position), strict=True)
        return dict(zip(pieces.index, found, strict=True))


def _best(shared: Matrix) -> list[list[int]]:
    rows: list[list[int]] = largest(shared, _SHARED).tolil().rows.tolist()
    return rows
