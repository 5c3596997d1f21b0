"""Many diseases against many drugs: in parts, on all cores or a cluster, and resumable."""

import os
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kgsparql import ranking
from kgsparql.files import atomic, cache_home, digest
from kgsparql.graph.neighbourhoods import Neighbourhoods
from kgsparql.progress import bar, log
from kgsparql.ranking import cluster, unmapped
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.known import Statuses
from kgsparql.ranking.model_cache import code_checksum
from kgsparql.ranking.planning import Plan
from kgsparql.ranking.question import Question
from kgsparql.ranking.scoring import Grids, Job
from kgsparql.ranking.shortlist import Shortlist
from kgsparql.ranking.signatures import with_directions

# Parts under way at once, which is what bounds the memory.
_LOCAL_PARTS = min(os.cpu_count() or 1, 8)
_CLUSTER_PARTS = 32


class Screen:
    """Iterate to get the ranking table in parts. ``unmapped`` and ``failures`` are a ranking's.

    Finished parts stay in the cache until the last one is delivered, so an interrupted screen
    goes on where it stopped.
    """

    def __init__(
        self, plan: Plan, question: Question, model: str, executor: Executor | None
    ) -> None:
        self.unmapped, self.failures = unmapped.table(plan.unmapped), tuple(question.failures)
        self._plan, self._executor = plan, executor
        # A table has no place for what a ranking would say of its gene lists.
        for signature in {s.iri: s for s in plan.signatures.values()}.values():
            verdict = [signature.comparison.summary] if signature.comparison else []
            log.info("%s: %s", signature.name, " ".join([*signature.notes, *verdict]))
        job, options = plan.job, question.request.options
        inputs = (
            model,
            code_checksum(ranking),
            plan.pool.subgraph.checksum(),
            job.subgraph.checksum(),
        )
        choices = job.drugs, job.diseases, job.known, job.by_drug, job.ceilings, question.explained
        kept = plan.pool.drugs, replace(options, candidates=None, block=())
        self._folder = cache_home() / "screens" / digest(repr((inputs, choices, kept)))

    def __iter__(self) -> Iterator[pd.DataFrame]:
        job = self._plan.job
        waiting = deque(enumerate([job.diseases] if job.by_drug else job.batches()))
        if done := len(list(self._folder.glob("[0-9]*.npz"))):
            log.info("Resuming: %d of %d parts are done.", done, len(waiting))
        with ExitStack() as stack:
            executor = self._executor or stack.enter_context(ThreadPoolExecutor(_LOCAL_PARTS))
            submit = self._submitter(executor)
            progress = stack.enter_context(bar("Ranking", len(waiting), "part"))
            running: deque[tuple[Path, pd.DataFrame | Future[pd.DataFrame]]] = deque()
            while waiting or running:
                while waiting and len(running) < (
                    _CLUSTER_PARTS if self._executor else _LOCAL_PARTS
                ):
                    number, diseases = waiting.popleft()
                    file = self._folder / f"{number}.npz"
                    kept = _read(file)
                    running.append((file, submit(diseases) if kept is None else kept))
                file, part = running.popleft()
                if isinstance(part, Future):
                    part = part.result()
                    _keep(file, part)
                yield with_directions(part, self._plan.signatures, self._plan.shortlist.drugs)
                progress.update()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _submitter(
        self, executor: Executor
    ) -> Callable[[Sequence[Candidate]], Future[pd.DataFrame]]:
        """A worker gets neighbourhoods, never the graph, and only those that it needs."""
        job = self._plan.job
        common = job.part([]), self._plan.shortlist
        if isinstance(executor, cluster.Cluster):
            common = executor.shared(common)

        def submit(diseases: Sequence[Candidate]) -> Future[pd.DataFrame]:
            part = job.part(diseases)
            return executor.submit(_table, common, part.subgraph, diseases, part.known)

        return submit


def _table(
    common: tuple[Job, Shortlist],
    subgraph: Neighbourhoods,
    diseases: Sequence[Candidate],
    known: Statuses,
) -> pd.DataFrame:
    job, shortlist = common
    job = replace(job, subgraph=subgraph, diseases=diseases, known=known)
    grids = Grids.stacked([job.part(diseases).grids() for diseases in job.batches()])
    return shortlist.kept(job.rows(grids))


def _keep(file: Path, table: pd.DataFrame) -> None:
    arrays: dict[str, np.ndarray[tuple[int, ...], np.dtype[np.generic]]] = {}
    for name in table.columns:
        codes, values = pd.factorize(table[name], use_na_sentinel=False)
        is_text = not pd.api.types.is_numeric_dtype(values)
        plain = values.to_numpy(dtype=str) if is_text else values.to_numpy(float, na_value=np.nan)
        arrays |= {f"{name} {values.dtype}": codes.astype(np.int32), name: plain}
    # Without room for it the screen merely can't resume.
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with atomic(file) as draft:
            np.savez(draft, allow_pickle=False, **arrays)


def _read(file: Path) -> pd.DataFrame | None:
    damage = (OSError, EOFError, zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError)
    with suppress(*damage), np.load(file, allow_pickle=False) as arrays:
        columns = {}
        for key in [key for key in arrays if " " in key]:
            name, kind = key.split()
            columns[name] = pd.Series(arrays[name]).astype(kind).array[arrays[key]]
        return pd.DataFrame(columns)
    return None
