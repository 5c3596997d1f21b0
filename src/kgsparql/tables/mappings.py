"""Lenses and types: tables that say more about the concepts of a graph."""

import re
from collections import Counter
from collections.abc import Iterator

from kgsparql.concepts.identifiers import compact, local_name, parse
from kgsparql.concepts.semantic_types import find_type, spelling_key
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables.headings import CONCEPT, DISEASE, DRUG, FLAGS, MISSING, PLAIN
from kgsparql.tables.layout import guess_layout, is_identifier
from kgsparql.tables.sheets import each_sheet
from kgsparql.tables.source import Source, problem
from kgsparql.tables.table import Table, bounded, stream_table

EXACT = {"exactmatch", "sameas", "equivalentclass", "equivalentto"}
_SAME = EXACT | {"same", "exact", "equal", "equals", "equivalent", "identical", "synonym", "alias"}
_NOT_SAME = re.compile(
    r"(?:\w+:)?(?:broad|narrow|close|related|differ|distinct|unrelated|similar|analog|not\b|wrong)"
)
# Headings under which "yes" means that the two are the same.
_AGREEING = _SAME | {"match", "merge", "keep", "use", "correct", "confirmed"}
_ENDS = (
    ("subject_id", "object_id"),
    ("subject", "object"),
    ("from", "to"),
    ("source_id", "target_id"),
    ("source", "target"),
    ("id1", "id2"),
    ("left", "right"),
    ("old", "new"),
)
_PREDICATES = ("predicate_id", "predicate", "relation")
_LENS_HEADINGS = (
    *(heading for ends in _ENDS for heading in ends),
    *_PREDICATES,
    "predicate_modifier",
    *("alias", "synonym", "same_as", "brand", "ingredient"),
    *(DRUG + DISEASE + CONCEPT + PLAIN).all,
)
_TYPE_HEADINGS = ("tui", "sty", "type", "types", "semantic_type", "semantic_types")


def read_lens(source: Source) -> list[tuple[str, str]]:
    """The pairs of identifiers or names that an SSSOM file, or two columns, declare the same."""
    pairs: list[tuple[str, str]] = []
    for sheet in each_sheet(source):
        with stream_table(sheet, expected=_LENS_HEADINGS, headerless=guess_layout) as table:
            ends = next((ends for ends in _ENDS if set(ends) <= set(table.header)), None)
            pairs += _mappings(table, ends) if ends else _without_header([*_two_columns(table)])
    if not pairs:
        raise InputError(
            f"{table.name} holds no exact match. A lens takes skos:exactMatch, owl:sameAs and "
            "owl:equivalentClass; to merge other pairs, give them as two columns."
        )
    return list(dict.fromkeys(pairs))


