"""Several members as one graph. Each is asked in its own terms, and all must answer."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any
from urllib.parse import quote

import pandas as pd

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.vocabulary import BASE
from kgsparql.files import digest
from kgsparql.graph import bridges, columns, provenance, spellings
from kgsparql.graph.asking import ask_each
from kgsparql.graph.member import Member
from kgsparql.graph.profile import Profile
from kgsparql.graph.queries import Value
from kgsparql.graph.runner import T

_CONCEPT_COLUMNS = ("concept", "neighbour", "subject", "object")
# The queries whose column ``value`` holds concepts, rather than classes or text.
_CONCEPT_VALUES = ("mappings", "parents", "referrers", "concepts-by-text", "concepts-by-name")
_PROPERTY_KEYS = (
    "types", "labels", "synonyms", "identifiers", "cross_references", "same", "hierarchy",
    "replaced_by",
)  # fmt: skip


def member_source(member: Member, graph: str) -> str:
    """The IRI that stands for one member's copy of a named graph, and ends in a name for it."""
    name = f"{local_name(graph)} ({member.name})" if graph else member.name
    return f"{BASE}member/{quote(graph or 'default', safe='')}/{quote(name, safe='')}"


class Federation:
    """Answers as one member would, with each identifier under the IRI that kgsparql writes."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = tuple(members)
        self.profile = _union([member.profile for member in members])
        self._stems: dict[Member, tuple[str | None, frozenset[str] | None]] = {}

    @property
    def version(self) -> str | None:
        """Equal while every member's answers are."""
        versions = [member.version for member in self.members]
        return digest(repr(versions)) if all(versions) else None

    def canonical(self, iri: str) -> str:
        """The IRI that all members share for a concept."""
        return spellings.canonical(iri)

    def bridged(self, concepts: Collection[str]) -> dict[str, set[str]]:
        """The concepts of other members that a shared code makes the same as each of these."""
        return bridges.bridged(self, concepts)

    def spell(self, member: Member, concepts: Iterable[str]) -> set[str]:
        """Every IRI under which the member may hold one of the concepts."""
        return spellings.spell(concepts, self.stems(member))

    def stems(self, member: Member) -> frozenset[str] | None:
        """The stems of all the member's IRIs, or None where they are unknown."""
        version, known = member.version, self._stems.get(member)
        if known is None or known[0] != version:
            # It changes no answer, and so is on no request's record.
            with provenance.recording(apart=True):
                known = self._stems[member] = version, spellings.held_stems(member)
        return known[1]

    def each(self, ask: Callable[[Member], T]) -> list[T]:
        """Ask the hosts at the same time, and the members of one host in turn."""
        return ask_each(self.members, ask)

    def select(self, name: str, **values: Value) -> pd.DataFrame:
        """The rows of each member that the query concerns."""
        return self._rows(name, values, lambda member: member.select(name, **values))

    def select_each(self, name: str, keys: Iterable[str], **values: Value) -> pd.DataFrame:
        """The rows of each member that the query concerns, for each key."""
        wanted = set(keys)
        return self._rows(
            name, values, lambda m: m.select_each(name, self._keys(m, name, wanted), **values)
        )

    def values(self, name: str, keys: Iterable[str], *props: str) -> dict[str, set[str]]:
        """What any member gives for each key, by the properties of its own profile."""
        wanted = set(keys)

        def ask(member: Member) -> dict[str, set[str]]:
            own = [p for p in props if self._concerns(member, name, p)] if wanted else []
            used = [prop for prop in own if member.may_answer(name, prop)]
            return member.values(name, self._keys(member, name, wanted), *used) if used else {}

        found: dict[str, set[str]] = defaultdict(set)
        as_key = self.canonical if self._takes_concepts(name) else str
        as_value = self.canonical if name in _CONCEPT_VALUES else str
        for answer in self.each(ask):
            for key, values in answer.items():
                found[as_key(key)].update(map(as_value, values))
        return dict(found)

    def may_answer(self, name: str, prop: str) -> bool:
        """False where no member uses the property."""
        return any(self.each(lambda m: self._concerns(m, name, prop) and m.may_answer(name, prop)))

    def edge_rows(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The edges that any member states. Their sources name the member."""
        wanted = set(concepts)
        return self._edges(lambda member: member.edge_rows(self.spell(member, wanted)))

    def network_rows(self, concepts: Iterable[str], budget: int) -> pd.DataFrame:
        """Those that point away from the concepts. Each endpoint may send ``budget`` rows."""
        wanted = set(concepts)
        return self._edges(lambda member: member.network_rows(self.spell(member, wanted), budget))

    def _edges(self, ask: Callable[[Member], pd.DataFrame]) -> pd.DataFrame:
        def attributed(member: Member) -> pd.DataFrame:
            rows = columns.without_echoes(ask(member))
            names = {graph: member_source(member, graph) for graph in rows["source"].cat.categories}
            return rows.assign(source=columns.rename(rows["source"], names))

        return self._rows("neighbours", {}, attributed)

    def _rows(
        self, name: str, values: Mapping[str, Value], ask: Callable[[Member], pd.DataFrame]
    ) -> pd.DataFrame:
        prop = str(values.get("property", ""))
        tables = self.each(lambda m: ask(m) if self._concerns(m, name, prop) else None)
        rows = columns.stack([table for table in tables if table is not None])
        for column in [*_CONCEPT_COLUMNS, *["value"] * (name in _CONCEPT_VALUES)]:
            if column in rows:
                shared = {iri: self.canonical(iri) for iri in rows[column].cat.categories}
                rows[column] = columns.rename(rows[column], shared)
        return rows

    def _takes_concepts(self, name: str) -> bool:
        return "concepts" in self.profile.queries[name].parameters and name != "treatments"

    def _keys(self, member: Member, name: str, keys: set[str]) -> set[str]:
        return self.spell(member, keys) if self._takes_concepts(name) else keys

    def _concerns(self, member: Member, name: str, prop: str) -> bool:
        """A property means what a profile says only in that profile's members."""
        keys = ("same",) if name == "mappings" else _PROPERTY_KEYS
        return _lists(member.profile, prop, keys) or not _lists(self.profile, prop, keys)


def _lists(profile: Profile, prop: str, keys: Iterable[str]) -> bool:
    return any(prop in getattr(profile, key) for key in keys)


def _union(profiles: Sequence[Profile]) -> Profile:
    """A profile with every member's properties, each profile's surest first."""
    merged: dict[str, Any] = {}
    for name in (f.name for f in fields(Profile) if f.name not in ("queries", "roles")):
        values = [getattr(profile, name) for profile in profiles]
        if isinstance(values[0], tuple):
            ranked = (pair for items in values for pair in enumerate(items))
            merged[name] = tuple(dict.fromkeys(item for _, item in sorted(ranked, key=_place)))
        elif isinstance(values[0], Mapping):
            merged[name] = {key: value[key] for value in reversed(values) for key in value}
    roles = dict.fromkeys(role for profile in profiles for role in profile.roles)
    return replace(
        profiles[0],
        **merged,
        name=", ".join(dict.fromkeys(profile.name for profile in profiles)),
        roles={r: tuple(x for p in profiles for x in p.roles.get(r, ())) for r in roles},
        scan_names=any(profile.scan_names for profile in profiles),
        merge_spellings=False,
    )


def _place(pair: tuple[int, object]) -> int:
    return pair[0]
