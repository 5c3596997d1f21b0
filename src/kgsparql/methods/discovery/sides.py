"""All that is known of some drugs before a disease is named, and of some diseases."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from kgsparql.methods.discovery import opposites
from kgsparql.methods.discovery.cases import VIEWS, Cases, disease_views
from kgsparql.methods.discovery.descriptions import MECHANISM, DiseaseDescription, DrugDescription
from kgsparql.methods.discovery.network import Approach, Network
from kgsparql.methods.matrices import (
    Floats,
    Indices,
    Matrix,
    largest,
    masked,
    ordered,
    row_sums,
    scaled,
    unit_rows,
    widened,
)
from kgsparql.methods.routes import Kind, Route

SIMILAR_DRUGS = 20
DRUG_VIEWS = ("class", "target", "both", "opposite")
# How many of the nearest diseases are kept in one view, and over all views.
NEAREST_IN_VIEW, NEAREST = 100, 400
# A high power makes a sum over diseases all but its largest term.
NEAREST_POWER = 6
_CELLS_AT_ONCE = 500_000


def _nearest(likeness: Floats, limit: int) -> Matrix:
    """Only the ``limit`` largest entries of each row."""
    rows, width = likeness.shape
    if width <= limit:
        return Matrix(likeness)
    columns = np.sort(np.argpartition(-likeness, limit, axis=1)[:, :limit], axis=1)
    values = np.take_along_axis(likeness, columns, axis=1)
    starts = np.arange(rows + 1) * limit
    return ordered(Matrix((values.ravel(), columns.ravel(), starts), shape=likeness.shape))


def chunks(rows: int, width: int, cells: int) -> list[slice]:
    """As many rows at a time as make this many cells."""
    step = max(1, cells // max(width, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]


def shares(likeness: Matrix, power: float, floor: float) -> Matrix:
    """Weights that favour the closest members, and add up to far less than 1 if none is close."""
    weights = likeness.power(power)
    return scaled(weights, rows=1 / (row_sums(weights) + floor))


def _similar_drugs(
    cases: Cases, described: DrugDescription, vectors: Matrix, own: Matrix
) -> dict[str, Matrix]:
    """The weights of ``DRUG_VIEWS``. An inhibitor and an activator of one gene are opposites."""
    classes, inhibits, activates, _ = described.views
    similarity, none = cases.similar_drugs, Matrix(classes.shape)
    by_class, *same, by_target = similarity.cosines(vectors)
    _, *against, _ = similarity.cosines(similarity.vectors([none, activates, inhibits, none]))
    agreement = same[0] + same[1] - against[0] - against[1]
    by_target = (0.6 * by_target + 0.4 * agreement).maximum(0)
    likeness = by_class, by_target, (by_class + by_target) / 2, (-agreement).maximum(0)
    return {
        view: shares(largest(found - found * own, SIMILAR_DRUGS), 3, 1e-3)
        for view, found in zip(DRUG_VIEWS, likeness, strict=True)
    }


@dataclass(frozen=True, eq=False)
class Drugs:
    """Some drugs, with a row for each.

    ``own`` and each of ``similar`` have a column per drug of the cases. ``targets``,
    ``mechanisms`` and ``classes`` have one for each of ``approach.targets``.
    """

    described: DrugDescription
    vectors: Matrix
    own: Matrix
    similar: dict[str, Matrix]
    approach: Approach
    targets: Matrix
    mechanisms: Matrix
    classes: Matrix

    @classmethod
    def of(cls, cases: Cases, network: Network, described: DrugDescription, own: Matrix) -> Self:
        """Compare each drug with the cases. ``own`` marks the case that it is, if any."""
        vectors = cases.similar_drugs.vectors(described.views)
        similar = _similar_drugs(cases, described, vectors, own)
        return cls._placed(network, described, vectors, own, similar)

    @classmethod
    def of_cases(cls, cases: Cases, network: Network, similar: dict[str, Matrix]) -> Self:
        """The reference set's own drugs as they were at training, which gave ``similar``."""
        views = cases.similar_drugs.views
        mechanisms = (views[-1] >= MECHANISM).astype(float)
        parts = *views, mechanisms, cases.side_effects, cases.contraindications
        described = DrugDescription(*(widened(part, network.width) for part in parts))
        own = sparse.eye_array(len(cases.known.drugs), format="csr")
        return cls._placed(network, described, cases.similar_drugs.members, own, similar)

    @classmethod
    def _placed(
        cls,
        network: Network,
        described: DrugDescription,
        vectors: Matrix,
        own: Matrix,
        similar: dict[str, Matrix],
    ) -> Self:
        classes, _, _, targets = described.views
        approach = network.toward(np.union1d(targets.indices, classes.indices))
        weights = (unit_rows(m, least=1) for m in (targets, described.mechanisms, classes))
        return cls(
            described, vectors, own, similar, approach, *(m[:, approach.targets] for m in weights)
        )

    @cached_property
    def traits(self) -> Floats:
        """How much the graph says of each drug: a row per trait, and a column per drug."""
        return np.log1p([np.diff(m.indptr) for m in (self.classes, self.mechanisms, self.targets)])

    @cached_property
    def alike(self) -> Matrix:
        """Each drug itself, and with as much weight in all, the drugs that act as it does."""
        similar = self.similar["both"]
        return ordered(self.own + similar - similar * (self.similar["opposite"] > 0))

    def take(self, rows: Indices) -> Self:
        """These drugs alone."""
        parts = ("vectors", "own", "targets", "mechanisms", "classes")
        return replace(
            self,
            described=DrugDescription(*(m[rows] for m in vars(self.described).values())),
            similar={view: matrix[rows] for view, matrix in self.similar.items()},
            **{part: getattr(self, part)[rows] for part in parts},
        )


