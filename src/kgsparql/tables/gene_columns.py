"""The columns of a table of genes, as DESeq2, edgeR, limma, Seurat and people head them."""

import math
import re
from collections.abc import Sequence

import numpy as np

from kgsparql.concepts.identifiers import tidy
from kgsparql.concepts.semantic_types import spelling_key
from kgsparql.errors import InputError
from kgsparql.tables.cells import Row
from kgsparql.tables.genes import Gene, Measured
from kgsparql.tables.headings import MISSING, loosely_headed
from kgsparql.tables.source import problem

_SYMBOLS = (
    *("hgnc_symbol", "human_symbol", "gene_symbol", "symbol", "gene_name", "external_gene_name"),
    *("gene_short_name", "mgi_symbol", "gene", "genes", "gene_symbols", "gene_names", "symbols"),
)
_ENTREZ = ("entrezgene_id", "entrez_id", "entrez", "entrezgene", "entrez_gene", "ncbi_gene_id")
_CODES = (
    *(*_ENTREZ, "hgnc_id", "ensembl_gene_id", "ensembl_id", "ensembl", "ensembl_gene"),
    *("gene_stable_id", "gene_id", "gene_ids", "uniprot_id", "uniprot"),
)
# These hold the genes only in a table that has nothing better.
_VAGUE = ("name", "names", "id", "identifier", "row", "row_names", "feature", "x", "Unnamed: 0")
# For each statistic: its usual headings, and what marks it within another, as in "KO_vs_WT.padj".
_STATISTICS = {
    "adjusted": (
        ("padj", "adj.P.Val", "FDR", "p_val_adj", "qvalue", "qval", "adjusted_p_value"),
        r"padj|adj(?:usted)?p|fdr|qval|pval(?:ue)?s?adj|correctedp",
    ),
    "raw": (("pvalue", "pval", "p"), r"pval"),
    "log": (("log2FoldChange", "logFC", "log2FC", "avg_log2FC", "lfc"), r"log2?(?:fc|fold|ratio)"),
    "fold": (("fold_change", "FC"), r"foldchange"),
    "direction": (("direction", "regulation", "up_down", "change"), r"direction|regulat"),
}
GROUPS = ("contrast", "comparison", "cluster", "gene_set")
HEADINGS = (
    *(*_SYMBOLS, *_CODES, *_VAGUE, *GROUPS, "baseMean", "logCPM", "AveExpr"),
    *(heading for headings, _ in _STATISTICS.values() for heading in headings),
)
_DIRECTION = re.compile(r"(?P<up>up|\+|↑|increased?)|down|dn|-|↓|decreased?", re.IGNORECASE)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?")


def number(cell: str) -> float | None:
    """A cell's number, with a decimal point or comma. ``<0.001`` counts as its bound."""
    text = cell.lstrip("<≤ ").replace("−", "-")
    text = re.sub("[ ']", "", text) if _GROUPED.fullmatch(text) else text
    try:
        value = float(text.rstrip("% ").replace(",", "."))
    except ValueError:
        return None
    return None if math.isnan(value) else value / 100 if text.endswith("%") else value


def direction(cell: str) -> float | None:
    """1 for a word such as "up" or "Upregulated", and -1 for "down"."""
    match = _DIRECTION.fullmatch(re.sub(r"(?i)(?:[ _-]?regulated)?(?:[ _]genes)?$", "", cell))
    return None if match is None else 1.0 if match["up"] else -1.0


def gene(cells: Sequence[str], change: float | None = None) -> Gene | None:
    """The gene that these cells name, each in its own way."""
    texts = list(dict.fromkeys(_identifier(cell) for cell in cells if cell not in MISSING))
    if not texts:
        return None
    is_code = {text: bool(re.match(r"ENS[A-Z]*\d{6}|\w+:", text)) for text in texts}
    name = min(texts, key=is_code.__getitem__)
    return Gene(name, tuple(sorted(texts, key=lambda text: not is_code[text])), change)


def _identifier(cell: str) -> str:
    if match := re.fullmatch(r"(\d+)(?:\.0)?", cell):
        return f"NCBIGene:{match[1]}"
    if match := re.fullmatch(r"(?i)(ENS[A-Z]*\d{11})(?:\.\d+)?", cell):  # without its version
        return match[1].upper()
    return tidy(cell) if ":" in cell else cell


