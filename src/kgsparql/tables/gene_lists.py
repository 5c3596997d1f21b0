"""Gene lists as people have them: plain lists, tables of results, GMT files, nanopublications."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from kgsparql.errors import InputError
from kgsparql.progress import log
from kgsparql.tables import expression_rdf, gene_columns
from kgsparql.tables.cells import Row, is_date
from kgsparql.tables.gene_columns import direction, gene, number
from kgsparql.tables.genes import Gene, GeneCut, GeneList, Measured, apply_cut, distinct
from kgsparql.tables.headings import MISSING
from kgsparql.tables.layout import Layout, guess_layout
from kgsparql.tables.lists import BULLET, check_titles
from kgsparql.tables.sheets import each_sheet
from kgsparql.tables.source import Source, TableFile, describe, problem
from kgsparql.tables.table import Table, bounded, stream_table

DEFAULT_CUT = GeneCut()
_PACKED = (".gz", ".bz2", ".xz", ".zip")
_SYMBOL = re.compile(r"[A-Z][A-Z0-9.:@_-]*|[A-Z][\w.:-]*\d[\w.-]*|\d+")
_WEIGHT = re.compile(r",-?[\d.]+$")
# Days since 1900, for this half-century: what a date becomes when its format is lost.
_SERIAL_DATES = range(36_526, 55_000)


def read_gene_lists(
    source: Source | Iterable[str], *, cut: GeneCut = DEFAULT_CUT, name: str | None = None
) -> list[GeneList]:
    """The lists in a file, a DataFrame or the genes themselves.

    Each set of a GMT file is one list, as is each sheet that was asked for, and each value of a
    column ``contrast`` or ``cluster``. Any other source is one list, called ``name`` or after
    its file. Rows with p-values or fold changes are narrowed by ``cut``.
    """
    if isinstance(source, pd.DataFrame) and not pd.api.types.is_numeric_dtype(source.index):
        source = source.rename_axis(str(source.index.name or "row_names"))  # as pydeseq2 gives them
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        source = TableFile("genes", content="\n".join(map(str, source)).encode())
    file = "" if isinstance(source, pd.DataFrame) else Path(source).name
    unpacked = Path(file).stem if file.lower().endswith(_PACKED) else file
    stem = name or Path(unpacked).stem or "genes"
    lists: list[GeneList] = []
    sheets = each_sheet(source)
    for sheet in sheets:
        title = sheet.sheets[0] if len(sheets) > 1 and isinstance(sheet, TableFile) else stem
        lists += _read(sheet, title, cut, is_gmt=unpacked.lower().endswith(".gmt"))
    for found in lists:
        for note in found.notes:
            (log.warning if "dates" in note else log.info)("%s: %s", found.name, note)
    return [replace(found, source=file) for found in lists]


def _read(source: Source, title: str, cut: GeneCut, *, is_gmt: bool) -> Iterator[GeneList]:
    if not isinstance(source, pd.DataFrame) and expression_rdf.is_rdf(source):
        yield _gene_list(title, expression_rdf.read(source), cut, describe(source))
        return
    expected = () if is_gmt else gene_columns.HEADINGS
    with stream_table(source, expected=expected, headerless=_layout, row_names=True) as table:
        rows = list(bounded(table))
    if table.header:
        yield from _headed(table, rows, title, cut)
    elif is_gmt or (rows and all(_is_gene_set(cells) for _, cells in rows)):
        yield from _gene_sets(rows, cut, table.name)
    else:
        yield _gene_list(title, _headerless(rows, table.name), cut, table.name)


def _layout(lines: Sequence[str]) -> Layout:
    return Layout("\t" if any("\t" in line for line in lines) else guess_layout(lines).delimiter, 0)


def _headed(table: Table, rows: list[Row], title: str, cut: GeneCut) -> Iterator[GeneList]:
    column = next((table.header.index(h) for h in gene_columns.GROUPS if h in table.header), None)
    groups: dict[str, list[Row]] = {} if rows else {title: []}
    for row in rows:
        group = title if column is None else f"{title}: {row[1][column]}"
        groups.setdefault(group, []).append(row)
    if len(table.header) == 1:
        check_titles(table, _SYMBOL.fullmatch)
    for group, part in groups.items():
        measured, note = gene_columns.measured(table.header, part, table.name)
        if len(measured) > cut.most and not _has_statistics(measured):
            _check_uncut(part, table.name)
        yield _gene_list(group, measured, cut, table.name, note)


def _check_uncut(rows: list[Row], name: str) -> None:
    """A whole experiment must not pass for a list because its statistics went unrecognised."""
    if any(value % 1 for _, cells in rows[:20] for value in filter(None, map(number, cells))):
        raise InputError(
            f"{name} has {len(rows):,} rows of figures, but no column to cut them by. Head its "
            "adjusted p-values 'padj' and its changes 'log2FoldChange', or keep only the genes."
        )


def _is_gene_set(cells: list[str]) -> bool:
    """Whether the row is a name, a description and genes, as in a GMT file."""
    if len(cells) < 3 or not any(cells[2:]) or any(map(_is_figure, cells[2:])):
        return False
    return cells[1].lower() == "na" or cells[1].startswith("http")


def _gene_sets(rows: list[Row], cut: GeneCut, name: str) -> Iterator[GeneList]:
    seen = set()
    for line, cells in rows:
        # Enrichr follows each gene with a comma and a weight.
        genes = [Measured(g) for cell in cells[2:] if (g := gene([_WEIGHT.sub("", cell)]))]
        if not cells[0] or not genes:
            raise problem(name, line, "a set needs a name, a description and genes, between tabs.")
        if cells[0] in seen:
            raise problem(name, line, f"a second set is called {cells[0][:60]!r}. Rename it.")
        seen.add(cells[0])
        yield _gene_list(cells[0], genes, cut, name)
    if not rows:
        raise InputError(f"{name} holds no gene set. Give one a line.")


def _is_figure(cell: str) -> bool:
    return number(cell) is not None and not re.fullmatch(r"\d+(?:\.0)?", cell)


def _headerless(rows: list[Row], name: str) -> list[Measured]:
    """Genes, several to a line if need be; or a gene and its change on each, as in a RNK file."""
    signs = [direction(cell) for cell in rows[0][1]] if rows else []
    if len(rows) > 1 and sum(map(bool, signs)) == sum(map(bool, rows[0][1])):  # "Up" and "Down"
        found = (
            gene([c], s)
            for _, cells in rows[1:]
            for c, s in zip_longest(cells, signs, fillvalue=None)
            if c
        )
        return [Measured(g) for g in found if g]
    lines = [(line, _entries(cells, alone=len(rows) == 1)) for line, cells in rows]
    values = [cell for _, cells in lines for cell in cells[1:]]
    if not any(_is_figure(cell) or direction(cell) for cell in values):
        pairs = [cells for _, cells in lines if len(cells) == 2]
        # A column of identifiers beside one of symbols names each gene twice.
        if len(pairs) == len(lines) > 1 and all(map(_are_two_spellings, pairs)):
            return [Measured(g) for cells in pairs if (g := gene(cells))]
        return [Measured(g) for _, cells in lines for cell in cells if (g := gene([cell]))]
    is_signed = any((number(cell) or direction(cell) or 0) < 0 for cell in values)
    measured = []
    for line, cells in lines:
        word = direction(cells[1]) if len(cells) == 2 else None
        change = number(cells[1]) if len(cells) == 2 else None
        if len(cells) > 2 or (change is not None and not is_signed):
            raise problem(
                name,
                line,
                "figures without headings. Add a header such as 'gene, log2FoldChange, padj'.",
            )
        if len(cells) == 2 and word is change is None:
            if line == lines[0][0]:  # headings that we don't know
                continue
            raise problem(
                name, line, f"{cells[1][:60]!r} is no change. Write a figure, up or down."
            )
        if named := gene(cells[:1], word or change):
            measured.append(Measured(named, None, None if change is None else abs(change)))
    return measured


def _are_two_spellings(cells: list[str]) -> bool:
    return sum(bool(re.match(r"ENS[A-Z]*\d|\w+:|\d+$", cell)) for cell in cells) == 1


def _entries(cells: list[str], *, alone: bool) -> list[str]:
    """The entries of a row. Spaces part symbols, but not the words of a title or a gene's name."""
    entries: list[str] = []
    for cell in cells:
        for part in re.split(r"[;|]|,(?!\d)", BULLET.sub("", cell)):
            words = part.split()
            are_apart = all(_SYMBOL.fullmatch(w) or number(w) or direction(w) for w in words)
            entries += words if (alone or are_apart) and not is_date(part) else [part.strip()]
    return [entry for entry in entries if entry == "-" or entry not in MISSING]


