"""What the held-out diseases teach: how a score becomes a chance, and how far to trust a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kgsparql.methods.matrices import Floats, Indices
from kgsparql.methods.scorer import Level, State

LEVELS: tuple[Level, ...] = ("weak", "moderate", "strong")
# A list is weak if no drug reaches this chance, and never weak if its best ten add up to this.
LEAST_BEST_CHANCE, _RICH_TOP_TEN = 0.15, 2.5
# A strong list has a drug with at least this chance.
_STRONG_BEST_CHANCE = 0.2
# The least hit rate that is expected of a moderate list, and of a strong one.
_LEAST_HIT_RATES = (0.15, 0.3)
_QUANTILES, _FEWEST_TYPICAL = (0.4, 0.8), 50
_MOST_AMONG = 50
# Above these log odds the chance rises at a slope of its own, or high scores would be too high.
_BEND = -2.0
_LEAST_SLOPE = 0.1
_EVEN_DRAWS = 60


class HeldOut(NamedTuple):
    """A row for each trial of a member on a disease that it left out.

    ``is_bare`` marks those without their relatives' pairs, and ``is_rare`` the inherited diseases
    with few pairs. ``log_odds`` and ``tried`` have a column per drug of the reference set,
    and ``likeliest`` has the log odds of those with the most evidence.
    """

    disease: Indices
    is_bare: NDArray[np.bool_]
    is_rare: NDArray[np.bool_]
    log_odds: Floats
    tried: NDArray[np.bool_]
    traits: Floats
    likeliest: Floats


def among(drugs: int) -> int:
    """How many of the best drugs a hit is counted in."""
    return int(np.clip(drugs // 10, 1, _MOST_AMONG))


def _best_sums(chances: Floats) -> Floats:
    """What foretells a good list: the chances of the best 1, 3 and 10 drugs, and of the next 40."""
    best = np.sort(chances, axis=1)[:, ::-1]
    spans = slice(1), slice(3), slice(10), slice(10, 50)
    return np.column_stack([best[:, span].sum(axis=1) + 1e-4 for span in spans])


def _signs(sums: Floats, traits: Floats) -> Floats:
    """High chances say less for a well-studied disease, in which many drugs get tried."""
    return np.column_stack([np.log(sums), traits])


def _levels(sums: Floats, traits: Floats, forecast: Floats, cuts: Floats) -> Indices:
    expected = _signs(sums, traits) @ forecast[:-1] + forecast[-1]
    level = np.searchsorted(cuts, expected.round(9), side="right")
    # A hit rate is high for a disease whose one drug is a guess, and low for one with hundreds.
    level = np.maximum(level, sums[:, 2] >= _RICH_TOP_TEN)
    most = np.searchsorted([LEAST_BEST_CHANCE, _STRONG_BEST_CHANCE], sums[:, 0], side="right")
    return np.asarray(np.minimum(level, most))


@dataclass(frozen=True, eq=False)
class Calibration:
    """``chance`` has the weights of the log odds, of the disease's traits and of 1. ``bend`` has
    the slopes of their sum below and above ``_BEND``, and its height there.

    ``forecast`` has those of the best chances, of the traits and of 1. It gives a list's expected
    hit rate, which ``cuts`` divide into the levels. ``hit_rates`` and ``counts`` are what each
    level measured.
    """

    chance: Floats
    bend: Floats
    forecast: Floats
    cuts: Floats
    hit_rates: Floats
    counts: Floats

    @classmethod
    def fit(cls, parts: Sequence[HeldOut], random: np.random.Generator) -> Self:
        """From the trials of all members."""
        from sklearn.linear_model import Ridge

        held = HeldOut._make(map(np.concatenate, zip(*parts, strict=True)))
        chance, bend = _fit_chance(held, random)
        sums = _best_sums(_chances(chance, bend, held.likeliest, held.traits.T[..., None]))
        best = among(held.tried.shape[1])
        hits = hit_rates(held.log_odds, held.tried, best)
        # A reader starts at the top, so hits there count as much again.
        quality = (hits + hit_rates(held.log_odds, held.tried, max(1, best // 5))) / 2
        signs = _signs(sums, held.traits)
        ridge = Ridge(alpha=2).fit(signs, quality)
        expected, forecast = ridge.predict(signs), np.append(ridge.coef_, ridge.intercept_)
        # The levels must tell apart the diseases that users bring: rare ones, with no treated kin.
        typical = held.is_bare & held.is_rare
        typical = typical if typical.sum() >= _FEWEST_TYPICAL else held.is_bare
        cuts = np.maximum(np.quantile(expected[typical], _QUANTILES), _LEAST_HIT_RATES)
        level = _levels(sums, held.traits, forecast, cuts)
        # What a reader is told counts all of a disease's drugs, even those that couldn't fit.
        pairs = held.tried.sum(axis=1)
        hits *= pairs.clip(max=best) / pairs
        trials = np.bincount(level, minlength=len(LEVELS))
        return cls(
            chance=chance,
            bend=bend,
            forecast=forecast,
            cuts=cuts,
            hit_rates=np.bincount(level, hits, len(LEVELS)) / trials.clip(min=1),
            counts=np.array(
                [len(set(held.disease[level == n])) for n in range(len(LEVELS))], float
            ),
        )

    def chances(self, log_odds: Floats, traits: Floats) -> Floats:
        """For some pairs, with a column of its disease's traits for each."""
        return _chances(self.chance, self.bend, log_odds, traits)

    def levels(self, likeliest: Floats, traits: Floats) -> Indices:
        """Each disease's place in ``LEVELS``, from its row of best chances and column of traits."""
        return _levels(_best_sums(likeliest), traits.T, self.forecast, self.cuts)

    def state(self) -> State:
        """The weights and the measurements."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of :meth:`state`."""
        found = cls(**{name: np.asarray(part, dtype=np.float64) for name, part in state.items()})
        shapes = found.bend.shape, found.cuts.shape, found.hit_rates.shape, found.counts.shape
        if shapes != ((3,), (2,), (3,), (3,)) or not all(
            np.isfinite(p).all() for p in state.values()
        ):
            raise ValueError("the calibration is damaged")
        return found


