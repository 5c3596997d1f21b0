"""A user's gene lists as concepts of the graph, and what each drug does to a changed gene."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention
from kgsparql.errors import LimitError, UnknownConceptError, UsageError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.neighbourhoods import Role
from kgsparql.ranking import named
from kgsparql.ranking.results import Drug, ListedGene, Signature
from kgsparql.ranking.unmapped import Row
from kgsparql.tables import GeneList

MAX_LISTS = 1_000
MAX_GENES = 5_000
_NAMESPACE = "urn:kgsparql:genes:"
_MOUSE_SYMBOL = re.compile(r"[A-Z][a-z0-9-]*[a-z][a-z0-9-]*")
_SIGNS = {Role.INHIBITS.value: -1, Role.ACTIVATES.value: 1}


@dataclass(frozen=True)
class Signatures:
    """The lists with any gene in the graph, each lost gene, and an error for each other list."""

    found: Sequence[Signature] = ()
    unmapped: Sequence[Row] = ()
    failures: Sequence[UnknownConceptError] = ()


def find_signatures(graph: KnowledgeGraph, lists: Sequence[GeneList]) -> Signatures:
    """Look up the genes of all the lists at once. A row is tried under each of its identifiers."""
    if not lists:
        return Signatures()
    _check_sizes(lists)
    iris: dict[str, str] = {}
    problems: dict[str, str] = {}
    waiting = {gene.identifiers for listed in lists for gene in listed.genes}
    while waiting:
        texts = {first for first, *_ in waiting} - iris.keys() - problems.keys()
        resolution = named.resolve_as(graph, map(Mention, texts), "gene")
        iris |= {mention.text: iri for mention, iri in resolution.found.items()}
        problems |= {mention.text: problem for mention, problem in resolution.problems.items()}
        waiting = {ids[1:] for ids in waiting if ids[0] not in iris and ids[1:]}
    names = graph.names(set(iris.values()))

    made = [_signature(listed, iris, problems, names) for listed in lists]
    made = list({signature.iri: signature for signature in made}.values())
    failures = [
        UnknownConceptError(
            f"The graph has none of the genes of {empty.name!r}, such as "
            f"{', '.join(text for text, _ in empty.unmapped[:3])}. Give human or mouse symbols, or "
            "human Ensembl, HGNC or NCBI identifiers.",
            text=empty.name,
        )
        for empty in made
        if not empty.genes
    ]
    if len(failures) == len(made):
        raise named.together(failures, "gene list")
    lost = [("gene", text, s.name, reason) for s in made for text, reason in s.unmapped]
    return Signatures([signature for signature in made if signature.genes], lost, failures)


def _check_sizes(lists: Sequence[GeneList]) -> None:
    if len(lists) > MAX_LISTS:
        raise LimitError(
            f"{len(lists):,} gene lists are past the limit of {MAX_LISTS:,}. Split the file.",
            asked=len(lists),
            limit=MAX_LISTS,
        )
    for listed in lists:
        if len(listed.genes) > MAX_GENES:
            raise LimitError(
                f"{listed.name!r} has {len(listed.genes):,} genes, past the limit of "
                f"{MAX_GENES:,}. Keep those that changed most.",
                asked=len(listed.genes),
                limit=MAX_GENES,
            )


def _signature(
    listed: GeneList, iris: Mapping[str, str], problems: Mapping[str, str], names: Mapping[str, str]
) -> Signature:
    lost = [(date, "a date that Excel made of a gene symbol") for date in listed.dates]
    rows: dict[str, list[ListedGene]] = {}
    for gene in listed.genes:
        if text := next((text for text in gene.identifiers if text in iris), ""):
            iri = iris[text]
            found = ListedGene(iri, names.get(iri) or compact(iri), text, gene.direction)
            rows.setdefault(iri, []).append(found)
        else:
            lost.append((gene.name, problems[gene.identifiers[-1]]))
    genes = []
    for first, *others in rows.values():
        # Rows for one gene that disagree leave its direction unknown.
        signs = {row.direction for row in (first, *others)} - {0}
        genes.append(ListedGene(first.iri, first.name, first.text, sum(signs)))

    notes = list(listed.notes)
    if mouse := [g for g in genes if _MOUSE_SYMBOL.fullmatch(g.text) and g.text != g.name]:
        notes.append(
            f"{len(mouse):,} of its symbols are written as mouse ones, and were matched to human "
            f"genes by name, not by orthology: {mouse[0].text} is taken for {mouse[0].name}."
        )
    if lost:
        examples = ", ".join(text for text, _ in lost[:5]) + " and others" * (len(lost) > 5)
        notes.append(f"{len(genes):,} genes were found, and {len(lost):,} were not: {examples}.")
    key = hashlib.sha256(f"{listed.sha256} {listed.name}".encode()).hexdigest()[:16]
    return Signature(
        _NAMESPACE + key, listed.name, listed.sha256, tuple(genes), tuple(lost), tuple(notes)
    )


def pooled(lists: Sequence[GeneList], diseases: int, *, merge: bool) -> Sequence[GeneList]:
    """The lists as they are or, on request or to add to a named disease, as one."""
    if not (diseases or merge) or len(lists) < 2:
        return lists
    if diseases > 1 and not merge:
        raise UsageError(
            "With several diseases and several gene lists, it isn't clear which list belongs to "
            "which. Rank one disease at a time, or set `merge_lists=True`."
        )
    return [
        GeneList(
            name=" + ".join(listed.name for listed in lists),
            genes=tuple(gene for listed in lists for gene in listed.genes),
            source=", ".join(dict.fromkeys(listed.source for listed in lists)),
            notes=tuple(note for listed in lists for note in listed.notes),
            dates=tuple(date for listed in lists for date in listed.dates),
        )
    ]


def with_directions(
    table: pd.DataFrame, signatures: Mapping[str, Signature], drugs: Mapping[str, Drug]
) -> pd.DataFrame:
    """The table with whether each drug opposes or follows the change in its targets.

    ``signatures`` and ``drugs`` are keyed by the table's identifiers.
    """
    changes = {
        disease: {gene.iri: gene.direction for gene in signature.genes if gene.direction}
        for disease, signature in signatures.items()
    }
    if not any(changes.values()):
        return table
    verdicts, details = [], []
    for drug, disease in zip(table["drug"].tolist(), table["disease"].tolist(), strict=True):
        changed = changes.get(disease, {})
        targets = drugs[drug].targets if drug in drugs else ()
        hits = [t for t in targets if t.iri in changed and t.action in _SIGNS]
        effects = {"follows" if _SIGNS[t.action] == changed[t.iri] else "opposes" for t in hits}
        verdicts.append("mixed" if len(effects) > 1 else "".join(effects))
        details.append(
            "; ".join(
                f"{t.action} {t.name} ({'up' if changed[t.iri] > 0 else 'down'})" for t in hits
            )
        )
    return table.assign(direction=verdicts, direction_detail=details)
