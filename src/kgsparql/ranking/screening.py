"""Many diseases against many drugs: in parts, on all cores or a cluster, and resumable."""

import os
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from kgsparql.concepts.mention import Mention
from kgsparql.errors import KgsparqlError, UsageError
from kgsparql.files import atomic, cache_home
from kgsparql.graph.cache import digest
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.methods.model import Model
from kgsparql.progress import bar, log
from kgsparql.ranking.candidates import Candidate
from kgsparql.ranking.model_cache import code_checksum
from kgsparql.ranking.ranker import DEFAULTS, Options, prepare
from kgsparql.ranking.scoring import Job

# Parts under way at once, which is what bounds the memory.
_LOCAL_PARTS = min(os.cpu_count() or 1, 8)
_CLUSTER_PARTS = 32


class Screen:
    """Iterate to get the ranking table in parts. ``unmapped`` lists what the graph lacks.

    Finished parts stay in the cache until the last one is delivered, so an interrupted screen
    goes on where it stopped.
    """

    def __init__(
        self, job: Job, unmapped: pd.DataFrame, name: str, executor: Executor | None
    ) -> None:
        self.unmapped = unmapped
        self._job = job
        self._folder = cache_home() / "screens" / name
        self._executor = executor

    def __iter__(self) -> Iterator[pd.DataFrame]:
        waiting = deque(enumerate(self._job.chunks()))
        if done := len(list(self._folder.glob("[0-9]*.npz"))):
            log.info("Resuming: %d of %d parts are done.", done, len(waiting))
        with ExitStack() as stack:
            executor = self._executor or stack.enter_context(ThreadPoolExecutor(_LOCAL_PARTS))
            progress = stack.enter_context(bar("Ranking", len(waiting), "part"))
            running: deque[tuple[Path, pd.DataFrame | Future[pd.DataFrame]]] = deque()
            while waiting or running:
                while waiting and len(running) < (
                    _CLUSTER_PARTS if self._executor else _LOCAL_PARTS
                ):
                    number, diseases = waiting.popleft()
                    file = self._folder / f"{number}.npz"
                    kept = _read(file)
                    running.append(
                        (file, self._submit(executor, diseases) if kept is None else kept)
                    )
                file, part = running.popleft()
                if isinstance(part, Future):
                    part = part.result()
                    _keep(file, part)
                yield part
                progress.update()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _submit(self, executor: Executor, diseases: Sequence[Candidate]) -> Future[pd.DataFrame]:
        # A worker gets neighbourhoods, never the graph, and only those that it needs.
        needed = [item.iri for item in (*self._job.drugs, *diseases)]
        job = replace(self._job, subgraph=self._job.subgraph.around(needed), diseases=diseases)
        return executor.submit(job.rows, diseases)


def screen(
    graph: KnowledgeGraph,
    diseases: Iterable[str | Mention],
    model: Model,
    options: Options = DEFAULTS,
    *,
    by_drug: bool = False,
    executor: Executor | None = None,
) -> Screen:
    """The table that ``rank`` would give, without evidence, and never all in memory at once.

    With ``by_drug``, it ranks the diseases for each candidate instead.
    """
    job, unmapped = prepare(graph, diseases, model, options)
    job = replace(job, by_drug=by_drug)
    inputs = (model.checksum, code_checksum(), job.subgraph.checksum(), job.drugs, job.diseases)
    choices = (job.known, job.top, job.new_only, job.by_drug)
    return Screen(job, unmapped, digest(repr((inputs, choices))), executor)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler, which need the same version of kgsparql."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("--scheduler needs Dask: run `pip install distributed`.") from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KgsparqlError(
            f"No Dask scheduler answers at {address}. Check the address that `dask scheduler` "
            f"printed. ({error})"
        ) from error
    with client:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet. Waiting for one.")
        yield client.get_executor(pure=False)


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
