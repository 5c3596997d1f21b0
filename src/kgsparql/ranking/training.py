"""From a graph and a reference set, or from a feature table, to a model."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from kgsparql import __version__, tables
from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import ENDS, End
from kgsparql.errors import InputError, UsageError
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.graph.treatments import stated_treatments
from kgsparql.methods import classifiers, likeness, registry
from kgsparql.methods.counts import Paths
from kgsparql.methods.model import Model, Training
from kgsparql.methods.paper import PaperScorer
from kgsparql.methods.recipes import to_recipe
from kgsparql.methods.scorer import Scorer
from kgsparql.progress import log
from kgsparql.ranking import model_cache
from kgsparql.ranking.feature_table import report_untyped
from kgsparql.ranking.pairs import locate
from kgsparql.sources.opening import default_reference

STATED = "the graph's treatment edges"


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
        if self.classifier is not None and self.method not in (None, registry.PAPER):
            raise UsageError("Only the paper's method takes a classifier. Add --method paper.")


DEFAULTS = Settings()


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The reference pairs that the graph has, as IRIs, with their neighbourhoods."""

    subgraph: Neighbourhoods
    pairs: pd.DataFrame
    dropped: Mapping[str, int]


def find_reference(
    graph: KnowledgeGraph, reference: tables.Source | None, *, stops: tables.Stops = "all"
) -> tables.Reference:
    """The reference set given, or else the default one, or else the graph's treatment edges."""
    source = default_reference(graph) if reference is None else reference
    if source is not None:
        return tables.read_reference(source, stops=stops)
    treatments = stated_treatments(graph)
    if treatments.empty:
        raise UsageError(
            "There is nothing to learn from: the graph has no treatment edges. Give a reference "
            "set with --reference or a model with --model, or run `kgsparql fetch repodb`."
        )
    log.info("No reference set was given, so %s serve as one.", STATED)
    return replace(tables.read_reference(treatments.assign(status="Approved")), name=STATED)


def gather(graph: KnowledgeGraph, reference: tables.Reference, *, depth: int) -> TrainingSet:
    """Find the reference pairs in the graph, and fetch the neighbourhoods of their ends."""
    located = locate(graph, reference.pairs, reference.name)
    found = reference.pairs.assign(**located.iris)[located.complete]
    for end in ENDS:
        concepts = set(found[end])
        if 2 * len(graph.may_be(end, concepts)) < len(concepts):
            raise InputError(
                f"By their semantic types, most entries in the {end} column of {reference.name} "
                f"are no {end}s. Check that its columns aren't swapped."
            )
    # Two spellings or a lens can make two rows one pair. An approval outranks a termination.
    by_outcome = found.sort_values("approved", ascending=False, kind="stable")
    pairs = by_outcome.drop_duplicates(["drug", "disease"]).sort_index().reset_index(drop=True)
    steps = {
        "not in the graph": len(reference.pairs) - len(found),
        "the same pair in the graph": len(found) - len(pairs),
    }
    diseases = set(pairs["disease"])
    subgraph = graph.neighbourhoods({*pairs["drug"], *diseases}, ancestors_of=diseases, depth=depth)
    if subgraph.edges.empty:
        raise InputError(
            f"No drug or disease of {reference.name} has an edge under the profile "
            f"{graph.profile.name}. Run `kgsparql inspect` to see which profile fits the graph."
        )
    return TrainingSet(subgraph, pairs, _with(reference.dropped, steps))


