"""From a graph and a reference set, or from a feature table, to a model."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kgsparql import __version__, files, tables
from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End
from kgsparql.errors import InputError, UsageError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.methods import likeness
from kgsparql.methods.counts import Paths
from kgsparql.methods.learner import Learner, reads_features
from kgsparql.methods.model import Model, Training
from kgsparql.methods.recipes import to_recipe
from kgsparql.methods.scorer import Scorer
from kgsparql.progress import log
from kgsparql.ranking import model_cache, reference_set
from kgsparql.ranking.feature_table import report_untyped
from kgsparql.ranking.model_cache import TrainedModel
from kgsparql.ranking.reference_set import with_steps

_LEARNT_FROM = ["drug", "disease", "approved", "status"]


@dataclass(frozen=True)
class Settings:
    """How to train.

    ``classifier`` is a name or a scikit-learn classifier, and implies the method ``paper``.
    ``stops="efficacy-safety"`` counts only trials that were terminated for such a reason.
    ``without`` holds pairs of a drug and a disease to leave out of the reference set.
    """

    method: str | None = None
    classifier: Any = None
    seed: int = 0
    stops: tables.Stops = "all"
    without: Sequence[tuple[str, str]] = ()

    def __post_init__(self) -> None:
        if self.classifier is not None:
            Learner.choose(self.method, self.classifier)


DEFAULTS = Settings()


def train(
    graph: KnowledgeGraph, reference: tables.Source | None = None, settings: Settings = DEFAULTS
) -> TrainedModel:
    """Train on a graph. The same pairs, edges and settings give the model trained before."""
    learner = Learner.choose(settings.method, settings.classifier, settings.seed)
    source, state = reference_set.reference_source(graph, reference), model_cache.state_of(graph)
    is_file = source is not None and not isinstance(source, pd.DataFrame) and Path(source).is_file()
    if not (graph.version and is_file):
        return _train(graph, source, learner, settings)
    assert source is not None and not isinstance(source, pd.DataFrame)
    inputs = (
        state,
        source,
        files.sha256(source),
        _choices(learner),
        settings.stops,
        settings.without,
    )
    if model := model_cache.recall(inputs, state):
        _report(model.training)
        return model
    model = _train(graph, source, learner, settings)
    if model_cache.state_of(graph) == state:
        model_cache.remember(inputs, model)
    return model


def _train(
    graph: KnowledgeGraph, source: tables.Source | None, learner: Learner, settings: Settings
) -> TrainedModel:
    method, state = learner.scorer, model_cache.state_of(graph)
    known = reference_set.find_reference(graph, source, stops=settings.stops)
    if source is None and reads_features(method):
        raise UsageError("This method needs terminated trials too. Give `reference=`.")
    known = known.select(method.statuses)
    found = reference_set.pairs_in(graph, known)
    subgraph = reference_set.gather_pairs(graph, found.pairs, method.needs, known.name)
    left_out = _left_out(found.pairs, known.pairs, settings.without, graph)
    pairs = found.pairs.loc[~left_out, _LEARNT_FROM].reset_index(drop=True)
    if reads_features(method):
        report_untyped(Paths(subgraph).untyped(pairs["drug"].tolist(), pairs["disease"].tolist()))
    connected = method.connected(subgraph, pairs)
    steps = {"left out on request": int(left_out.sum()), "unconnected": int((~connected).sum())}
    pairs = pairs[connected].reset_index(drop=True)

    values = _type_counts(graph, subgraph, pairs)
    record = replace(
        _record(known, pairs, values, with_steps(found.dropped, steps), learner),
        graph=graph.title,
        profile=graph.profile_name,
        from_graph_edges=source is None,
    )

    def fit() -> Scorer:
        log.info("Training the %s method.", method.method)
        return learner.fit(subgraph, pairs)

    checksum = _checksum(learner, known.sha256, pairs, subgraph)
    model = model_cache.reuse(checksum, record, known.outcomes, fit)
    return TrainedModel(**vars(model), graph_state=state, located=found.located)


def _type_counts(
    graph: KnowledgeGraph, subgraph: Neighbourhoods, pairs: pd.DataFrame
) -> pd.DataFrame:
    """The types between the ends of each pair, by which a model later recognises its graph."""
    ends = pairs["drug"].tolist(), pairs["disease"].tolist()
    if not subgraph.types:
        between = subgraph.neighbours[np.unique(Paths(subgraph).between(*ends).indices)]
        subgraph = replace(subgraph, types=graph.types(between))
    return Paths(subgraph).pair_counts(*ends)


def train_features(features: tables.Source, settings: Settings = DEFAULTS) -> Model:
    """Train the paper's method on a feature table: the authors', or one from ``features``."""
    learner = Learner.choose(settings.method, settings.classifier, settings.seed, from_table=True)
    if settings.stops != "all":
        raise UsageError(
            "A feature table doesn't say why a trial stopped. To choose `stops=`, give a graph "
            "and `reference=`."
        )
    table = tables.read_features(features)
    left_out = _left_out(table.pairs, table.pairs, settings.without, None)
    pairs, values = table.pairs[~left_out], table.values[~left_out]
    pairs = pairs.assign(status=np.where(pairs["approved"], "Approved", "Terminated"))
    dropped = with_steps(table.dropped, {"left out on request": int(left_out.sum())})
    record = _record(table, pairs, values, dropped, learner)
    checksum = _checksum(learner, table.sha256, pairs, None)
    return Model(learner.fit_table(values, pairs["approved"]), record, table.outcomes, checksum)


def _left_out(
    pairs: pd.DataFrame,
    named: pd.DataFrame,
    without: Sequence[tuple[str, str]],
    graph: KnowledgeGraph | None,
) -> "pd.Series[bool]":
    def spellings(role: End, text: str) -> set[str]:
        texts = {compact(text)}
        if f"{role}_name" in named:
            texts.update(named[role][named[f"{role}_name"].str.lower() == text.strip().lower()])
        return (
            texts if graph is None else set(graph.resolve(map(Mention, texts), role).found.values())
        )

    chosen = pd.Series(False, index=pairs.index)
    for drug, disease in without:
        match = pairs["drug"].isin(spellings("drug", drug))
        match &= pairs["disease"].isin(spellings("disease", disease))
        if not match.any():
            raise InputError(
                f"Can't leave out {drug} for {disease}: it is no training pair. Give both by the "
                "identifiers that the reference set uses."
            )
        chosen |= match
    return chosen


def _record(
    source: tables.Reference | tables.FeatureTable,
    pairs: pd.DataFrame,
    values: pd.DataFrame,
    dropped: Mapping[str, int],
    learner: Learner,
) -> Training:
    approved, trials = int(pairs["approved"].sum()), int((pairs["status"] == "Trial").sum())
    record = Training(
        software=__version__,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=learner.seed,
        classifier=learner.classifier_name,
        graph="",
        profile="",
        reference=source.name,
        reference_sha256=source.sha256,
        approved=approved,
        terminated=len(pairs) - approved - trials,
        dropped=dropped,
        signature=likeness.signature(values),
        probes=likeness.probes(pairs, values),
        trials=trials,
    )
    _report(record)
    return record


def _report(record: Training) -> None:
    counts = f"{record.approved:,} approved and {record.terminated:,} terminated pairs"
    counts += f", and {record.trials:,} in trials" if record.trials else ""
    losses = "; ".join(f"{count:,} {reason}" for reason, count in record.dropped.items())
    log.info("%s: learning from %s. Rows dropped: %s.", record.reference, counts, losses or "none")


def _choices(learner: Learner) -> list[object]:
    return [learner.scorer.method, learner.seed, to_recipe(learner.classifier)]


def _checksum(
    learner: Learner, reference: str, pairs: pd.DataFrame, subgraph: Neighbourhoods | None
) -> str:
    rows = pairs[_LEARNT_FROM].to_numpy().tolist()
    facts = [*_choices(learner), reference, rows, subgraph and subgraph.checksum()]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
