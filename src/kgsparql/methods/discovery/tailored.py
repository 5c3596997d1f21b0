"""Finds the drugs that are made for one faulty gene, and the diseases that have another.

Sibling diseases look alike in every view, yet the enzyme that one lacks does nothing for the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgsparql.methods.discovery.descriptions import SHARED_CAUSE, DrugDescription
from kgsparql.methods.discovery.stems import mends_a_gene
from kgsparql.methods.matrices import (
    Indices,
    Matrix,
    indicator,
    indicator_from_state,
    indicator_state,
    row_sums,
    scaled,
    widened,
)
from kgsparql.methods.scorer import State

# A disease with more causal genes than this doesn't tell which one a drug is for.
_FEW_GENES = 3
# A drug with fewer of its pairs aimed at a gene than one in this many does more than mend it.
_ONE_IN = 3


@dataclass(frozen=True, eq=False)
class Tailored:
    """The pairs whose drug aims at the disease's cause, with an entry or a row for each.

    ``diseases`` and ``drugs`` are places among the cases, and ``genes`` marks what is aimed at.
    """

    diseases: Indices
    drugs: Indices
    genes: Matrix

    @classmethod
    def among(
        cls, tried: Matrix, causal: Matrix, drugs: DrugDescription, names: Sequence[str]
    ) -> Self:
        """A drug aims at a causal gene that is its only target, or at any if it mends a gene."""
        sole = scaled(drugs.mechanisms, rows=1.0 * (row_sums(drugs.mechanisms) == 1))
        is_named = np.array([mends_a_gene(name) for name in names], dtype=float)
        # A small molecule with the one target of such a drug does the same job.
        mends = np.sign(is_named + sole @ (is_named @ sole))

        rows, columns = (at.astype(np.intp) for at in tried.nonzero())
        main, mends = _main(causal)[rows], mends[columns]
        is_narrow = (row_sums(causal.sign()) <= _FEW_GENES)[rows]
        causes = scaled(causal[rows], rows=mends)
        targets = widened(sole, main.shape[1])[columns]
        aimed = targets * (causes + scaled(main, rows=1.0 * is_narrow))
        is_unaimed = (row_sums(aimed) == 0) & (row_sums(main) > 0)
        genes = (aimed + scaled(causes, rows=1.0 * is_unaimed)).sign()
        kept = np.flatnonzero(row_sums(genes))
        return cls(rows[kept], columns[kept], genes[kept])

    def misfits(self, causal: Matrix, visible: NDArray[np.bool_], tried: Matrix) -> Matrix:
        """A row per disease, with a 1 for each drug of the cases that is made for another gene.

        ``causal`` has each disease's genes, and ``visible`` the cases whose pairs it may draw on.
        """
        drugs, position = np.unique(self.drugs, return_inverse=True)
        by_drug = indicator(np.arange(len(position)), position, (len(position), len(drugs)))
        # A pair with a broad disease counts only where the drug has no narrower one.
        seen, is_broad = visible[:, self.diseases], row_sums(self.genes) > _FEW_GENES
        has_narrow = (seen & ~is_broad) @ by_drug > 0
        seen &= ~(is_broad & has_narrow[:, position])
        is_confined = _ONE_IN * (seen @ by_drug) >= (visible @ tried[:, drugs]).clip(min=1)

        aims = widened(self.genes, causal.shape[1]).T
        shared = np.where(is_broad, (_main(causal) @ aims).toarray(), (causal @ aims).toarray())
        fits = (seen * shared) @ by_drug > 0
        rows, at = np.nonzero(is_confined & ~fits & (row_sums(causal) > 0)[:, None])
        return indicator(rows, drugs[at], (len(visible), tried.shape[1]))

    def state(self) -> State:
        """The places and the genes."""
        return {**vars(self), "genes": indicator_state(self.genes)}

    @classmethod
    def from_state(cls, state: State, pairs: tuple[int, int], width: int) -> Self:
        """The inverse of :meth:`state`. Raises ValueError for a place outside the cases."""
        diseases, drugs = (np.asarray(state[end], np.intp) for end in ("diseases", "drugs"))
        indicator(diseases, drugs, pairs)
        return cls(diseases, drugs, indicator_from_state(state["genes"], (len(drugs), width)))


def _main(causal: Matrix) -> Matrix:
    """Without the genes that just one subtype lends, which are seldom what a disease lacks."""
    return 1.0 * (causal >= SHARED_CAUSE)