@dataclass(frozen=True, eq=False)
class Diseases:
    """Some diseases, with a row for each.

    ``likeness`` has the nearest diseases of the cases in each view, and ``overall`` those over all
    views. ``hidden`` marks the cases whose pairs a disease may not draw on, which are never among
    those. Its own pairs are the answer, so they are always hidden. ``kinship`` has the likeness of
    the cases with the same imbalance, and its negative for those with the opposite one, which are
    never among the nearest either. The cases of ``fold`` are hidden from every disease.
    """

    cases: Cases
    likeness: dict[str, Matrix]
    overall: Matrix
    hidden: Matrix
    kinship: Matrix
    genes: Matrix
    causal: Matrix
    sites: Matrix
    sizes: Floats
    fold: int | None = None

    @classmethod
    def of(cls, cases: Cases, network: Network, described: DiseaseDescription, own: Matrix) -> Self:
        """Compare each disease with the cases. ``own`` marks the case that it is, if any."""
        vectors = cases.similar_diseases.vectors(disease_views(described, network))
        parts: dict[str, list[Matrix]] = {view: [] for view in ("overall", *VIEWS)}
        for rows in chunks(own.shape[0], own.shape[1], _CELLS_AT_ONCE):
            overall, is_own = np.zeros(own[rows].shape), own[rows].nonzero()
            for view, found in zip(
                VIEWS, cases.similar_diseases.cosines(vectors[rows]), strict=True
            ):
                cosines = found.toarray()
                cosines[is_own] = 0
                overall += VIEWS[view] * cosines
                parts[view].append(_nearest(cosines, NEAREST_IN_VIEW) if found.nnz else found)
            parts["overall"].append(_nearest(overall, NEAREST))
        likeness = {view: sparse.vstack(blocks, format="csr") for view, blocks in parts.items()}

        # A symptom that is itself a disease of the cases may be treated as that disease is.
        symptoms = ordered(described.phenotypes[:, cases.columns])
        symptoms = ordered(symptoms - symptoms * own)
        likeness["symptom"] = scaled(symptoms, rows=0.7 / row_sums(symptoms).clip(min=1) ** 0.25)

        theirs = cases.excess - cases.lack
        ours = widened(described.excess - described.lack, theirs.shape[1])
        kinship = opposites.kinship(ours, theirs, likeness["overall"])
        likeness = {view: ordered(m - m * (kinship < 0)) for view, m in likeness.items()}
        return cls(
            cases=cases,
            overall=likeness.pop("overall"),
            likeness=likeness,
            hidden=own,
            kinship=kinship,
            genes=widened(unit_rows(described.genes, least=0.4), network.width),
            causal=widened(described.causal, network.width),
            sites=widened(unit_rows(described.sites, least=1), network.width),
            sizes=np.log1p(described.sizes),
        )

    def take(self, rows: Indices) -> Self:
        """These diseases alone."""
        parts = ("overall", "hidden", "kinship", "genes", "causal", "sites")
        return replace(
            self,
            likeness={view: matrix[rows] for view, matrix in self.likeness.items()},
            sizes=self.sizes[:, rows],
            **{part: getattr(self, part)[rows] for part in parts},
        )

    def hiding(self, hidden: Matrix, fold: int | None = None) -> Self:
        """The same diseases, without the pairs of these cases for each, and of a fold for all."""
        allowed = (hidden.toarray() == 0) & (self.cases.folds != fold)
        return replace(
            self,
            likeness={v: ordered(masked(m, allowed).copy()) for v, m in self.likeness.items()},
            overall=ordered(masked(self.overall, allowed).copy()),
            kinship=ordered(masked(self.kinship, allowed).copy()),
            hidden=ordered((self.hidden + hidden).sign()),
            fold=fold,
        )

    @cached_property
    def misfits(self) -> Matrix:
        """A column per drug of the cases: 1 if it is made for a gene that isn't the disease's."""
        visible = (self.hidden.toarray() == 0) & (self.cases.folds != self.fold)
        return self.cases.tailored.misfits(self.causal, visible, self.cases.tried)

    @cached_property
    def contrary(self) -> Matrix:
        """A column per drug of the cases: 1 if it is approved for an opposite condition.

        It is -1 if the drug is approved for one with the same imbalance, whatever else it treats.
        One stray approval counts for nothing against trials for the same imbalance.
        """
        kin, approved = 1.0 * (self.kinship > 0), self.cases.approved
        against, same = 1.0 * (self.kinship < 0) @ approved, (kin @ approved).sign()
        against = 1.0 * (against - (kin @ self.cases.tried).sign() > 0)
        return ordered(against - against * same - same)

    @cached_property
    def nearby(self) -> Matrix:
        """How far each disease draws on each case."""
        return shares(self.overall, 3, 0.01)

    @cached_property
    def broad(self) -> Matrix:
        """The same, with more weight on the distant cases."""
        return shares(self.overall, 1.5, 0.1)

    @cached_property
    def nearest(self) -> Matrix:
        """Weights under which only the nearest case of a sum counts."""
        return self.overall.power(NEAREST_POWER)

    @cached_property
    def closest(self) -> Floats:
        """The likeness of the nearest case."""
        return np.asarray(self.overall.max(axis=1).toarray().ravel())

    @cached_property
    def traits(self) -> Floats:
        """A row per trait, and a column per disease."""
        backing = row_sums(self.nearby)
        popularity = self.nearby @ np.log(self.cases.sizes)
        stopped = self.nearby @ (row_sums(self.cases.terminated) / self.cases.sizes)
        return np.array([*self.sizes, 3 * self.closest, backing, popularity, 3 * stopped])

    def record(self, total: tuple[Matrix, Floats], drugs: Matrix) -> Route:
        """The sum of all of a drug's pairs but those of the hidden cases."""
        pairs, sums = total
        return Route(Kind.HISTORY, -self.hidden, pairs, drugs, sums)
