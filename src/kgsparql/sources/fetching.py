"""Download the catalogue's datasets, and build the graphs among them in a store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kgsparql import progress
from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, data_home
from kgsparql.graph.source_list import Source
from kgsparql.sources.catalogue.downloads import download
from kgsparql.sources.catalogue.entries import Entry, entries
from kgsparql.sources.catalogue.joining import join
from kgsparql.sources.catalogue.paper import copy_download, write_paper
from kgsparql.sources.changes import Upload, changing, source_iri
from kgsparql.sources.facts import Fact, Facts
from kgsparql.sources.loading import put, store_path

DATASETS = ("open-graph", "treatments", "repodb", "paper")
_GRAPHS = DATASETS[:2]
_RULES = "open-graph-rules"


@dataclass(frozen=True)
class Fetched:
    """The sources that ``fetch`` put in the store, and the files that it wrote."""

    sources: tuple[Source, ...]
    files: tuple[Path, ...]


def fetch(
    names: str | Iterable[str], store: StrPath | None = None, *, commercial: bool = False
) -> Fetched:
    """Fetch datasets, in place of their earlier versions.

    With ``commercial``, only sources whose licences allow commercial use remain.
    """
    wanted = {names} if isinstance(names, str) else set(names)
    if not wanted or not wanted <= set(DATASETS):
        raise UsageError(f"Name one or more of the datasets {', '.join(DATASETS)}.")
    if commercial and (barred := wanted & {"treatments", "paper"}):
        raise UsageError(f"No licence allows commercial use of {min(barred)}. Leave it out.")
    files = []
    if "repodb" in wanted:
        progress.log.info("repoDB: Brown and Patel 2017, CC BY 4.0.")
        files.append(copy_download("repodb", data_home() / "repodb.csv"))
    if "paper" in wanted:
        progress.log.info("The paper's tables: Malas et al. 2019, who state no licence.")
        files += write_paper(data_home() / "paper")
    graphs = [name for name in _GRAPHS if name in wanted]
    sources = _build(graphs, store_path(store), commercial) if graphs else []
    return Fetched(tuple(sources), tuple(files))


def _build(datasets: Sequence[str], folder: Path, commercial: bool) -> list[Source]:
    chosen = {d: [e for e in entries(d) if e.commercial or not commercial] for d in datasets}
    names = {entry.name for group in chosen.values() for entry in group} | {_RULES}
    barred = {e.name for d in _GRAPHS for e in entries(d) if commercial and not e.commercial}
    with changing(folder) as change:
        fetched = {name for name, source in change.sources.items() if source.licence}
        if taken := names & set(change.sources) - fetched:
            raise InputError(
                f"The store has a source of your own named {min(taken)}, which this would "
                "replace. Remove it and load it under another name, or fetch into another store."
            )
        uploads = [new for group in chosen.values() for new in _uploads(group)]
        return put(change, uploads, remove=barred & fetched)


def _uploads(group: Sequence[Entry]) -> Iterator[Upload]:
    files = {r.file: download(r.file).retrieve() for entry in group for r in entry.recipes}
    facts: dict[str, list[Fact]] = {}
    with progress.bar("Reading the sources", len(group), " sources") as bar:
        for entry in group:
            read = (fact for recipe in entry.recipes for fact in recipe.read(files[recipe.file]))
            facts[entry.name] = list(dict.fromkeys(read))
            bar.update()
    joined, added = join(facts)
    for entry in group:
        used = dict.fromkeys(recipe.file for recipe in entry.recipes)
        source = _source(entry.name, entry.licence, entry.citation, used)
        yield Upload(source, [Facts(joined[entry.name])])
    if group[0].dataset == "open-graph":
        citation = (
            "Types, initials, parents by name and names of predicates, assigned by kgsparql's rules"
        )
        source = _source(_RULES, "those of the other sources", citation, files)
        yield Upload(source, [Facts(added)])


def _source(name: str, licence: str, citation: str, files: Iterable[str]) -> Source:
    downloads = sorted(map(download, files), key=lambda file: file.url)
    return Source(
        source_iri(name),
        name,
        licence=licence,
        citation=citation,
        origins=tuple(file.url for file in downloads),
        checksums=tuple(file.sha256 for file in downloads),
    )
