"""The tables of databases of genes, drugs and diseases, each as a function from a row to facts."""

import re
from collections.abc import Iterable, Iterator

from kgsparql.concepts.identifiers import parse
from kgsparql.sources.facts import (
    NAME,
    SYNONYM,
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
_ASSOCIATED = "biolink:condition_associated_with_gene"
_HUMAN = "9606"
_NOT_HUMAN = Remark("left out {} rows of genes that aren't human.")
_GO_ASPECTS = {"P": "involved_in", "F": "enables", "C": "located_in"}
_LEAST_STARS = 1  # of the five that DISEASES gives


def _edge(one: list[Fact], verbs: Iterable[str], other: list[Fact]) -> list[Fact]:
    """Edges between two concepts, after their descriptions, neither of which is empty."""
    return [*one, *other, *((one[0][0], predicate(verb), other[0][0]) for verb in verbs)]


def _end(code: str, prefix: str, name: str, kind: str) -> list[Fact]:
    """A concept by its code, or by its name where it has none."""
    if code in MISSING and name in MISSING:
        raise ValueError(f"the {kind.lower()} is missing")
    return list(described(name if code in MISSING else repaired(code, prefix), name, [kind]))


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
        [_HPO_ASSOCIATIONS.get(kind, _ASSOCIATED)],
        _end(row["ncbi_gene_id"], "NCBIGene", row["gene_symbol"], "Gene"),
    )


def _ctd_disease(row: Row) -> Iterable[Said]:
    evidence = [text.lower() for text in items(row["DirectEvidence"])]
    if not evidence:
        return [Remark("left out {} associations that CTD only inferred.")]
    disease = _end(row["DiseaseID"], "MESH", row["DiseaseName"], "Disease")
    if not row["ChemicalID"] and not row["ChemicalName"]:
        gene = _end(row["GeneID"], "NCBIGene", row["GeneSymbol"], "Gene")
        return _edge(disease, [_ASSOCIATED], gene)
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


def _drugcentral(row: Row) -> Iterable[Said]:
    if row["ORGANISM"] not in ("", "Homo sapiens") or row["GENE"] in MISSING:
        return [Remark("left out {} targets that are no human gene.")]
    drug = _end(row["STRUCT_ID"], "DrugCentral", row["DRUG_NAME"], "Drug")
    verb = "biolink:binds" if row["ACTION_TYPE"] in MISSING else row["ACTION_TYPE"]
    genes = (_end("", "", symbol, "Gene") for symbol in items(row["GENE"]))
    return [fact for gene in genes for fact in _edge(drug, [verb], gene)]


def _chembl(row: Row) -> Iterable[Said]:
    if row["target_chembl_id"] in MISSING:
        return [Remark("left out {} mechanisms that name no target.")]
    return _edge(
        _end(row["molecule_chembl_id"], "CHEMBL.COMPOUND", row["molecule_name"].lower(), "Drug"),
        ["targets" if row["action_type"] in MISSING else row["action_type"]],
        _end(row["target_chembl_id"], "CHEMBL.TARGET", row["target_name"], "Protein"),
    )


def _diseases(row: Row) -> Iterable[Said]:
    if float(row["confidence"] or "0") < _LEAST_STARS:
        return [Remark(f"left out {{}} associations with a confidence under {_LEAST_STARS}.")]
    return _edge(
        _end(row["disease"], "", row["name"], "Disease"),
        [_HPO_ASSOCIATIONS["POLYGENIC"] if row["channel"] == "TIGA" else _ASSOCIATED],
        _end(row["gene"], "", row["symbol"], "Gene"),
    )


def _reactome(row: Row) -> Iterable[Said]:
    if not row["pathway"].startswith("R-HSA-"):
        return [Remark("left out {} rows of pathways that aren't human.")]
    is_accession = re.fullmatch(r"[A-Z]\d[A-Z\d]{4,8}(-\d+)?", row["gene"])
    return _edge(
        _end(row["gene"], "UniProtKB" if is_accession else "NCBIGene", "", "Gene"),
        ["biolink:participates_in"],
        _end(row["pathway"], "", row["name"], "Pathway"),
    )


def _gene2go(row: Row) -> Iterator[Said]:
    if repaired(row["tax_id"]) != _HUMAN:
        yield _NOT_HUMAN
        return
    gene = _end(row["GeneID"], "NCBIGene", "", "Gene")
    yield from annotation(gene, row["Qualifier"], row["Category"], row["GO_ID"], row["Evidence"])
    if row["GO_term"] not in MISSING:
        yield concept(row["GO_ID"]), NAME, row["GO_term"]


def annotation(
    gene: list[Fact], qualifier: str, aspect: str, term: str, evidence: str
) -> list[Said]:
    """One of the Gene Ontology's statements about a gene."""
    if evidence == "ND":
        return [Remark("left out {} annotations which say only that nothing is known.")]
    words = items(qualifier.replace(" ", "|"))
    relation = next((w for w in words if w != "NOT"), _GO_ASPECTS.get(aspect[:1], "related_to"))
    # Biolink knows GO's "involved_in" as a kind of this.
    verb = predicate("biolink:" + relation.replace("involved_in", "participates_in"))
    return [*gene, (gene[0][0], negation(verb) if "NOT" in words else verb, concept(term))]


def _gene(gene: list[Fact], synonyms: Iterable[str], others: Iterable[str]) -> list[Fact]:
    iri = gene[0][0]
    names = [(iri, SYNONYM, name) for name in synonyms if name not in MISSING]
    return [*gene, *names, *(f for text in others if concept(text) != iri for f in xref(iri, text))]


def _gene_info(row: Row) -> Iterable[Said]:
    if repaired(row["tax_id"]) != _HUMAN:
        return [_NOT_HUMAN]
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


FORMATS = (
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
        _drugcentral,
        required=["DRUG_NAME", "STRUCT_ID", "GENE", "ACTION_TYPE"],
        optional=["ORGANISM"],
    ),
    Format(
        _chembl,
        required=[
            "molecule_chembl_id|parent_molecule_chembl_id",
            "target_chembl_id",
            "action_type",
        ],
        optional=["molecule_name|parent_molecule_name", "target_name"],
    ),
    Format(
        _diseases,
        required=["gene", "symbol", "disease", "name", "channel", "evidence", "confidence"],
        order=["gene", "symbol", "disease", "name", "channel", "evidence", "confidence"],
        first_row=r"[^\t]+\t[^\t]+\t(DOID|ICD10|AmyCo):[^\t]+(\t[^\t]+){3}\t\d(\.\d+)?",
    ),
    Format(
        _reactome,
        required=["gene", "pathway", "url", "name", "species"],
        order=["gene", "pathway", "url", "name", "evidence", "species"],
        first_row=r"[^\t]+\tR-[A-Z]{3}-\d+\thttps?://[^\t]+(\t[^\t]+){3}",
    ),
    Format(
        _gene2go,
        required=["tax_id", "GeneID", "GO_ID"],
        optional=["Evidence", "Qualifier", "GO_term", "Category"],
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
