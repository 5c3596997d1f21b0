"""Cross-validate methods beside the baselines."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from kgsparql import tables
from kgsparql.errors import InputError, UsageError
from kgsparql.evaluation import baselines, dataset
from kgsparql.evaluation.contenders import Classifier, Contender, Method
from kgsparql.evaluation.dataset import Dataset
from kgsparql.evaluation.design import Design
from kgsparql.evaluation.folds import SAMPLED_DRUGS
from kgsparql.evaluation.held_out import HeldOut, Trial, run_trials
from kgsparql.evaluation.plan import Split, plan
from kgsparql.evaluation.results import BASELINES, Evaluation, split_label
from kgsparql.evaluation.tidy import tidy
from kgsparql.evaluation.verdict import main_model, verdict
from kgsparql.files import data_home
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods import classifiers
from kgsparql.methods.learner import Learner
from kgsparql.progress import log

DEFAULTS = Design()
# Chance looks the same with any number of trees, and trees grown on noise are the slowest.
_SHUFFLED_TREES = 5
_PREDICTIONS = [
    "split",
    "model",
    "repeat",
    "fold",
    "drug",
    "disease",
    "approved",
    "status",
    "score",
    "probability",
    "outcome",
    "confidence",
    "rank",
]


def evaluate(
    graph: KnowledgeGraph, reference: tables.Source | None = None, design: Design = DEFAULTS
) -> Evaluation:
    """How a method does on held-out pairs of a reference set. By default, on unseen diseases."""
    learner = design.learner()
    data = dataset.from_graph(graph, reference, design, learner.scorer)
    return replace(
        cross_validate(data, learner, design), graph=graph.title, sources=graph.sources()
    )


def evaluate_untreated(
    graph: KnowledgeGraph, reference: tables.Source | None = None, **changes: Any
) -> Evaluation:
    """The test on orphan designations that ``fetch`` saved, with repoDB's drugs as candidates.

    ``changes`` are fields of :class:`Design`, such as ``method="precedent"``.
    """
    files: dict[str, Any] = {
        "test": data_home() / "untreated.csv",
        "candidates": data_home() / "repodb.csv",
    }
    for name, file in files.items():
        if name not in changes and not file.exists():
            raise InputError(f"There is no {file}. Run `kgsparql fetch`.")
    return evaluate(graph, reference, Design(**files | changes))


def evaluate_features(features: tables.Source, design: Design = DEFAULTS) -> Evaluation:
    """The same for the paper's method on a feature table, which has no pool to rank."""
    learner = design.learner(from_table=True)
    if design.stops != "all":
        raise UsageError("`stops=` needs a graph in place of `features=`.")
    return cross_validate(dataset.from_table(features, design), learner, design)


def evaluate_paper(features: tables.Source | None = None, **changes: Any) -> Evaluation:
    """The paper's own analysis, by default of the table that ``fetch paper`` saved.

    ``changes`` are fields of :class:`Design`, such as ``repeats=1``.
    """
    folder = data_home() / "paper"
    published: dict[str, Any] = {"classifiers": classifiers.NAMES, "splits": ["pair"], "folds": 10}
    published["repeats"] = 1 if changes.get("fold_column") else 10
    if features is None:
        features = folder / "features.csv"
        if not features.exists():
            raise InputError(f"The authors' table isn't at {features}. Run `kgsparql fetch paper`.")
        if "cancers" not in changes:
            published["non_cancers"] = folder / "non-cancers.txt"
    return evaluate_features(features, Design(**published | changes))


def cross_validate(data: Dataset, learner: Learner, design: Design) -> Evaluation:
    """Try a method and the baselines on every split of the design."""
    notes = list(data.notes)
    contenders = _contenders(data, learner, design)
    splits = plan(data.pairs, design, drugs=data.pool, notes=notes)
    main = main_model(contenders)
    trials = [
        Trial(split.name, model, contender, fold, split.pool, split.per)
        for split in splits
        for model, contender in contenders.items()
        if _competes(model, main, split)
        for fold in split.folds
    ]
    log.info("Evaluating on %s.", ", ".join(split_label(split.name) for split in splits))
    results = run_trials(data.pairs, trials, jobs=design.jobs)

    held_out = pd.concat([result.pairs for result in results], ignore_index=True)
    table = pd.concat(
        [
            tidy(
                held_out[held_out["split"] == split.name],
                split,
                recall_at=_telling(design.recall_at, split),
                seed=design.seed,
            )
            for split in splits
        ],
        ignore_index=True,
    )
    for end in ("drug", "disease") if data.shown else ():
        held_out[end] = held_out[end].map(data.shown)
    first = [r for t, r in zip(trials, results, strict=True) if t.split == splits[0].name]
    return Evaluation(
        table=table,
        summary=data.summary(),
        predictions=held_out.filter(_PREDICTIONS),
        importance=_importance(first),
        verdicts={split.name: verdict(table, split.name) for split in splits},
        protocol=(*notes, *_protocol(design, splits, table)),
        method=learner.scorer.method,
        reference=data.name,
    )


