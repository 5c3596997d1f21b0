"""The ways to get a graph: from a store, endpoints, files, the packaged example, or all of them."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack
from urllib.parse import urlsplit

import pyoxigraph as ox

from kgsparql import tables
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.errors import StoreError, UsageError
from kgsparql.files import StrPath, bundled, data_home, digest, sha256
from kgsparql.graph.backend import Backend
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.member import Member, Part
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile, shipped_profiles
from kgsparql.graph.snapshots import Contents, Snapshot, reference_folder
from kgsparql.graph.store import DiskStore, MemoryStore
from kgsparql.progress import log
from kgsparql.sources.loading import load_into, store_path
from kgsparql.sources.members_file import Entry, read_members, shipped_members

if TYPE_CHECKING:
    import rdflib

EXAMPLE = "the packaged example (model-written: an illustration, not evidence)"
_EXAMPLE = Entry(Part("example"), files=(bundled("example") / "graph.trig",))


class GraphOptions(TypedDict, total=False):
    """A profile's name or file, a lens table, and whether to ignore cached answers."""

    profile: StrPath | Profile | None
    lens: tables.Source | None
    refresh: bool


def open_store(folder: StrPath | None = None, **options: Unpack[GraphOptions]) -> KnowledgeGraph:
    """Read a store; without a folder, the one that ``fetch`` fills."""
    return open_members(store=folder, **options)


def open_endpoint(
    url: str, *, update_url: str | None = None, **options: Unpack[GraphOptions]
) -> KnowledgeGraph:
    """Query a SPARQL endpoint, given by its URL or by a name that kgsparql knows it by."""
    return open_members(endpoints=[url], update_url=update_url, **options)


def open_example(**options: Unpack[GraphOptions]) -> KnowledgeGraph:
    """The small graph that ships with kgsparql. It comes with a reference set of its own."""
    return open_members(example=True, **options)


def open_graph(
    graph: "StrPath | Iterable[StrPath] | rdflib.Graph", **options: Unpack[GraphOptions]
) -> KnowledgeGraph:
    """Hold files of any format that ``load`` reads, or an rdflib graph or dataset, in memory."""
    if not hasattr(graph, "serialize"):
        return _graph([Entry(Part(), files=_listed(graph))], None, options)
    syntax = "nquads" if getattr(graph, "context_aware", False) else "nt"
    quads, store = graph.serialize(format=syntax, encoding="utf-8"), ox.Store()
    store.bulk_load(quads, ox.RdfFormat.N_QUADS, to_graph=ox.NamedNode(SOURCE + "rdflib"))
    backend = MemoryStore(store, "an rdflib graph", hashlib.sha256(quads).hexdigest())
    profile = load_profile(options.get("profile") or "default")
    return KnowledgeGraph(backend, profile=profile, lens=_lens(options))


def open_members(
    members: StrPath | Iterable[StrPath] = (),
    *,
    store: StrPath | None = None,
    endpoints: str | Iterable[str] = (),
    files: StrPath | Iterable[StrPath] = (),
    example: bool = False,
    update_url: str | None = None,
    write_to: str | None = None,
    **options: Unpack[GraphOptions],
) -> KnowledgeGraph:
    """One graph from a store, endpoints, files, and the members that TOML files name.

    With none of these, it is the default store. ``profile`` serves each member that has none of
    its own. ``write_to`` names the member that takes runs, and ``update_url`` is where it does.
    """
    entries = [_EXAMPLE] if example else []
    entries += [Entry(Part(), store=Path(store))] if store is not None else []
    entries += [Entry(Part(), files=paths)] if (paths := _listed(files)) else []
    entries += _endpoints(list(dict.fromkeys(map(str, _listed(endpoints)))))
    for file in _listed(members):
        listed, named = read_members(file)
        entries, write_to = entries + listed, write_to or named
    if not entries:
        if not store_path(None).exists():
            raise StoreError(
                "No graph was named, and there is no default store yet. Run `kgsparql fetch`, try "
                "`example=True`, or name a graph with `store=`, `endpoint=` or `graph=`."
            )
        entries = [Entry(Part(), store=store_path(None))]
    if len(entries) > 1:
        entries = _named(entries)
    if update_url is not None:
        entries, write_to = _updating(entries, update_url, write_to)
    return _graph(entries, write_to, options)


def default_reference(graph: KnowledgeGraph) -> Path | None:
    """The graph's own reference set, or else the one that has been fetched.

    None means the graph's treatment edges, which a public endpoint's profile may prefer.
    """
    if all(m.host for m in graph.members) and any(m.profile.own_reference for m in graph.members):
        return None
    fetched = (data_home() / name for name in ("reference.csv", "repodb.csv"))
    return graph.reference or next(filter(Path.is_file, fetched), None)


def _listed(items: StrPath | Iterable[StrPath]) -> tuple[StrPath, ...]:
    return (items,) if isinstance(items, str | os.PathLike) else tuple(items)


def _lens(options: GraphOptions) -> Sequence[tuple[str, str]]:
    lens = options.get("lens")
    return () if lens is None else tables.read_lens(lens)


def _endpoints(texts: list[str]) -> list[Entry]:
    """The user's credentials go only to a server of their own choosing, and only if it is one."""
    urls = [text for text in texts if "://" in text]
    if len(urls) > 1 and any(os.environ.get(f"KGSPARQL_{n}") for n in ("TOKEN", "PASSWORD")):
        log.warning(
            "The credentials in the environment go to none of the %d endpoints. To say whose they "
            "are, name the endpoints in a file of `members=`.",
            len(urls),
        )
    entries = []
    for text in texts:
        if text.lower() in shipped_members():
            entries += read_members(shipped_members()[text.lower()])[0]
        else:
            credentials = "KGSPARQL" if urls == [text] else None
            entries.append(Entry(Part(), endpoint=text, credentials=credentials))
    return entries


