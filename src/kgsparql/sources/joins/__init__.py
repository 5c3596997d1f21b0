"""Join the concepts that a store's sources spell differently.

No source is rewritten. The links go in a graph of their own, which is worked out afresh from all
that the store holds. So the order of loading can't matter, and a source takes its links with it.
"""

from collections.abc import Iterable, Sequence

import pyoxigraph as ox

from kgsparql.concepts.identifiers import compact
from kgsparql.concepts.names import name_key
from kgsparql.concepts.vocabulary import BASE, KGS, SKOS
from kgsparql.progress import log
from kgsparql.sources.facts import SAME
from kgsparql.sources.joins.holdings import Holdings, Part, vocabulary
from kgsparql.sources.joins.matching import match

__all__ = ["JOINS", "Joins", "Part"]

JOINS = ox.NamedNode(BASE + "joins")
JOINED_TO = KGS + "joinedTo"
_PREFERRED = ox.NamedNode(SKOS + "prefLabel")
# Below this share of joined concepts, a file most likely uses identifiers that the rest lacks.
FEW = 0.05


class Joins:
    """The links among the concepts of some sources."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._holdings = Holdings(parts)
        self._groups = match(self._holdings)
        self._heads = self._groups.heads()

    def quads(self) -> Iterable[ox.Quad]:
        """The graph ``JOINS``. Each link is a mapping, and also says which concept leads."""
        for alias, head in self._heads.items():
            for verb in (SAME, JOINED_TO):
                yield ox.Quad(ox.NamedNode(alias), ox.NamedNode(verb), ox.NamedNode(head), JOINS)
        # Or a small file would rename the store's concept wherever its label sorts first.
        for iri, label in self._holdings.usual_labels():
            yield ox.Quad(ox.NamedNode(iri), _PREFERRED, ox.Literal(label), JOINS)

    def report(self, added: Sequence[Part]) -> None:
        """Say how these sources joined the earlier ones or, where there are none, one another."""
        bits = self._holdings.bits
        earlier = self._holdings.everyone & ~sum(bits[part] for part in added)
        for part in added:
            self._report(part.name, bits[part], earlier or self._holdings.everyone & ~bits[part])

    def _report(self, name: str, bit: int, others: int) -> None:
        held, groups = self._holdings, self._groups
        concepts = sorted(iri for iri, holders in held.holders.items() if holders & bit)
        joined = [iri for iri in concepts if groups.holders(iri) & others]
        new = [iri for iri in concepts if not groups.holders(iri) & others]
        # Those that joined under another spelling are the ones worth checking.
        joined.sort(key=lambda iri: iri not in self._heads)
        if concepts:
            log.info(
                f"{name}: {len(joined):,} of {len(concepts):,} concepts joined those of other "
                f"sources{self._examples(joined)}. New: {len(new):,}{self._examples(new)}."
            )
        theirs = sum(bool(holders & others) for holders in held.holders.values())
        if len(joined) < FEW * min(len(concepts), theirs):
            log.warning(
                f"{name} shares {'next to no' if joined else 'no'} concepts with the other "
                "sources, so its edges will hardly count. Give its concepts names or identifiers "
                "that those use, or load a table of mappings."
            )
        if numbers := list(filter(groups.is_bare_number, new)):
            log.warning(
                f"{name}: {len(numbers):,} concepts are bare numbers that nothing names, such as "
                f"{compact(numbers[0])}. Load their table of nodes too, or say what they are, as "
                'in `prefix="NCBIGene"`.'
            )
        if doubts := [iri for iri in new if iri in groups.doubts]:
            choices = " or ".join(map(self._show, sorted(groups.doubts[doubts[0]])[:3]))
            log.warning(
                f"{name}: {len(doubts):,} of the new concepts fit several others, and joined none. "
                f"{self._show(doubts[0])} may be {choices}. Write the identifier that you mean."
            )
        if reused := list(filter(self._is_reused, concepts)):
            log.warning(
                f"{name}: {len(reused):,} of its own codes have other names in another source. "
                f"{compact(reused[0])} is {' and '.join(sorted(set(held.labels[reused[0]]))[:2])}. "
                "One code is one concept, so if they are two, give each file's codes a prefix."
            )

    def _is_reused(self, iri: str) -> bool:
        if self._holdings.namers.get(iri, 0).bit_count() < 2 or vocabulary(iri):
            return False
        return len(set(map(name_key, self._holdings.labels[iri]))) > 1

    def _examples(self, iris: Sequence[str]) -> str:
        heads = self._heads
        shown = (
            f"{self._show(iri)} as {compact(heads[iri])}" if iri in heads else self._show(iri)
            for iri in iris[:3]
        )
        return f", such as {'; '.join(shown)}" if iris else ""

    def _show(self, iri: str) -> str:
        name = next(iter(self._holdings.names(iri)), "")[:60]
        if iri.startswith(BASE):
            return name or compact(iri)
        return f"{name} ({compact(iri)})" if name else compact(iri)
