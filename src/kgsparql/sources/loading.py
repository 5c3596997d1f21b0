"""Load files into a store, list its sources, and remove them."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Unpack
from urllib.parse import unquote, urlsplit

import pyoxigraph as ox

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, data_home, sha256
from kgsparql.graph import store_folder
from kgsparql.graph.source_list import RECORDS, Source, graph_text
from kgsparql.progress import log
from kgsparql.sources.changes import (
    Change,
    Upload,
    changing,
    evidence_parts,
    held_sources,
    source_iri,
)
from kgsparql.sources.formats import recognise, uncompressed
from kgsparql.sources.joins import JOINS, Joins
from kgsparql.sources.options import ReadOptions
from kgsparql.sources.rdf import RdfFile
from kgsparql.tables import TableFile

Files = StrPath | Iterable[StrPath]


def store_path(store: StrPath | None) -> Path:
    """The folder of a store; without one, that of the default store."""
    return data_home() / "store" if store is None else Path(store)


def load(
    files: Files,
    store: StrPath | None = None,
    *,
    source: str | None = None,
    **options: Unpack[ReadOptions],
) -> list[Source]:
    """Load each file as a source, or all as the one named ``source``, replacing earlier versions.

    Their concepts join those that the store has. If anything fails, the store stays as it was.
    """
    paths = _paths(files)
    if source is not None and not source.strip():
        raise UsageError("A source's name can't be empty.")
    groups = {source.strip(): [*paths]} if source else {n: [p] for n, p in _names(paths).items()}
    uploads = [
        _upload(name, {path: paths[path] | options for path in group})
        for name, group in groups.items()
    ]
    with changing(store_path(store)) as change:
        before = dict(change.sources)
        if source is None:
            uploads = [_as_known(upload, before) for upload in uploads]
        loaded = put(change, uploads)
    for new in loaded:
        if new.name in before:
            _report_replaced(before[new.name], new)
    return loaded


def _report_replaced(old: Source, new: Source) -> None:
    files = ", ".join(_origin(origin).name for origin in old.origins) or old.iri
    log.log(
        logging.WARNING if (new.triples or 0) < (old.triples or 0) else logging.INFO,
        f"Replaced the source {old.name}: its {old.triples or 0:,} triples from {files} gave way "
        f"to {new.triples or 0:,}. To keep both next time, give the new one a name with `source=`.",
    )


def load_into(
    store: ox.Store,
    files: Files,
    *,
    beside: Iterable[ox.Store] = (),
    **options: Unpack[ReadOptions],
) -> None:
    """Add files to a store in memory, each in the graph that ``load`` would give it.

    Their concepts join one another's, and those of the stores ``beside``, which stay unchanged.
    """
    paths, added = _paths(files), []
    for name, path in _names(paths).items():
        before = set(store.named_graphs())
        recognise(path, **paths[path] | options).add_to(store, ox.NamedNode(source_iri(name)))
        graphs = map(graph_text, set(store.named_graphs()) - before - {RECORDS, JOINS})
        added.append(Source(source_iri(name), name, origins=(str(path),), graphs=tuple(graphs)))
    parts = evidence_parts(store, added)
    others = [part for other in beside for part in evidence_parts(other, held_sources(other))]
    joins = Joins([*others, *parts])
    if links := list(joins.quads()):
        store.extend(links)
    if len(others) + len(parts) > 1:
        joins.report(parts)


def list_sources(store: StrPath | None = None) -> list[Source]:
    """What a store holds, apart from the runs that were written back to it."""
    folder = store_folder.existing(store_path(store))
    release = store_folder.share(folder)
    try:
        with store_folder.reporting_damage(folder):
            return held_sources(store_folder.read_only(folder))
    finally:
        release()


def remove_sources(names: str | Iterable[str], store: StrPath | None = None) -> None:
    """Take sources out of a store."""
    wanted = {names} if isinstance(names, str) else set(names)
    with changing(store_folder.existing(store_path(store))) as change:
        if unknown := wanted - set(change.sources):
            raise InputError(
                f"The store has no source named {min(unknown)}. `kgsparql sources` lists them."
            )
        put(change, [], remove=wanted)


def put(change: Change, uploads: Sequence[Upload], *, remove: Collection[str] = ()) -> list[Source]:
    """Add sources in place of their earlier versions, and remove others."""
    names = {*remove, *(upload.source.name for upload in uploads)} & set(change.sources)
    # A graph doesn't know which source gave which triple, so those who share it are read again.
    sharers: list[Upload] = []
    while sharer := _next_sharer(change, names):
        sharers.append(_read_again(sharer))
        names.add(sharer.name)
    change.remove(names)
    for upload in sharers:
        change.add(upload)
    return [change.add(upload) for upload in uploads]


def _next_sharer(change: Change, names: set[str]) -> Source | None:
    graphs = {graph for name in names for graph in change.sources[name].graphs} - change.runs
    others = (source for name, source in change.sources.items() if name not in names)
    return next((source for source in others if not graphs.isdisjoint(source.graphs)), None)


def _origin(address: str) -> Path:
    return Path(unquote(urlsplit(address).path))


def _read_again(source: Source) -> Upload:
    paths = list(map(_origin, source.origins))
    is_same = tuple(sha256(path) for path in paths if path.is_file()) == source.checksums
    contents = [recognise(path, skip_invalid=True) for path in paths] if is_same else []
    # What a table says depends on the options that it was loaded with.
    if not contents or not all(isinstance(content, RdfFile) for content in contents):
        raise InputError(
            f"This would also empty a graph shared with the source {source.name}, whose files "
            "can't be read again as they were loaded. Load or remove both sources in one command."
        )
    return Upload(source, contents)


def _paths(files: Files) -> dict[Path, ReadOptions]:
    """Each file once, with the options that it brings."""
    given = [files] if not isinstance(files, Iterable) or isinstance(files, str) else files
    paths = {Path(file).resolve(): file for file in given}
    if not paths:
        raise UsageError("Name at least one file to load.")
    return {
        Path(file): {"encoding": file.encoding, "sheet": file.sheets}
        if isinstance(file, TableFile)
        else {}
        for file in paths.values()
    }


def _names(paths: Collection[Path]) -> dict[str, Path]:
    """Name each file by its stem, or, among namesakes, by as much of its path as differs."""
    namesakes: dict[str, list[Path]] = {}
    for path in paths:
        namesakes.setdefault(uncompressed(path).stem, []).append(path)
    names: dict[str, Path] = {}
    for stem, group in namesakes.items():
        labels, length = [stem], 0
        while len(set(labels)) < len(group):
            length += 1
            labels = ["/".join(path.resolve().parts[-length:]) for path in group]
        names.update(zip(labels, group, strict=True))
    if len(names) < len(paths):
        raise UsageError("Two of these files would get one name. Load them with `source=`.")
    return names


def _upload(name: str, paths: Mapping[Path, ReadOptions]) -> Upload:
    contents = [recognise(path, **paths[path]) for path in paths]
    origins = tuple(path.resolve().as_uri() for path in paths)
    checksums = tuple(map(sha256, paths))
    return Upload(Source(source_iri(name), name, origins=origins, checksums=checksums), contents)


def _as_known(upload: Upload, held: dict[str, Source]) -> Upload:
    """A file that got no name replaces what it gave before, and nothing else."""
    new = upload.source
    for old in held.values():
        if old.origins == new.origins:
            renamed = Source(old.iri, old.name, origins=new.origins, checksums=new.checksums)
            return Upload(renamed, upload.contents)
        if new.origins[0] in old.origins:
            raise InputError(
                f"{new.origins[0]} is one of several files of the source {old.name}. "
                f'Load them all again with `source="{old.name}"`.'
            )
    if new.name in held and held[new.name].checksums != new.checksums:
        raise InputError(
            f"The store has a source named {new.name} from another file, "
            f'{", ".join(held[new.name].origins)}. Pass `source="{new.name}"` to replace it, '
            "or `source=` with a new name to keep both."
        )
    return upload
