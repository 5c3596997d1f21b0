"""The mechanisms and precedents behind a score, each weighed by scoring the pair without it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.discovery.cases import Cases, disease_views
from kgsparql.methods.discovery.descriptions import FRAGMENT, DiseaseDescription
from kgsparql.methods.discovery.features import Pairs, plain_paths
from kgsparql.methods.discovery.reading import Reading
from kgsparql.methods.discovery.sides import Drugs
from kgsparql.methods.matrices import Floats, Matrix, entries, largest, scaled, widened
from kgsparql.methods.routes import Kind, Route, terms
from kgsparql.methods.scorer import Evidence, Precedent
from kgsparql.methods.statements import Step, statements

# How many concepts are named for each likeness.
_SHARED = 2


def weigh(
    routes: Mapping[str, Route], pairs: Pairs, score: Callable[[Pairs], Floats], limit: int
) -> pd.DataFrame:
    """Each drug's best pieces and their ``fall``. Its best path is among them, if it has one."""
    paths = plain_paths(routes).largest_terms(limit)
    paths["is_best"] = ~paths["drug"].duplicated()
    own, similar = (routes[name] for name in ("nearby", "similar by both"))
    found = own.largest_terms(limit), similar.largest_terms(1 + limit // 2)
    pieces = pd.concat([paths, *(part.assign(is_best=False) for part in found)], ignore_index=True)
    drugs = pieces["drug"].to_numpy()
    left = score(pairs.take(drugs).less(terms(routes, pieces)))
    pieces["fall"] = (score(pairs)[drugs] - left).round(10)
    pieces = pieces[(pieces["fall"] > 0) | (pieces["kind"] == Kind.PATH)]
    chosen = pieces.sort_values(["is_best", "fall"], ascending=False, kind="stable")
    return chosen.groupby("drug").head(limit).sort_values("fall", ascending=False, kind="stable")


@dataclass(frozen=True, eq=False)
class Describer:
    """Names the pieces found for one disease, and looks up the graph's statements of them."""

    cases: Cases
    drugs: Drugs
    around_drugs: Neighbourhoods
    reading: Reading
    described: DiseaseDescription
    disease: str

    def describe(self, pieces: pd.DataFrame, drugs: Sequence[str]) -> list[list[Evidence]]:
        """The evidence for each drug, in the order of the pieces."""
        is_path = pieces["kind"] == Kind.PATH
        drafts = self._paths(pieces[is_path], drugs) | self._precedents(pieces[~is_path], drugs)
        wanted = [{step for d in drafts.values() for step in d.steps[n]} for n in range(3)]
        stated = (
            statements(self.around_drugs, wanted[0]),
            self.drugs.approach.network.statements(wanted[1]),
            statements(self.reading.kept(self.reading.usable), wanted[2]),
        )
        found: list[list[Evidence]] = [[] for _ in drugs]
        for piece, drug, fall in zip(pieces.index, pieces["drug"], pieces["fall"], strict=True):
            draft = drafts[piece]
            steps = zip(draft.steps, stated, strict=True)
            edges = dict.fromkeys(e for part, of in steps for s in part for e in of.get(s, ()))
            found[drug].append(
                Evidence(fall, draft.via, tuple(edges), draft.precedent, draft.action)
            )
        return found

    def _paths(self, pieces: pd.DataFrame, drugs: Sequence[str]) -> dict[int, "_Draft"]:
        approach, described = self.drugs.approach, self.drugs.described
        cited, position = np.unique(pieces["row"].to_numpy(dtype=np.intp), return_inverse=True)
        best = approach.best_paths(self.described.genes, cited)
        rows, targets = pieces["drug"].to_numpy(dtype=np.intp), approach.targets[cited[position]]
        acts = [entries(m, rows, targets) > 0 for m in (described.inhibits, described.activates)]
        has_mechanism = entries(described.mechanisms, rows, targets) > 0
        # Sources that disagree on the direction leave it unknown.
        kinds = [acts[0] & ~acts[1], acts[1] & ~acts[0], has_mechanism]
        actions = np.select(kinds, ["inhibits", "activates", "targets"], "").tolist()
        drafts = {}
        for piece, drug, target, at, action in zip(
            pieces.index, rows, targets, position, actions, strict=True
        ):
            inner = self.reading.iris(best[at] or [target])
            line = self._lenders(inner[-1])
            of_disease = [*pairwise(line), (line[-1], inner[-1])]
            steps = [(drugs[drug], inner[0])], list(pairwise(inner)), of_disease[::-1]
            drafts[piece] = _Draft((*inner, *line[:0:-1]), steps, action=action)
        return drafts

    @cached_property
    def _neighbours(self) -> dict[str, set[str]]:
        edges = self.reading.subgraph.edges[self.reading.usable]
        return {str(c): set(n) for c, n in edges.groupby("concept", observed=True)["neighbour"]}

    @cached_property
    def _lines(self) -> list[tuple[str, ...]]:
        """From the disease to itself, then to each relative that it may borrow from."""
        subgraph, disease = self.reading.subgraph, self.disease
        below = [(disease, child) for child in subgraph.children.get(disease, ())]
        further = [(*line, child) for line in below for child in subgraph.children.get(line[1], ())]
        above = [(disease, parent) for parent in subgraph.parents.get(disease, ())]
        return [(disease,), *below, *further, *above]

    def _lenders(self, concept: str) -> tuple[str, ...]:
        having = (line for line in self._lines if concept in self._neighbours.get(line[-1], ()))
        return next(having, (self.disease,))

    def _precedents(self, pieces: pd.DataFrame, drugs: Sequence[str]) -> dict[int, "_Draft"]:
        """Each with the concepts that make the two drugs alike, and those of the two diseases."""
        cases, known = self.cases, self.cases.known
        ours, rows, columns = (pieces[k].to_numpy(dtype=np.intp) for k in ("drug", "row", "column"))
        is_other = 1 - entries(self.drugs.own, ours, columns)
        vectors = scaled(self.drugs.vectors[ours], rows=is_other)
        of_drugs = self._named(cases.similar_drugs.shared(vectors, columns))
        cited, position = np.unique(rows, return_inverse=True)
        views = disease_views(self.described, self.drugs.approach.network)
        vectors = cases.similar_diseases.vectors(views)[cited * 0]
        of_diseases = self._named(cases.similar_diseases.shared(vectors, cited))
        words = [cases.telling_words(self.reading.subgraph.words(self.disease), r) for r in cited]
        is_approved = (entries(cases.approved, rows, columns) > 0).tolist()
        ends = zip(known.drugs[columns], known.diseases[rows], is_approved, strict=True)
        drafts = {}
        for piece, drug, of_drug, at, end in zip(
            pieces.index, ours, of_drugs, position, ends, strict=True
        ):
            of_disease = [concept for concept in of_diseases[at] if concept != self.disease]
            first = [(drugs[drug], concept) for concept in of_drug]
            last = [(self.disease, concept) for concept in of_disease]
            via = tuple(dict.fromkeys([*of_drug, *of_disease]))
            drafts[piece] = _Draft(via, (first, [], last), Precedent(*end, words[at]))
        return drafts

    def _named(self, shared: Matrix) -> list[list[str]]:
        """The concepts that add most to each likeness."""
        concepts = self.cases.known.concepts.to_numpy()
        is_concept = np.zeros(len(concepts))
        used = np.unique(shared.indices)
        is_concept[used] = [not concept.startswith(FRAGMENT) for concept in concepts[used]]
        best = largest(scaled(widened(shared, len(concepts)), columns=is_concept), _SHARED)
        return [concepts[row].tolist() for row in best.tolil().rows]


@dataclass(frozen=True)
class _Draft:
    """A piece of evidence, with the steps to look up for the drug, the network and the disease."""

    via: tuple[str, ...]
    steps: tuple[Sequence[Step], Sequence[Step], Sequence[Step]]
    precedent: Precedent | None = None
    action: str = ""