def _chances(chance: Floats, bend: Floats, log_odds: Floats, traits: Floats) -> Floats:
    slope, *weights, bias = chance
    shift = sum(weight * trait for weight, trait in zip(weights, traits, strict=True))
    below, above = _sides(slope * log_odds + shift + bias)
    return np.asarray(expit(bend[0] * below + bend[1] * above + bend[2]))


def hit_rates(scores: Floats, tried: NDArray[np.bool_], best: int) -> Floats:
    """The share of each disease's tried drugs that are among its best, as far as they would fit."""
    cut = -np.partition(-scores, best, axis=1)[:, best, None] if scores.shape[1] > best else np.inf
    return np.asarray(((scores > cut) & tried).sum(axis=1) / tried.sum(axis=1).clip(max=best))


def _fit_chance(held: HeldOut, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Platt's scaling, shifted by the disease's traits. It changes no order within a list."""
    from sklearn.linear_model import LogisticRegression

    odds = np.exp(held.log_odds - held.log_odds.max(axis=1, keepdims=True))
    share = _EVEN_DRAWS * (1 / odds.shape[1] + odds / odds.sum(axis=1, keepdims=True))
    chance = np.where(held.tried, 1, share.clip(max=1))
    rows, columns = np.nonzero(random.random(chance.shape) < chance)
    features = np.column_stack([held.log_odds[rows, columns], held.traits[rows]])
    labels, weights = held.tried[rows, columns], 1 / chance[rows, columns]
    if labels.all():
        return np.array([1.0, *[0.0] * features.shape[1]]), np.array([1.0, 1.0, _BEND])

    def fitted(values: Floats, rising: int) -> Floats:
        model = LogisticRegression(solver="newton-cholesky").fit(values, labels, weights)
        found = np.append(model.coef_[0], model.intercept_)
        found[:rising] = found[:rising].clip(min=_LEAST_SLOPE)
        return found

    first = fitted(features, 1)
    return first, fitted(np.column_stack(_sides(features @ first[:-1] + first[-1])), 2)


def _sides(log_odds: Floats) -> tuple[Floats, Floats]:
    return (log_odds - _BEND).clip(max=0), (log_odds - _BEND).clip(min=0)