def measured(header: list[str], rows: Sequence[Row], name: str) -> tuple[list[Measured], str]:
    """The gene and statistics of each row, and a note if its p-values had to be adjusted."""
    columns = _gene_columns(header, rows, name)
    found = _statistics([h if n not in columns else "" for n, h in enumerate(header)], name)

    def numbers(kind: str) -> list[float | None]:
        if kind not in found:
            return [None] * len(rows)
        column = found[kind]
        return [_figure(cells[column], header[column], kind, name, line) for line, cells in rows]

    adjusted, note = numbers("adjusted"), ""
    if "adjusted" not in found and "raw" in found:
        adjusted = _benjamini_hochberg(numbers("raw"))
        note = "Its p-values were not adjusted, so Benjamini and Hochberg's method was applied."
    if "adjusted" in found and all(p is None for p in adjusted):
        raise InputError(f"{name} has no value under {header[found['adjusted']]!r}. Fill it in.")
    changes = numbers("log") if "log" in found else _logarithms(numbers("fold"))
    words = [direction(c[found["direction"]]) if "direction" in found else None for _, c in rows]
    result = []
    for (_, cells), p, change, word in zip(rows, adjusted, changes, words, strict=True):
        texts = [_under(header[column], cells[column]) for column in columns]
        signed = word if change is None else math.copysign(change, word or change)
        if named := gene(texts, signed):
            result.append(Measured(named, p, None if change is None else abs(change)))
    return result, note


def _under(heading: str, cell: str) -> str:
    is_hgnc_number = heading == "hgnc_id" and re.fullmatch(r"\d+(?:\.0)?", cell)
    return "HGNC:" + cell.removesuffix(".0") if is_hgnc_number else cell


def _gene_columns(header: list[str], rows: Sequence[Row], name: str) -> list[int]:
    def names_genes(column: int) -> bool:
        """Tell R's row names, or an "id", from row numbers, which a sorted table has shuffled."""
        cells = [cells[column] for _, cells in rows if cells[column]]
        if not all(map(str.isdecimal, cells)):
            return True
        return bool(cells) and not known and max(map(float, cells)) > len(rows)

    headed = [heading for heading in (*_CODES, *_SYMBOLS) if heading in header]
    headed = headed or list(loosely_headed(header, (*_CODES, *_SYMBOLS)).values())
    known = [header.index(heading) for heading in headed]
    unheaded = [n for n, heading in enumerate(header[:1]) if not heading]
    vague = [] if known else [header.index(heading) for heading in _VAGUE if heading in header]
    columns = known + list(filter(names_genes, unheaded + vague))
    # Whatever its heading, a first column of words beside the statistics holds the genes.
    if not columns and rows and rows[0][1][0] and number(rows[0][1][0]) is None:
        return [0]
    if not columns and rows:
        raise InputError(f"{name} has no column of genes. Head one 'gene'.")
    return columns


def _statistics(header: list[str], name: str) -> dict[str, int]:
    found: dict[str, int] = {}
    for kind, (usual, mark) in _STATISTICS.items():
        if (kind, True) in (("raw", "adjusted" in found), ("fold", "log" in found)):
            continue
        marked = [h for h in header if re.search(mark, spelling_key(h))]
        headings = [heading for heading in usual if heading in header][:1] or marked
        if len(headings) > 1 and kind != "direction":
            raise InputError(
                f"{name} holds several comparisons, under {headings[0]!r} and {headings[1]!r}. "
                f"Head the column that you mean {usual[0]!r}."
            )
        if headings:
            found[kind] = header.index(headings[0])
    return found


def _figure(cell: str, heading: str, kind: str, name: str, line: int) -> float | None:
    if cell in MISSING:
        return None
    value, is_p = number(cell), kind in ("adjusted", "raw")
    if value is None or (is_p and not 0 <= value <= 1):
        wanted = "a p-value, from 0 to 1" if is_p else "a number"
        raise problem(name, line, f"{heading!r} is {cell[:60]!r}. Write {wanted}.")
    return value


def _logarithms(folds: list[float | None]) -> list[float | None]:
    """A halving is written as 0.5, or as -2."""
    return [math.log2(abs(fold)) * math.copysign(1, fold) if fold else None for fold in folds]


def _benjamini_hochberg(raw: list[float | None]) -> list[float | None]:
    from scipy.stats import false_discovery_control

    adjusted = iter(false_discovery_control(np.array([p for p in raw if p is not None])))
    return [None if p is None else float(next(adjusted)) for p in raw]