def _named(entries: list[Entry]) -> list[Entry]:
    """Each of several members has a short name of its own, which holds no secret."""
    taken = [entry.part.name for entry in entries if entry.part.name]
    if repeated := {name for name in taken if taken.count(name) > 1}:
        raise UsageError(f"Two members are named {min(repeated)}. Rename one of them.")
    for prefix in {entry.credentials for entry in entries} - {None}:
        if len({_host(e.endpoint or "") for e in entries if e.credentials == prefix}) > 1:
            raise UsageError(f"Members on two servers have the `credentials` {prefix}. Change one.")
    named = []
    for entry in entries:
        first = entry.files[0] if entry.files else entry.store or ""
        base = _host(entry.endpoint) if entry.endpoint else Path(first).resolve().name
        base = name = "files" if len(entry.files) > 1 else base
        for number in range(2, len(entries) + 2):
            name = f"{base}-{number}" if name in taken else name
        taken.append(name)
        named.append(entry if entry.part.name else replace(entry, part=Part(name)))
    return named


def _host(endpoint: str) -> str:
    if "://" not in endpoint:
        return endpoint.lower()
    try:
        return urlsplit(endpoint.strip()).netloc.rpartition("@")[2]
    except ValueError:
        return "endpoint"


def _updating(
    entries: list[Entry], url: str, write_to: str | None
) -> tuple[list[Entry], str | None]:
    """Give the URL for updates to the one endpoint that it can belong to."""
    chosen = [e for e in entries if e.endpoint is not None and write_to in (None, e.part.name)]
    if len(chosen) > 1:
        chosen = [entry for entry in chosen if _host(entry.endpoint or "") == _host(url)]
    if len(chosen) != 1:
        names = ", ".join(entry.part.name for entry in entries if entry.endpoint)
        which = f" Say which with `write_to=`, as one of: {names}." if names else ""
        raise UsageError(f"`update_url=` goes with one `endpoint=`.{which}")
    writer = replace(chosen[0], update=url, update_credentials="KGSPARQL_UPDATE")
    updated = [writer if entry is chosen[0] else entry for entry in entries]
    return updated, chosen[0].part.name or None


def _graph(entries: list[Entry], write_to: str | None, options: GraphOptions) -> KnowledgeGraph:
    saved = {e.store: contents for e in entries if e.store and (contents := Contents.read(e.store))}
    entries = [
        replace(e, profile=saved[e.store].profile) if e.store in saved else e for e in entries
    ]
    members = _members(entries, options)
    references = [file for store in saved for file in reference_folder(store).glob("*")]
    references += [bundled("example") / "reference.csv"] * (_EXAMPLE in entries)
    settings: dict[str, Any] = {
        "lens": _lens(options),
        "refresh": options.get("refresh", False),
        "write_to": write_to,
        "reference": next(iter(references), None),
    }
    if saved and len(members) == 1:
        return Snapshot(members[0], saved.popitem()[1], **settings)
    if saved:
        log.warning("A snapshot lacks most edges of any concept that its own run didn't rank.")
    graph = KnowledgeGraph(members, **settings)
    if write_to is not None:
        _ = graph.target  # a wrong name is refused before any work
    return graph


def _members(entries: list[Entry], options: GraphOptions) -> list[Member]:
    members: dict[int, Member] = {}
    beside: list[MemoryStore] = []
    # Files come last, since their names and codes join the concepts of the stores beside them.
    for place, entry in sorted(enumerate(entries), key=lambda pair: bool(pair[1].files)):
        known = entry.endpoint if "://" not in (entry.endpoint or "") else None
        chosen = entry.profile or (known if len(entries) > 1 else None) or options.get("profile")
        if entry.endpoint is not None:
            backend: Backend = _endpoint(entry, entry.endpoint)
        else:
            backend = local = DiskStore(entry.store) if entry.store else _files(entry, beside)
            # Loading joins by the default profile's words.
            beside += [local] * (chosen in (None, "default"))
        profile = load_profile(chosen or known or "default")
        members[place] = Member(backend, profile, entry.part, refresh=options.get("refresh", False))
    return [members[place] for place in sorted(members)]


def _files(entry: Entry, beside: Sequence[MemoryStore]) -> MemoryStore:
    store = ox.Store()
    load_into(store, entry.files, beside=[other.quads for other in beside])
    names = [Path(file).name for file in entry.files]
    versions = [other.version for other in beside]
    version = None
    # A pipe has no content left to take a checksum of.
    if all(versions) and all(Path(file).is_file() for file in entry.files):
        version = digest(repr([entry.files, versions, *map(sha256, entry.files)]))
    return MemoryStore(store, EXAMPLE if entry == _EXAMPLE else ", ".join(names), version)


def _endpoint(entry: Entry, url: str) -> Backend:
    from kgsparql.graph.endpoint import Endpoint

    if "://" not in url:
        known = {name: load_profile(name).endpoint for name in shipped_profiles()}
        if not (url := known.get(url.lower(), "")):
            names = ", ".join(sorted([*filter(known.get, known), *shipped_members()]))
            raise UsageError(f"Give the endpoint as a URL with http:// or https://, or: {names}.")
    return Endpoint(
        url,
        update_url=entry.update,
        credentials=entry.credentials,
        update_credentials=entry.update_credentials,
    )
