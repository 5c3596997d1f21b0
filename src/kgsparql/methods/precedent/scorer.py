"""Precedents from similar diseases and drugs, and the paths between the two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from kgsparql.errors import InputError
from kgsparql.graph.needs import Needs
from kgsparql.graph.neighbourhoods import ANSWER_ROLES, EDGE_COLUMNS, Neighbourhoods
from kgsparql.methods.matrices import Floats
from kgsparql.methods.plain_pool import PlainPool
from kgsparql.methods.precedent import ensemble, evidence
from kgsparql.methods.precedent.adjacency import ANCESTOR_DEPTH, Adjacency
from kgsparql.methods.precedent.cases import Cases
from kgsparql.methods.precedent.ensemble import Member, Votes, pooled
from kgsparql.methods.precedent.features import Pairs
from kgsparql.methods.precedent.routes import Diseases, Drugs, comparable, routes
from kgsparql.methods.scorer import THIN_SHARE, Evidence, Scores, State
from kgsparql.progress import bar

# Below this, a drug near the top of a list is hardly more often an approved one than any other.
THIN_RELEVANCE = 0.2


@dataclass(frozen=True, eq=False)
class PrecedentScorer:
    """Boosted trees on a pair's precedents and paths. No treatment edge reaches them."""

    method: ClassVar[str] = "precedent"
    needs: ClassVar[Needs] = Needs(ancestors=ANCESTOR_DEPTH)
    statuses: ClassVar[tuple[str, ...]] = ("Approved", "Terminated")
    self_evaluating: ClassVar[bool] = False
    meanings: ClassVar[Mapping[str, str]] = {
        "score": "Relevance and outcome in one figure from 0 to 1. It orders the drugs for one "
        "disease, and is not a chance of success.",
        "relevance": "How far the pair looks like an approved one rather than any drug taken at "
        "random, from 0 to 1.",
        "outcome": "The chance that the pair would be listed as Approved rather than Terminated, "
        "if it were listed. Terminated often means poor recruitment, not a drug that failed.",
        "history_share": "The share of the score's odds that is left without any path or precedent "
        "that ties the drug to this disease. It rests on the drug's history, not on the graph.",
        "thin_evidence": "True where the score rests mostly on the drug's history, or where "
        f"relevance is under {THIN_RELEVANCE}.",
    }

    cases: Cases
    members: Sequence[Member]

    @property
    def anchors(self) -> Sequence[str]:
        """The drugs and diseases of the precedents."""
        return [*self.cases.drugs, *self.cases.diseases]

    @classmethod
    def connected(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """The pairs whose ends each have an edge that doesn't restate an answer.

        Otherwise loading treatment edges would bring in pairs, and so change the scores.
        """
        described = set(subgraph.without(*ANSWER_ROLES).edges["concept"].unique())
        return (pairs["drug"].isin(described) & pairs["disease"].isin(described)).to_numpy()

    @classmethod
    def fit(cls, subgraph: Neighbourhoods, pairs: pd.DataFrame, *, seed: int) -> Self:
        """Learn from pairs with the columns ``drug``, ``disease`` (IRIs) and ``approved``."""
        import sklearn.ensemble  # noqa: F401 (a thread pool can be limited only once it is loaded)
        from threadpoolctl import threadpool_limits

        pairs = pairs[cls.connected(subgraph, pairs)]
        approvals = len(pairs[pairs["approved"]].drop_duplicates(["drug", "disease"]))
        if approvals in (0, pairs["drug"].nunique() * pairs["disease"].nunique()):
            raise InputError(
                "There is nothing to learn from: the reference set needs an Approved pair, and a "
                "drug that isn't approved for every disease. Add pairs whose ends are in the graph."
            )
        cases = Cases.of(subgraph, pairs)
        adjacency = Adjacency(
            subgraph, cases.drugs.tolist(), cases.diseases.tolist(), cases.concepts
        )
        randoms = np.random.default_rng(seed).spawn(ensemble.MEMBERS)
        members = []
        # On one thread the sums are taken in one order, on any machine.
        with threadpool_limits(1), bar("Training", ensemble.MEMBERS, "model") as progress:
            drawn = ensemble.draw_examples(cases, adjacency, randoms)
            for random, examples in zip(randoms, drawn, strict=True):
                members.append(Member.fit(cases, examples, int(random.integers(2**31))))
                progress.update()
        return cls(cases, members)

    def prepare(self, subgraph: Neighbourhoods, drugs: Sequence[str]) -> "PlainPool":
        """The drugs' edges, kept to be read beside each disease's."""
        return PlainPool(self, subgraph, drugs)

    def score(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], diseases: Sequence[str]
    ) -> Scores:
        """Score every drug for every disease."""
        adjacency = Adjacency(subgraph, drugs, diseases, self.cases.concepts)
        drug_side = Drugs(self.cases, adjacency, drugs)
        shape = len(diseases), len(drugs)
        score, relevance, outcome, share = np.full((4, *shape), np.nan)
        replicates = np.full((len(self.members), *shape), np.nan, dtype=np.float32)
        for chunk in ensemble.chunks(self.cases, *shape, ensemble.PAIRS_SCORED_AT_ONCE):
            disease_side = Diseases(self.cases, adjacency, diseases[chunk])
            pairs = Pairs.of(routes(self.cases, drug_side, disease_side), drug_side, disease_side)
            scored = comparable(drug_side, disease_side)
            scored &= pairs.has_evidence().reshape(scored.shape)
            pairs = pairs.take(np.flatnonzero(scored))
            votes = Votes(self.members, pairs)
            score[chunk][scored] = pooled(votes.score)
            relevance[chunk][scored] = pooled(votes.relevance)
            outcome[chunk][scored] = pooled(votes.outcome)
            replicates[:, chunk][:, scored] = expit(votes.score)
            # One member is asked, since all would double the cost of every score.
            blind = Votes(self.members[:1], pairs.history_alone())
            share[chunk][scored] = np.exp((blind.score[0] - votes.score[0]).clip(max=0))
        parts: dict[str, NDArray[Any]] = {
            "relevance": relevance,
            **({"outcome": outcome} if self.members[0].outcome else {}),
            "history_share": share,
            "thin_evidence": (share > THIN_SHARE) | (relevance < THIN_RELEVANCE),
        }
        return Scores(score, parts, replicates)

    def score_pairs(self, pairs: Pairs) -> Floats:
        """The scores that follow from the sums of some pairs; NaN where they hold no evidence."""
        return np.where(pairs.has_evidence(), pooled(Votes(self.members, pairs).score), np.nan)

    def explain(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str, limit: int
    ) -> list[list[Evidence]]:
        """For each drug, up to ``limit`` pieces of evidence. A negative fall counts against it."""
        if not (limit and drugs):
            return [[] for _ in drugs]
        adjacency, sides = self.sides(subgraph, drugs, disease)
        found = routes(self.cases, *sides)
        pieces = evidence.weigh(found, Pairs.of(found, *sides), self.score_pairs, limit)
        pieces = pieces[comparable(*sides)[0, pieces["drug"]]]
        return evidence.Describer(self.cases, adjacency, *sides).describe(pieces, drugs, disease)

    def sides(
        self, subgraph: Neighbourhoods, drugs: Sequence[str], disease: str
    ) -> tuple[Adjacency, tuple[Drugs, Diseases]]:
        """What is known of some drugs, and of one disease."""
        adjacency = Adjacency(subgraph, drugs, [disease], self.cases.concepts)
        return adjacency, (
            Drugs(self.cases, adjacency, drugs),
            Diseases(self.cases, adjacency, [disease]),
        )

    def state(self) -> State:
        """The reference set's cases, and the trees."""
        return {"cases": self.cases.state(), "members": [m.state() for m in self.members]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        cases = Cases.from_state(state["cases"])
        members = [Member.from_state(member) for member in state["members"]]
        if {member.outcome is None for member in members} != {cases.terminated.nnz == 0}:
            raise ValueError("some of the trees are missing")
        scorer = cls(cases, members)
        # The trees refuse a row of the wrong width, which a pair without edges is enough to show.
        empty = Neighbourhoods(pd.DataFrame(columns=EDGE_COLUMNS, dtype="category"), {})
        _, sides = scorer.sides(empty, ["drug"], "disease")
        scorer.score_pairs(Pairs.of(routes(cases, *sides), *sides))
        return scorer
