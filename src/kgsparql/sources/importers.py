"""The tables that ``load`` reads, each as a function from a row to facts."""

import re
from collections.abc import Iterator

from kgsparql.concepts.identifiers import local_name, parse
from kgsparql.concepts.semantic_types import find_type, spelling_key
from kgsparql.concepts.vocabulary import BASE
from kgsparql.sources.facts import (
    NAME,
    PARENT,
    SAME,
    SPELLING,
    SYNONYM,
    UMLS_TYPE,
    Fact,
    concept,
    negation,
    predicate,
    type_of,
    xref,
)
from kgsparql.sources.rows import PREDICTION, Format, Row, filled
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
_PRIMEKG_RELATIONS = {
    "indication": "biolink:treats",
    "contraindication": "biolink:contraindicated_in",
    "off-label use": "off_label_use",
    "drug_effect": "biolink:has_side_effect",
    "disease_phenotype_positive": "biolink:has_phenotype",
    "disease_phenotype_negative": "not_has_phenotype",
    "anatomy_protein_absent": "not_expressed",
}
_PRIMEKG_PREFIXES = {"NCBI": "NCBIGene", "CTD": "MESH"}
_SEVEN_DIGITS = ("GO", "HPO", "MONDO", "UBERON")


def _items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip() not in MISSING]


def _describe(text: str, name: str = "", kinds: str = "") -> Iterator[Fact]:
    iri = concept(text)
    if name not in MISSING:
        yield iri, NAME, name
    if iri.startswith(BASE):
        yield iri, SPELLING, text
    if "::" in text and not kinds and "//" not in text:
        kinds = text.partition("::")[0]
    for kind in _items(kinds):
        yield iri, *type_of(kind)


def node(row: Row) -> Iterator[Fact]:
    """A row of KGX's or Hetionet's nodes."""
    if row["provided_by"] == "infores:kgsparql":
        yield PREDICTION
        return
    yield from _describe(filled(row, "id"), row["name"], row["category"])
    iri = concept(row["id"])
    yield from ((iri, SYNONYM, synonym) for synonym in _items(row["synonym"]))
    for other in _items(row["xref"]) + _items(row["same_as"]):
        yield from xref(iri, other)


def edge(row: Row) -> Iterator[Fact]:
    """A row of KGX's or Hetionet's edges, or of any table of triples."""
    if spelling_key(local_name(row["knowledge_level"])) == "prediction":
        yield PREDICTION
        return
    subject, verb, target = (filled(row, c) for c in ("subject_id", "predicate", "object_id"))
    if re.fullmatch(r"-?\d*[.,]\d+", verb):
        raise ValueError(f"the predicate {verb} is a number")
    # DRKG writes "Hetionet::CtD::Compound:Disease".
    if verb.count("::") == 2:
        verb = _GNBR_THEMES.get(verb.rpartition("::")[0], verb.split("::")[1])
    verb = predicate(_METAEDGES.get(verb.lower(), verb))
    if _is_true(row["negated"]):
        verb = negation(verb)
    iri, ours = concept(subject), verb.startswith(BASE)
    yield from _describe(subject, row["subject_name"], row["subject_category"])
    match spelling_key(local_name(verb)):
        case "label" | "name" | "preflabel":
            yield iri, NAME, target
            return
        case "synonym" | "altlabel" | "hasexactsynonym":
            yield iri, SYNONYM, target
            return
        case "xref" | "hasdbxref":
            yield from xref(iri, target)
            return
        case "type" | "category" | "hassty" | "semantictype":
            yield iri, *type_of(target)
            return
        case "isa" | "subclassof":
            verb = PARENT
        case "sameas" | "exactmatch" if not ours:  # SemMedDB's bare same_as compares two drugs
            verb = SAME
    yield from _describe(target, row["object_name"], row["object_category"])
    yield iri, verb, concept(target)


def _is_true(cell: str) -> bool:
    if cell not in MISSING and cell.lower() not in FLAGS:
        raise ValueError(f"negated must be true or false, not {cell[:60]!r}")
    return FLAGS.get(cell.lower(), False)


