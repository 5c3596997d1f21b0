"""The tables of PrimeKG, SemMedDB and the UMLS, each as a function from a row to facts."""

import re
from collections.abc import Iterator
from logging import WARNING

from kgsparql.concepts.semantic_types import find_type
from kgsparql.sources.facts import (
    NAME,
    PARENT,
    UMLS_TYPE,
    Fact,
    concept,
    predicate,
    xref,
)
from kgsparql.sources.importers.cells import described, items, repaired
from kgsparql.sources.rows import Format, Remark, Row, Said, filled

_PRIMEKG_RELATIONS = {
    "indication": "biolink:treats",
    "contraindication": "biolink:contraindicated_in",
    "off-label use": "off_label_use",
    "drug_effect": "biolink:has_side_effect",
    "disease_phenotype_positive": "biolink:has_phenotype",
    "disease_phenotype_negative": "not_has_phenotype",
    "anatomy_protein_absent": "not_expressed",
}
_PRIMEKG_PREFIXES = {"NCBI": "NCBIGene", "CTD": "MESH", "HPO": "HP"}
# PrimeKG holds each edge both ways. The end that comes first here is the subject.
_PRIMEKG_SUBJECTS = ("drug", "exposure", "disease", "effect/phenotype", "gene/protein")


def _primekg(row: Row) -> Iterator[Fact]:
    ends = []
    for end in "xy":
        source, code = filled(row, f"{end}_source"), filled(row, f"{end}_id")
        text = repaired(code, _PRIMEKG_PREFIXES.get(source, source))
        ends.append(concept(text))
        yield from described(text, row[f"{end}_name"], items(row[f"{end}_type"]))
        if source == "MONDO_grouped":
            for member in code.split("_"):
                yield from xref(ends[-1], f"MONDO:{member.zfill(7)}")
    x, y = ((*_PRIMEKG_SUBJECTS, row[f"{end}_type"]).index(row[f"{end}_type"]) for end in "xy")
    if y < x:
        ends.reverse()
    # TxGNN adds each relation again as rev_..., from its other end.
    relation = filled(row, "relation").removeprefix("rev_")
    verb = _PRIMEKG_RELATIONS.get(relation, row["display_relation"] or relation)
    yield ends[0], predicate(verb), ends[1]


def _semmeddb(row: Row) -> Iterator[Said]:
    ends: list[list[str]] = []
    said: list[Fact] = []
    for end in ("SUBJECT", "OBJECT"):
        codes, names = items(row[f"{end}_CUI"]), items(row[f"{end}_NAME"])
        kind = find_type(row[f"{end}_SEMTYPE"])
        is_sound = codes and all(re.fullmatch(r"C\d{7}|\d+", code) for code in codes)
        if not is_sound or (row[f"{end}_SEMTYPE"] and not kind):
            # Release 43 has a few, millions of rows in.
            text = "skipped {} predications with a corrupt identifier or type."
            yield Remark(text, f"{row[f'{end}_CUI']} {row[f'{end}_SEMTYPE']}", WARNING)
            return
        # A CUI may be followed by the genes that it could mean; genes may also stand alone.
        codes = codes[:1] if codes[0][0] == "C" else [f"NCBIGene:{code}" for code in codes]
        ends.append([concept(code) for code in codes])
        said += [(iri, NAME, name) for iri, name in zip(ends[-1], names, strict=False)]
        said += [(iri, UMLS_TYPE, kind.iri) for iri in ends[-1]] if kind else []
    verb = filled(row, "PREDICATE").partition("(")[0].upper()  # as in TREATS(INFER)
    verb = PARENT if verb == "ISA" else predicate("biolink:treats" if verb == "TREATS" else verb)
    yield from said
    yield from ((subject, verb, target) for subject in ends[0] for target in ends[1])


def _mrsty(row: Row) -> Iterator[Fact]:
    if (kind := find_type(row["TUI"])) is None:
        raise ValueError(f"{row['TUI'][:60]!r} isn't a UMLS semantic type")
    yield concept(row["CUI"]), UMLS_TYPE, kind.iri


_SEMMEDDB_ENDS = [
    f"{end}_{part}"
    for end in ("SUBJECT", "OBJECT")
    for part in ("CUI", "NAME", "SEMTYPE", "NOVELTY")
]
FORMATS = (
    Format(
        _primekg,
        required=["relation", "x_id", "x_source", "y_id", "y_source"],
        optional=["display_relation", "x_type", "x_name", "y_type", "y_name"],
    ),
    Format(
        _semmeddb,
        required=["PREDICATE", "SUBJECT_CUI", "OBJECT_CUI"],
        optional=[column for column in _SEMMEDDB_ENDS if not column.endswith(("CUI", "NOVELTY"))],
        order=["", "", "", "PREDICATE", *_SEMMEDDB_ENDS, "", "", ""],
        first_row=r"(\d+\t){3}\S+\tC?\d[^\t]*(\t[^\t]*){7,10}",
    ),
    Format(
        _mrsty,
        required=["CUI", "TUI"],
        order=["CUI", "TUI", "STN", "STY", "ATUI", "CVF"],
        first_row=r"C\d{7}\tT\d{3}(\t.*)?",
    ),
)
