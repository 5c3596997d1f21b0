"""Download the catalogue's datasets, build the graphs in a store, and write the tables."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kgsparql import progress
from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, atomic, data_home
from kgsparql.graph.source_list import Source
from kgsparql.sources.catalogue import drugs
from kgsparql.sources.catalogue.downloads import download
from kgsparql.sources.catalogue.entries import Entry, entries
from kgsparql.sources.catalogue.indications import Indications
from kgsparql.sources.catalogue.joining import Joined, join
from kgsparql.sources.catalogue.paper import copy_download, write_paper
from kgsparql.sources.catalogue.reading import Reader, files_of
from kgsparql.sources.catalogue.storing import Triples
from kgsparql.sources.changes import Change, Upload, changing, source_iri
from kgsparql.sources.facts import Fact
from kgsparql.sources.loading import put, store_path

DEFAULT = ("open-graph", "reference", "designations", "repodb")
DATASETS = (*DEFAULT, "treatments", "paper")
_GRAPHS = ("open-graph", "treatments")
_TABLES = ("reference", "designations")
_RULES = "open-graph-rules"
# An earlier version fetched it. Beside STRING, it makes rankings worse.
_RETIRED = "protein-interactions"


@dataclass(frozen=True)
class Fetched:
    """The sources that ``fetch`` put in the store, and the files that it wrote."""

    sources: tuple[Source, ...]
    files: tuple[Path, ...]


def fetch(
    names: str | Iterable[str] = DEFAULT,
    store: StrPath | None = None,
    *,
    commercial: bool = False,
    without: str | Iterable[str] = (),
) -> Fetched:
    """Fetch datasets, in place of their earlier versions.

    With ``commercial``, only sources whose licences allow commercial use remain. ``without``
    names other sources to leave out. If anything fails, the store stays as it was.
    """
    wanted = {names} if isinstance(names, str) else set(names)
    if not wanted or not wanted <= set(DATASETS):
        raise UsageError(f"Name one or more of the datasets {', '.join(DATASETS)}.")
    if commercial and (barred := wanted & {"treatments", "paper"}):
        raise UsageError(f"No licence allows commercial use of {min(barred)}. Leave it out.")
    left_out = _left_out({without} if isinstance(without, str) else set(without), commercial)
    # The tables are written in the open graph's identifiers.
    needed = wanted | ({"open-graph"} if wanted & set(_TABLES) else set())
    chosen = {d: [e for e in entries(d) if e.name not in left_out] for d in DATASETS if d in needed}
    build = _Build({dataset: group for dataset, group in chosen.items() if group})
    files, sources = [], []
    tables = dict(build.tables())
    if "repodb" in wanted - left_out:
        if "reference" not in wanted:
            progress.log.info("repoDB (Brown and Patel 2017): CC BY 4.0.")
        files.append(copy_download("repodb", data_home() / "repodb.csv"))
    if "paper" in wanted:
        progress.log.info("The paper's tables: Malas et al. 2019, who state no licence.")
        files += write_paper(data_home() / "paper")
    if graphs := [name for name in _GRAPHS if name in wanted]:
        with changing(store_path(store)) as change:
            outdated = _outdated(change, graphs, build, left_out)
            uploads = [upload for name in graphs for upload in build.uploads(name)]
            sources = put(change, uploads, remove=outdated)
    files += [_write(table, data_home() / name) for name, table in tables.items()]
    return Fetched(tuple(sources), tuple(files))


def _left_out(without: set[str], commercial: bool) -> set[str]:
    catalogue = [entry for dataset in DATASETS for entry in entries(dataset)]
    if unknown := without - {entry.name for entry in catalogue}:
        names = ", ".join(sorted(entry.name for entry in catalogue))
        raise UsageError(f"There is no source named {min(unknown)}. The sources are {names}.")
    return without | {entry.name for entry in catalogue if commercial and not entry.commercial}


def _outdated(
    change: Change, graphs: Collection[str], build: "_Build", left_out: set[str]
) -> set[str]:
    """The fetched sources that must go. Those of the user's own must not be in the way."""
    fetched = {name for name, source in change.sources.items() if source.licence}
    names = {entry.name for name in graphs for entry in build.chosen.get(name, ())} | {_RULES}
    if taken := names & set(change.sources) - fetched:
        raise InputError(
            f"The store has a source of your own named {min(taken)}, which this would "
            "replace. Remove it and load it under another name, or fetch into another store."
        )
    return (left_out | {_RETIRED} if "open-graph" in graphs else left_out) & fetched


class _Build:
    """The chosen sources of each dataset, downloaded. A graph is joined when first needed."""

    def __init__(self, chosen: Mapping[str, Sequence[Entry]]) -> None:
        self.chosen = chosen
        users: dict[str, list[str]] = {}
        for dataset, group in chosen.items():
            for entry in group:
                for file in dict.fromkeys([*files_of(entry), *drugs.FILES * (dataset in _TABLES)]):
                    users.setdefault(file, []).append(entry.name)
        self._reader = Reader({file: _retrieve(file, names) for file, names in users.items()})
        self._joined: dict[str, Joined] = {}

    def uploads(self, dataset: str) -> Iterator[Upload]:
        """A graph's sources, but for those that have nothing left to say."""
        if not (group := self.chosen.get(dataset)):
            return
        graph = self._graph(dataset)
        for entry in group:
            if facts := graph.sources[entry.name]:
                yield _upload(entry, [recipe.file for recipe in entry.recipes], facts)
        if dataset == "open-graph":
            citation = "Types, initials and parents by name, assigned by kgsparql's rules"
            rules = Entry(_RULES, dataset, "those of the other sources", citation, "", ())
            yield _upload(rules, [file for entry in group for file in files_of(entry)], graph.added)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """The tables of pairs, by the names of their files."""
        if not (group := [entry for name in _TABLES for entry in self.chosen.get(name, ())]):
            return
        for entry in group:
            progress.log.info(f"{entry.citation}: {entry.licence}.")
        indications = Indications(self._reader, self._graph("open-graph"))
        if "reference" in self.chosen:
            yield "reference.csv", indications.reference([entry.name for entry in group])
        if "designations" in self.chosen:
            designations = indications.designations()
            yield "designations.csv", designations
            yield "untreated.csv", indications.untreated(designations)

    def _graph(self, dataset: str) -> Joined:
        if dataset not in self._joined:
            group, facts = self.chosen.get(dataset, ()), {}
            with progress.bar("Reading the sources", len(group), " sources") as bar:
                for entry in group:
                    facts[entry.name] = self._reader.facts(entry)
                    bar.update()
            self._joined[dataset] = join(facts, keep_nameless=dataset != "open-graph")
        return self._joined[dataset]


def _retrieve(file: str, users: Sequence[str]) -> Path:
    try:
        return download(file).retrieve()
    except InputError as error:
        remedy = f'To go on without this file, pass `without="{",".join(users)}"`.'
        raise InputError(f"{error} Nothing was changed. {remedy}") from None


def _upload(entry: Entry, files: Iterable[str], facts: Sequence[Fact]) -> Upload:
    downloads = sorted(map(download, set(files)), key=lambda file: file.url)
    source = Source(
        source_iri(entry.name),
        entry.name,
        licence=entry.licence,
        citation=entry.citation,
        released=entry.released,
        origins=tuple(file.url for file in downloads),
        checksums=tuple(file.sha256 for file in downloads),
    )
    return Upload(source, [Triples(facts)])


def _write(table: pd.DataFrame, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as draft:
        table.to_csv(draft, index=False)
    return path
