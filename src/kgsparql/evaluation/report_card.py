"""A quick evaluation that travels with a model."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from kgsparql import evaluation, tables
from kgsparql.errors import InputError
from kgsparql.evaluation import dataset
from kgsparql.evaluation.design import Design
from kgsparql.files import atomic, cache_home
from kgsparql.graph.cache import digest
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.classifiers import NAMES
from kgsparql.methods.model import Model
from kgsparql.methods.recipes import to_recipe
from kgsparql.methods.scorer import Scorer
from kgsparql.progress import log
from kgsparql.ranking.model_cache import code_checksum
from kgsparql.ranking.training import DEFAULTS, Settings

FOLDS = 3


def with_evaluation(
    model: Model,
    graph: KnowledgeGraph | None,
    reference: tables.Source | None = None,
    settings: Settings = DEFAULTS,
) -> Model:
    """The model, with its method's figures on unseen diseases beside the baselines.

    Give what the model was trained with. ``reference`` is by default the model's own outcomes;
    without a graph, it is the feature table. Data too small to cross-validate leaves the model
    as it is, with a note.
    """
    if model.evaluation is not None:
        return model
    classifier = model.training.classifier if settings.classifier is None else settings.classifier
    if isinstance(classifier, str) and classifier not in ("", *NAMES):
        log.warning("To evaluate a classifier of your own, pass the settings that hold it.")
        return model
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
            # A model's outcomes don't say why a trial stopped.
            if reference is None and settings.stops == "all":
                reference = model.outcomes
            data = dataset.from_graph(graph, reference, design, depth=model.scorer.ancestor_depth)
        elif reference is not None:
            data = dataset.from_table(reference, design)
        else:
            return model
        return replace(model, evaluation=_figures(data, type(model.scorer), design))
    except InputError as error:
        log.warning("The model could not be tried on unseen diseases. %s", error)
        return model


def _figures(data: dataset.Dataset, scorer: type[Scorer], design: Design) -> pd.DataFrame:
    """The cached table for this data and method, or else a new one, which is then cached."""
    inputs = data.checksum(), scorer.method, to_recipe(design.classifiers), design.seed
    file = cache_home() / "evaluations" / f"{digest(repr(inputs) + code_checksum(evaluation))}.json"
    with suppress(OSError, ValueError):
        return pd.read_json(file, orient="table", precise_float=True)
    # Importing scikit-learn would be the larger part of a run that finds the table.
    from kgsparql.evaluation.evaluator import cross_validate

    table = cross_validate(data, scorer, design).table
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic(file) as draft:
            table.to_json(draft, orient="table", index=False, double_precision=15)
    return table
