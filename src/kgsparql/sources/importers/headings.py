"""What a heading says about its column, worked out from its words."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from kgsparql.concepts.semantic_types import spelling_key

Part = Literal["id", "either", "symbol", "name", "type", "synonyms", "xrefs"]

# In order of preference. "source" comes last, since it often heads a column of provenance.
PAIRS = (
    ("subject", "object"),
    ("head", "tail"),
    ("from", "to"),
    ("start", "end"),
    ("node1", "node2"),
    ("src", "dst"),
    ("x", "y"),
    ("source", "target"),
)
_SIDES = {word for pair in PAIRS for word in pair} - {"node1", "node2"}
# Alone, these head positions on a chromosome or on the page.
_NEVER_ALONE = {"start", "end", "x", "y"}
# Each word for a kind of concept, with its end and its Biolink class.
_KINDS = {
    **dict.fromkeys(["drug", "compound", "medicine", "molecule"], ("drug", "Drug")),
    "chemical": ("drug", "ChemicalEntity"),
    "gene": ("gene", "Gene"),
    "protein": ("protein", "Protein"),
    **dict.fromkeys(["disease", "disorder", "condition", "indication"], ("disease", "Disease")),
    **dict.fromkeys(["phenotype", "symptom"], ("phenotype", "PhenotypicFeature")),
    **dict.fromkeys(["sideeffect", "adverseevent"], ("sideeffect", "PhenotypicFeature")),
    "pathway": ("pathway", "Pathway"),
}
# Each word for a vocabulary, with its prefix and the end that it most likely belongs to.
_VOCABULARIES = {
    "drugbank": ("DRUGBANK", "drug"),
    "chembl": ("CHEMBL.COMPOUND", "drug"),
    "chebi": ("CHEBI", "drug"),
    **dict.fromkeys(["pubchem", "pubchemcid"], ("PUBCHEM.COMPOUND", "drug")),
    **dict.fromkeys(["rxcui", "rxnorm"], ("RXCUI", "drug")),
    "unii": ("UNII", "drug"),
    **dict.fromkeys(["entrez", "ncbi"], ("NCBIGene", "gene")),
    "hgnc": ("HGNC", "gene"),
    "ensembl": ("ENSEMBL", "gene"),
    **dict.fromkeys(["uniprot", "uniprotkb"], ("UniProtKB", "gene")),
    "mondo": ("MONDO", "disease"),
    "doid": ("DOID", "disease"),
    "efo": ("EFO", "disease"),
    **dict.fromkeys(["omim", "mim"], ("OMIM", "disease")),
    **dict.fromkeys(["orphanet", "orpha"], ("orphanet", "disease")),
    "hpo": ("HP", "phenotype"),
    "reactome": ("REACT", "pathway"),
    "go": ("GO", "pathway"),
    **dict.fromkeys(["umls", "cui"], ("UMLS", "")),
    "mesh": ("MESH", ""),
    "ncit": ("NCIT", ""),
}
# Where a heading has several, the first here counts: "alias_symbol" holds synonyms.
_PARTS: dict[Part, list[str]] = {
    "xrefs": ["xref", "dbxref", "crossreference", "equivalent", "sameas"],
    "synonyms": ["synonym", "aliases", "alias", "allname", "othername", "altlabel", "brand"],
    "type": ["type", "category", "categories", "kind"],
    "symbol": ["symbol"],
    "name": ["name", "label", "title"],
    "id": ["id", "identifier", "curie", "accession", "code", "iri", "uri"],
}
_ORDINALS = {"1": "1", "2": "2", "a": "1", "b": "2"}
_FILLERS = [
    *("node", "entity", "concept", "interactor", "participant"),
    *("preferred", "common", "official", "exact"),
]
_WORDS = [*_SIDES, *_KINDS, *_VOCABULARIES, *_FILLERS, *(w for ws in _PARTS.values() for w in ws)]
_WORD = "|".join(sorted([*_WORDS, *_ORDINALS], key=len, reverse=True))

_NEO4J = re.compile(r"[^:]*:(ID|START_ID|END_ID|LABEL|TYPE)(?:\((.*)\))?(?:\{.*\})?", re.IGNORECASE)
_DATATYPE = re.compile(
    r"^(?:rdfs?|biolink):|:(?:string|int|long|short|float|double|boolean|date\w*)(?:\[\])?$", re.I
)
_NEO4J_KEYS = {"id": "id", "start_id": "startid", "end_id": "endid", "label": "category"}
_APOC_KEYS = {"_start": "startid", "_end": "endid", "_labels": "category", "_type": "reltype"}


@dataclass(frozen=True)
class Column:
    """``end`` is empty where the heading doesn't say whose column it is, and ``likely`` guesses."""

    end: str
    part: Part
    prefix: str = ""
    category: str = ""
    likely: str = ""


def key_of(heading: str) -> str:
    """A heading without its case, its punctuation, and the types that Neo4j adds."""
    if typed := _NEO4J.fullmatch(heading):
        return _NEO4J_KEYS.get(typed[1].lower(), "reltype")
    return _APOC_KEYS.get(heading) or spelling_key(_DATATYPE.sub("", heading))


@lru_cache(4096)
def column(heading: str) -> Column | None:
    """What a column says about a concept, if every word of its heading is a known one."""
    if re.search(r":\d", heading):  # Gene::1 is a gene, and not the heading gene1
        return None
    key = key_of(heading)
    words = re.findall(_WORD, key) if len(key) < 60 else []
    if not words or "".join(words) not in (key, key.removesuffix("s")) or words[0] in _ORDINALS:
        return None
    sides = [word for word in words if word in _SIDES]
    kinds = [_KINDS[word] for word in words if word in _KINDS]
    parts = [part for part in _PARTS if not set(_PARTS[part]).isdisjoint(words)]
    ordinal = "".join(_ORDINALS.get(word, "") for word in words)
    prefix, likely = next((_VOCABULARIES[w] for w in words if w in _VOCABULARIES), ("", ""))
    if len(sides) > 1 or len(set(kinds)) > 1 or len(ordinal) > 1 or key in _NEVER_ALONE:
        return None
    if {"id", "type"} <= set(parts):  # the type of an identifier, and not of its concept
        return None
    end, category = kinds[0] if kinds else ("", "")
    if space := (typed := _NEO4J.fullmatch(heading)) and typed[2]:
        category = re.sub(r"[-_ ]?ID$", "", space, flags=re.IGNORECASE)
    end = sides[0] + ordinal if sides else (end or "node") + ordinal if ordinal else end
    if "target" in sides and prefix == "CHEMBL.COMPOUND":
        prefix = "CHEMBL.TARGET"
    part: Part = parts[0] if parts else "id" if prefix else "either"
    return Column(end, part, prefix, category, likely)
