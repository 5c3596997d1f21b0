"""What speaks against a drug: it may cause the disease, or it acts against its treatments.

These are warnings. They draw on the disease's own approvals, and so have no part in the score.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import CANCER
from kgsparql.graph.neighbourhoods import Role, words_of
from kgsparql.methods.discovery.features import OPPOSED, opposition
from kgsparql.methods.discovery.reading import Reading
from kgsparql.methods.discovery.sides import Diseases, Drugs
from kgsparql.methods.families import fragments
from kgsparql.methods.matrices import Matrix, largest, ordered, row_sums, scaled, widened

# A parent that holds more of the reference set's diseases than this share is no close relative.
_BROAD_PARENT = 0.01
# An action is typical of a disease's treatments if this share of them have it, and few the reverse.
_TYPICAL, _OUTNUMBERED = 0.2, 3
# A disease without approvals takes those of a case that is this like it, overall and by name.
_TWIN, _NAMESAKE = 0.45, 0.2
# A user's list of no more genes than this is taken for the disease's causes.
_FEW_GENES = 3
# Graphs seldom say whether a mutation weakens its gene or strengthens it.
_MAY_BE_LOST = "it inhibits {}, a causal gene, which may harm if the mutation weakens that gene"
_MAY_BE_DEAF = "it activates {}, a causal gene, whose protein may no longer respond"

# Some concepts of each disease and of each drug, the pairs that are spared, and the warning.
_Ground = tuple[Matrix, Matrix, Matrix, str]


class Cautions:
    """The warnings about some diseases, for any drugs. Results have a row per disease."""

    def __init__(self, reading: Reading, diseases: Sequence[str], side: Diseases) -> None:
        self._reading, self._diseases, self._side = reading, diseases, side
        self._cases = side.cases
        self._own = side.hidden @ side.cases.approved
        twins = (side.overall >= _TWIN).astype(float).tocoo()
        twins.data *= [
            _are_namesakes(reading.subgraph.words(diseases[row]), words_of(side.cases.names[at]))
            for row, at in zip(*twins.coords, strict=True)
        ]
        self._of_twins = ordered(twins.tocsr() @ side.cases.approved)

    def about(self, drugs: Drugs, names: Mapping[str, str]) -> NDArray[np.object_]:
        """Each pair's warnings in words. ``names`` has those of the drugs' targets."""
        reading = self._reading
        names = {**names, **reading.subgraph.names}
        found = self._opposites(drugs)
        for of_diseases, of_drugs, spared, words in self._grounds(drugs):
            rows, places = _meeting(of_diseases, of_drugs, spared).nonzero()
            # Each pair names one concept: the heaviest column that both ends have.
            columns = largest(of_diseases[rows] * of_drugs[places], 1).indices
            for row, drug, iri in zip(rows, places, reading.iris(columns), strict=True):
                is_self = iri == self._diseases[row]
                name = "this disease" if is_self else names.get(iri) or compact(iri)
                found[row, drug] += "; " * bool(found[row, drug]) + words.format(name)
        return found

    def warned(self, drugs: Drugs) -> NDArray[np.bool_]:
        """The pairs that have a warning which their score doesn't reflect."""
        first, *others = (_meeting(*ground[:3]) for ground in self._grounds(drugs))
        return np.asarray(sum(others, first).toarray() > 0)

    def _opposites(self, drugs: Drugs) -> NDArray[np.object_]:
        found = np.full((len(self._diseases), drugs.own.shape[0]), "", dtype=object)
        side, cases = self._side, self._cases
        is_opposed = opposition(drugs, side).sums() >= OPPOSED
        rows, places = np.nonzero(is_opposed & ((self._own @ drugs.own.T).toarray() == 0))
        opposites = (-side.kinship).maximum(0)[rows]
        for whose, words in (drugs.alike, "drugs like it are"), (drugs.own, "it is"):
            nearest = largest(opposites * (whose[places] @ cases.approved.T), 1).tocoo()
            found[rows[nearest.row], places[nearest.row]] = [
                f"{words} approved for {cases.names[at]}, an opposite condition"
                for at in nearest.col
            ]
        return found

    def _grounds(self, drugs: Drugs) -> Iterator[_Ground]:
        of = drugs.described
        kin, causes, inhibited, activated, *own_actions = (
            widened(m, of.inhibits.shape[1]) for m in (self._kin, self._causes, *self._actions)
        )

        def like(approvals: Matrix, down: Matrix, up: Matrix) -> Matrix:
            agreement = (down - up) @ (of.inhibits - of.activates).T
            return (approvals @ drugs.own.T + (agreement > 0)).sign()

        # A label lists the disease that a drug treats among its side effects, too.
        alike = like(self._own + self._of_twins, inhibited, activated)
        yield kin, of.contraindications, 0 * alike, "the graph lists {} as a contraindication"
        yield kin, of.side_effects, alike, "the graph lists {} as a side effect"
        yield activated, of.inhibits, alike, "it inhibits {}, which treatments activate"
        yield inhibited, of.activates, alike, "it activates {}, which treatments inhibit"
        yield causes, of.inhibits, alike, _MAY_BE_LOST
        # A twin's drugs prove nothing here: one form may lack a hormone, and another its receptor.
        yield causes, of.activates, like(self._own, *own_actions), _MAY_BE_DEAF

    @cached_property
    def _actions(self) -> tuple[Matrix, ...]:
        """What each disease's treatments typically inhibit and activate, with twins and without."""
        is_untreated = 1.0 * (row_sums(self._own) == 0)
        borrowed = ordered(self._own + scaled(self._of_twins, rows=is_untreated))
        actions = self._typical_actions(borrowed.sign())
        return *actions, *(scaled(action, rows=1 - is_untreated) for action in actions)

    @cached_property
    def _kin(self) -> Matrix:
        """Each disease, and at lower weights its narrow parents and its subtypes."""
        reading = self._reading
        selves = reading.select(self._diseases)
        holders = self._cases.similar_diseases.holders[0]
        holders = np.pad(holders, (0, reading.width - len(holders)))
        is_narrow = holders <= max(3, _BROAD_PARENT * len(self._cases.folds))
        parents = scaled(selves @ reading.parents, columns=1.0 * is_narrow)
        return ordered(4 * selves + 2 * parents + selves @ reading.children)

    @cached_property
    def _causes(self) -> Matrix:
        """The causal genes of each disease and its subtypes, and the genes of a very short list.

        A cancer has none, since its drugs aim at just those.
        """
        reading, diseases = self._reading, self._diseases
        types, selves = reading.subgraph.types, reading.select(diseases)
        children = reading.children
        family = selves + selves @ children + selves @ children @ children
        causal = family @ reading.edges(reading.usable & reading.has_role(Role.CAUSAL_GENE))
        listed = selves @ reading.edges(reading.usable & reading.has_role(Role.LISTED_GENE))
        listed = scaled(listed, rows=1.0 * (row_sums(listed) <= _FEW_GENES))
        is_other = np.array([CANCER not in types.get(disease, ()) for disease in diseases], float)
        return scaled(causal + listed, rows=is_other)

    def _typical_actions(self, approvals: Matrix) -> tuple[Matrix, Matrix]:
        _, inhibits, activates, _ = self._cases.similar_drugs.views
        acting = approvals @ (1.0 * (row_sums(inhibits + activates) > 0))
        down, up = (
            scaled(approvals @ m, rows=1 / acting.clip(min=1)) for m in (inhibits, activates)
        )

        def typical(one: Matrix, other: Matrix) -> Matrix:
            return ordered(one * (one >= _TYPICAL) * (one - _OUTNUMBERED * other > 0))

        return typical(down, up), typical(up, down)


def _are_namesakes(one: set[str], other: set[str]) -> bool:
    """True also where either has no name to tell by."""
    ours, theirs = fragments(one), fragments(other)
    return len(ours & theirs) >= _NAMESAKE * min(len(ours), len(theirs))


def _meeting(of_diseases: Matrix, of_drugs: Matrix, spared: Matrix) -> Matrix:
    meeting = (of_diseases @ of_drugs.T).sign()
    return meeting - meeting * spared