def train(
    graph: KnowledgeGraph, reference: tables.Source | None = None, settings: Settings = DEFAULTS
) -> Model:
    """Train on a graph. The same pairs, edges and settings give the model trained before."""
    known = find_reference(graph, reference, stops=settings.stops)
    is_paper = settings.classifier is not None or settings.method == registry.PAPER
    method = registry.scorer_class(
        registry.PAPER if is_paper else settings.method or registry.DEFAULT
    )
    if is_paper and known.name == STATED:
        raise UsageError("The paper's method needs terminated trials too. Give --reference.")
    data = gather(graph, known, depth=method.ancestor_depth)
    left_out = _left_out(data.pairs, known.pairs, settings.without, graph)
    pairs = data.pairs[~left_out].reset_index(drop=True)
    paths, ends = Paths(data.subgraph), (pairs["drug"].tolist(), pairs["disease"].tolist())
    values = paths.pair_counts(*ends)
    steps = {"left out on request": int(left_out.sum())}
    if is_paper:
        report_untyped(paths.untyped(*ends))
    connected = method.connected(data.subgraph, pairs)
    steps["unconnected"] = int((~connected).sum())
    pairs, values = pairs[connected].reset_index(drop=True), values[connected]

    record = _record(known, pairs, values, _with(data.dropped, steps), settings, is_paper)
    record = replace(record, graph=graph.title, profile=graph.profile.name)
    checksum = _checksum(method, settings, known.sha256, pairs, data.subgraph)

    def fit() -> Scorer:
        log.info("Training the %s method.", method.method)
        if is_paper:
            return _fit_paper(values, pairs, settings)
        return method.fit(data.subgraph, pairs, seed=settings.seed)

    return model_cache.reuse(checksum, record, known.outcomes, fit)


def train_features(features: tables.Source, settings: Settings = DEFAULTS) -> Model:
    """Train the paper's method on a feature table: the authors', or one from ``features``."""
    if settings.method not in (None, registry.PAPER) or settings.stops != "all":
        raise UsageError(
            "A feature table serves only the paper's method, with all stops. For the others, "
            "give a graph and --reference."
        )
    table = tables.read_features(features)
    left_out = _left_out(table.pairs, table.pairs, settings.without, None)
    pairs, values = table.pairs[~left_out], table.values[~left_out]
    dropped = _with(table.dropped, {"left out on request": int(left_out.sum())})
    record = _record(table, pairs, values, dropped, settings, True)
    checksum = _checksum(PaperScorer, settings, table.sha256, pairs, None)
    return Model(_fit_paper(values, pairs, settings), record, table.outcomes, checksum)


def unmapped_in(graph: KnowledgeGraph, model: Model) -> pd.DataFrame:
    """The drugs and diseases of a model's reference set that the graph lacks, and why."""
    return locate(graph, model.outcomes, model.training.reference).unmapped


def _fit_paper(values: pd.DataFrame, pairs: pd.DataFrame, settings: Settings) -> PaperScorer:
    return PaperScorer.fit_table(
        values, pairs["approved"], seed=settings.seed, classifier=_classifier(settings)
    )


def _classifier(settings: Settings) -> Any:
    return classifiers.FOREST if settings.classifier is None else settings.classifier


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


def _with(dropped: Mapping[str, int], steps: Mapping[str, int]) -> dict[str, int]:
    return {**dropped, **{reason: count for reason, count in steps.items() if count}}


def _record(
    source: tables.Reference | tables.FeatureTable,
    pairs: pd.DataFrame,
    values: pd.DataFrame,
    dropped: Mapping[str, int],
    settings: Settings,
    is_paper: bool,
) -> Training:
    approved = int(pairs["approved"].sum())
    losses = "; ".join(f"{count:,} {reason}" for reason, count in dropped.items()) or "none"
    log.info(
        "%s: learning from %s approved and %s terminated pairs. Rows dropped: %s.",
        *(source.name, f"{approved:,}", f"{len(pairs) - approved:,}", losses),
    )
    return Training(
        software=__version__,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=settings.seed,
        classifier=" ".join(str(_classifier(settings)).split()) if is_paper else "",
        graph="",
        profile="",
        reference=source.name,
        reference_sha256=source.sha256,
        approved=approved,
        terminated=len(pairs) - approved,
        dropped=dropped,
        signature=likeness.signature(values),
        probes=likeness.probes(pairs, values),
    )


def _checksum(
    method: type[Scorer],
    settings: Settings,
    reference: str,
    pairs: pd.DataFrame,
    subgraph: Neighbourhoods | None,
) -> str:
    facts: list[object] = [method.method, settings.seed, to_recipe(settings.classifier), reference]
    facts += [
        pairs[["drug", "disease", "approved"]].to_numpy().tolist(),
        subgraph and subgraph.checksum(),
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