def _has_statistics(rows: Sequence[Measured]) -> bool:
    return any(row.adjusted_p is not None or row.size is not None for row in rows)


def _gene_list(
    title: str, rows: Sequence[Measured], cut: GeneCut, name: str, remark: str = ""
) -> GeneList:
    if _has_statistics(rows):
        genes, note = apply_cut(rows, cut, name)
    else:
        genes, note = distinct([row.gene for row in rows]), ""
    genes, dates = _without_dates(genes)
    if not genes:
        cause = "only dates, which Excel makes of symbols" if dates else "no gene"
        raise InputError(f"{name} names {cause}. Give one gene a line.")
    lost = dates and (
        f"Excel has made dates of gene symbols, which were left out: {', '.join(dates[:30])}. "
        "Write their current symbols, such as SEPTIN2 for 2-Sep and MARCHF1 for 1-Mar."
    )
    notes = tuple(filter(None, [note, remark, lost or ""]))
    return GeneList(title, tuple(genes), notes=notes, dates=tuple(dates))


def _without_dates(genes: list[Gene]) -> tuple[list[Gene], list[str]]:
    """Set dates aside. A gene whose row has another identifier is kept under that."""
    numbered = sum(gene.name.startswith("NCBIGene:") for gene in genes)
    kept, dates = [], []
    for found in genes:
        text = found.name.removeprefix("NCBIGene:").removesuffix(" 00:00:00")
        is_serial = text.isdecimal() and len(text) == 5 and int(text) in _SERIAL_DATES
        if not (is_date(text) or (is_serial and 2 * numbered < len(genes))):
            kept.append(found)
        elif others := tuple(other for other in found.identifiers if other != found.name):
            kept.append(Gene(others[0], others, found.change))
        else:
            dates.append(text)
    return kept, dates
