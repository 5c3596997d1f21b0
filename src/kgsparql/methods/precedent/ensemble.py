"""The boosted trees that turn a pair's features into its score."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, logit

from kgsparql.methods.estimators import FittedClassifier
from kgsparql.methods.matrices import Floats
from kgsparql.methods.precedent.adjacency import Adjacency
from kgsparql.methods.precedent.cases import Cases
from kgsparql.methods.precedent.emphasis import Emphasis
from kgsparql.methods.precedent.features import Pairs, support
from kgsparql.methods.precedent.routes import Diseases, Drugs, routes
from kgsparql.methods.scorer import State

MEMBERS = 5
# Scoring holds every feature of each pair, and training only a few sums.
PAIRS_SCORED_AT_ONCE, _PAIRS_DRAWN_FROM_AT_ONCE = 100_000, 1_000_000
_HIDDEN_SHARE = 0.15
# How many untested drugs are drawn for each disease: evenly, and by their support.
_EVEN_DRAWS, _HARD_DRAWS = 12, 25
# The weight of all untested drugs of a disease, where its only approved drug has 1.
_UNTESTED_WEIGHT = 28
_SUPPORT_POWER = 0.1


class Examples(NamedTuple):
    """Pairs to learn from: those of the reference set, and a sample of untested ones."""

    features: NDArray[np.float32]
    approved: NDArray[np.bool_]
    tested: NDArray[np.bool_]
    weight: Floats
    # A row per disease, where the others have one per pair.
    disease_traits: Floats
    # The same for every draw: see ``Pairs.directions``.
    directions: list[int]


def chunks(cases: Cases, diseases: int, drugs: int, pairs: int) -> Iterator[slice]:
    """As many diseases at a time as make this many pairs."""
    step = max(1, pairs // max(drugs, *cases.approved.shape))
    return (slice(start, start + step) for start in range(0, diseases, step))


def draw_examples(
    cases: Cases, adjacency: Adjacency, randoms: Sequence[np.random.Generator]
) -> list[Examples]:
    """For each generator, every disease of the reference set as if it were unseen."""
    names, drugs = cases.diseases.tolist(), Drugs(cases, adjacency, cases.drugs.tolist())
    parts = []
    for chunk in chunks(cases, len(names), len(cases.drugs), _PAIRS_DRAWN_FROM_AT_ONCE):
        diseases = Diseases(cases, adjacency, names[chunk])
        parts.append([_draw(cases, drugs, diseases, chunk, random) for random in randoms])
    return [_joined(drawn) for drawn in zip(*parts, strict=True)]


def _joined(parts: Sequence[Examples]) -> Examples:
    *arrays, directions = zip(*parts, strict=True)
    return Examples._make([*map(np.concatenate, arrays), directions[0]])


def _draw(
    cases: Cases, drugs: Drugs, diseases: Diseases, chunk: slice, random: np.random.Generator
) -> Examples:
    approved, terminated = (m[chunk].toarray() > 0 for m in (cases.approved, cases.terminated))
    tested, size = approved | terminated, len(cases.drugs)
    # With every other disease in view, a drug that has no other outcome would give itself away.
    hidden = random.random((len(tested), len(cases.diseases))) < _HIDDEN_SHARE
    diseases = diseases.hiding(cases, hidden)
    found = routes(cases, drugs, diseases)

    hard = support(lambda name: found[name].sums()) ** 0.75 + 1e-12
    chance = (_EVEN_DRAWS / size + _HARD_DRAWS * hard / hard.sum(1, keepdims=True)).clip(max=1)
    rows = np.flatnonzero(tested | (random.random(chance.shape) < chance))
    # The metrics give each disease one vote, so one with many pairs must not drown the rest.
    known = sum(m / np.sqrt(m.sum(1, keepdims=True).clip(1)) for m in (approved, terminated))
    weight = np.where(tested, known, _UNTESTED_WEIGHT / size / chance)
    pairs = Pairs.at(found, drugs, diseases, rows)
    labels = (values.ravel()[rows] for values in (approved, tested, weight))
    return Examples._make([pairs.features(), *labels, diseases.traits.T, pairs.directions()])


def _boost(examples: Examples, rows: Any, seed: int) -> FittedClassifier:
    from sklearn.ensemble import HistGradientBoostingClassifier

    trees = HistGradientBoostingClassifier(
        max_iter=45,
        learning_rate=0.15,
        max_leaf_nodes=16,
        l2_regularization=5,
        max_features=0.3,
        monotonic_cst=examples.directions,
        early_stopping=False,
        random_state=seed,
    )
    return FittedClassifier.fit(
        trees, examples.features[rows], examples.approved[rows], examples.weight[rows]
    )


@dataclass(frozen=True)
class Member:
    """Two models of approval: against any other drug, and against a terminated trial.

    A reference set of approvals alone gives no ``outcome``.
    """

    relevance: FittedClassifier
    outcome: FittedClassifier | None
    emphasis: Emphasis

    @classmethod
    def fit(cls, cases: Cases, examples: Examples, seed: int) -> Self:
        """Learn both from one draw of examples."""
        has_both = not examples.approved[examples.tested].all()
        outcome = _boost(examples, examples.tested, seed) if has_both else None
        emphasis = Emphasis.fit(cases, examples.disease_traits.T)
        return cls(_boost(examples, slice(None), seed), outcome, emphasis)

    def state(self) -> State:
        """The trees and the weights."""
        return {
            "relevance": self.relevance.state(),
            "outcome": self.outcome and self.outcome.state(),
            "emphasis": asdict(self.emphasis),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        outcome = (
            None if state["outcome"] is None else FittedClassifier.from_state(state["outcome"])
        )
        emphasis = Emphasis.from_state(state["emphasis"])
        return cls(FittedClassifier.from_state(state["relevance"]), outcome, emphasis)


class Votes:
    """What each member makes of some pairs, as log odds with a row per member."""

    def __init__(self, members: Sequence[Member], pairs: Pairs) -> None:
        rows = pairs.features()
        self.relevance = np.array([_log_odds(member.relevance, rows) for member in members])
        self.outcome = np.array([_log_odds(member.outcome, rows) for member in members])
        # Support orders what the trees can't tell apart, as in a small reference set.
        plain = _SUPPORT_POWER * np.log(pairs.support() + 1e-5)
        power = np.array([member.emphasis.of(pairs.disease_traits) for member in members])
        # The division keeps scores away from 0 and 1, and changes no order within a disease.
        total = log_expit(self.relevance) + plain + power * self.outcome
        self.score: Floats = total / power.clip(min=1)


def _log_odds(model: FittedClassifier | None, rows: NDArray[np.float32]) -> Floats:
    if model is None:
        return np.zeros(len(rows))
    return np.asarray(logit(model.probability(rows).clip(1e-12, 1 - 1e-12)))


def pooled(log_odds: Floats) -> Floats:
    """The members' mean, from 0 to 1. It is added up in one order however many pairs there are."""
    return np.asarray(expit(sum(log_odds) / len(log_odds)))
