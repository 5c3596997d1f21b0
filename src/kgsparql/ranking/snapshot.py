"""Save what a ranking needs in a store of its own, so that it can be repeated."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from kgsparql import tables
from kgsparql.errors import StoreError, UnknownConceptsError
from kgsparql.files import StrPath, check_folder
from kgsparql.graph import snapshots
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.tap import Tap
from kgsparql.graph.treatments import stated_treatments
from kgsparql.methods.model import Model
from kgsparql.progress import log
from kgsparql.ranking.ranker import Ranker
from kgsparql.ranking.request import Request
from kgsparql.ranking.results import Ranking
from kgsparql.ranking.training import DEFAULTS, Settings
from kgsparql.sources.opening import default_reference, open_store


def snapshot(
    graph: KnowledgeGraph,
    request: Request | str,
    folder: StrPath,
    *,
    model: Model | None = None,
    reference: tables.Source | None = None,
    settings: Settings = DEFAULTS,
) -> Ranking:
    """Rank, and make a new store that gives the same ranking by itself.

    The store keeps the reference set too. It appears only once it has given the same table.
    """
    target = Path(folder).resolve()
    check_folder(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise StoreError(f"{folder} is in use. A snapshot needs a new or empty folder.")
    request = Request([request]) if isinstance(request, str) else request
    tap = Tap(graph)
    with graph.recording(), tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as drafts:
        ranking = Ranker(tap, model, reference=reference, settings=settings).rank(request)
        if ranking.failures:
            raise UnknownConceptsError(
                "\n".join(["No snapshot was taken.", *map(str, ranking.failures)]),
                errors=ranking.failures,
            )
        draft = Path(drafts) / target.name
        tap.save(draft)
        if model is None:
            reference = _keep_reference(graph, reference, snapshots.reference_folder(draft))
        log.info("Ranking again from the snapshot, to check it.")
        with open_store(draft) as saved:
            brief = replace(request, options=replace(request.options, evidence=0))
            again = Ranker(saved, model, reference=reference, settings=settings).rank(brief)
        _compare(ranking.table, again.table)
        draft.replace(target)
    return ranking


def _keep_reference(
    graph: KnowledgeGraph, reference: tables.Source | None, folder: Path
) -> tables.Source:
    """Copy the reference set, and give the copy with the same options for reading it."""
    folder.mkdir()
    source = default_reference(graph) if reference is None else reference
    if source is None or isinstance(source, pd.DataFrame):
        pairs = stated_treatments(graph) if source is None else source
        pairs.to_csv(folder / "reference.csv", index=False)
        return folder / "reference.csv"
    copy = Path(shutil.copyfile(source, folder / Path(source).name))
    return replace(source, path=copy) if isinstance(source, tables.TableFile) else copy


def _compare(first: pd.DataFrame, second: pd.DataFrame) -> None:
    if not first.equals(second):
        differing = [
            name
            for name in first.columns
            if name not in second or not first[name].equals(second[name])
        ]
        raise StoreError(
            f"The snapshot gave another ranking, differing in {', '.join(differing)}, so it was "
            "not kept. If an endpoint changed meanwhile, try again with `refresh=True`."
        )
