"""The predicate that a row means: by its graph's own codes, and after its qualifiers."""

import re
from functools import lru_cache

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.concepts.vocabulary import BASE
from kgsparql.sources.facts import PARENT, SAME, negation, predicate
from kgsparql.tables.headings import FLAGS, MISSING

# Hetionet's metaedges.
_METAEDGES = {
    "AdG": "downregulates",
    "AeG": "biolink:expresses",
    "AuG": "upregulates",
    "CbG": "biolink:binds",
    "CcSE": "biolink:has_side_effect",
    "CdG": "downregulates",
    "CpD": "palliates",
    "CrC": "biolink:similar_to",
    "CtD": "biolink:treats",
    "CuG": "upregulates",
    "DaG": "biolink:condition_associated_with_gene",
    "DdG": "downregulates",
    "DlA": "biolink:disease_has_location",
    "DpS": "biolink:has_phenotype",
    "DrD": "biolink:similar_to",
    "DuG": "upregulates",
    "GcG": "covaries",
    "GiG": "biolink:interacts_with",
    "GpBP": "biolink:participates_in",
    "GpCC": "biolink:participates_in",
    "GpMF": "biolink:participates_in",
    "GpPW": "biolink:participates_in",
    "Gr>G": "biolink:regulates",
    "PCiC": "biolink:has_member",
}
_METAEDGES = {code.lower(): meaning for code, meaning in _METAEDGES.items()}
_GNBR_THEMES = {
    "GNBR::T": "biolink:treats",
    "GNBR::Pa": "palliates",
    "GNBR::Pr": "prevents",
    "GNBR::Sa": "biolink:has_side_effect",
}
_DIRECTIONS = {
    **dict.fromkeys(["increased", "upregulated"], "increases"),
    **dict.fromkeys(["decreased", "downregulated"], "decreases"),
}
_MECHANISMS = {
    "inhibits": re.compile(r".*(inhibit|antagonis|block|inverse|negative).*"),
    "activates": re.compile(r".*(activat|agonis|stimulat|potentiat|positive|opening).*"),
}
EXCLUDED = "HP:0040285"
"""HPO's frequency of a phenotype that a disease never has."""

QUALIFIERS = {
    "negated": ("negated", "negation", "not"),
    "qualifier": ("qualifier", "qualifiers"),
    "frequency": ("frequencyqualifier",),
    "direction": ("objectdirectionqualifier", "qualifiedobjectdirection", "objectdirection"),
    "aspect": ("objectaspectqualifier", "qualifiedobjectaspect", "objectaspect"),
    "mechanism": ("causalmechanismqualifier",),
    "condition": ("subjectdirectionqualifier", "subjectdirection"),
}
"""The arguments of ``meaning``, in their order, each with the keys of its headings."""


@lru_cache(4096)
def meaning(
    verb: str,
    negated: str = "",
    qualifier: str = "",
    frequency: str = "",
    direction: str = "",
    aspect: str = "",
    mechanism: str = "",
    condition: str = "",
) -> str:
    """The IRI of a predicate. "affects", "decreased" and "activity" give decreases_activity_of."""
    if re.fullmatch(r"-?\d*[.,]\d+", verb):
        raise ValueError(f"the predicate {verb} is a number")
    # DRKG writes "Hetionet::CtD::Compound:Disease".
    if verb.count("::") == 2:
        verb = _GNBR_THEMES.get(verb.rpartition("::")[0], verb.split("::")[1])
    iri = predicate(_METAEDGES.get(verb.lower(), verb))
    if direction not in MISSING:
        iri = predicate(_change(_word(direction), _word(aspect)))
    elif effect := next((e for e in _MECHANISMS if _MECHANISMS[e].match(mechanism.lower())), ""):
        iri = predicate(effect)
    if _DIRECTIONS.get(_word(condition)) == "decreases":  # it is the subject's lack that acts
        iri = predicate(f"when_decreased_{local_name(iri)}")
    if _is_true(negated) or frequency == EXCLUDED or re.search(r"(?i)\bnot\b", qualifier):
        return negation(iri)
    match spelling_key(local_name(iri)):
        case "isa" | "subclassof":
            return PARENT
        case "sameas" | "exactmatch" if not iri.startswith(BASE):
            return SAME  # but SemMedDB's bare same_as compares two drugs
    return iri


def _word(cell: str) -> str:
    return "" if cell in MISSING else local_name(cell).lower().replace(" ", "_")


def _change(direction: str, aspect: str) -> str:
    if direction not in _DIRECTIONS:
        raise ValueError(f"the direction must be increased or decreased, not {direction[:60]!r}")
    aspect = "activity" if aspect in ("", "activity_or_abundance") else aspect
    return f"{_DIRECTIONS[direction]}_{aspect}_of"


def _is_true(cell: str) -> bool:
    if cell not in MISSING and cell.lower() not in (*FLAGS, "not"):
        raise ValueError(f"negated must be true or false, not {cell[:60]!r}")
    return cell not in MISSING and FLAGS.get(cell.lower(), True)
