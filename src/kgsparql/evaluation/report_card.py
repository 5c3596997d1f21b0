"""A quick evaluation that travels with a model."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

import kgsparql
from kgsparql import tables
from kgsparql.errors import InputError
from kgsparql.evaluation.design import Design
from kgsparql.evaluation.evaluator import evaluate, evaluate_features
from kgsparql.files import atomic, cache_home, sha256
from kgsparql.graph.cache import digest
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.classifiers import NAMES
from kgsparql.methods.model import Model
from kgsparql.progress import log
from kgsparql.ranking.training import DEFAULTS, Settings, gather

FOLDS = 3


def with_evaluation(
    model: Model,
    graph: KnowledgeGraph | None,
    reference: tables.Source | None = None,
    settings: Settings = DEFAULTS,
) -> Model:
    """The model, with its method's figures on unseen diseases beside the baselines.

    Give what the model was trained with; without a graph, ``reference`` is the feature table.
    Data too small to cross-validate leaves the model as it is, with a note.
    """
    if model.evaluation is not None:
        return model
    classifier = model.training.classifier if settings.classifier is None else settings.classifier
    if isinstance(classifier, str) and classifier not in ("", *NAMES):
        log.warning("To evaluate a classifier of your own, pass the settings that hold it.")
        return model
    file = _cache_file(model, graph)
    with suppress(OSError, ValueError):
        table = pd.read_json(file, orient="table", precise_float=True)
        return replace(model, evaluation=table)

    design = Design(
        method=model.scorer.method,
        classifiers=[] if classifier == "" else [classifier],
        stops=settings.stops,
        folds=FOLDS,
        shuffled=False,
        seed=model.training.seed,
    )
    try:
        if graph is not None:
            table = evaluate(graph, reference, design).table
        elif reference is not None:
            table = evaluate_features(reference, design).table
        else:
            return model
    except InputError as error:
        log.warning("The model could not be tried on unseen diseases. %s", error)
        return model
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic(file) as draft:
            table.to_json(draft, orient="table", index=False, double_precision=15)
    return replace(model, evaluation=table)


def _cache_file(model: Model, graph: KnowledgeGraph | None) -> Path:
    package = Path(kgsparql.__file__).parent
    code = [path for part in ("methods", "evaluation") for path in (package / part).rglob("*.py")]
    # A model from a file may be tried on another graph than its own, or on its own after a change.
    place = ""
    if graph is not None:
        pairs = tables.read_reference(model.outcomes)
        place = gather(graph, pairs, depth=model.scorer.ancestor_depth).hoods.checksum()
    key = digest(model.checksum + place + "".join(map(sha256, sorted(code))))
    return cache_home() / "evaluations" / f"{key}.json"
