"""The filters that a page offers. One that no row could answer is not shown."""

from dataclasses import dataclass

from kgsparql.output.report.evidence_data import heading
from kgsparql.output.report.lists import Shortlist, sortable_parts
from kgsparql.ranking.results import Ranking

# The ATC system's main groups, and the subgroups that people most often single out.
_CLASSES = {
    "A": "Digestion and metabolism",
    "B": "Blood",
    "C": "Heart and circulation",
    "D": "Skin",
    "G": "Urinary tract and sex hormones",
    "H": "Systemic hormones",
    "H02": "Systemic corticosteroids",
    "J": "Systemic anti-infectives",
    "J01": "Systemic antibacterials",
    "L01": "Antineoplastics",
    "L02": "Endocrine therapy",
    "L03": "Immunostimulants",
    "L04": "Immunosuppressants",
    "M": "Muscles and skeleton",
    "N": "Nervous system",
    "P": "Antiparasitics",
    "R": "Respiratory system",
    "S": "Eyes and ears",
    "V": "Diagnostics and various",
}
# By the kind of a row's tag: the field's name in ``filters.js``, and its label.
_FLAGS = {
    "known": ("known", "Known treatments"),
    "trial": ("tried", "Already tried"),
    "warning": ("warning", "With a warning"),
    "withdrawn": ("withdrawn", "Withdrawn drugs"),
    "thin": ("thin", "Thin evidence"),
    "weak": ("weak", "Weak confidence"),
}


@dataclass(frozen=True)
class Choices:
    """What ``filters.html`` shows. Each mapping goes from a value to its label."""

    flags: dict[str, str]
    routes: dict[str, str]
    classes: dict[str, str]
    orders: dict[str, str]
    has_targets: bool
    has_mechanisms: bool
    has_years: bool
    has_unapproved: bool


def choices(ranking: Ranking, lists: list[Shortlist]) -> Choices:
    """The filters for these lists."""
    rows = [row for one in lists for row in one.rows]
    kinds = {kind for row in rows for kind, _ in row["tags"]}
    listed = {row["identifier"] for row in rows}
    drugs = [drug for drug in ranking.drugs.values() if drug.identifier in listed]
    prefixes = {code[:length] for drug in drugs for code in drug.atc for length in (1, 3)}
    order = ranking.options.sort
    parts = [part for part in ("score", *sortable_parts(ranking)) if part != order]
    return Choices(
        flags=dict(field for kind, field in _FLAGS.items() if kind in kinds),
        routes={r: r.capitalize() for r in sorted({r for drug in drugs for r in drug.routes})},
        classes={code: f"{name} ({code})" for code, name in _CLASSES.items() if code in prefixes},
        orders={"": heading(order), "name": "Name"} | {f"-{part}": heading(part) for part in parts},
        has_targets=any(drug.targets for drug in drugs),
        has_mechanisms=any(drug.mechanism for drug in drugs),
        has_years=any(drug.approval_year for drug in drugs),
        has_unapproved=any(drug.approved is False for drug in drugs),
    )
