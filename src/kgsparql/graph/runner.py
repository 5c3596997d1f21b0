"""The questions about concepts that one member, or several as one graph, can answer."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

import pandas as pd

from kgsparql.graph.profile import Profile
from kgsparql.graph.queries import Value

if TYPE_CHECKING:
    from kgsparql.graph.member import Member

T = TypeVar("T")


class Runner(Protocol):
    """Runs a profile's named queries. No lens applies to what it is asked or what it answers."""

    @property
    def profile(self) -> Profile:
        """How the graph spells edges, types and names."""

    @property
    def version(self) -> str | None:
        """Equal while answers are. None if nothing may be kept beyond this process."""

    @property
    def members(self) -> "tuple[Member, ...]":
        """Those that answer. A member by itself is its only one."""

    def select(self, name: str, **values: Value) -> pd.DataFrame:
        """The rows of a query that takes no batch."""

    def select_each(self, name: str, keys: Iterable[str], **values: Value) -> pd.DataFrame:
        """The rows of a query for each key. The keys fill ``?_concepts_iri`` or ``?_texts``."""

    def values(self, name: str, keys: Iterable[str], *props: str) -> dict[str, set[str]]:
        """What a query about one property gives for each key, over all these properties."""

    def may_answer(self, name: str, prop: str) -> bool:
        """False where the graph never uses the property, which spares a query for each batch."""

    def edge_rows(self, concepts: Iterable[str]) -> pd.DataFrame:
        """The rows of the query ``neighbours`` that the profile counts as edges."""

    def network_rows(self, concepts: Iterable[str], budget: int) -> pd.DataFrame:
        """Those that point away from the concepts. An endpoint may send ``budget`` rows."""

    def each(self, ask: "Callable[[Member], T]") -> list[T]:
        """The answer of each member, in its own IRIs."""

    def canonical(self, iri: str) -> str:
        """The IRI by which this runner knows a member's concept."""

    def bridged(self, concepts: Collection[str]) -> dict[str, set[str]]:
        """The concepts of other members that a shared code makes the same as each of these."""
