"""A graph as the rest of kgsparql sees it: concepts, their names and their neighbourhoods."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, Self, cast

import pandas as pd

from kgsparql import __version__
from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.kinds import Kind, kind_of, type_names
from kgsparql.concepts.lens import Groups, Lens
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End, can_be
from kgsparql.errors import LimitError, UnknownConceptError
from kgsparql.files import StrPath, digest
from kgsparql.graph import (
    background,
    edges,
    gathering,
    meeting,
    membership,
    naming,
    provenance,
    raw_queries,
    resolution,
)
from kgsparql.graph.backend import Backend, Results
from kgsparql.graph.member import Member
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import Background, Neighbourhoods, Role
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.provenance import Record
from kgsparql.graph.queries import Value
from kgsparql.graph.resolution import Resolution
from kgsparql.graph.runner import T
from kgsparql.graph.source_list import Source
from kgsparql.graph.store import MemoryStore
from kgsparql.graph.typing_rules import Typer
from kgsparql.progress import log


@dataclass
class Known:
    """What has been worked out about one state of the members, each with its record."""

    versions: tuple[str | None, ...] = ()
    results: dict[str, tuple[Any, Record]] = field(default_factory=dict)
    locks: dict[str, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))


class KnowledgeGraph:
    """One or more members, seen through a lens. Threads may share it.

    Every IRI that it returns is the head of its lens group. A lone backend is read through
    ``profile``. ``lens`` holds pairs of identifiers or names. ``refresh`` ignores cached answers.
    ``write_to`` names the member that takes runs, and ``reference`` is a reference set that comes
    with the graph.
    """

    def __init__(
        self,
        members: Backend | Sequence[Member],
        *,
        profile: Profile | None = None,
        lens: Sequence[tuple[str, str]] = (),
        refresh: bool = False,
        write_to: str | None = None,
        reference: Path | None = None,
    ) -> None:
        if not isinstance(members, Sequence):
            members = [Member(members, profile or load_profile(), refresh=refresh)]
        self.members = membership.with_helpers(members, refresh=refresh)
        self.runner = membership.as_one(self.members)
        self.profile = self.runner.profile
        self.profile_name = self.profile.name
        self.title = " + ".join(member.title for member in self.runner.members)
        self.reference = reference
        self._typer = Typer(self.runner, [m for m in self.members if not m.has_edges])
        self._lens_pairs, self._refresh, self._write_to = lens, refresh, write_to
        self._known = Known()
        self._lock = threading.Lock()

    @property
    def version(self) -> str | None:
        """Equal while the graph's answers are. None if nothing may be kept on disk."""
        versions = [member.version for member in self.members]
        inputs = __version__, versions, sorted(self._lens_pairs)
        return digest(repr(inputs)) if all(versions) else None

    @property
    def target(self) -> Backend:
        """The one member that holds stored runs."""
        return membership.target(self.runner.members, self._write_to).backend

    @property
    def stores(self) -> tuple[MemoryStore, ...]:
        """The members' stores, if this process holds all of the graph."""
        members = self.runner.members
        is_local = not any(member.host for member in members)
        return tuple(cast("MemoryStore", member.backend) for member in members if is_local)

    def recording(self) -> AbstractContextManager[Record]:
        """Record what this thread asks in a block, all of which sees one state of each store."""
        return provenance.recording()

    def allow_writers(self) -> None:
        """Let other processes change the stores from now on, and follow their changes."""
        for member in self.members:
            member.backend.allow_writers()

    def close(self) -> None:
        """Let other processes write to the stores. The graph opens again when it is next used."""
        for member in self.members:
            member.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def select(self, name: str, **values: Value) -> pd.DataFrame:
        """The rows of a named query about stored runs as text, always asked anew."""
        member = membership.target(self.runner.members, self._write_to)
        return member.backend.select(member.bind(name, **values))

    def query(self, name: StrPath, /, **values: Value) -> Results:
        """Run a named query or a query file. An IRI may be given as a concept's name or CURIE."""
        return raw_queries.run(self, name, values)

    def bound_query(self, name: StrPath, /, **values: Value) -> str:
        """The text that ``query`` would run on the graph's own stores."""
        return raw_queries.bind(self, self.runner.members, name, values)

    def sources(self) -> tuple[Source, ...]:
        """The sources of evidence that the members describe. Several members name themselves."""
        return self._remembered("sources", partial(membership.sources, self.runner))

    def source_names(self, graphs: Iterable[str]) -> dict[str, str]:
        """A name for each source of an edge."""
        names = {source.iri: source.name for source in self.sources()}
        return {iri: names.get(iri) or local_name(iri) for iri in graphs}

    @property
    def lens(self) -> Lens:
        """The user's pairs together with the graph's own mappings, as the graph is now."""
        for member in self.runner.members:
            if member.profile.same:
                member.note("mappings")
        return self._remembered(
            "lens", partial(resolution.make_lens, self.runner, self._typer, self._lens_pairs)
        )

    def heads(self, concepts: Iterable[str]) -> dict[str, str]:
        """The concept that stands for each of these, for those that are in a group."""
        return self.lens.heads(concepts)

    def groups(self, concepts: Iterable[str]) -> Groups:
        """The members of each concept's group, the head first."""
        return self.lens.groups(concepts)

    def resolve(self, mentions: Iterable[Mention], end: End | None = None) -> Resolution:
        """Find each mention's concept. One that fits several is a problem, never a guess.

        With ``end``, a name means the drug or disease that has it rather than, say, a gene.
        """
        return resolution.resolve(self, mentions, end)

    def failure(
        self, mention: Mention, outcome: Resolution, end: End | None = None
    ) -> UnknownConceptError:
        """Why a mention led to no concept of the kind, with the choices or some suggestions."""
        return resolution.failure(self, mention, outcome, end)

    def find(self, text: str, end: End | None = None) -> str:
        """The one concept with this name or identifier. With ``end``, it must be able to be one."""
        mention = Mention(text.strip())
        outcome = self.resolve([mention], end)
        if mention in outcome.found and self.may_be(end, {outcome.found[mention]}):
            return outcome.found[mention]
        raise self.failure(mention, outcome, end)

    def may_be(self, end: End | None, concepts: set[str]) -> set[str]:
        """Those of the concepts whose types allow them to be a drug, or a disease."""
        types = self.types(concepts) if end else {}
        return {iri for iri in concepts if end is None or can_be(end, types.get(iri, ()))}

    def names(self, concepts: Iterable[str]) -> dict[str, str]:
        """A label for each concept that has one."""
        return naming.names(self.runner, self.groups(concepts))

    def synonyms(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The other names of each concept that has any."""
        return naming.synonyms(self.runner, self.groups(concepts))

    def predicate_names(self, predicates: Iterable[str]) -> dict[str, str]:
        """Words for each predicate, rather than its code."""
        return naming.predicate_names(self.runner, predicates)

    def identifiers(self, concepts: Iterable[str]) -> dict[str, str]:
        """The CURIE to show for each concept, or its IRI if it has none."""
        return naming.identifiers(self.runner, concepts)

    def values(self, concepts: Iterable[str], prop: str) -> dict[str, tuple[str, ...]]:
        """The sorted texts or IRIs that a property gives, for each concept that has any."""
        return naming.values(self.runner, self.groups(concepts), "values", prop)

    def having(self, prop: str, text: str | None = None) -> set[str]:
        """The concepts to which a property gives this text, or else any value."""
        if text is None:
            return self._as_heads(self.runner.select("holders", property=prop)["concept"])
        return self._as_heads(self.runner.values("concepts-by-text", [text], prop).get(text, ()))

    def types(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The sorted type names of each concept that has any."""
        return self._typer.types(self.groups(concepts))

    def type_census(self) -> Counter[str]:
        """How many concepts of the whole graph have each type."""
        return self._typer.census()

    def of_kind(self, kind: Kind, *, network: bool = False) -> set[str]:
        """Every concept whose types make it of a kind. An endpoint may raise ``LimitError``."""
        types = self.types(self._as_heads(self._typer.instances(type_names(kind), network=network)))
        return {iri for iri in types if kind_of(iri, types[iri]) == kind}

    def diseases(self) -> set[str]:
        """Every concept that is typed as a disease, or none if an endpoint has too many."""
        return set(self._remembered("diseases", partial(self._all, "disease")))

    def drugs(self) -> set[str]:
        """Every concept that is typed as a drug, or none if an endpoint has too many."""
        return set(self._remembered("drugs", partial(self._all, "drug")))

    def subtypes(self, concept: str) -> set[str]:
        """Everything below a concept in the hierarchy."""
        return edges.descendants(self.runner, self.lens, concept)

    def edges(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The concepts' edges, treatments too, as a table of ``EDGE_COLUMNS``."""
        return edges.edges_of(self.runner.edge_rows, self.lens, concepts)

    def parents(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """One level up the hierarchy."""
        return edges.step(self.runner, self.lens, "parents", set(concepts))

    def children(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """One level down the hierarchy."""
        return edges.step(self.runner, self.lens, "referrers", set(concepts))

    def roles(self, predicates: Iterable[str]) -> dict[str, Role]:
        """The role of each predicate that has one."""
        return {p: role for p in predicates if (role := self.profile.role(p))}

    def background(self) -> Background:
        """The edges between two genes, and between a gene and a process."""
        return self._remembered("background", partial(background.of, self, refresh=self._refresh))

    def gather(self, ends: Ends, needs: Needs) -> Neighbourhoods:
        """All that a method needs around some drugs and diseases, behind the leak guard."""
        return gathering.gather(self, ends, needs)

    def disconnection(
        self,
        subgraph: Neighbourhoods,
        drugs: Collection[str],
        disease: str,
        diseases: Neighbourhoods | None = None,
    ) -> str:
        """Why none of the drugs reaches any gene of the disease, or empty text if one does.

        ``subgraph`` holds the drugs' edges, and the disease's too unless ``diseases`` does.
        """
        return meeting.disconnection(self, subgraph, drugs, diseases or subgraph, disease)

    def _as_heads(self, concepts: Iterable[str]) -> set[str]:
        found = set(concepts)
        heads = self.heads(found)
        return {heads.get(iri, iri) for iri in found}

    def _all(self, kind: Kind) -> set[str]:
        try:
            return self.of_kind(kind)
        except LimitError as error:
            log.info("The graph's %ss are not listed. %s", kind, error)
            return set()

    def _remembered(self, name: str, make: Callable[[], T]) -> T:
        """What ``make`` gives for the members as they are now. Its queries go on each record."""
        versions = tuple(member.version for member in self.members)
        with self._lock:
            if versions != self._known.versions:
                self._known = Known(versions)
            known, lock = self._known, self._known.locks[name]
        with lock:
            if name not in known.results:
                with provenance.recording(apart=True) as record:
                    known.results[name] = make(), record
        result, record = known.results[name]
        provenance.include(record)
        return cast("T", result)
