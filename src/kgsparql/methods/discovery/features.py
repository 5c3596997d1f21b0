"""The ways in which evidence leads from a disease to a drug, and the rows that the model sees."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgsparql.methods.discovery.cases import Totals
from kgsparql.methods.discovery.sides import NEAREST_POWER, Diseases, Drugs, shares
from kgsparql.methods.matrices import Floats, Indices, Matrix, dense, unit_rows
from kgsparql.methods.routes import Kind, Route, Sums

# The sum at which each mechanism starts to count, and its weight in the plain `mechanism`.
_MECHANISMS = {
    "same gene": (0.02, 1.0),
    "causal gene": (0.05, 0.0),
    "interactor": (0.003, 2.0),
    "second interactor": (0.002, 1.0),
    "process": (0.0005, 5.0),
    "shared concept": (0.02, 0.2),
}
_PRECEDENT_UNIT, _PATH_UNIT = 0.001, 0.03
# The plain weights of evidence that the columns `precedent` and `mechanism` show as a half.
_HALF_PRECEDENT, _HALF_MECHANISM = 0.03, 0.1
# From here on, `basis` names a likeness of diseases or of their genes, similar drugs, or paths.
CLOSE, _SAME, _MANY, _NEAR, _NEAR_GENE = 0.2, 0.03, 0.01, 0.3, 0.02
# A drug with no pair at all is rare in training, so it counts as one with a single pair.
_LEAST_RECORD = {"record tried": 1.0, "record weighted": 0.3}
_LIKELIEST = 80
_AGAINST = "similar by opposite"
# From this sum on, a drug is taken to treat the opposite condition, and no evidence supports it.
OPPOSED, _OPPOSITION = 0.4, "opposition"
_MISFIT = "misfit"
# The routes that take all evidence from a drug, and the `basis` that each leaves it.
_VETOES = {_OPPOSITION: "used for an opposite condition", _MISFIT: "made for another gene"}
_BASES = np.array(
    [
        [
            "; ".join(filter(None, [precedent, mechanism])) or "distant evidence only"
            for mechanism in ("", "targets a disease gene", "target near a disease gene")
        ]
        for precedent in (
            "",
            "tried for a similar disease",
            "tried for a disease with these genes",
            "like a drug for a similar disease",
        )
    ],
    dtype=object,
)
_RULE_OF_THUMB = {
    "nearby": 0.3,
    "broad": 0.2,
    "similar by both": 0.2,
    "same gene": 0.3,
    "interactor": 0.1,
    "second interactor": 0.05,
    "process": 0.1,
    "shared concept": 0.1,
}


def routes(
    drugs: Drugs, diseases: Diseases, totals: Totals, earlier: Mapping[str, Route] | None = None
) -> dict[str, Route]:
    """Every route, by name. Those made ``earlier`` for these diseases and other drugs save work."""
    weights = {f"similar by {view}": similar for view, similar in drugs.similar.items()}
    weights["record of similar"] = drugs.similar["both"]
    found = earlier or _precedents(drugs, diseases, totals)
    return {
        **{
            name: route.toward(weights.get(name, drugs.own))
            for name, route in found.items()
            if route.kind >= Kind.PRECEDENT
        },
        **_mechanisms(drugs, diseases),
        _OPPOSITION: opposition(drugs, diseases),
        _MISFIT: _direct(diseases.misfits, drugs.own),
    }


def opposition(drugs: Drugs, diseases: Diseases) -> Route:
    """How far a drug, and those like it, are approved for the opposite of a disease."""
    return _direct(diseases.contrary, drugs.alike)


def _direct(diseases: Matrix, drugs: Matrix) -> Route:
    return Route(Kind.DIRECT, diseases, sparse.eye_array(drugs.shape[1], format="csr"), drugs)


def _precedents(drugs: Drugs, diseases: Diseases, totals: Totals) -> dict[str, Route]:
    pairs = diseases.cases.precedents
    ways = {
        "nearby": (diseases.nearby, pairs["tried"]),
        "broad": (diseases.broad, pairs["tried"]),
        "closest": (diseases.nearest, diseases.cases.tried),
        "approved nearby": (diseases.nearby, pairs["approved"]),
    }
    for view, likeness in diseases.likeness.items():
        ways[f"by {view}"] = shares(likeness, 2, 0.27), pairs["tried"]
    found = {
        name: Route(Kind.PRECEDENT, *way, drugs.own, barred=diseases.misfits)
        for name, way in ways.items()
    }
    found |= {f"similar by {view}": found["nearby"] for view in drugs.similar}
    found |= {f"record {name}": diseases.record(total, drugs.own) for name, total in totals.items()}
    return found | {"record of similar": found["record weighted"]}


def _mechanisms(drugs: Drugs, diseases: Diseases) -> dict[str, Route]:
    """A piece is one of the drug's targets, with all the paths from it to the disease's genes."""
    targets = drugs.approach.targets
    reach = drugs.approach.reach(diseases.genes)
    found = {
        "same gene": (diseases.genes[:, targets], drugs.targets),
        "causal gene": (unit_rows(diseases.causal, least=1)[:, targets], drugs.mechanisms),
        "interactor": (reach.interactor, drugs.targets),
        "second interactor": (reach.second_interactor, drugs.targets),
        "process": (reach.process, drugs.targets),
        "shared concept": (diseases.sites[:, targets], drugs.classes),
    }
    each = sparse.eye_array(len(targets), format="csr")
    return {name: Route(Kind.PATH, dense(of), each, to) for name, (of, to) in found.items()}


def plain_paths(found: Mapping[str, Route]) -> Route:
    """One route whose terms are the plain weights of each drug's paths."""
    reach = sum(share * found[name].diseases for name, (_, share) in _MECHANISMS.items())
    by_target, by_class = found["same gene"], found["shared concept"]
    return Route(Kind.PATH, reach, by_target.pieces, by_target.drugs + by_class.drugs)


