"""A disease's confidence in words: which evidence it has, which it lacks, and what to add."""

from kgsparql.methods.discovery.calibration import FEWEST_DISEASES, LEVELS, Calibration, among
from kgsparql.methods.discovery.descriptions import DiseaseDescription
from kgsparql.methods.discovery.features import CLOSE
from kgsparql.methods.discovery.sides import Diseases
from kgsparql.methods.matrices import row_sums
from kgsparql.methods.scorer import Confidence

# Each kind of evidence, and what supplies it.
_EVIDENCE = {
    "a similar disease with known drugs": "trials or approvals for related diseases",
    "a place in the hierarchy of diseases": "its parent disease",
    "genes": "a list of its genes",
    "symptoms": "its symptoms",
    "a network of genes": "interactions between genes",
}
_REASONS = {
    "strong": "Similar diseases have known drugs, and they point to the same ones.",
    "moderate": "Some similar diseases have known drugs, but they are distant or disagree.",
    "weak": "The diseases with known drugs are too unlike this one, or disagree too much.",
}
_NOTHING = "No disease with known drugs resembles this one."
_UNMEASURED = (
    f"The reference set has fewer than {FEWEST_DISEASES} diseases, too few to measure any list by."
)


def confidences(
    calibration: Calibration, diseases: Diseases, described: DiseaseDescription, has_network: bool
) -> list[Confidence]:
    """One for each disease."""
    cases = diseases.cases
    has = zip(
        diseases.closest >= CLOSE,
        row_sums(described.lineage.sign()) > 1,
        row_sums(described.genes) > 0,
        row_sums(described.phenotypes + described.sign_of) > 0,
        [has_network] * len(diseases.closest),
        strict=True,
    )
    is_measured = len(cases.known.diseases) >= FEWEST_DISEASES
    found = []
    for place, closest, kinds in zip(
        calibration.levels(diseases), diseases.closest, has, strict=True
    ):
        place *= closest > 0
        missing = tuple(kind for kind, present in zip(_EVIDENCE, kinds, strict=True) if not present)
        reason = _REASONS[LEVELS[place]] if closest else _NOTHING
        count = int(calibration.counts[place]) * is_measured
        found.append(
            Confidence(
                level=LEVELS[place],
                reason=reason if is_measured else _UNMEASURED,
                found=tuple(kind for kind in _EVIDENCE if kind not in missing),
                missing=missing,
                advice=_advice([_EVIDENCE[kind] for kind in missing]),
                hit_rate=float(calibration.hit_rates[place]) if count else None,
                among=among(len(cases.known.drugs)),
                measured_on=count,
            )
        )
    return found


def _advice(additions: list[str]) -> str:
    if not additions:
        return ""
    *first, last = additions
    return f"It would help to add {', '.join(first)}{' or ' * bool(first)}{last}."
