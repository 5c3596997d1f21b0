"""The UMLS semantic types and groups, as ``ontologies/semantic-types.ttl`` gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import pyoxigraph as ox

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.vocabulary import KGS, SKOS
from kgsparql.files import bundled

CANCER = "Neoplastic Process"

End = Literal["drug", "disease", "gene"]
ENDS: tuple[End, End] = ("drug", "disease")
# Listed by exclusion, since foods and vaccines are drugs, and anaesthesia is an indication.
_NEVER = {
    "drug": {"Anatomy", "Disorders", "Genes & Molecular Sequences", "Phenomena", "Physiology"},
    "disease": {"Anatomy", "Chemicals & Drugs", "Genes & Molecular Sequences"},
}
# Pathways and processes are often named after a disease. Pregnancy and sleep are indications.
_PROCESSES = {"Molecular Function", "Cell Function", "Genetic Function", "Biologic Function"}
_FINDINGS = {"Finding", "Sign or Symptom"}
_PROTEINS = {"Amino Acid, Peptide, or Protein", "Enzyme", "Receptor"}
_GROUPS = {
    "drug": "Chemicals & Drugs",
    "disease": "Disorders",
    "gene": "Genes & Molecular Sequences",
}
BEST_FIT = 2


@dataclass(frozen=True)
class SemanticType:
    """One type, such as T047, ``dsyn``, "Disease or Syndrome", in the group "Disorders"."""

    iri: str
    code: str
    abbreviation: str
    name: str
    group: str


@cache
def all_types() -> tuple[SemanticType, ...]:
    """Every type, retired ones and the paper's "Species" included."""
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for quad in ox.parse(path=bundled("ontologies") / "semantic-types.ttl"):
        subject, value = quad.subject, quad.object
        if isinstance(subject, ox.NamedNode) and isinstance(value, ox.NamedNode | ox.Literal):
            facts[subject.value][quad.predicate.value] = value.value
    return tuple(
        SemanticType(
            iri=iri,
            code=local_name(iri),
            abbreviation=fact.get(SKOS + "altLabel", ""),
            name=fact[SKOS + "prefLabel"],
            group=facts[fact[KGS + "semanticGroup"]][SKOS + "prefLabel"],
        )
        for iri, fact in facts.items()
        if KGS + "semanticGroup" in fact
    )


@cache
def all_groups() -> tuple[str, ...]:
    """The names of the fifteen groups, in alphabetical order."""
    return tuple(sorted({kind.group for kind in all_types()}))


def spelling_key(name: str) -> str:
    """A name without case and punctuation, which R and spreadsheets both rewrite."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


@cache
def _by_spelling() -> dict[str, SemanticType]:
    return {
        spelling_key(spelling): kind
        for kind in all_types()
        for spelling in (kind.code, kind.abbreviation, kind.name)
        if spelling
    }


def find_type(text: str) -> SemanticType | None:
    """The type with this code, abbreviation or name, or with an IRI that ends in one."""
    return _by_spelling().get(spelling_key(local_name(text)))


@cache
def _group_by_type() -> dict[str, str]:
    return {kind.name: kind.group for kind in all_types()}


def group_of(types: Iterable[str]) -> str | None:
    """The one group of a concept with these type names; none if it has no UMLS type.

    The group that holds most of the types wins, and a tie goes to the first in the alphabet.
    """
    votes = Counter(_group_by_type()[name] for name in types if name in _group_by_type())
    return min(votes, key=lambda group: (-votes[group], group), default=None)


def fit(end: End, types: Iterable[str]) -> int:
    """How well a concept with these types suits the kind that is wanted, from 0 to ``BEST_FIT``.

    A symptom can stand for a disease, and a protein for a drug or a gene, but only as second
    best. A concept without a UMLS type may be anything.
    """
    return max((_fit(end, name) for name in types), default=BEST_FIT)


def _fit(end: End, name: str) -> int:
    group = _group_by_type().get(name)
    if group in (None, _GROUPS[end]):
        return 1 if name in _FINDINGS | _PROTEINS else BEST_FIT
    if end == "gene":
        return int(name in _PROTEINS)
    return int(group not in _NEVER[end] and name not in _PROCESSES)


def can_be(end: End, types: Iterable[str]) -> bool:
    """Whether a concept with these types, or with none, may be a drug, a disease or a gene."""
    return fit(end, types) > 0
