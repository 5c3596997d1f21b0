"""What speaks against a drug: it may cause the disease, or it acts against its treatments.

These are warnings. They draw on the disease's own approvals, and so have no part in the score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import CANCER
from kgsparql.graph.neighbourhoods import Role
from kgsparql.methods.discovery.cases import Cases
from kgsparql.methods.discovery.descriptions import DrugDescription
from kgsparql.methods.discovery.reading import Reading
from kgsparql.methods.discovery.sides import Diseases
from kgsparql.methods.matrices import Matrix, largest, ordered, row_sums, scaled, widened

# A parent that holds more of the reference set's diseases than this share is no close relative.
_BROAD_PARENT = 0.01
# An action is typical of a disease's treatments if this share of them have it, and few the reverse.
_TYPICAL, _OUTNUMBERED = 0.2, 3
# A disease without approvals takes those of a case that is at least as like it as this.
_TWIN = 0.45
# A user's list of no more genes than this is taken for the disease's causes.
_FEW_GENES = 3
# Graphs seldom say whether a mutation weakens its gene or strengthens it.
_MAY_BE_LOST = "it inhibits {}, a causal gene, which may harm if the mutation weakens that gene"


@dataclass(frozen=True, eq=False)
class Cautions:
    """Warnings for the drugs of a pool. ``names`` has those of their targets."""

    cases: Cases
    drugs: DrugDescription
    own: Matrix
    names: Mapping[str, str]

    def about(
        self, reading: Reading, diseases: Sequence[str], side: Diseases
    ) -> NDArray[np.object_]:
        """A row per disease and a column per drug, with each pair's warnings in words."""
        width, names = self.drugs.inhibits.shape[1], {**self.names, **reading.subgraph.names}
        found = np.full((len(diseases), self.own.shape[0]), "", dtype=object)

        def warn(of_diseases: Matrix, of_drugs: Matrix, spared: Matrix | None, words: str) -> None:
            # Each pair names one concept: the heaviest column that both ends have.
            of_diseases = widened(of_diseases, width)
            meeting = (of_diseases @ of_drugs.T).sign()
            rows, drugs = (meeting if spared is None else meeting - meeting * spared).nonzero()
            columns = largest(of_diseases[rows] * of_drugs[drugs], 1).indices
            for row, drug, iri in zip(rows, drugs, reading.iris(columns), strict=True):
                name = "this disease" if iri == diseases[row] else names.get(iri) or compact(iri)
                found[row, drug] += "; " * bool(found[row, drug]) + words.format(name)

        inhibited, activated, alike = self._treatments(side)
        kin = self._relatives(reading, diseases)
        warn(kin, self.drugs.contraindications, None, "the graph lists {} as a contraindication")
        warn(kin, self.drugs.side_effects, alike, "the graph lists {} as a side effect")
        warn(activated, self.drugs.inhibits, alike, "it inhibits {}, which treatments activate")
        warn(inhibited, self.drugs.activates, alike, "it activates {}, which treatments inhibit")
        warn(self._causes(reading, diseases), self.drugs.inhibits, alike, _MAY_BE_LOST)
        return found

    def inhibiting_a_cause(
        self, reading: Reading, diseases: Sequence[str], side: Diseases
    ) -> NDArray[np.bool_]:
        """The pairs that get the warning about a causal gene."""
        causes = widened(self._causes(reading, diseases), self.drugs.inhibits.shape[1])
        meeting = (causes @ self.drugs.inhibits.T).sign()
        return np.asarray((meeting - self._treatments(side)[2]).toarray() > 0)

    def _treatments(self, side: Diseases) -> tuple[Matrix, Matrix, Matrix]:
        """What each disease's treatments inhibit and activate, and the drugs that are like them."""
        width = self.drugs.inhibits.shape[1]
        own = side.hidden @ self.cases.approved
        twins = (side.overall >= _TWIN).astype(float) @ self.cases.approved
        approvals = ordered(own + scaled(twins, rows=1.0 * (row_sums(own) == 0))).sign()
        inhibited, activated = (widened(m, width) for m in self._typical_actions(approvals))
        approved = ((own + twins) @ self.own.T).sign()
        agreement = (inhibited - activated) @ (self.drugs.inhibits - self.drugs.activates).T
        # A label lists the disease that a drug treats among its side effects, too.
        return inhibited, activated, (approved + (agreement > 0)).sign()

    def _relatives(self, reading: Reading, diseases: Sequence[str]) -> Matrix:
        """Each disease, and at lower weights its narrow parents and its subtypes."""
        selves = reading.select(diseases)
        holders = self.cases.similar_diseases.holders[0]
        holders = np.pad(holders, (0, reading.width - len(holders)))
        is_narrow = holders <= max(3, _BROAD_PARENT * len(self.cases.folds))
        parents = scaled(selves @ reading.parents, columns=1.0 * is_narrow)
        return ordered(4 * selves + 2 * parents + selves @ reading.children)

    def _causes(self, reading: Reading, diseases: Sequence[str]) -> Matrix:
        """The causal genes of each disease and its subtypes, and the genes of a very short list.

        A cancer has none, since its drugs aim at just those.
        """
        types, selves = reading.subgraph.types, reading.select(diseases)
        children = reading.children
        family = selves + selves @ children + selves @ children @ children
        causal = family @ reading.edges(reading.usable & reading.has_role(Role.CAUSAL_GENE))
        listed = selves @ reading.edges(reading.usable & reading.has_role(Role.LISTED_GENE))
        listed = scaled(listed, rows=1.0 * (row_sums(listed) <= _FEW_GENES))
        is_other = np.array([CANCER not in types.get(disease, ()) for disease in diseases], float)
        return scaled(causal + listed, rows=is_other)

    def _typical_actions(self, approvals: Matrix) -> tuple[Matrix, Matrix]:
        """The genes that each disease's treatments typically inhibit, and activate."""
        _, inhibits, activates, _ = self.cases.similar_drugs.views
        acting = approvals @ (1.0 * (row_sums(inhibits + activates) > 0))
        down, up = (
            scaled(approvals @ m, rows=1 / acting.clip(min=1)) for m in (inhibits, activates)
        )

        def typical(one: Matrix, other: Matrix) -> Matrix:
            return ordered(one * (one >= _TYPICAL) * (one - _OUTNUMBERED * other > 0))

        return typical(down, up), typical(up, down)
