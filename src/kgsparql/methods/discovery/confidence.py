"""A disease's confidence in words: which evidence it has, which it lacks, and what to add."""

import numpy as np
from numpy.typing import NDArray

from kgsparql.methods.discovery.calibration import LEAST_BEST_CHANCE, LEVELS, Calibration, among
from kgsparql.methods.discovery.descriptions import DiseaseDescription
from kgsparql.methods.discovery.features import CLOSE
from kgsparql.methods.discovery.sides import Diseases
from kgsparql.methods.matrices import Floats, row_sums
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
_MOST_WARNED = 1 / 3
_RISKY = "Its best drugs inhibit a causal gene, which may worsen the disease."
_UNMEASURED = f"The reference set has under {FEWEST_DISEASES} diseases, too few to test a list on."


def confidences(
    calibration: Calibration,
    likeliest: Floats,
    is_warned: NDArray[np.bool_],
    diseases: Diseases,
    described: DiseaseDescription,
    has_network: bool,
) -> list[Confidence]:
    """One for each disease.

    ``likeliest`` has the chances of the reference set's best drugs, and ``is_warned`` marks those
    of them that inhibit a causal gene.
    """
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
    leading = np.argsort(-likeliest, axis=1, kind="stable")[:, :10]
    warned = np.take_along_axis(likeliest * is_warned, leading, axis=1).sum(axis=1)
    is_risky = warned > _MOST_WARNED * np.take_along_axis(likeliest, leading, axis=1).sum(axis=1)
    places = calibration.levels(likeliest) * (diseases.closest > 0) * is_measured * ~is_risky
    found = []
    names, is_flat = row_sums(described.name), likeliest.max(axis=1) < LEAST_BEST_CHANCE
    for place, kinds, name, flat, risky in zip(places, has, names, is_flat, is_risky, strict=True):
        is_close, is_placed, has_genes, has_symptoms, _ = kinds
        is_list = has_genes and not (name or is_placed or has_symptoms)
        missing = tuple(kind for kind, present in zip(_EVIDENCE, kinds, strict=True) if not present)
        verdict = _FLAT if flat else _RISKY if risky else _RECORD[LEVELS[place]]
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
