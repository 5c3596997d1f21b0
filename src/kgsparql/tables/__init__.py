"""Readers for the tables that users bring."""

from kgsparql.tables.cells import is_date
from kgsparql.tables.features import FeatureTable, read_features
from kgsparql.tables.gene_lists import read_gene_lists
from kgsparql.tables.genes import Gene, GeneCut, GeneList
from kgsparql.tables.layout import guess_layout
from kgsparql.tables.lists import read_list
from kgsparql.tables.mappings import read_lens, read_types
from kgsparql.tables.pairs import read_pairs
from kgsparql.tables.reference import Reference, Stops, read_reference
from kgsparql.tables.sheets import sheet_titles, text_lines
from kgsparql.tables.source import Source, TableFile, describe, problem
from kgsparql.tables.table import Table, read_table, stream_table

__all__ = [
    "FeatureTable",
    "Gene",
    "GeneCut",
    "GeneList",
    "Reference",
    "Source",
    "Stops",
    "Table",
    "TableFile",
    "describe",
    "guess_layout",
    "is_date",
    "problem",
    "read_features",
    "read_gene_lists",
    "read_lens",
    "read_list",
    "read_pairs",
    "read_reference",
    "read_table",
    "read_types",
    "sheet_titles",
    "stream_table",
    "text_lines",
]