def likeliest(found: Mapping[str, Route]) -> Indices:
    """For each disease, the places in the grid of the drugs with the most evidence, unweighed."""
    # On the model's own scale, or many drugs near a gene would crowd out those with a precedent.
    weight = 2 * np.log1p(found["nearby"].sums() / _PRECEDENT_UNIT)
    weight += np.log1p(plain_paths(found).sums() / _PATH_UNIT)
    for veto in _VETOES:
        weight *= found[veto].sums() < OPPOSED
    count = min(_LIKELIEST, weight.shape[1])
    best = np.argpartition(-weight, count - 1, axis=1)[:, :count]
    return np.asarray(best + weight.shape[1] * np.arange(len(weight))[:, None])


def _direction(route: str) -> int:
    return 0 if route.startswith("record") else -1 if route == _AGAINST else 1


@dataclass(frozen=True)
class Pairs(Sums):
    """The sums of some pairs, as this method reads them."""

    @cached_property
    def _vetoes(self) -> list[NDArray[np.bool_]]:
        return [self.sums[veto] >= OPPOSED for veto in _VETOES]

    @cached_property
    def _counted(self) -> dict[str, Floats]:
        """The sums that the model sees. Only its record is left to a vetoed drug."""
        sums = {name: values for name, values in self.sums.items() if name not in _VETOES}
        stands = ~np.any(self._vetoes, axis=0)
        if stands.all():
            return sums
        return {name: v * stands if _direction(name) > 0 else v for name, v in sums.items()}

    def features(self) -> Floats:
        """A row per pair, on a scale of logarithms."""
        traits = np.concatenate([self.disease_traits, self.drug_traits])
        rows = np.empty((len(self._counted) + len(traits), traits.shape[1]))
        for row, (name, values) in zip(rows, self._counted.items(), strict=False):
            if name == "closest":
                row[:] = 5 * self.closest()
            elif name.startswith("record"):
                np.log1p(values.clip(min=_LEAST_RECORD.get(name, 0)), out=row)
            else:
                np.log1p(values / _MECHANISMS.get(name, [_PRECEDENT_UNIT])[0], out=row)
        rows[len(self._counted) :] = traits
        return rows.T

    def directions(self) -> Floats:
        """For each feature, 1 if more of it may only raise the score, -1 if only lower it, or 0.

        A free model learns from noise that some evidence counts against a drug, which nobody
        could defend.
        """
        signs = list(map(_direction, self._counted))
        return np.pad(np.array(signs, float), (0, len(self.disease_traits) + len(self.drug_traits)))

    def plain_weights(self) -> Floats:
        """The weights of a rule of thumb, which a small reference set can't move far from."""
        weights = [_RULE_OF_THUMB.get(name, 0.0) for name in self._counted]
        return np.pad(weights, (0, len(self.disease_traits) + len(self.drug_traits)))

    def closest(self) -> Floats:
        """About the likeness of the nearest disease in which the drug was tried."""
        return np.asarray(self._counted["closest"] ** (1 / NEAREST_POWER))

    def precedent(self) -> Floats:
        """The plain weight of the precedents, from 0 to 1."""
        weight = self._counted["nearby"] + 0.5 * self._counted["similar by both"]
        return np.asarray(weight / (weight + _HALF_PRECEDENT))

    def mechanism(self) -> Floats:
        """The plain weight of the paths, from 0 to 1. No known pair has any part in it."""
        weight = sum(share * self.sums[name] for name, (_, share) in _MECHANISMS.items())
        return np.asarray(weight / (weight + _HALF_MECHANISM))

    def basis(self) -> NDArray[np.object_]:
        """The closest precedent and the closest mechanism of each pair, in words."""
        sums = self.sums
        ties = self.closest() >= CLOSE, sums["by genes"] >= _SAME, sums["similar by both"] >= _MANY
        precedent = np.select(ties, [1, 2, 3])
        is_near = self.mechanism() >= _NEAR
        mechanism = np.select([is_near & (sums["same gene"] >= _NEAR_GENE), is_near], [1, 2])
        return np.select(self._vetoes, list(_VETOES.values()), _BASES[precedent, mechanism])
