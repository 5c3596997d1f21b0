"""A graph's predicates as those of today's Biolink, since TRAPI allows no others."""

from typing import Any

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.vocabulary import BASE, RDFS

_CURRENT = """
    active_in actively_involved_in acts_upstream_of affected_by affects affects_likelihood_of
    associated_with biomarker_for capable_of caused_by causes coexpressed_with colocalizes_with
    condition_associated_with_gene contraindicated_in contributes_to correlated_with derives_from
    directly_physically_interacts_with disease_has_basis_in disease_has_location disrupts enables
    exacerbates_condition expressed_in expresses gene_associated_with_condition gene_product_of
    genetically_interacts_with has_adverse_event has_gene_product has_input has_member
    has_metabolite has_output has_part has_participant has_phenotype has_side_effect homologous_to
    interacts_with located_in location_of manifestation_of member_of negatively_correlated_with
    occurs_in orthologous_to part_of participates_in phenotype_of physically_interacts_with
    positively_correlated_with precedes predisposes_to_condition produces regulates related_to
    similar_to subclass_of superclass_of target_for
"""
# Those that Biolink has retired, or never had, give way to the nearest predicate above them.
PREDICATES = {
    **{f"biolink:{name}": name for name in _CURRENT.split()},
    "biolink:binds": "directly_physically_interacts_with",
    "biolink:genetically_associated_with": "associated_with",
    "RO:0002200": "has_phenotype",
    "RO:0004026": "disease_has_location",
    BASE + "predicate/has_target": "affects",
    RDFS + "subClassOf": "subclass_of",
}
# Biolink now says these with `affects`, an aspect and a direction.
QUALIFIED = {
    f"biolink:{verb}_{name}_of": (aspect, direction)
    for verb, direction in (("increases", "increased"), ("decreases", "decreased"))
    for name, aspect in (
        ("activity", "activity"),
        ("expression", "expression"),
        ("abundance", "abundance"),
        ("amount_or_activity", "activity_or_abundance"),
    )
}


def in_biolink(iri: str) -> dict[str, Any]:
    """An edge's predicate, and its qualifiers if it needs any. An unknown one is `related_to`."""
    name = compact(iri)
    if name not in QUALIFIED:
        return {"predicate": "biolink:" + PREDICATES.get(name, "related_to")}
    kinds = ("qualified_predicate", "object_aspect_qualifier", "object_direction_qualifier")
    qualifiers = [
        {"qualifier_type_id": f"biolink:{kind}", "qualifier_value": value}
        for kind, value in zip(kinds, ("biolink:causes", *QUALIFIED[name]), strict=True)
    ]
    return {"predicate": "biolink:affects", "qualifiers": qualifiers}
