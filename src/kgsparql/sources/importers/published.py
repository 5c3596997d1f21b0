"""The tables of particular databases, each as a function from a row to facts."""

import re
from collections.abc import Iterable, Iterator
from logging import WARNING

from kgsparql.concepts.identifiers import parse
from kgsparql.concepts.semantic_types import find_type
from kgsparql.sources.facts import (
    NAME,
    PARENT,
    SYNONYM,
    UMLS_TYPE,
    Fact,
    concept,
    negation,
    predicate,
    xref,
)
from kgsparql.sources.importers.cells import described, items, repaired, values
from kgsparql.sources.importers.predicates import EXCLUDED
from kgsparql.sources.rows import Format, Remark, Row, Said, filled
from kgsparql.tables.headings import MISSING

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
_HPO_ASPECTS = {
    "I": "biolink:has_mode_of_inheritance",
    "C": "has_clinical_course",
    "M": "has_clinical_modifier",
    "H": "has_past_medical_history",
}
_HPO_ASSOCIATIONS = {
    "MENDELIAN": "has_causal_gene",
    "POLYGENIC": "biolink:genetically_associated_with",
}
_CTD_EVIDENCE = {"therapeutic": "biolink:treats", "marker/mechanism": "marker_or_mechanism"}
_HUMAN = "9606"


def _edge(one: list[Fact], verbs: Iterable[str], other: list[Fact]) -> list[Fact]:
    """Edges between two concepts, after their descriptions, neither of which is empty."""
    return [*one, *other, *((one[0][0], predicate(verb), other[0][0]) for verb in verbs)]


def _end(code: str, prefix: str, name: str, kind: str) -> list[Fact]:
    """A concept by its code, or by its name where it has none."""
    if code in MISSING and name in MISSING:
        raise ValueError(f"the {kind.lower()} is missing")
    return list(described(name if code in MISSING else repaired(code, prefix), name, [kind]))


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


def _hpoa(row: Row) -> Iterator[Fact]:
    disease = _end(filled(row, "database_id"), "", row["disease_name"], "Disease")
    verb = predicate(_HPO_ASPECTS.get(row["aspect"], "biolink:has_phenotype"))
    never = row["frequency"] == EXCLUDED or re.fullmatch(r"0/\d+|0(\.0+)?%", row["frequency"])
    if never or row["qualifier"].upper() == "NOT":
        verb = negation(verb)
    yield from disease
    yield disease[0][0], verb, concept(repaired(filled(row, "hpo_id"), "HP"))


def _hpo_gene(row: Row) -> list[Fact]:
    kind = row["association_type"].upper()
    return _edge(
        _end(row["disease_id"], "", "", "Disease"),
        [_HPO_ASSOCIATIONS.get(kind, "biolink:condition_associated_with_gene")],
        _end(row["ncbi_gene_id"], "NCBIGene", row["gene_symbol"], "Gene"),
    )


def _ctd_disease(row: Row) -> Iterable[Said]:
    evidence = [text.lower() for text in items(row["DirectEvidence"])]
    if not evidence:
        return [Remark("left out {} associations that CTD only inferred.")]
    disease = _end(row["DiseaseID"], "MESH", row["DiseaseName"], "Disease")
    if not row["ChemicalID"] and not row["ChemicalName"]:
        gene = _end(row["GeneID"], "NCBIGene", row["GeneSymbol"], "Gene")
        return _edge(disease, ["biolink:condition_associated_with_gene"], gene)
    chemical = _end(row["ChemicalID"], "MESH", row["ChemicalName"], "ChemicalEntity")
    return _edge(chemical, (_CTD_EVIDENCE.get(text, text) for text in evidence), disease)


def _ctd_interaction(row: Row) -> list[Fact]:
    actions = items(row["InteractionActions"])
    # With several actions the sentence is nested, as in "A inhibits the reaction [B increases
    # the activity of C]", and no one of them is what the chemical does to the gene.
    verb = actions[0].replace("^", " ") + " of" if len(actions) == 1 else "biolink:affects"
    return _edge(
        _end(row["ChemicalID"], "MESH", row["ChemicalName"], "ChemicalEntity"),
        ["biolink:binds" if verb == "affects binding of" else verb],
        _end(row["GeneID"], "NCBIGene", row["GeneSymbol"], "Gene"),
    )


