"""Whether a graph is like the one that a model was trained on.

On another graph the same features mean something else, and a model is confidently wrong.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kgsparql.concepts.semantic_types import all_groups

PROBES = 40
MIN_AGREEMENT = 0.7
MIN_TYPES_PRESENT = 0.85
MIN_TYPES_KNOWN = 0.75


def _types(values: pd.DataFrame) -> pd.DataFrame:
    return values.drop(columns=["direct", *all_groups()], errors="ignore")


def signature(values: pd.DataFrame) -> dict[str, float]:
    """Each type's share of the intermediates in a feature table."""
    totals = _types(values).sum()
    return {str(name): float(n / totals.sum()) for name, n in totals.items() if n}


def probes(pairs: pd.DataFrame, values: pd.DataFrame) -> list[dict[str, Any]]:
    """An even sample of the training pairs, each with its counts of types."""
    counts = _types(values)
    connected = np.flatnonzero(counts.any(axis=1))
    rows = connected[:: max(1, len(connected) // PROBES)][:PROBES]
    return [
        {
            "drug": pairs["drug"].iloc[row],
            "disease": pairs["disease"].iloc[row],
            "counts": {name: int(n) for name, n in counts.iloc[row].items() if n},
        }
        for row in rows
    ]


def unlike_by_probes(trained: pd.DataFrame, here: pd.DataFrame) -> str | None:
    """Why the same pairs' counts show another graph, if they do (Bray-Curtis similarity)."""
    before, now = (table.fillna(0) for table in trained.align(_types(here), axis=1))
    shared = np.minimum(before.to_numpy(), now.to_numpy()).sum(axis=1)
    agreement = np.mean(2 * shared / (before.to_numpy() + now.to_numpy()).sum(axis=1))
    if agreement >= MIN_AGREEMENT:
        return None
    return (
        f"for {len(here)} of its training pairs, the concepts between drug and disease agree only "
        f"{agreement:.0%} with those that it saw ({MIN_AGREEMENT:.0%} is needed)"
    )


def unlike_by_types(trained: Mapping[str, float], census: Mapping[str, int]) -> str | None:
    """Why the graph's semantic types show another graph, if they do."""
    absent = sorted(trained.keys() - census.keys(), key=lambda name: -trained[name])
    missing = sum(trained[name] for name in absent)
    if missing > 1 - MIN_TYPES_PRESENT:
        return (
            f"{missing:.0%} of the intermediates that it learnt from have types that this graph "
            f"never uses, such as {'; '.join(absent[:3])}"
        )
    new = sorted(census.keys() - trained.keys(), key=lambda name: -census[name])
    unknown = sum(census[name] for name in new) / max(1, sum(census.values()))
    if unknown > 1 - MIN_TYPES_KNOWN:
        return (
            f"{unknown:.0%} of this graph has types that it never saw, such as {'; '.join(new[:3])}"
        )
    return None
