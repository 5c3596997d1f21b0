"""A graph as the rest of kgsparql sees it: concepts, their names and their neighbourhoods."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

import pandas as pd

from kgsparql.concepts.identifiers import is_iri
from kgsparql.concepts.lens import Lens
from kgsparql.concepts.mention import Mention
from kgsparql.concepts.semantic_types import End, can_be
from kgsparql.errors import UnknownConceptError, UsageError
from kgsparql.files import StrPath
from kgsparql.graph import edges, gathering, naming, resolution
from kgsparql.graph.backend import Backend, Results
from kgsparql.graph.needs import Ends, Needs
from kgsparql.graph.neighbourhoods import EDGE_COLUMNS, Background, Neighbourhoods, Role
from kgsparql.graph.profile import Profile
from kgsparql.graph.profile_file import load_profile
from kgsparql.graph.queries import Value
from kgsparql.graph.resolution import Resolution
from kgsparql.graph.runner import Runner
from kgsparql.graph.store import DiskStore
from kgsparql.graph.typing_rules import Typer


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

    @property
    def title(self) -> str:
        """What models and exports call the graph. They get shared, so it holds no local path."""
        is_folder = isinstance(self.backend, DiskStore)
        return f"the store {Path(self.backend.address).name}" if is_folder else self.backend.address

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
        if not resolution.is_identifier(text):
            return self.find(text)
        return self.resolve([Mention(text)]).found.get(Mention(text)) or resolution.own_iri(text)

    @property
    def lens(self) -> Lens:
        """The user's pairs together with the graph's own mappings, as the graph is now."""
        version = self.backend.cache_key
        if version not in self._lenses:
            self._lenses = {version: resolution.make_lens(self.runner, self._lens_pairs)}
        return self._lenses[version]

    def resolve(self, mentions: Iterable[Mention], end: End | None = None) -> Resolution:
        """Find each mention's concept. One that fits several is a problem, never a guess.

        With ``end``, a name means the drug or disease that has it rather than, say, a gene.
        """
        return resolution.resolve(self.runner, self.lens, mentions, partial(self.may_be, end))

    def find(self, text: str, end: End | None = None) -> str:
        """The one concept with this name or identifier. With ``end``, it must be able to be one."""
        iri = resolution.find(self.runner, self.lens, text, partial(self.may_be, end))
        if not self.may_be(end, {iri}):
            raise UnknownConceptError(
                f"{text!r} is no {end}: the graph types it as {'; '.join(self.types([iri])[iri])}. "
                f"Look the {end} up with `kgsparql search`."
            )
        return iri

    def may_be(self, end: End | None, concepts: set[str]) -> set[str]:
        """Those of the concepts whose types allow them to be a drug, or a disease."""
        types = self.types(concepts) if end else {}
        return {iri for iri in concepts if end is None or can_be(end, types.get(iri, ()))}

    def names(self, concepts: Iterable[str]) -> dict[str, str]:
        """A label for each concept that has one."""
        return naming.names(self.runner, self.lens.groups(concepts))

    def identifiers(self, concepts: Iterable[str]) -> dict[str, str]:
        """The CURIE to show for each concept, or its IRI if it has none."""
        return naming.identifiers(self.runner, concepts)

    def types(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The sorted type names of each concept that has any."""
        return self._typer.types(self.lens.groups(concepts))

    def type_census(self) -> Counter[str]:
        """How many concepts of the whole graph have each type."""
        return self._typer.census()

    def subtypes(self, concept: str) -> set[str]:
        """Everything below a concept in the hierarchy."""
        return edges.descendants(self.runner, self.lens, concept)

    def edges(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The concepts' edges, treatments too, as a table of ``EDGE_COLUMNS``."""
        rows = edges.edges_of(self.runner, self.lens, concepts)
        return rows.assign(outgoing=rows["direction"] == "out")[EDGE_COLUMNS]

    def parents(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """One level up the hierarchy."""
        return edges._step(self.runner, self.lens, "parents", set(concepts))

    def children(self, concepts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """One level down the hierarchy."""
        return edges._step(self.runner, self.lens, "referrers", set(concepts))

    def roles(self, predicates: Iterable[str]) -> dict[str, Role]:
        """The role of each predicate that has one."""
        return {p: role for p in predicates if (role := self.profile.role(p))}

    def background(self) -> Background:
        """The edges between two genes, and between a gene and a process."""
        nothing = pd.Index([], dtype=object)
        return Background(self.edges(()), nothing, nothing, "The graph has no network of genes.")

    def gather(self, ends: Ends, needs: Needs) -> Neighbourhoods:
        """All that a method needs around some drugs and diseases, behind the leak guard."""
        return gathering.gather(self, ends, needs)

    def neighbourhoods(
        self,
        concepts: Iterable[str],
        *,
        ancestors_of: Iterable[str] = (),
        depth: int = 0,
        widened: Mapping[str, Collection[str]] | None = None,
        typed: bool = True,
    ) -> Neighbourhoods:
        """The concepts' edges, and the names and ``depth`` levels of ancestors of ``ancestors_of``.

        ``widened`` gives a concept the edges of others, such as its subtypes, as its own. Unless
        ``typed``, no types are fetched.
        """
        asked, diseases = set(concepts), set(ancestors_of)
        rows = edges.edges_of(self.runner, self.lens, asked.union(*(widened or {}).values()))
        if widened:
            rows = edges.widen(rows, asked, widened)
        predicates = rows["predicate"].cat.categories
        return Neighbourhoods(
            edges=rows.assign(outgoing=rows["direction"] == "out")[EDGE_COLUMNS],
            types=self.types(asked.union(rows["neighbour"].cat.categories)) if typed else {},
            parents=edges.ancestry(self.runner, self.lens, diseases, depth),
            roles={p: role for p in predicates if (role := self.profile.role(p))},
            names=self.names(diseases),
        )
