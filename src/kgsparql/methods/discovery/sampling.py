"""Which pairs the ensemble learns from, with what weight, and in which fold."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods.discovery.neural import Examples
from kgsparql.methods.families import families
from kgsparql.methods.matrices import Floats, Indices, Matrix, row_sums, scaled

FOLDS = 5
# How many untried drugs are drawn for a disease: evenly, and by how plausible they are.
_EVEN_DRAWS, _HARD_DRAWS = 25, 25
_MOST_PAIRS = 30
# The weight of a pair that was only tried, and of all untried drugs, where an approval has 1.
_TRIED_WEIGHT, _UNTRIED_WEIGHT = 0.5, 10
_FEWEST_OF_PLACEBO, _SHARE_OF_PLACEBO = 30, 0.01


def examples(
    features: Floats,
    places: Indices,
    labels: NDArray[np.bool_],
    weights: Floats,
    diseases: Indices,
    *more: Floats,
) -> Examples:
    """Those of the places in a grid that have a weight. ``more`` has features for them alone."""
    used = weights.flat[places] > 0
    at = places[used]
    values = np.hstack([features[used], *more], dtype=np.float32)
    return Examples(values, labels.flat[at], weights.flat[at], diseases[at // labels.shape[1]])


def drawn(
    tried: NDArray[np.bool_],
    approved: NDArray[np.bool_],
    plausible: Floats,
    random: np.random.Generator,
) -> Floats:
    """The weight of each pair that is drawn as an example, and 0 for the others.

    Each disease counts about equally, so that those with hundreds of trials don't drown the rest.
    """
    drugs, counts = tried.shape[1], tried.sum(axis=1, keepdims=True)
    hard = np.sqrt(plausible) + 1e-9
    chance = (_EVEN_DRAWS / drugs + _HARD_DRAWS * hard / hard.sum(1, keepdims=True)).clip(max=1)
    chance = np.where(tried, (_MOST_PAIRS / counts).clip(max=1), chance)
    weight = np.where(approved, 1, _TRIED_WEIGHT) * tried / counts
    weight = np.where(tried, weight, _UNTRIED_WEIGHT / drugs * weight.sum(axis=1, keepdims=True))
    return np.asarray(weight / chance * (random.random(chance.shape) < chance))


def placebos(trials: Matrix, targets: Matrix, tried: Matrix) -> Matrix:
    """The trials of drugs that have no target and yet are in trials for very many diseases.

    Registers list saline and sugar as interventions, where they were the placebo or the solvent.
    A disease that has nothing else keeps them.
    """
    has_target = row_sums(targets) > 0
    is_ubiquitous = trials.sum(axis=0) >= max(
        _FEWEST_OF_PLACEBO, _SHARE_OF_PLACEBO * tried.shape[0]
    )
    # Where the graph knows few targets, having none says nothing.
    found = scaled(trials, columns=1.0 * (is_ubiquitous & ~has_target & (has_target.mean() > 0.5)))
    return scaled(found, rows=1.0 * (row_sums(found) < row_sums(tried)))


def folds(diseases: Sequence[str], subgraph: Neighbourhoods) -> Indices:
    """Whole families, the largest first, each to the fold that is smallest so far."""
    family = families(diseases, subgraph)
    sizes, fold_of = np.zeros(FOLDS), {}
    for name, size in sorted(Counter(family.values()).items(), key=lambda f: (-f[1], f[0])):
        fold_of[name] = fold = int(sizes.argmin())
        sizes[fold] += size
    return np.array([fold_of[family[disease]] for disease in diseases], dtype=np.intp)
