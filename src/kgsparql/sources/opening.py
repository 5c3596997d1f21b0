"""The ways to get a graph: from a store, an endpoint, files, or the packaged example."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

import pyoxigraph as ox

from kgsparql import tables
from kgsparql.concepts.vocabulary import SOURCE
from kgsparql.errors import StoreError, UsageError
from kgsparql.files import StrPath, bundled, data_home
from kgsparql.graph.backend import Backend
from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile, shipped_profiles
from kgsparql.graph.store import DiskStore, MemoryStore
from kgsparql.sources.loading import load_into, store_path

if TYPE_CHECKING:
    import rdflib

EXAMPLE = "the packaged example (model-written: an illustration, not evidence)"


class GraphOptions(TypedDict, total=False):
    """A profile's name or file, a lens table, and whether to ignore cached answers."""

    profile: StrPath | Profile | None
    lens: tables.Source | None
    refresh: bool


def _open(backend: Backend, options: GraphOptions) -> KnowledgeGraph:
    lens = options.get("lens")
    return KnowledgeGraph(
        backend,
        profile=load_profile(options.get("profile") or "default"),
        lens=() if lens is None else tables.read_lens(lens),
        refresh=options.get("refresh", False),
    )


def open_store(folder: StrPath | None = None, **options: Unpack[GraphOptions]) -> KnowledgeGraph:
    """Read a store; without a folder, the one that ``fetch`` fills."""
    if folder is None and not store_path(None).exists():
        raise StoreError(
            "No graph was named, and there is no default store yet. Run `kgsparql fetch open-graph "
            "repodb`, try --example, or name a graph with --store, --endpoint or --graph."
        )
    return _open(DiskStore(store_path(folder)), options)


def open_endpoint(
    url: str, *, update_url: str | None = None, **options: Unpack[GraphOptions]
) -> KnowledgeGraph:
    """Query a SPARQL endpoint, given by its URL or by the name of a profile that has one."""
    from kgsparql.graph.endpoint import Endpoint

    if "://" not in url:
        known = {name: load_profile(name).endpoint for name in shipped_profiles()}
        if not known.get(url.lower()):
            names = ", ".join(name for name in known if known[name])
            raise UsageError(f"Give the endpoint as a URL with http:// or https://, or: {names}.")
        options["profile"] = options.get("profile") or url
        # The user's credentials are meant for a server of their own choosing.
        return _open(Endpoint(known[url.lower()], update_url=update_url, anonymous=True), options)
    return _open(Endpoint(url, update_url=update_url), options)


def open_graph(
    graph: "StrPath | Iterable[StrPath] | rdflib.Graph", **options: Unpack[GraphOptions]
) -> KnowledgeGraph:
    """Hold files of any format that ``load`` reads, or an rdflib graph or dataset, in memory."""
    store = ox.Store()
    if hasattr(graph, "serialize"):
        syntax = "nquads" if getattr(graph, "context_aware", False) else "nt"
        quads = graph.serialize(format=syntax, encoding="utf-8")
        store.bulk_load(quads, ox.RdfFormat.N_QUADS, to_graph=ox.NamedNode(SOURCE + "rdflib"))
        return _open(MemoryStore(store, "an rdflib graph"), options)
    files = list(graph) if isinstance(graph, Iterable) and not isinstance(graph, str) else [graph]
    load_into(store, files)
    return _open(MemoryStore(store, ", ".join(Path(file).name for file in files)), options)


def open_example(**options: Unpack[GraphOptions]) -> KnowledgeGraph:
    """The small graph that ships with kgsparql. It comes with a reference set of its own."""
    store = ox.Store()
    load_into(store, bundled("example") / "graph.trig")
    return _open(MemoryStore(store, EXAMPLE), options)


def default_reference(graph: KnowledgeGraph) -> Path | None:
    """The example's own reference set, or else RepoDB if it has been fetched."""
    if graph.backend.address == EXAMPLE:
        return bundled("example") / "reference.csv"
    fetched = data_home() / "repodb.csv"
    return fetched if fetched.is_file() else None