def _dgidb(row: Row) -> Iterable[Said]:
    drug, gene = (
        next((row[c] for c in (f"{end}_name", f"{end}_claim_name") if row[c] not in MISSING), "")
        for end in ("drug", "gene")
    )
    codes = row["drug_concept_id"], row["gene_concept_id"]
    if any(not name and code in MISSING for name, code in zip((drug, gene), codes, strict=True)):
        return [Remark("left out {} interactions that name no drug or no gene.")]
    kinds = items(row["interaction_type"].replace(",", "|"))
    return _edge(
        _end(codes[0], "", drug.lower(), "Drug"),
        [kind for kind in kinds if "unknown" not in kind] or ["biolink:interacts_with"],
        _end(codes[1], "NCBIGene", gene, "Gene"),
    )


def _gene(gene: list[Fact], synonyms: Iterable[str], others: Iterable[str]) -> list[Fact]:
    iri = gene[0][0]
    names = [(iri, SYNONYM, name) for name in synonyms if name not in MISSING]
    return [*gene, *names, *(f for text in others if concept(text) != iri for f in xref(iri, text))]


def _gene_info(row: Row) -> Iterable[Said]:
    if row["tax_id"] != _HUMAN:
        return [Remark("left out {} genes that aren't human.")]
    gene = _end(row["GeneID"], "NCBIGene", row["Symbol"], "Gene")
    return _gene(gene, [*items(row["Synonyms"]), row["description"]], items(row["dbXrefs"]))


def _hgnc(row: Row) -> Iterable[Said]:
    if "withdrawn" in row["status"].lower():
        return [Remark("left out {} withdrawn genes.")]
    prefixes = {
        "entrez_id": "NCBIGene",
        "hgnc_id": "HGNC",
        "ensembl_gene_id": "ENSEMBL",
        "uniprot_ids": "UniProtKB",
    }
    codes = [repaired(code, p) for column, p in prefixes.items() for code in values(row[column])]
    symbols = items(f"{row['alias_symbol']}|{row['prev_symbol']}".replace(",", "|"))
    gene = _end(next(iter(codes), ""), "", row["symbol"], "Gene")
    return _gene(gene, [*symbols, row["name"]], codes)


def _string_protein(row: Row) -> list[Fact]:
    return _end(string_protein(filled(row, "string_protein_id")), "", row["preferred_name"], "Gene")


def string_protein(code: str) -> str:
    """The identifier of one of STRING's proteins, which is Ensembl's after a taxon's number."""
    return str(parse(code.partition(".")[2]) or f"STRING:{code}")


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
    Format(
        _hpoa,
        required=["database_id", "hpo_id"],
        optional=["disease_name", "qualifier", "frequency", "aspect"],
    ),
    Format(_hpo_gene, required=["ncbi_gene_id", "gene_symbol", "association_type", "disease_id"]),
    Format(
        _ctd_disease,
        required=["DiseaseID", "DirectEvidence"],
        optional=["DiseaseName", "ChemicalID", "ChemicalName", "GeneID", "GeneSymbol"],
    ),
    Format(
        _ctd_interaction,
        required=["ChemicalID", "GeneID", "InteractionActions"],
        optional=["ChemicalName", "GeneSymbol"],
    ),
    Format(
        _dgidb,
        required=["drug_concept_id", "gene_name", "interaction_type|interaction_types"],
        optional=["drug_name", "drug_claim_name", "gene_concept_id|entrez_id", "gene_claim_name"],
    ),
    Format(
        _gene_info,
        required=["tax_id", "GeneID", "Symbol"],
        optional=["Synonyms", "dbXrefs", "description"],
    ),
    Format(
        _hgnc,
        required=["hgnc_id", "symbol|approved_symbol", "locus_group|locus_type|approved_symbol"],
        optional=[
            "name|approved_name",
            "status",
            "alias_symbol|alias_symbols",
            "prev_symbol|previous_symbols",
            "entrez_id|ncbi_gene_id",
            "ensembl_gene_id",
            "uniprot_ids",
        ],
    ),
    Format(_string_protein, required=["string_protein_id", "preferred_name"]),
)
