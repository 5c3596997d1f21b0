"""A fitted scorer, with the record of what it was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from kgsparql.methods.scorer import Scorer


@dataclass(frozen=True)
class Training:
    """What a model was trained on. ``graph`` is empty for a feature table."""

    software: str
    time: str
    seed: int
    classifier: str
    graph: str
    profile: str
    reference: str
    reference_sha256: str
    approved: int
    terminated: int
    # How many rows each step of cleaning dropped, by reason.
    dropped: Mapping[str, int]
    # What the graph looked like, to tell whether another is like it: see ``methods.likeness``.
    signature: Mapping[str, float]
    probes: Sequence[Mapping[str, Any]] = ()
    # Pairs that were tried with no outcome recorded.
    trials: int = 0
    # Whether the graph's own treatment edges served as the reference set.
    from_graph_edges: bool = False


@dataclass(frozen=True, eq=False)
class Model:
    """What ``train`` gives and ``rank`` takes.

    ``outcomes`` is the reference set with all its statuses: ``drug``, ``drug_name``, ``disease``,
    ``disease_name``, ``status``, and any of ``source``, ``phase``, ``trials`` and ``reason``.
    ``evaluation`` is the tidy table of the method's cross-validation on unseen diseases, where one
    was run. ``checksum`` is equal for equal training inputs.
    """

    scorer: Scorer
    training: Training
    outcomes: pd.DataFrame
    checksum: str
    evaluation: pd.DataFrame | None = None