def _competes(model: str, main: str, split: Split) -> bool:
    if model not in BASELINES:
        return model == main or ":" not in split.name  # the paper's subsets have one classifier
    # What a baseline knows of the drug alone gives all of its diseases one score.
    if split.per == "drug":
        return model in ("disease-popularity", "diffusion", "degree")
    return model != "disease-popularity"


def _contenders(data: Dataset, learner: Learner, design: Design) -> dict[str, Contender]:
    found: dict[str, Contender]
    if data.subgraph is None or learner.classifier is not None:
        found = {
            name: Classifier(replace(learner, classifier=classifier), data.features, data.subgraph)
            for name, classifier in _named(design.classifiers or [learner.classifier]).items()
        }
        forest = RandomForestClassifier(_SHUFFLED_TREES, random_state=design.seed)
        control = Classifier(replace(learner, classifier=forest), data.features, data.subgraph)
        shuffled = baselines.Shuffled(control, design.seed)
    else:
        found = {learner.scorer.method: Method(learner, data.subgraph)}
        drugs = sorted(set(data.pairs["drug"][~data.pairs["in_test_set"]]))
        # The score also counts paths without any learning, which no shuffle can undo.
        learnt = Method(learner, data.subgraph, part="relevance")
        shuffled = baselines.Shuffled(learnt, design.seed, drugs)
    found["approval-rate"] = baselines.approval_rate
    found["approval-count"] = baselines.approval_count
    if "Trial" in learner.scorer.statuses or design.test is not None:
        found["drug-popularity"] = partial(baselines.popularity, "drug")
    found["disease-popularity"] = partial(baselines.popularity, "disease")
    if data.subgraph and data.subgraph.background and len(data.subgraph.background.edges):
        found["diffusion"] = baselines.Diffusion(data.subgraph)
    found["degree"] = baselines.Degree(data.degrees, fitted=False)
    if (data.pairs["status"] == "Terminated").any():
        found["degree-fitted"] = baselines.Degree(data.degrees, fitted=True)
    if design.shuffled:
        found["shuffled-labels"] = shuffled
    return found


def _named(chosen: Sequence[Any]) -> dict[str, Any]:
    named = {" ".join(str(classifier).split()): classifier for classifier in chosen}
    for name, classifier in named.items():
        if isinstance(classifier, str):
            classifiers.make(name, 0)  # A wrong name is refused before the others are trained.
        elif not hasattr(classifier, "predict_proba"):
            raise UsageError(f"{name} has no predict_proba. Wrap it in CalibratedClassifierCV.")
    return named


def _telling(recall_at: Sequence[int], split: Split) -> list[int]:
    """Past half the pool, drugs that all tie would count as found."""
    return sorted({k for k in recall_at if 2 * k <= len(split.pool)})


def _importance(results: Sequence[HeldOut]) -> pd.DataFrame:
    folds = pd.DataFrame([r.importance for r in results if r.importance is not None])
    table = pd.DataFrame({"feature": folds.columns, "mean": folds.mean(), "sd": folds.std()})
    return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def _protocol(design: Design, splits: Sequence[Split], table: pd.DataFrame) -> list[str]:
    lines = []
    if {split.name for split in splits} - {"test", "indication"}:
        repeats = f", {design.repeats} times over" if design.repeats > 1 else ""
        folds = f"the column {design.fold_column!r}" if design.fold_column else ""
        folds = f"The folds of {folds}" if folds else f"{design.folds} stratified folds{repeats}"
        lines.append(f"{folds}, with seed {design.seed}. ± is the deviation between folds.")
    for per, pool in {split.per: len(split.pool) for split in splits if split.pool}.items():
        if per == "drug":
            lines.append(
                f"Up to {SAMPLED_DRUGS} drugs each had a fifth of their approved or tried diseases "
                f"held out. Recall, MRR and their intervals are over those drugs, for each of "
                f"which the {pool:,} diseases of the reference were ranked."
            )
        else:
            lines.append(f"Recall and MRR rank {pool:,} drugs for each disease.")
        if large := [f"recall@{k}" for k in design.recall_at if 2 * k > pool]:
            lines.append(f"That is too few for {' or '.join(large)}; ask for a lower cut-off.")
    coverage = table[table["metric"] == "coverage"]
    if len(coverage):
        lines.append(
            f"{coverage['model'].iloc[0]} scored {coverage['mean'].iloc[0]:.1%} of the held-out "
            "pairs. The others come last, and count as not approved."
        )
    units = " or ".join(sorted({f"{split.per}s" for split in splits}))
    lines.append(
        f"Intervals and verdicts rest on a 95% bootstrap over {units}. A figure with fewer than "
        f"ten {units} behind it has no interval, and is not judged."
    )
    return lines
