"""A disease's confidence in words: which evidence it has, which it lacks, and what to add."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgsparql.methods.discovery.calibration import LEAST_BEST_CHANCE, LEVELS, Calibration, among
from kgsparql.methods.discovery.descriptions import DiseaseDescription
from kgsparql.methods.discovery.features import CLOSE
from kgsparql.methods.discovery.sides import Diseases
from kgsparql.methods.matrices import Floats, Indices, row_sums
from kgsparql.methods.scorer import Confidence, Level

# With fewer diseases than this, nothing can be said about any level.
FEWEST_DISEASES = 15
# Each kind of evidence, and what supplies it.
_EVIDENCE = {
    "a similar disease with known drugs": "trials or approvals for related diseases",
    "a place in the hierarchy of diseases": "its parent disease",
    "genes": "a list of its genes",
    "symptoms": "its symptoms",
    "a network of genes": "interactions between genes",
}
_RECORD: dict[Level, str] = {
    "strong": "Lists like this one did best in tests.",
    "moderate": "Lists like this one had mixed results in tests.",
    "weak": "Lists like this one did worst in tests.",
}
_FLAT = f"No drug scores {LEAST_BEST_CHANCE} or more."
# The share of the ten best scores that may go to drugs that could worsen the disease.
_MOST_WARNED = 1 / 4
_RISKY = "Many of its best drugs have a warning, and may worsen the disease or fail in it."
# A list is put to the test by the disease's own approvals, which had no part in it.
_MISSED = "The drugs that are approved for this disease did not come near the top."
_UNMEASURED = f"The reference set has under {FEWEST_DISEASES} diseases, too few to test a list on."


class Leaders(NamedTuple):
    """A row per disease, with the columns and chances of the reference set's likeliest drugs."""

    drugs: Indices
    chances: Floats

    def best(self, marked: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
        """The chances of the best ten, and their marks in a grid of all the drugs."""
        order = np.lexsort((self.drugs, -self.chances))[:, :10]
        rows = np.arange(len(order))[:, None]
        return self.chances[rows, order], marked[rows, self.drugs[rows, order]]


def confidences(
    calibration: Calibration,
    leaders: Leaders,
    is_warned: NDArray[np.bool_],
    diseases: Diseases,
    described: DiseaseDescription,
    has_network: bool,
) -> list[Confidence]:
    """One for each disease. ``is_warned`` has a column for each drug of the reference set."""
    known = diseases.cases.known
    has = zip(
        diseases.closest >= CLOSE,
        row_sums(described.lineage.sign()) > 1,
        row_sums(described.genes) > 0,
        row_sums(described.phenotypes + described.sign_of) > 0,
        [has_network] * len(diseases.closest),
        strict=True,
    )
    is_measured = len(known.diseases) >= FEWEST_DISEASES
    doubts = _doubts(leaders, is_warned, diseases)
    places = calibration.levels(leaders.chances, diseases.traits)
    places *= (diseases.closest > 0) * is_measured * (doubts == "")
    found = []
    for place, kinds, name, doubt in zip(
        places, has, row_sums(described.name), doubts, strict=True
    ):
        is_close, is_placed, has_genes, has_symptoms, _ = kinds
        is_list = has_genes and not (name or is_placed or has_symptoms)
        missing = tuple(kind for kind, present in zip(_EVIDENCE, kinds, strict=True) if not present)
        verdict = doubt or _RECORD[LEVELS[place]]
        count = int(calibration.counts[place]) * is_measured
        found.append(
            Confidence(
                level=LEVELS[place],
                reason=_reason(verdict, is_close, is_list) if is_measured else _UNMEASURED,
                found=tuple(kind for kind in _EVIDENCE if kind not in missing),
                missing=missing,
                advice=_advice(missing, is_list),
                hit_rate=float(calibration.hit_rates[place]) if count else None,
                among=among(len(known.drugs)),
                measured_on=count,
            )
        )
    return found


def _doubts(leaders: Leaders, is_warned: NDArray[np.bool_], side: Diseases) -> NDArray[np.object_]:
    """For each list, what makes it weak however high its scores are, if anything does."""
    chances, warned = leaders.best(is_warned)
    is_risky = (chances * warned).sum(axis=1) > _MOST_WARNED * chances.sum(axis=1)
    approved = (side.hidden @ side.cases.approved).toarray() > 0
    is_missed = approved.any(axis=1) & ~leaders.best(approved)[1].any(axis=1)
    faults = chances[:, 0] < LEAST_BEST_CHANCE, is_risky, is_missed
    return np.select(faults, [_FLAT, _RISKY, _MISSED], "").astype(object)


def _reason(verdict: str, is_close: bool, is_list: bool) -> str:
    if is_list:
        return f"Only genes are known. {verdict}"
    if is_close:
        return f"{verdict} Some similar diseases have known drugs."
    return f"{verdict} Little is known about treating diseases like it."


def _advice(missing: tuple[str, ...], is_list: bool) -> str:
    if is_list:
        return "It would help to name the disease, or its closest relative, beside the genes."
    if not missing:
        return ""
    *first, last = (_EVIDENCE[kind] for kind in missing)
    return f"It would help to add {', '.join(first)}{' or ' * bool(first)}{last}."
