"""A quick evaluation that travels with a model."""

from dataclasses import replace

import pandas as pd

from kgsparql import evaluation, tables
from kgsparql.errors import InputError
from kgsparql.evaluation import dataset
from kgsparql.evaluation.design import Design
from kgsparql.files import FileCache
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.classifiers import NAMES
from kgsparql.methods.model import Model
from kgsparql.methods.recipes import to_recipe
from kgsparql.progress import log
from kgsparql.ranking.model_cache import code_checksum
from kgsparql.ranking.training import DEFAULTS, Settings

FOLDS = 3
_TABLES = FileCache("evaluations", ".json", keep=32)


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
    if model.evaluation is not None or getattr(model.scorer, "self_evaluating", False):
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
            data = dataset.from_graph(graph, reference, design, type(model.scorer))
        elif reference is not None:
            data = dataset.from_table(reference, design)
        else:
            return model
        return replace(model, evaluation=_figures(data, design))
    except InputError as error:
        log.warning("The model could not be tried on unseen diseases. %s", error)
        return model


def _figures(data: dataset.Dataset, design: Design) -> pd.DataFrame:
    """The cached table for this data and method, or else a new one, which is then cached."""
    inputs = data.checksum(), design.method, to_recipe(design.classifiers), design.seed
    key = repr(inputs) + code_checksum(evaluation)
    kept = _TABLES.get(key, lambda file: pd.read_json(file, orient="table", precise_float=True))
    if kept is not None:
        return kept
    # Importing scikit-learn would be the larger part of a run that finds the table.
    from kgsparql.evaluation.evaluator import cross_validate

    table = cross_validate(data, design.learner(), design).table
    _TABLES.put(key, lambda f: table.to_json(f, orient="table", index=False, double_precision=15))
    return table
