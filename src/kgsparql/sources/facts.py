"""What every importer yields: statements in the vocabulary of the default profile."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

import pyoxigraph as ox

from kgsparql.concepts.identifiers import expand, is_iri, local_name, parse
from kgsparql.concepts.semantic_types import find_type, spelling_key
from kgsparql.concepts.vocabulary import BASE, BIOLINK, KGS, OBO_IN_OWL, RDF, RDFS, SKOS, STY, UMLS

NAME, SYNONYM, XREF = RDFS + "label", SKOS + "altLabel", OBO_IN_OWL + "hasDbXref"
SAME, PARENT = SKOS + "exactMatch", RDFS + "subClassOf"
UMLS_TYPE, RULE_TYPE, CATEGORY = UMLS + "hasSTY", KGS + "ruleAssignedType", BIOLINK + "category"
# The least of the profile's labels, so that any real name from another file comes first.
SPELLING = BIOLINK + "name"
OWL = "http://www.w3.org/2002/07/owl#"
REPLACED_BY = "http://purl.obolibrary.org/obo/IAO_0100001"
FORMER_ID = OBO_IN_OWL + "hasAlternativeId"
TEXTS = frozenset([NAME, SYNONYM, XREF, FORMER_ID, SPELLING, RDFS + "comment"])

Fact = tuple[str, str, str]
"""Subject, predicate and object. The object is text if the predicate is in ``TEXTS``."""

_VOCABULARIES = {
    "biolink": BIOLINK,
    "oboinowl": OBO_IN_OWL,
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "skos": SKOS,
}
_CLASSES = {
    "anatomy": "AnatomicalEntity",
    "compound": "Drug",
    "effectphenotype": "PhenotypicFeature",
    "exposure": "ChemicalEntity",
    "geneprotein": "Gene",
    "molecularfunction": "MolecularActivity",
    "phenotype": "PhenotypicFeature",
    "sideeffect": "PhenotypicFeature",
    "symptom": "PhenotypicFeature",
}
_REMEMBERED = 1 << 18


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(".")


@lru_cache(_REMEMBERED)
def concept(text: str) -> str:
    """The IRI of an identifier or name. Raises ``ValueError`` if it can have none."""
    text = text.strip()
    if text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    if ":" not in text:
        text = _tidy(text).casefold()  # a name is one concept however it is typed
    if not text:
        raise ValueError("an identifier is missing")
    try:
        return ox.NamedNode(expand(text)).value
    except ValueError as error:
        raise ValueError(f"{text[:200]!r} isn't a valid IRI ({error})") from error


@lru_cache(1024)
def predicate(text: str) -> str:
    """The IRI of a predicate. Its local name, by which profiles give it a role, stays."""
    prefix, colon, code = text.strip().partition(":")
    if colon and prefix.lower() in _VOCABULARIES:
        return _VOCABULARIES[prefix.lower()] + quote(code.strip().replace(" ", "_"), safe="")
    if is_iri(text.strip("<>")) or (colon and parse(text)):
        return concept(text)
    return f"{BASE}predicate/{quote(_tidy(text).lower().replace(' ', '_'), safe=':')}"


def negation(iri: str) -> str:
    """The predicate that denies this one."""
    return f"{BASE}predicate/not_{quote(local_name(iri), safe='')}"


def denial(label: str) -> str | None:
    """The negated predicate for a relation such as the NCI Thesaurus's Disease_Excludes_Finding."""
    if "_excludes_" not in label.lower():
        return None
    return negation(predicate(label.replace("Excludes", "has")))


def xref(iri: str, text: str) -> Iterator[Fact]:
    """A cross-reference, if look-up knows its prefix."""
    # The Disease Ontology puts a release date in this prefix.
    if identifier := parse(re.sub(r"^SNOMEDCT_\w+", "SNOMEDCT", text)):
        yield iri, XREF, str(identifier)


@lru_cache(1024)
def type_of(text: str) -> tuple[str, str]:
    """The predicate and object that say a concept is of this UMLS type or Biolink class."""
    text = _tidy(text)
    key = spelling_key(text)
    if not text.lower().startswith(("biolink:", BIOLINK)) and (kind := find_type(text)):
        return UMLS_TYPE, kind.iri
    if is_iri(text):
        return CATEGORY, concept(text)
    if key == "pharmacologicclass":  # Biolink has no class that maps to a type of chemicals
        return RULE_TYPE, STY + "T120"
    words = re.split(r"[\s_]+", text.rpartition(":")[2])
    name = "".join(w.capitalize() if w.isupper() else w[:1].upper() + w[1:] for w in words)
    return CATEGORY, BIOLINK + quote(_CLASSES.get(key, name), safe="")


def quads(facts: Iterable[Fact], graph: ox.NamedNode) -> Iterator[ox.Quad]:
    """Facts as quads, without most repeats: tables name a concept again in each of its rows."""
    node = lru_cache(_REMEMBERED)(ox.NamedNode)
    recent: set[Fact] = set()
    for fact in facts:
        if fact in recent:
            continue
        if len(recent) == _REMEMBERED:
            recent.clear()
        recent.add(fact)
        subject, verb, value = fact
        term = ox.Literal(value) if verb in TEXTS else node(value)
        yield ox.Quad(node(subject), node(verb), term, graph)


@dataclass(frozen=True)
class Facts:
    """Facts as the content of a source."""

    facts: Iterable[Fact]

    def graph_names(self) -> set[str]:
        return set()

    def add_to(self, store: ox.Store, graph: ox.NamedNode) -> None:
        store.bulk_extend(quads(self.facts, graph))
