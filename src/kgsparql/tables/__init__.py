"""Readers for the tables that users bring."""

from kgsparql.tables.features import FeatureTable, read_features
from kgsparql.tables.layout import guess_layout
from kgsparql.tables.lists import read_list
from kgsparql.tables.mappings import read_lens, read_types
from kgsparql.tables.pairs import read_pairs
from kgsparql.tables.reference import Reference, Stops, read_reference
from kgsparql.tables.sheets import Source, problem
from kgsparql.tables.table import Table, read_table, stream_table

__all__ = [
    "FeatureTable",
    "Reference",
    "Source",
    "Stops",
    "Table",
    "guess_layout",
    "problem",
    "read_features",
    "read_lens",
    "read_list",
    "read_pairs",
    "read_reference",
    "read_table",
    "read_types",
    "stream_table",
]
