"""Where a concept's types come from: a types file, a second endpoint, or the graph itself."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache, cached_property, partial

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.semantic_types import group_of
from kgsparql.graph import lookup
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.runner import Runner
from kgsparql.tables import read_types

TypeSource = Callable[[Collection[str]], Mapping[str, Collection[str]]]


class Typer:
    """Gives a concept the types of the first source that has any for it, the surest first."""

    def __init__(self, runner: Runner, *, refresh: bool) -> None:
        self._runner = runner
        self._profile = runner.profile
        self._refresh = refresh
        self._type_name = cache(self._profile.type_name)

    def types(self, groups: Mapping[str, Collection[str]]) -> dict[str, tuple[str, ...]]:
        """The sorted type names of each lens group, over all its members."""
        sources: list[TypeSource] = [self._from_file] if self._profile.types_file else []
        sources += [self._from_endpoint] if self._profile.types_endpoint else []
        sources += [partial(self._from_graph, p) for p in self._profile.types]
        typed: dict[str, tuple[str, ...]] = {}
        names_of = cache(self._names)
        for source in sources:
            untyped = {concept: group for concept, group in groups.items() if concept not in typed}
            found = source([member for group in untyped.values() for member in group])
            for concept, group in untyped.items():
                if names := names_of(frozenset(v for m in group for v in found.get(m, ()))):
                    typed[concept] = names
        return typed

    def _from_graph(self, prop: str, concepts: Collection[str]) -> dict[str, set[str]]:
        return self._runner.values("types", concepts, prop)

    def _names(self, values: frozenset[str]) -> tuple[str, ...]:
        names = sorted({self._type_name(value) for value in values} - {""})
        # Beside a UMLS type, a class of the graph's own is mostly a mere superclass.
        return tuple([name for name in names if group_of([name])] or names)

    def census(self) -> Counter[str]:
        """How many concepts have each type, in the graph and in the types file."""
        counts = Counter(name for names in self._file.values() for name in names)
        for prop in self._profile.types:
            rows = self._runner.select("type-census", property=prop)
            for value, concepts in zip(rows["value"], rows["concepts"], strict=True):
                counts[self._type_name(value)] += int(concepts)
        del counts[""]
        return counts

    @cached_property
    def _file(self) -> Mapping[str, tuple[str, ...]]:
        return read_types(self._profile.types_file) if self._profile.types_file else {}

    def _from_file(self, concepts: Collection[str]) -> dict[str, list[str]]:
        known = self._identifiers(concepts)
        return {c: [name for i in known[c] for name in self._file.get(i, ())] for c in concepts}

    @cached_property
    def _second(self) -> Runner:
        from kgsparql.graph.endpoint import Endpoint

        profile = load_profile(self._profile.types_profile)
        return Runner(
            Endpoint(self._profile.types_endpoint, anonymous=True), profile, refresh=self._refresh
        )

    def _from_endpoint(self, concepts: Collection[str]) -> dict[str, set[str]]:
        known = self._identifiers(concepts)
        cuis = {i for identifiers in known.values() for i in identifiers if i.startswith("UMLS:")}
        twins = lookup.by_identifier(self._second, cuis)
        types = Typer(self._second, refresh=self._refresh).types(twins)
        return {c: {name for i in known[c] for name in types.get(i, ())} for c in concepts}

    def _identifiers(self, concepts: Collection[str]) -> dict[str, set[str]]:
        known = defaultdict(set, {concept: {compact(concept)} for concept in concepts})
        for prop, prefix in self._profile.identifiers.items():
            for concept, codes in self._runner.values("literals", concepts, prop).items():
                known[concept] |= {compact(c if ":" in c else f"{prefix}:{c}") for c in codes}
        return known
