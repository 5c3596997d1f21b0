"""Which semantic types make a concept a drug, a disease, a gene or a biological process."""

from collections.abc import Collection
from functools import cache
from typing import Literal

from kgsparql.concepts.identifiers import parse
from kgsparql.concepts.semantic_types import all_types

Kind = Literal["drug", "disease", "gene", "process"]

_GENE = "Gene or Genome"
_CODES: dict[Kind, tuple[str, ...]] = {
    "drug": ("T121", "T195", "T200"),
    "disease": ("T019", "T020", "T037", "T046", "T047", "T048", "T049", "T190", "T191"),
    "gene": ("T028", "T116", "T126", "T192"),
    "process": ("T038", "T039", "T040", "T042", "T043", "T044", "T045"),
}
_DRUG_REGISTERS = (
    "DRUGBANK", "CHEMBL.COMPOUND", "DrugCentral", "KEGG.DRUG", "PUBCHEM.COMPOUND", "RXCUI",
)  # fmt: skip
_GENE_REGISTERS = ("NCBIGene", "HGNC", "ENSEMBL", "UniProtKB", "CHEMBL.TARGET")
_DISEASE_REGISTERS = ("MONDO", "DOID")
# These type an antibody that is a drug just as they type its target.
_GENERAL_VOCABULARIES = ("UMLS", "MESH", "NCIT", "SNOMEDCT", "WIKIDATA")


@cache
def type_names(kind: Kind) -> frozenset[str]:
    """The names of the types that mark a kind. Proteins count as genes."""
    return frozenset(t.name for t in all_types() if t.code in _CODES[kind])


def kind_of(iri: str, types: Collection[str]) -> Kind | None:
    """The one kind of a concept, if it has any. A protein that is a drug is a drug."""
    prefix = _prefix(iri)
    if prefix in _DRUG_REGISTERS:
        return "drug"
    if prefix in _GENE_REGISTERS or _GENE in types:
        return "gene"
    if prefix in _DISEASE_REGISTERS and not types:
        return "disease"
    return next((kind for kind in _CODES if not type_names(kind).isdisjoint(types)), None)


def drug_or_gene(iri: str, types: Collection[str]) -> str:
    """The kind of a concept that is surely one of the two, or else empty text."""
    kind = kind_of(iri, types)
    if kind == "gene" and _GENE not in types and _prefix(iri) in _GENERAL_VOCABULARIES:
        return ""
    return kind if kind in ("drug", "gene") else ""


def _prefix(iri: str) -> str:
    return identifier.prefix if (identifier := parse(iri)) else ""
