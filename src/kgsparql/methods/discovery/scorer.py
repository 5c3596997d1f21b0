"""The default method as the rest of kgsparql sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kgsparql.errors import InputError
from kgsparql.graph.needs import Needs
from kgsparql.graph.neighbourhoods import EDGE_COLUMNS, Neighbourhoods
from kgsparql.methods import records
from kgsparql.methods.discovery.calibration import Calibration, HeldOut
from kgsparql.methods.discovery.cases import Cases
from kgsparql.methods.discovery.descriptions import ANCESTOR_LEVELS
from kgsparql.methods.discovery.pool import DiscoveryPool
from kgsparql.methods.discovery.sampling import FOLDS
from kgsparql.methods.discovery.sides import DRUG_VIEWS
from kgsparql.methods.discovery.stems import is_for_imaging
from kgsparql.methods.discovery.training import Lessons, Member
from kgsparql.methods.matrices import Matrix, weights_from_state, weights_state
from kgsparql.methods.scorer import State
from kgsparql.progress import bar, log
from kgsparql.tables.pairs import STATUSES


@dataclass(frozen=True, eq=False)
class DiscoveryScorer:
    """Scores a disease with the member that never saw its pairs. No direct edge supports a drug."""

    method: ClassVar[str] = "discovery"
    needs: ClassVar[Needs] = Needs(ANCESTOR_LEVELS, types=True, relatives=True, background=True)
    statuses: ClassVar[tuple[str, ...]] = STATUSES
    self_evaluating: ClassVar[bool] = True
    meanings: ClassVar[Mapping[str, str]] = {
        "score": "The chance that a pair with this evidence is approved or has been in a trial. "
        "It can be compared between diseases. It is not the chance that the drug works.",
        "precedent": "How much the drug, or drugs like it, have been tried for similar diseases, "
        "from 0 to 1.",
        "mechanism": "How closely the drug's targets are tied to the disease's genes, from 0 to 1.",
        "outcome": "The chance that the pair would be listed as Approved rather than Terminated, "
        "if it were listed. Terminated often means poor recruitment, not a drug that failed.",
        "basis": "The closest evidence that the drug has for this disease.",
    }

    cases: Cases
    # The nearest drugs to each drug of the cases, by view.
    similar: dict[str, Matrix]
    members: Sequence[Member]
    calibration: Calibration

    @property
    def anchors(self) -> Sequence[str]:
        """The drugs and diseases of the precedents."""
        return [*self.cases.known.drugs, *self.cases.known.diseases]

    @classmethod
    def connected(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """The pairs whose ends each have an edge or a type.

        Otherwise loading treatment edges would bring in pairs, and so change the scores.
        """
        described = {*subgraph.edges["concept"].unique(), *subgraph.types}
        return (pairs["drug"].isin(described) & pairs["disease"].isin(described)).to_numpy()

    @classmethod
    def fit(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame, *, seed: int) -> Self:
        """Learn from a table of ``drug``, ``disease`` (IRIs) and ``status``."""
        from threadpoolctl import threadpool_limits

        pairs = pairs[cls.connected(subgraph, pairs)].drop_duplicates(["drug", "disease"])
        tracers = [d for d in pairs["drug"].unique() if is_for_imaging(subgraph.names.get(d, ""))]
        pairs = pairs[~pairs["drug"].isin(tracers)]
        if len(pairs) == pairs["drug"].nunique() * pairs["disease"].nunique():
            raise InputError(
                "There is nothing to learn from: the reference set needs a drug that wasn't tried "
                "for every disease. Add pairs whose ends are in the graph."
            )
        *randoms, last = np.random.default_rng(seed).spawn(FOLDS + 1)
        members, held_out = list[Member](), list[HeldOut]()
        # On one thread the sums are taken in one order, on any machine.
        with threadpool_limits(1), bar("Training", FOLDS, "model") as progress:
            lessons = Lessons(subgraph, pairs)
            for predicate in lessons.cases.known.restating:
                log.warning(records.note(predicate))
            for fold, random in enumerate(randoms):
                members.append(lessons.member(fold, random))
                held_out += lessons.trials(fold, members[-1], random)
                progress.update()
            return cls(
                lessons.cases, lessons.drugs.similar, members, Calibration.fit(held_out, last)
            )

    def prepare(self, subgraph: Neighbourhoods, drugs: Sequence[str]) -> DiscoveryPool:
        """Compare the drugs with those of the reference set, and lay out the network."""
        return DiscoveryPool(self, subgraph, drugs)

    def state(self) -> State:
        """The cases, the members' weights and the calibration."""
        return {
            "cases": self.cases.state(),
            "similar": {view: weights_state(matrix) for view, matrix in self.similar.items()},
            "members": [member.state() for member in self.members],
            "calibration": self.calibration.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        cases = Cases.from_state(state["cases"])
        members = [Member.from_state(member) for member in state["members"]]
        if len(members) != FOLDS:
            raise ValueError("a member is missing")
        if not ((cases.folds >= 0) & (cases.folds < FOLDS)).all():
            raise ValueError("a disease is in no fold")
        if len({member.outcome is None for member in members}) != 1:
            raise ValueError("a model of the outcome is missing")
        shape = (len(cases.known.drugs),) * 2
        similar = {view: weights_from_state(state["similar"][view], shape) for view in DRUG_VIEWS}
        scorer = cls(cases, similar, members, Calibration.from_state(state["calibration"]))
        # Weights of the wrong shape refuse any pair, so one without edges is enough to show them.
        empty = Neighbourhoods(pd.DataFrame(columns=EDGE_COLUMNS, dtype="category"), {})
        scorer.prepare(empty, ["drug"]).score(empty, ["disease"])
        return scorer
