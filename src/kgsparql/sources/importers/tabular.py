"""Graphs in tables: text, each sheet of a workbook, or Parquet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from kgsparql.concepts.identifiers import is_iri, parse
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.concepts.vocabulary import BASE
from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.sources.facts import Fact
from kgsparql.sources.importers import databases, graphs
from kgsparql.sources.importers.cells import Concepts, is_identifier, is_number
from kgsparql.sources.importers.headings import column
from kgsparql.sources.importers.plans import Plan, Rows, is_header, known_headings
from kgsparql.sources.importers.sssom import SSSOM, sssom_format
from kgsparql.sources.kinds import importers_profile
from kgsparql.sources.options import Options
from kgsparql.sources.rows import Format, Said, converted
from kgsparql.tables import Table, TableFile, guess_layout, sheet_titles, stream_table
from kgsparql.tables.layout import COMMENT, DELIMITERS, Layout, split
from kgsparql.tables.streams import damaged

_FORMATS = (*graphs.FORMATS, *databases.FORMATS, SSSOM)
_SAMPLE_ROWS = 30
_JUDGED_COLUMNS = 500
_PLACEHOLDERS = re.compile(r"0,1,2|(v|x|col|column ?)1,\1 ?2(,\1 ?3)?", re.IGNORECASE)


class UnknownTableError(InputError):
    """A table whose headings and cells don't say what it holds."""


def read_tables(path: Path, options: Options) -> Iterator[Fact]:
    """The facts of a text table, or of every sheet of a workbook that holds a graph."""
    concepts = Concepts(options.prefix)
    file = TableFile(path, options.encoding, options.sheets)
    titles = sheet_titles(file)
    if len(titles) < 2:
        yield from _read(file, concepts, options)
        return
    unknown: dict[str, UnknownTableError] = {}
    for title in titles:
        try:
            yield from _read(file.sheet(title), concepts, options)
        except UnknownTableError as error:
            unknown[title] = error
    if unknown:
        raise InputError(
            f"{next(iter(unknown.values()))} The workbook has the sheets "
            f"{', '.join(map(repr, titles))}: name each one to load with `sheet=`."
        )


def _read(file: TableFile, concepts: Concepts, options: Options) -> Iterator[Fact]:
    with stream_table(file, expected=(), headerless=partial(_layout, options)) as table:
        yield from _facts(table, concepts, options)


def _layout(options: Options, lines: Sequence[str]) -> Layout:
    """The header is the line with the most known headings, if no row of data comes before it."""
    best = guess_layout(lines)
    if options.no_header:
        return best
    best_score = 0
    for delimiter in DELIMITERS:
        widest_row = 0
        for index, line in enumerate(lines):
            cells = split(line, delimiter)[:_JUDGED_COLUMNS] if delimiter in line else []
            width = sum(map(bool, cells))
            if any(map(_is_value, cells)):
                widest_row = max(widest_row, 0 if COMMENT.match(line) else width)
            elif width > widest_row and (score := _score(cells, options)) > best_score:
                best, best_score = Layout(delimiter, index, score), score
    # pandas and R make up headings for a table that has none.
    first, second = (split(line, best.delimiter) for line in [*lines[best.start :], "", ""][:2])
    if _PLACEHOLDERS.fullmatch(",".join(first)) and not all(map(is_number, second)):
        return best._replace(start=best.start + 1)
    return best


def _is_value(cell: str) -> bool:
    return not column(cell) and (is_number(cell) or is_iri(cell) or parse(cell) is not None)


def _score(cells: Sequence[str], options: Options) -> int:
    named = {spelling_key(heading or "") for heading in (options.subject, options.object)}
    if all(named) and named <= set(map(spelling_key, cells)):
        return len(cells) + 2
    if any(kind.fits(cells) for kind in _FORMATS):
        return len(cells) + 1
    return known_headings(cells) if is_header(cells) else 0


def _facts(table: Table, concepts: Concepts, options: Options) -> Iterator[Fact]:
    first = list(islice(table.rows, _SAMPLE_ROWS))
    table = replace(table, rows=chain(first, table.rows))
    sample = [cells for _, cells in first]
    if options.subject is None and (kind := _format(table, sample)):
        unread = set(range(len(table.header))) - set(kind.positions(table.header).values())
        yield from kind.facts(table, skip_invalid=options.skip_invalid)
        report_unread(table.name, (table.header[at] for at in sorted(unread)))
        return
    if table.header and options.subject is None and not is_header(table.header):
        raise _unknown(table.name)
    header = table.header or _implied_header(table.name, sample, options)
    width = len(header)
    padded = [[*cells, *[""] * (width - len(cells))] for cells in sample]
    plan = Plan(table.name, header, padded, concepts, options)

    def convert_bare(cells: list[str]) -> Iterable[Said]:
        if any(cells[width:]):
            raise ValueError(f"the row has over {width} cells")
        return plan.convert([*cells, *[""] * (width - len(cells))])

    convert = plan.convert if table.header else convert_bare
    yield from converted(table.name, table.rows, convert, skip_invalid=options.skip_invalid)
    report_unread(table.name, plan.unread)


