"""Diseases so alike that one row can stand for them all in the list for a drug."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.ranking.candidates import Candidate

# "Breast cancer" and "breast carcinoma" reach this; "breast cancer" and "lung cancer" don't.
_ALIKE = 0.6
# A disease with more than so many within two levels below it is a whole field.
_BROAD = 60


def _words(name: str) -> frozenset[str]:
    """The words of a name, less the numbers and letters that tell its subtypes apart."""
    words = re.findall(r"[^\W_]+", name.casefold())
    return frozenset(w for w in words if not re.fullmatch(r"\d+[a-z]?\d*|[ivx]+|.|type|of", w))


class Twins:
    """Two diseases are near twins if their names have the same words, or if they are close in the
    hierarchy and their names share most of what is rare in them."""

    def __init__(self, diseases: Sequence[Candidate], parents: Mapping[str, Sequence[str]]) -> None:
        self._iris = {disease.identifier: disease.iri for disease in diseases}
        self._words = {disease.identifier: _words(disease.name) for disease in diseases}
        self._parents = parents
        self._with_subtypes = set().union(*parents.values())
        self._below = Counter(above for iri in self._iris.values() for above in self._above(iri))
        uses = Counter(word for words in self._words.values() for word in words)
        self._weights = {word: math.log(1 + len(diseases) / n) ** 2 for word, n in uses.items()}

    @classmethod
    def among(cls, graph: KnowledgeGraph, diseases: Sequence[Candidate]) -> "Twins":
        """Read two levels of the hierarchy above the diseases."""
        iris = {disease.iri for disease in diseases}
        parents = graph.parents(iris)
        return cls(diseases, parents | graph.parents(set().union(*parents.values()) - iris))

    def leaders(self, best_first: Iterable[str]) -> dict[str, str]:
        """For each disease that has a near twin further up the list, the one that stands for it."""
        offered: dict[object, list[tuple[int, str]]] = {}
        found = {}
        for place, disease in enumerate(best_first):
            iri, words = self._iris[disease], self._words[disease]
            above = self._above(iri)
            siblings = [("parent", parent) for parent in self._parents.get(iri, ())]
            # A leader is filed under itself, its parents, its ancestors and its name.
            sought = [("above", iri), *(("self", other) for other in above), *siblings]
            sought_by_word = [(key, word) for key in sought for word in words]
            near = {entry for key in (*sought_by_word, words) for entry in offered.get(key, ())}
            twin = next((o for _, o in sorted(near) if self._are_twins(disease, o)), None)
            if twin is not None:
                found[disease] = twin
                continue
            filed = [("self", iri), *(("above", other) for other in above), *siblings]
            for key in (*((key, word) for key in filed for word in words), words):
                offered.setdefault(key, []).append((place, disease))
        return found

    def _above(self, iri: str) -> set[str]:
        parents = self._parents.get(iri, ())
        return {*parents, *(top for parent in parents for top in self._parents.get(parent, ()))}

    def _are_twins(self, disease: str, leader: str) -> bool:
        own, lead = self._iris[disease], self._iris[leader]
        is_lineal = own in self._above(lead) or lead in self._above(own)
        # Type 1 and type 2 diabetes each have subtypes of their own, so they are two diseases.
        if not is_lineal and {own, lead} <= self._with_subtypes:
            return False
        one, other = self._words[disease], self._words[leader]
        # "Neoplasm" can't stand for breast neoplasm, as a disease can for its numbered subtypes.
        broader = own if own in self._above(lead) else lead
        if is_lineal and one != other and self._below[broader] > _BROAD:
            return False
        shared = one & other
        if len(shared) > 1 and shared in (one, other):
            return True
        both, first, second = (sum(self._weights[w] for w in s) for s in (shared, one, other))
        return bool(shared) and both >= _ALIKE * math.sqrt(first * second)
