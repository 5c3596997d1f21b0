"""Load files into a store, list its sources, and remove them."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyoxigraph as ox

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, data_home, sha256
from kgsparql.graph import store_folder
from kgsparql.graph.source_list import Source
from kgsparql.sources.changes import Change, Upload, changing, held_sources, source_iri
from kgsparql.sources.formats import recognise, uncompressed

Files = StrPath | Iterable[StrPath]


def store_path(store: StrPath | None) -> Path:
    """The folder of a store; without one, that of the default store."""
    return data_home() / "store" if store is None else Path(store)


def load(
    files: Files,
    store: StrPath | None = None,
    *,
    source: str | None = None,
    skip_invalid: bool = False,
) -> list[Source]:
    """Load each file as a source, or all as the one named ``source``, replacing earlier versions.

    If anything fails, the store stays as it was.
    """
    paths = _paths(files)
    if source is not None and not source.strip():
        raise UsageError("A source's name can't be empty.")
    groups = {source.strip(): paths} if source else {n: [p] for n, p in _names(paths).items()}
    uploads = [_upload(name, group, skip_invalid) for name, group in groups.items()]
    with changing(store_path(store)) as change:
        if source is None:
            uploads = [_as_known(upload, change.sources) for upload in uploads]
        return put(change, uploads)


def load_into(store: ox.Store, files: Files) -> None:
    """Add files to a store in memory, each in the graph that ``load`` would give it."""
    for name, path in _names(_paths(files)).items():
        recognise(path).add_to(store, ox.NamedNode(source_iri(name)))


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
    while sharer := _next_sharer(change.sources, names):
        sharers.append(_read_again(sharer))
        names.add(sharer.name)
    change.remove(names)
    for upload in sharers:
        change.add(upload)
    return [change.add(upload) for upload in uploads]


def _next_sharer(sources: dict[str, Source], names: set[str]) -> Source | None:
    graphs = {graph for name in names for graph in sources[name].graphs}
    others = (source for name, source in sources.items() if name not in names)
    return next((source for source in others if not graphs.isdisjoint(source.graphs)), None)


def _read_again(source: Source) -> Upload:
    paths = [Path(unquote(urlsplit(origin).path)) for origin in source.origins]
    if not paths or tuple(sha256(path) for path in paths if path.is_file()) != source.checksums:
        raise InputError(
            f"This would also empty a graph shared with the source {source.name}, whose files "
            "are no longer as they were loaded. Load or remove both sources in one command."
        )
    return Upload(source, [recognise(path, skip_invalid=True) for path in paths])


def _paths(files: Files) -> list[Path]:
    given = [files] if not isinstance(files, Iterable) or isinstance(files, str) else files
    paths = {Path(file).resolve(): Path(file) for file in given}
    if not paths:
        raise UsageError("Name at least one file to load.")
    return list(paths.values())


def _names(paths: Sequence[Path]) -> dict[str, Path]:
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
        raise UsageError("Two of these files would get one name. Load them with --source.")
    return names


def _upload(name: str, paths: Sequence[Path], skip_invalid: bool) -> Upload:
    contents = [recognise(path, skip_invalid=skip_invalid) for path in paths]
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
                f"Load them all again with --source {old.name}."
            )
    if new.name in held and held[new.name].checksums != new.checksums:
        raise InputError(
            f"The store has a source named {new.name} from another file, "
            f"{', '.join(held[new.name].origins)}. Pass --source {new.name} to replace it, "
            "or --source with a new name to keep both."
        )
    return upload