def _format(table: Table, sample: Rows) -> Format | None:
    kind = next((k for k in _FORMATS if k.fits(table.header, sample[0] if sample else ())), None)
    return sssom_format(table) if kind is SSSOM else kind


def _implied_header(name: str, sample: Rows, options: Options) -> list[str]:
    """Headings for a table that has none, once it is clear that it is one of edges."""
    width = max((at + 1 for row in sample[:1] for at, cell in enumerate(row) if cell), default=0)
    if width < 2 or not (options.no_header or _starts_with_data(sample)):
        raise _unknown(name)
    numbered, first = [f"column {at + 1}" for at in range(max(map(len, sample)))], sample[0]
    if options.subject is not None:
        return numbered
    if width == 2 or (re.fullmatch(r"-?[\d.,]+", first[2]) and is_identifier(first[1])):
        header = ["subject", "object", *numbered[2:width]]
    elif re.match(r"biolink:[a-z]|RO:", first[2]) or _is_concept(first[1]):
        raise _unknown(name)
    else:
        header = ["subject", "predicate", "object", *numbered[3:width]]
    # A list of drugs with their names is no table of edges.
    ends = first[0], first[header.index("object")]
    has_codes = all(is_identifier(end) or is_number(end) for end in ends)
    has_predicate = header[1] == "predicate" and width == 3 and _is_predicate(sample)
    if not (options.no_header or has_codes or has_predicate):
        raise _unknown(name)
    return header


def _is_concept(cell: str) -> bool:
    found = parse(cell)
    return found is not None and found.prefix not in ("RO", "biolink", "NCIT", "WIKIDATA")


def _is_predicate(sample: Rows) -> bool:
    """Whether the second column holds predicates: few words, or one that the profile knows."""
    words = [row[1] for row in sample if len(row) > 1]
    is_known = importers_profile().role(BASE + words[0].replace(" ", "_")) is not None
    return is_known or 2 * len(set(words)) <= len(words)


def _starts_with_data(sample: Rows) -> bool:
    """A heading is no identifier, and neither it nor its prefix comes again in its column."""
    first, *rest = ([cell.partition(":")[0].lower() for cell in row] for row in sample)
    recurs = (one and one == other for row in rest for one, other in zip(first, row, strict=False))
    return any(map(_is_value, sample[0])) or any(recurs)


def _unknown(name: str) -> UnknownTableError:
    return UnknownTableError(
        f"Can't tell what {name} holds. Head a table of edges with subject, predicate and object, "
        "or name its columns with `subject=`, `predicate=` and `object=`. If its first row is an "
        "edge, pass `no_header=True`. `kgsparql load --help` lists the other formats."
    )


def report_unread(name: str, headings: Iterable[str]) -> None:
    """Name the columns that gave nothing."""
    if unread := [heading[:40] for heading in dict.fromkeys(headings) if heading]:
        more = f", and {len(unread) - 20:,} more" if len(unread) > 20 else ""
        log.info(f"{name}: these columns were not read: {', '.join(unread[:20])}{more}.")


def cell_text(value: object) -> str:
    """A value from JSON or Parquet, as a table would hold it."""
    if isinstance(value, list | tuple):
        return "|".join(cell_text(item) for item in value if not isinstance(item, list))
    if value is None or isinstance(value, dict):
        return ""
    # Encoding raises a ValueError at half a surrogate pair, which JSON allows and RDF doesn't.
    return value.decode() if isinstance(value, bytes) else str(value).strip().encode().decode()


def read_parquet(path: Path, options: Options) -> Iterator[Fact]:
    """The facts of a Parquet table."""
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise InputError(f"To read {path}, install kgsparql[parquet].") from None

    def rows(file: pq.ParquetFile) -> Iterator[list[str]]:
        for batch in file.iter_batches(4096):
            columns = (map(cell_text, values.to_pylist()) for values in batch.columns)
            yield from map(list, zip(*columns, strict=True))

    try:
        with pq.ParquetFile(path) as file:
            table = Table(str(path), file.schema_arrow.names, enumerate(rows(file), 1), [], path)
            yield from _facts(table, Concepts(options.prefix), options)
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise damaged(str(path), error) from error
