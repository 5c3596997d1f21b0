"""Where a concept's types come from: a types file, a member that gives only types, or the graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, partial

from kgsparql.concepts.identifiers import compact, is_iri
from kgsparql.concepts.semantic_types import group_of
from kgsparql.errors import LimitError
from kgsparql.graph import lookup
from kgsparql.graph.member import Member
from kgsparql.graph.runner import Runner
from kgsparql.tables import read_types

# The budget at an endpoint: the concepts of one type that it is asked to list.
MOST_LISTED = 100_000

TypeSource = Callable[[Collection[str]], Mapping[str, Collection[str]]]


class Typer:
    """Gives a concept the types of the first source that has any for it, the surest first."""

    def __init__(self, runner: Runner, helpers: Sequence[Member] = ()) -> None:
        self._runner = runner
        self._profile = runner.profile
        self._helpers = helpers
        self._type_name = cache(self._profile.type_name)
        self._names_of = cache(self._names)

    def types(self, groups: Mapping[str, Collection[str]]) -> dict[str, tuple[str, ...]]:
        """The sorted type names of each lens group, over all its members."""
        sources: list[TypeSource] = [self._from_file] if self._file else []
        sources += [partial(self._from_helper, helper) for helper in self._helpers]
        sources += [partial(self._from_graph, p) for p in self._profile.types]
        typed: dict[str, tuple[str, ...]] = {}
        for source in sources:
            untyped = {concept: group for concept, group in groups.items() if concept not in typed}
            found = source([member for group in untyped.values() for member in group])
            for concept, group in untyped.items() if found else ():
                if names := self._names_of(frozenset(v for m in group for v in found.get(m, ()))):
                    typed[concept] = names
        return typed

    def census(self) -> Counter[str]:
        """How many concepts have each type, in the graph and in the types file."""
        counts = Counter(name for names in self._file.values() for name in names)
        for prop in self._profile.types:
            rows = self._runner.select("type-census", property=prop)
            for value, concepts in zip(rows["value"], rows["concepts"], strict=True):
                counts[self._type_name(value)] += int(concepts)
        del counts[""]
        return counts

    def instances(self, names: Collection[str], *, network: bool) -> set[str]:
        """The concepts that anything gives one of these types, or else a ``LimitError``.

        With ``network``, the members that stay out of the background network aren't asked.
        """
        listed = self._runner.each(
            lambda m: self._listed(m, names) if m.part.network or not network else set()
        )
        in_file = {code for code, types in self._file.items() if set(types).intersection(names)}
        matches = lookup.by_identifier(self._runner, in_file) if in_file else {}
        return set(map(self._runner.canonical, set().union(*listed, *matches.values())))

    def _listed(self, member: Member, names: Collection[str]) -> set[str]:
        found: set[str] = set()
        for prop in [prop for prop in member.profile.types if member.may_answer("types", prop)]:
            used = member.select("type-census", property=prop)["value"]
            values = {value for value in used if self._type_name(value) in names}
            classes = set(filter(is_iri, values))
            for value in sorted(classes) if member.host else ():
                if len(member.select("type-beyond", property=prop, value=value, skip=MOST_LISTED)):
                    raise LimitError(
                        f"{member.name} has over {MOST_LISTED:,} concepts of the type "
                        f"{self._type_name(value)}.",
                        limit=MOST_LISTED,
                    )
            found.update(*member.values("referrers", classes, prop).values())
            found.update(*member.values("concepts-by-text", values - classes, prop).values())
        return found

    def _from_graph(self, prop: str, concepts: Collection[str]) -> dict[str, set[str]]:
        return self._runner.values("types", concepts, prop)

    def _names(self, values: frozenset[str]) -> tuple[str, ...]:
        names = sorted({self._type_name(value) for value in values} - {""})
        # Beside a UMLS type, a class of the graph's own is mostly a mere superclass.
        return tuple([name for name in names if group_of([name])] or names)

    @cached_property
    def _file(self) -> Mapping[str, tuple[str, ...]]:
        files = dict.fromkeys(member.profile.types_file for member in self._runner.members)
        tables = [read_types(file) for file in files if file]
        return {code: table[code] for table in reversed(tables) for code in table}

    def _from_file(self, concepts: Collection[str]) -> dict[str, list[str]]:
        known = self._identifiers(concepts)
        return {c: [name for i in known[c] for name in self._file.get(i, ())] for c in concepts}

    def _from_helper(self, helper: Member, concepts: Collection[str]) -> dict[str, set[str]]:
        known = self._identifiers(concepts)
        cuis = {i for identifiers in known.values() for i in identifiers if i.startswith("UMLS:")}
        types = Typer(helper).types(lookup.by_identifier(helper, cuis))
        return {c: {name for i in known[c] for name in types.get(i, ())} for c in concepts}

    def _identifiers(self, concepts: Collection[str]) -> dict[str, set[str]]:
        known = defaultdict(set, {concept: {compact(concept)} for concept in concepts})
        for prop, prefix in self._profile.identifiers.items():
            for concept, codes in self._runner.values("literals", concepts, prop).items():
                known[concept] |= {compact(c if ":" in c else f"{prefix}:{c}") for c in codes}
        return known
