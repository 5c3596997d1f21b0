"""Give the joined concepts their labels, synonyms, cross-references and drug facts."""

import re
from collections.abc import Iterable, Iterator, Mapping

from kgsparql.concepts.identifiers import compact
from kgsparql.graph.drug_facts import PROPERTIES
from kgsparql.sources.catalogue.twins import Twins, prefix_of
from kgsparql.sources.catalogue.verbs import ALIAS, KEY
from kgsparql.sources.facts import NAME, RULE_TYPE, SYNONYM, XREF, Fact, concept


def _sentence_case(name: str) -> str:
    """Sources write "nitric oxide" and "Nitric Oxide". A code such as B12 keeps its case."""
    return name[:1].upper() + re.sub(r"(?<= )[A-Z][a-z]{2,}\b", lambda w: w[0].lower(), name[1:])


class Describer:
    """Describes the ``kept`` concepts. The first name that a concept is given is its label."""

    def __init__(
        self, facts: Iterable[Fact], twins: Twins, groups: Mapping[str, str], kept: set[str]
    ) -> None:
        self._twins, self._groups, self._kept = twins, groups, kept
        self.labels: dict[str, str] = {}
        self._taken = {
            (groups.get(iri), text.lower())
            for iri, verb, text in facts
            if verb in (NAME, SYNONYM) and twins.homes(iri)[0] in kept
        }
        self._prefixes = {*map(prefix_of, kept), *twins.vocabularies}
        self._aliases: set[tuple[str, str]] = set()

    def describe(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        """One source's descriptions, moved to the concepts that take their subjects' places."""
        moved = set()
        for subject, verb, value in facts:
            for home in self._twins.homes(subject):
                if verb == RULE_TYPE or home not in self._kept:
                    continue
                if home != subject and subject not in moved and not subject.startswith(KEY):
                    moved.add(subject)
                    yield home, XREF, compact(subject)
                if verb == NAME or subject not in self._twins.doubted:
                    yield from self._description(home, verb, value)

    def _description(self, iri: str, verb: str, value: str) -> Iterator[Fact]:
        if verb == NAME and iri not in self.labels:
            is_drug = prefix_of(iri) in ("DRUGBANK", "DrugCentral")
            self.labels[iri] = _sentence_case(value) if is_drug else value
            yield iri, NAME, self.labels[iri]
        elif verb == NAME and value == self.labels[iri]:
            yield iri, NAME, value  # so that the concept keeps its name if one source is removed
        elif verb in (NAME, SYNONYM) and value.lower() != self.labels.get(iri, "").lower():
            yield iri, SYNONYM, value
        elif verb == ALIAS and (self._groups.get(iri), value.lower()) not in self._taken:
            if (iri, value.lower()) not in self._aliases:
                self._aliases.add((iri, value.lower()))
                yield iri, SYNONYM, value
        elif verb in PROPERTIES or (verb == XREF and not self._is_a_concept(value)):
            yield iri, verb, value

    def _is_a_concept(self, curie: str) -> bool:
        if curie.partition(":")[0] not in self._prefixes:  # most, and much quicker to tell
            return False
        return not self._kept.isdisjoint(self._twins.homes(concept(curie)))