def _without_header(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Two words above columns of nothing but identifiers are headings, known or not."""
    coded = [[is_identifier(end) for end in pair] for pair in pairs]
    return pairs[1:] if len(pairs) > 1 and not any(coded[0]) and all(map(all, coded[1:])) else pairs


def _two_columns(table: Table) -> Iterator[tuple[str, str]]:
    is_mapping_set = any(heading in table.header for heading in _PREDICATES)
    for line, cells in bounded(table):
        if table.header and not table.header[0]:  # row numbers
            cells = cells[1:]
        filled = [cell for cell in cells if cell not in MISSING]
        if len(filled) != 2 or is_mapping_set or (table.header and any(cells[2:])):
            raise problem(
                table.name,
                line,
                "a lens needs two cells a row, or columns headed 'from' and 'to', or SSSOM's. "
                "Put quotation marks around a name that holds a comma.",
            )
        yield compact(filled[0]), compact(filled[1])


def _mappings(table: Table, ends: tuple[str, str]) -> Iterator[tuple[str, str]]:
    prefixes = curie_map(table)
    predicate = next((heading for heading in _PREDICATES if heading in table.header), None)
    skipped: Counter[str] = Counter()
    rows = [(line, dict(zip(table.header, cells, strict=True))) for line, cells in bounded(table)]
    others = [heading for heading in table.header if heading not in ends]
    verdicts = [predicate] if predicate else _verdict_columns(table.name, others, rows)
    for line, row in rows:
        subject, target = row[ends[0]], row[ends[1]]
        if row.get("predicate_modifier", "") not in MISSING:
            skipped["negated"] += 1
        elif not all(_is_exact(row[heading], heading) for heading in verdicts):
            skipped["not exact"] += 1
        elif "sssom:NoTermFound" in (subject, target):
            skipped["no term found"] += 1
        elif subject in MISSING or target in MISSING:
            raise problem(table.name, line, "one end is missing. Fill it in, or remove the row.")
        else:
            yield apply_curie_map(subject, prefixes), apply_curie_map(target, prefixes)
    if skipped:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        log.warning("%s: mappings left out: %s.", table.name, counts)


def _verdict_columns(
    name: str, headings: list[str], rows: list[tuple[int, dict[str, str]]]
) -> list[str]:
    """The columns, under whatever heading, that say whether a row's two concepts are the same."""
    found = []
    for heading in headings:
        cells = {row[heading].lower() for _, row in rows} - {""}
        is_flag = cells <= FLAGS.keys() and not all(FLAGS[cell] for cell in cells)
        if is_flag and spelling_key(heading) not in _AGREEING:
            raise InputError(
                f"{name}: {heading!r} might say which rows to merge. If it does, head it 'same'. "
                "If not, remove it."
            )
        if is_flag or any(_key(cell) in _SAME or _NOT_SAME.match(cell) for cell in cells):
            found.append(heading)
    return found


def _is_exact(cell: str, heading: str) -> bool:
    if not cell:
        return heading not in _PREDICATES and spelling_key(heading) not in _AGREEING
    return _key(cell) in _SAME or FLAGS.get(cell.lower(), False)


def _key(relation: str) -> str:
    return spelling_key(local_name(relation))


def curie_map(table: Table) -> dict[str, str]:
    """The namespace of each prefix that an SSSOM file declares above its table."""
    import yaml

    # A spreadsheet pads these lines with separators, and quotes some.
    lines = [re.sub(r'^"(.*)"$', r"\1", line.rstrip("\t\n,;")) for line in table.preamble]
    text = "\n".join(line[1:] for line in lines if line.startswith("#"))
    if "curie_map" not in text:
        return {}
    try:
        prefixes = yaml.load(text, yaml.BaseLoader)["curie_map"]
        return {prefix: namespace.strip() for prefix, namespace in prefixes.items()}
    except (yaml.YAMLError, RecursionError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            f"{table.name}: the curie_map above the table isn't YAML of the form "
            "'prefix: namespace'. Correct it."
        ) from error


def apply_curie_map(text: str, prefixes: dict[str, str]) -> str:
    """An identifier in our spelling, read under the prefixes of its file."""
    prefix, _, code = text.partition(":")
    if prefix not in prefixes:
        return compact(text)
    iri = prefixes[prefix] + code
    return str(parse(iri) or iri)


def read_types(source: Source) -> dict[str, tuple[str, ...]]:
    """The names of each concept's semantic types, from ``MRSTY.RRF`` or two columns."""
    concepts = CONCEPT + PLAIN
    types: dict[str, tuple[str, ...]] = {}
    names: dict[str, tuple[str, ...]] = {}
    expected = (*_TYPE_HEADINGS, *concepts.all)
    with stream_table(source, expected=expected, headerless=guess_layout) as table:
        second = _position(table.header, _TYPE_HEADINGS, 1)
        first = _position(table.header, concepts.all, 0 if second else 1)
        for line, cells in table.rows:
            if len(cells) <= max(first, second) or not cells[first]:
                raise problem(table.name, line, "give a concept and its semantic type.")
            cell = cells[second]
            if cell not in names:
                names[cell] = _type_names(cell, table.name, line)
            concept = compact(cells[first])
            known = types.get(concept)
            types[concept] = tuple(dict.fromkeys(known + names[cell])) if known else names[cell]
    if not types:
        raise InputError(f"{table.name} has no rows. Check that it is the right file.")
    return types


def _position(header: list[str], headings: tuple[str, ...], default: int) -> int:
    return next((header.index(heading) for heading in headings if heading in header), default)


def _type_names(cell: str, name: str, line: int) -> tuple[str, ...]:
    # Names hold commas, so a comma separates codes only.
    parts = re.split(r"[|;]|,(?=\s*(?:T\d{3}|\w+:))", cell)
    kinds = [kind for part in parts if (kind := find_type(part.strip()))]
    if len(kinds) < len(parts):
        raise problem(
            name,
            line,
            f"{cell[:60]!r} isn't a UMLS semantic type. Write its code (T047) or its name.",
        )
    return tuple(dict.fromkeys(kind.name for kind in kinds))
