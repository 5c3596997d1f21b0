"""SSSOM mappings. Exact ones form lenses, close ones serve look-up, and none is an edge."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.concepts.vocabulary import SKOS
from kgsparql.sources.facts import SAME, SYNONYM, concept, predicate, xref
from kgsparql.sources.rows import Format, Remark, Row, Said, filled
from kgsparql.tables import Table
from kgsparql.tables.headings import MISSING
from kgsparql.tables.mappings import EXACT, apply_curie_map, curie_map

_ENDS = ("subject_id", "object_id")


def _mapping(row: Row, prefixes: dict[str, str] | None = None) -> Iterator[Said]:
    ends = [row[end] for end in _ENDS]
    if row["predicate_modifier"] not in MISSING or "sssom:NoTermFound" in ends:
        yield Remark("left out {} mappings that are negated or found no term.")
        return
    subject, target = (concept(apply_curie_map(filled(row, end), prefixes or {})) for end in _ENDS)
    verb = spelling_key(local_name(filled(row, "predicate_id")))
    if verb in EXACT:
        yield subject, SAME, target
        # As synonyms, so that a concept's own label wins over that of a mere mapping.
        labels = (subject, row["subject_label"]), (target, row["object_label"])
        yield from ((iri, SYNONYM, label) for iri, label in labels if label not in MISSING)
    elif verb in ("closematch", "hasdbxref"):
        yield subject, SKOS + "closeMatch", target
        yield from xref(target, subject)
    elif verb.endswith("match") or verb in ("seealso", "subclassof", "subpropertyof"):
        yield subject, SKOS + "mappingRelation", target
    else:  # a table of edges under SSSOM's headings
        yield subject, predicate(row["predicate_id"]), target


SSSOM = Format(
    _mapping,
    required=["subject_id", "predicate_id", "object_id"],
    optional=["subject_label", "object_label", "predicate_modifier"],
)


def sssom_format(table: Table) -> Format:
    """The format of this table of mappings, under the prefixes that it declares."""
    return replace(SSSOM, convert=partial(_mapping, prefixes=curie_map(table)))
