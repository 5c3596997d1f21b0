"""A test set of outside pairs, and what the reference set must give up for it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from kgsparql import tables
from kgsparql.errors import InputError
from kgsparql.evaluation.design import Design
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.needs import Ends, Needs
from kgsparql.methods import families
from kgsparql.tables.source import describe

_ENDS = ["drug", "disease"]


def read_test_set(source: tables.Source, design: Design) -> tables.Reference:
    """Pairs without a status are drugs to find, like those in trials, and have no outcome."""
    pairs = tables.read_pairs(source)
    given = source if "status" in pairs else pairs.assign(status="Trial")
    test = tables.read_reference(given, stops=design.stops)
    return replace(test, name=Path(describe(source)).name).select(
        ("Approved", "Terminated", "Trial")
    )


def related(graph: KnowledgeGraph, tested: set[str], others: set[str]) -> set[str]:
    """The tested diseases, those within two levels above or below one, and their namesakes."""
    diseases = pd.Index(sorted(tested | others))
    above = graph.gather(Ends(diseases=list(diseases)), Needs(ancestors=families.RELATIVE_LEVELS))
    kin = families.relatives(list(diseases), above)[diseases.isin(tested).nonzero()[0]]
    return tested.union(diseases[kin.indices])


def with_test_set(
    pairs: pd.DataFrame, test: pd.DataFrame, held_out: set[str], name: str, notes: list[str]
) -> tuple[pd.DataFrame, Mapping[str, int]]:
    """The reference pairs but those of ``held_out`` diseases, then the test pairs that are new.

    With them comes the count of the test pairs that were dropped.
    """
    gone = pairs["disease"].isin(held_out)
    if gone.all():
        raise InputError(
            f"Every training pair is of a disease of {name}, or of a relative. To hold out only "
            'the test pairs, set `hold_out="pairs"`.'
        )
    if held_out:
        relatives = len(held_out - set(test["disease"]))
        notes.append(
            f"The {test['disease'].nunique():,} test diseases and {relatives:,} relatives were "
            f"held out, which took {gone.sum():,} pairs from training and left {(~gone).sum():,}."
        )
    test = test.assign(in_test_set=True).filter(pairs.columns)
    both = pd.concat([pairs[~gone], test]).drop_duplicates(_ENDS)
    if not both["in_test_set"].any():
        raise InputError(f"Every pair of {name} is also a training pair. Test on other pairs.")
    return both, {"also a training pair": len(test) - int(both["in_test_set"].sum())}