def _primekg(row: Row) -> Iterator[Fact]:
    ends = []
    for end in "xy":
        source, code = filled(row, f"{end}_source"), filled(row, f"{end}_id")
        padded = code.zfill(7) if source in _SEVEN_DIGITS else code
        text = code if parse(code) else f"{_PRIMEKG_PREFIXES.get(source, source)}:{padded}"
        ends.append(concept(text))
        yield from _describe(text, row[f"{end}_name"], row[f"{end}_type"])
        if source == "MONDO_grouped":
            for member in code.split("_"):
                yield from xref(ends[-1], f"MONDO:{member.zfill(7)}")
    # PrimeKG holds each edge in both directions, and a disease treats no drug.
    if row["y_type"] == "drug" != row["x_type"]:
        ends.reverse()
    relation = filled(row, "relation")
    verb = _PRIMEKG_RELATIONS.get(relation, row["display_relation"] or relation)
    yield ends[0], predicate(verb), ends[1]


def _semmeddb(row: Row) -> Iterator[Fact]:
    ends: list[list[str]] = []
    for end in ("SUBJECT", "OBJECT"):
        codes, names = _items(filled(row, f"{end}_CUI")), _items(row[f"{end}_NAME"])
        if not codes or not all(re.fullmatch(r"C?\d+", code) for code in codes):
            raise ValueError(f"{row[f'{end}_CUI'][:60]!r} is no CUI or gene number")
        # A CUI may be followed by the genes that it could mean; genes may also stand alone.
        codes = codes[:1] if codes[0][0] == "C" else [f"NCBIGene:{code}" for code in codes]
        ends.append([concept(code) for code in codes])
        yield from ((iri, NAME, name) for iri, name in zip(ends[-1], names, strict=False))
        if row[f"{end}_SEMTYPE"]:
            yield from (_umls_type(iri, row[f"{end}_SEMTYPE"]) for iri in ends[-1])
    verb = filled(row, "PREDICATE").partition("(")[0].upper()  # as in TREATS(INFER)
    verb = PARENT if verb == "ISA" else predicate("biolink:treats" if verb == "TREATS" else verb)
    yield from ((subject, verb, target) for subject in ends[0] for target in ends[1])


def _umls_type(iri: str, text: str) -> Fact:
    if (kind := find_type(text)) is None:
        raise ValueError(f"{text[:60]!r} isn't a UMLS semantic type")
    return iri, UMLS_TYPE, kind.iri


def _edges(first: str, second: str) -> Format:
    ends = {"subject": first, "object": second}
    return Format(
        edge,
        required=[
            "predicate|edge_label|metaedge|relation|relationship|edge_type|interaction|type",
            *(f"{end}_id|{word}_id|{word}" for end, word in ends.items()),
        ],
        optional=[
            "negated",
            "knowledge_level",
            *(f"{end}_name|{word}_name|{word}_label" for end, word in ends.items()),
            *(f"{end}_category|{word}_category|{word}_type" for end, word in ends.items()),
        ],
        order=["subject_id", "predicate", "object_id"],
        first_row=rf"{_IDENTIFIER}\t[^\t]+\t(?!biolink:[a-z]|RO:){_IDENTIFIER}\t*",
    )


_IDENTIFIER = r"(?:[^\t]*\w:[^\t\s]+|[A-Z]+\d+)"
_SEMMEDDB_ENDS = [
    f"{end}_{part}"
    for end in ("SUBJECT", "OBJECT")
    for part in ("CUI", "NAME", "SEMTYPE", "NOVELTY")
]

NODES = Format(
    node,
    required=["id", "node_name|name|label|category|kind"],
    optional=[
        "name|label|node_name",
        "category|kind|type",
        "synonym|synonyms",
        "xref|xrefs",
        "same_as|equivalent_identifiers",
        "provided_by",
    ],
)
EDGES = (
    _edges("subject", "object"),
    _edges("head", "tail"),
    _edges("from", "to"),
    _edges("node1", "node2"),
    _edges("source", "target"),  # last, since "source" often heads a column of provenance
)
PRIMEKG = Format(
    _primekg,
    required=["relation", "x_id", "x_source", "y_id", "y_source"],
    optional=["display_relation", "x_type", "x_name", "y_type", "y_name"],
)
SEMMEDDB = Format(
    _semmeddb,
    required=["PREDICATE", "SUBJECT_CUI", "OBJECT_CUI"],
    optional=[column for column in _SEMMEDDB_ENDS if "CUI" not in column],
    order=["", "", "", "PREDICATE", *_SEMMEDDB_ENDS, "", "", ""],
    first_row=r"(\d+\t){3}\S+\tC?\d[^\t]*(\t[^\t]*){7,10}",
)
MRSTY = Format(
    lambda row: [_umls_type(concept(row["CUI"]), row["TUI"])],
    required=["CUI", "TUI"],
    order=["CUI", "TUI", "STN", "STY", "ATUI", "CVF"],
    first_row=r"C\d{7}\tT\d{3}(\t.*)?",
)
