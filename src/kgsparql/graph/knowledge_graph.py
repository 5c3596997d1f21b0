"""A graph as the rest of kgsparql sees it: concepts, their names and their neighbourhoods."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import TracebackType
from typing import Self

import pandas as pd

from kgsparql.concepts.identifiers import compact, is_iri, parse
from kgsparql.concepts.lens import STANDARD_PREFIXES, Lens
from kgsparql.concepts.mention import Mention
from kgsparql.errors import InputError, UnknownConceptError, UsageError
from kgsparql.files import StrPath
from kgsparql.graph import columns, lookup
from kgsparql.graph.backend import Backend, Results
from kgsparql.graph.neighbourhoods import EDGE_COLUMNS, Neighbourhoods
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.queries import Value
from kgsparql.graph.resolution import Resolution
from kgsparql.graph.runner import Runner
from kgsparql.graph.store import DiskStore
from kgsparql.graph.typing_rules import Typer
from kgsparql.progress import log

MAX_SUBTYPES = 5000
ABSENT = "not in the graph"


class KnowledgeGraph:
    """A backend, read through a profile and a lens.

    Every IRI that it returns is the head of its lens group. ``lens`` holds pairs of identifiers
    or names. ``refresh`` ignores cached answers.
    """

    def __init__(
        self,
        backend: Backend,
        *,
        profile: Profile | None = None,
        lens: Sequence[tuple[str, str]] = (),
        refresh: bool = False,
    ) -> None:
        self.backend = backend
        self.profile = profile or load_profile()
        self.runner = Runner(backend, self.profile, refresh=refresh)
        self._typer = Typer(self.runner, refresh=refresh)
        self._lens_pairs = lens
        self._lenses: dict[str | None, Lens] = {}

    def close(self) -> None:
        """Let other processes write to the store. The graph opens again when it is next used."""
        if isinstance(self.backend, DiskStore):
            self.backend.close()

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
        """The rows of a named query as text, always asked anew."""
        return self.backend.select(self.runner.bind(name, **values))

    def query(self, name: StrPath, /, **values: Value) -> Results:
        """Run a named query or a query file. An IRI may be given as a concept's name or CURIE."""
        query = self.profile.query(name)
        for key, value in values.items():
            if key not in query.parameters:
                known = ", ".join(query.parameters) or "none"
                raise UsageError(f"{query.name} has no parameter {key!r}. It has: {known}.")
            if query.parameters[key] == "iri":
                texts = (
                    value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
                )
                values[key] = [self._iri(str(text)) for text in texts]
        return self.backend.query(query.bind(**{**self.profile.parameters, **values}))

    def _iri(self, text: str) -> str:
        if is_iri(text):
            return text
        if not _is_identifier(text):
            return self.find(text)
        return self.resolve([Mention(text)]).found.get(Mention(text)) or _own_iri(text)

    @property
    def lens(self) -> Lens:
        """The user's pairs together with the graph's own mappings."""
        version = self.backend.cache_key
        if version not in self._lenses:
            self._lenses = {version: Lens(self._user_links(), self._graph_links)}
        return self._lenses[version]

    def _user_links(self) -> list[tuple[str, str]]:
        texts = {text for pair in self._lens_pairs for text in pair}
        names = {text for text in texts if not _is_identifier(text)}
        found = lookup.by_identifier(self.runner, texts - names)
        found |= lookup.by_name(self.runner, names, scan=True)
        for name in sorted(names):
            if len(found.get(name, ())) > 1:
                raise UnknownConceptError(f"In the lens, {name!r} is {self._choices(found[name])}.")
        if absent := sorted(names - found.keys()):
            log.warning("The graph lacks %d names of the lens, such as %r.", len(absent), absent[0])
        # An identifier that the graph lacks joins its group all the same, to be looked up by.
        iris = {text: found.get(text) or {_own_iri(text)} for text in texts - set(absent)}
        pairs = [(a, b) for a, b in self._lens_pairs if a in iris and b in iris]
        return [(one, other) for a, b in pairs for one in iris[a] for other in iris[b]]

    def _graph_links(self, concepts: Collection[str]) -> Mapping[str, set[str]]:
        answers = [self.runner.values("mappings", concepts, prop) for prop in self.profile.same]
        if self.profile.merge_spellings:
            answers.append(lookup.spellings(self.runner, concepts))
        return _union(answers)

    def resolve(self, mentions: Iterable[Mention]) -> Resolution:
        """Find each mention's concept. One that fits several is a problem, never a guess."""
        asked = set(mentions)
        names = {m.text for m in asked if not _is_identifier(m.text)}
        identifiers = {m.text for m in asked} - names
        matches = lookup.by_identifier(self.runner, identifiers)
        matches |= lookup.by_name(self.runner, names, scan=True)
        if self._lens_pairs:
            absent = {text: _own_iri(text) for text in identifiers - matches.keys()}
            grouped = self.lens.heads(absent.values())
            matches |= {text: {iri} for text, iri in absent.items() if iri in grouped}

        spare = {m for m in asked if m.name and m.text not in matches}
        named = lookup.by_name(self.runner, {m.name for m in spare}, scan=False)
        heads = self.lens.heads(
            iri for hits in (*matches.values(), *named.values()) for iri in hits
        )
        found, problems = {}, {}
        for mention in asked:
            hits = matches.get(mention.text) or _compatible(mention, named.get(mention.name, ()))
            concepts = {heads.get(iri, iri) for iri in hits}
            if len(concepts) == 1:
                found[mention] = concepts.pop()
            else:
                problems[mention] = concepts
        labels = self.names(iri for concepts in problems.values() for iri in concepts)
        reasons = {m: self._choices(c, labels) if c else ABSENT for m, c in problems.items()}
        return Resolution(found, reasons, frozenset(spare & found.keys()))

    def _choices(self, iris: Collection[str], names: Mapping[str, str] | None = None) -> str:
        shown = sorted(iris)[:10]
        if len({compact(iri) for iri in iris}) == 1:
            return (
                f"ambiguous: the graph spells it {' and '.join(shown)}; give one of these, or "
                "join them with `merge_spellings = true` in a profile"
            )
        options = ", ".join(f"{compact(i)} {(names or {}).get(i, '')}".strip() for i in shown)
        return f"ambiguous: give one of {options}"

    def find(self, text: str) -> str:
        """The one concept with this name or identifier."""
        mention = Mention(text.strip())
        resolution = self.resolve([mention])
        if mention in resolution.found:
            return resolution.found[mention]
        problem = resolution.problems[mention]
        similar = lookup.similar_names(self.runner, text) if not _is_identifier(text) else []
        if problem != ABSENT:
            advice = "" if "spells" in problem else " If they are one, join them with --lens."
        elif similar:
            choices = (f"\n  {compact(iri)}  {name}" for iri, name in similar[:8])
            advice = " Did you mean one of these?" + "".join(choices)
        else:
            advice = (
                " Look for it with `kgsparql search`, and check with `kgsparql inspect` that the "
                f"profile ({self.profile.name}) fits the graph."
            )
        raise UnknownConceptError(f"{text!r} is {problem}.{advice}")

    def names(self, concepts: Iterable[str]) -> dict[str, str]:
        """A label for each concept that has one."""
        groups = self._groups(concepts)
        labels: dict[str, str] = {}
        for prop in self.profile.labels:
            unnamed = {m for group in groups.values() for m in group} - labels.keys()
            labels |= {c: min(v) for c, v in self.runner.values("literals", unnamed, prop).items()}
        named = {c: [labels[m] for m in group if m in labels] for c, group in groups.items()}
        return {concept: found[0] for concept, found in named.items() if found}

    def identifiers(self, concepts: Iterable[str]) -> dict[str, str]:
        """The CURIE to show for each concept: DrugBank's or the UMLS's, where it has just one."""
        shown = {concept: compact(concept) for concept in concepts}
        for prefix in STANDARD_PREFIXES:
            for prop in [p for p, known in self.profile.identifiers.items() if known == prefix]:
                others = [c for c in shown if shown[c].partition(":")[0] not in STANDARD_PREFIXES]
                for concept, codes in self.runner.values("literals", others, prop).items():
                    if len(codes) == 1:
                        shown[concept] = str(parse(min(codes)) or compact(f"{prefix}:{min(codes)}"))
        # Two concepts that carry one code must stay apart.
        uses = Counter(shown.values())
        return {concept: curie if uses[curie] == 1 else concept for concept, curie in shown.items()}

    def types(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The sorted type names of each concept that has any."""
        return self._typer.types(self._groups(concepts))

    def type_census(self) -> Counter[str]:
        """How many concepts of the whole graph have each type."""
        return self._typer.census()

    def subtypes(self, concept: str) -> set[str]:
        """Everything below a concept in the hierarchy."""
        found = level = {concept}
        while level := {c for cs in self._step("referrers", level).values() for c in cs} - found:
            found = found | level
            if len(found) > MAX_SUBTYPES:
                raise InputError(
                    f"{compact(concept)} has over {MAX_SUBTYPES:,} subtypes. Choose a narrower one."
                )
        return found - {concept}

    def neighbourhoods(
        self,
        concepts: Iterable[str],
        *,
        ancestors_of: Iterable[str] = (),
        depth: int = 0,
        widened: Mapping[str, Collection[str]] | None = None,
    ) -> Neighbourhoods:
        """The concepts' edges, and ``depth`` levels of the hierarchy above ``ancestors_of``.

        ``widened`` gives a concept the edges of others, such as its subtypes, as its own.
        """
        asked = set(concepts)
        edges = self._edges(asked.union(*(widened or {}).values()))
        if widened:
            parts = [edges[edges["concept"].isin(asked - widened.keys())]]
            for concept, others in widened.items():
                inside = {concept, *others}
                part = edges[edges["concept"].isin(inside) & ~edges["neighbour"].isin(inside)]
                merged = columns.rename(part["concept"], dict.fromkeys(others, concept))
                parts.append(part.assign(concept=merged))
            edges = columns.stack(parts).drop_duplicates(ignore_index=True)
        parents: dict[str, tuple[str, ...]] = {}
        level = set(ancestors_of)
        seen = set(level)
        for _ in range(depth):
            parents |= self._step("parents", level)
            level = {parent for c in level for parent in parents.get(c, ())} - seen
            seen |= level
        roles = {
            p: role for p in edges["predicate"].cat.categories if (role := self.profile.role(p))
        }
        return Neighbourhoods(
            edges=edges.assign(outgoing=edges["direction"] == "out")[EDGE_COLUMNS],
            types=self.types(asked.union(edges["neighbour"].cat.categories)),
            parents=parents,
            roles=roles,
        )

    def _edges(self, concepts: Collection[str]) -> pd.DataFrame:
        groups = self._groups(concepts)
        owners = {member: concept for concept, group in groups.items() for member in group}
        rows = self.runner.select_each("neighbours", owners)
        rows = rows[
            columns.where(rows["predicate"], self.profile.is_edge)
            & columns.where(rows["source"], self.profile.is_source)
            & columns.where(rows["neighbour"], self.profile.is_concept)
        ]
        heads = self.lens.heads(rows["neighbour"].unique())
        rows = rows.assign(
            concept=columns.rename(rows["concept"], owners),
            neighbour=columns.rename(rows["neighbour"], heads),
        )
        as_concept = rows["concept"].cat.categories.get_indexer(rows["neighbour"].cat.categories)
        rows = rows[as_concept[rows["neighbour"].cat.codes] != rows["concept"].cat.codes]
        if "" in rows["source"].cat.categories:
            # A default graph may repeat the named ones, and is then no source of its own.
            rows = rows.sort_values("source", ascending=False)
            triple = ["concept", "predicate", "neighbour", "direction"]
            rows = rows[~(rows.duplicated(triple) & (rows["source"] == ""))]
        return columns.stack([rows.drop_duplicates()])

    def _step(self, query: str, concepts: Collection[str]) -> dict[str, tuple[str, ...]]:
        """One level up or down the hierarchy."""
        groups = self._groups(concepts)
        members = [member for group in groups.values() for member in group]
        found = _union(self.runner.values(query, members, p) for p in self.profile.hierarchy)
        heads = self.lens.heads(iri for iris in found.values() for iri in iris)
        steps = {
            concept: {heads.get(iri, iri) for m in group for iri in found.get(m, ())} - {concept}
            for concept, group in groups.items()
        }
        keep = self.profile.is_concept
        return {c: tuple(sorted(filter(keep, iris))) for c, iris in steps.items() if iris}

    def _groups(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        asked, lens = set(concepts), self.lens
        lens.heads(asked)
        return {concept: lens.members(concept) for concept in asked}


def _is_identifier(text: str) -> bool:
    return is_iri(text) or parse(text) is not None


def _own_iri(text: str) -> str:
    identifier = parse(text)
    return identifier.iri if identifier else text


def _compatible(mention: Mention, iris: Iterable[str]) -> set[str]:
    """Concepts of the mention's name, but none that has another code under the same prefix."""
    wanted = parse(mention.text)
    clash = f"{wanted.prefix}:" if wanted else " "
    return {iri for iri in iris if not compact(iri).startswith(clash)}


def _union(answers: Iterable[Mapping[str, set[str]]]) -> dict[str, set[str]]:
    merged: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        for key, values in answer.items():
            merged[key] |= values
    return merged
