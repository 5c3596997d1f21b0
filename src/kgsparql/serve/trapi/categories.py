"""Our concepts in Biolink's words."""

from typing import Any

from kgsparql.output.predictions import ASSOCIATION, INFORES
from kgsparql.ranking.results import Concept

SCHEMA_VERSION = "2.0.0"
BIOLINK_VERSION = "4.4.4"
TREATS = "biolink:treats"
DRUG, SMALL_MOLECULE, DISEASE = "biolink:Drug", "biolink:SmallMolecule", "biolink:Disease"


def _biolink(names: str) -> frozenset[str]:
    return frozenset(f"biolink:{name}" for name in names.split())


# A query may name any of these, each of which is above the term that it stands for.
ABOVE_TREATS = _biolink(
    "treats treats_or_applied_or_studied_to_treat related_to_at_instance_level related_to"
)
ABOVE_DRUG = _biolink(
    "Drug MolecularMixture ChemicalMixture ChemicalEntity ChemicalOrDrugOrTreatment NamedThing"
)
ABOVE_SMALL_MOLECULE = _biolink("SmallMolecule MolecularEntity")
ABOVE_DISEASE = _biolink("Disease DiseaseOrPhenotypicFeature BiologicalEntity NamedThing")

_BIOLOGICS = frozenset(("Amino Acid, Peptide, or Protein", "Enzyme", "Immunologic Factor"))
_BY_PREFIX = {
    **dict.fromkeys(("NCBIGene", "HGNC", "ENSEMBL"), "Gene"),
    "UniProtKB": "Protein",
    "HP": "PhenotypicFeature",
    "REACT": "Pathway",
}
_BY_GROUP = {
    "Anatomy": "AnatomicalEntity",
    "Chemicals & Drugs": "ChemicalEntity",
    "Disorders": "DiseaseOrPhenotypicFeature",
    "Genes & Molecular Sequences": "Gene",
    "Physiology": "BiologicalProcessOrActivity",
    "Procedures": "Procedure",
}


def of_drug(concept: Concept) -> list[str]:
    """A drug is a small molecule too if the graph types it as an organic chemical."""
    return [DRUG, SMALL_MOLECULE] if "Organic Chemical" in concept.types else [DRUG]


def is_biologic(concept: Concept) -> bool:
    """Whether the graph's types rule out a small molecule."""
    return not _BIOLOGICS.isdisjoint(concept.types)


def of_intermediate(concept: Concept) -> list[str]:
    """As much as its identifier or its semantic group tells."""
    by_prefix = _BY_PREFIX.get(concept.identifier.partition(":")[0])
    return ["biolink:" + (by_prefix or _BY_GROUP.get(concept.group or "", "NamedThing"))]


_DRUG_PREFIXES = "DRUGBANK CHEBI CHEMBL.COMPOUND PUBCHEM.COMPOUND DrugCentral RXCUI UNII UMLS MESH"
_DISEASE_PREFIXES = "MONDO DOID OMIM orphanet EFO UMLS MESH NCIT MEDGEN SNOMEDCT MEDDRA HP"
META_KNOWLEDGE_GRAPH: dict[str, Any] = {
    "nodes": {
        DRUG: {"id_prefixes": _DRUG_PREFIXES.split()},
        SMALL_MOLECULE: {"id_prefixes": _DRUG_PREFIXES.split()},
        DISEASE: {"id_prefixes": _DISEASE_PREFIXES.split()},
    },
    "edges": [
        {
            "subject": subject,
            "predicate": TREATS,
            "object": DISEASE,
            "knowledge_types": ["inferred"],
            "association": ASSOCIATION,
            "knowledge_levels": ["prediction"],
            "agent_types": ["computational_model"],
            "sources": [INFORES],
        }
        for subject in (DRUG, SMALL_MOLECULE)
    ],
}
