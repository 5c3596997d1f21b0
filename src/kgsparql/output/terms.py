"""Python values as RDF terms, and the prefixes of the exports."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from urllib.parse import quote

import numpy as np
import pyoxigraph as ox

from kgsparql.concepts.vocabulary import BIOLINK, KGS, RDF, SKOS

PREFIXES = {
    "biolink": BIOLINK,
    "dct": "http://purl.org/dc/terms/",
    "infores": "https://w3id.org/biolink/infores/",
    "kgs": KGS,
    "mls": "http://www.w3.org/ns/mls#",
    "np": "http://www.nanopub.org/nschema#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": RDF,
    "skos": SKOS,
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


@cache
def term(curie: str) -> ox.NamedNode:
    """A term of one of the vocabularies."""
    prefix, name = curie.split(":")
    return ox.NamedNode(PREFIXES[prefix] + name)


def node(iri: str) -> ox.NamedNode:
    """A graph's IRI. Some servers hold invalid ones, which no parser would read unescaped."""
    try:
        return ox.NamedNode(iri)
    except ValueError:
        return ox.NamedNode("urn:kgsparql:invalid-iri:" + quote(iri, safe=""))


def digest(*parts: object) -> str:
    """A short name that is equal for equal parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _object(value: object) -> ox.NamedNode | ox.Literal | None:
    if isinstance(value, ox.NamedNode):
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        # Virtuoso rounds doubles to six digits, and keeps fifteen places of a decimal.
        digits = np.format_float_positional(value, precision=15, trim="0")
        return ox.Literal(digits, datatype=term("xsd:decimal")) if math.isfinite(value) else None
    if isinstance(value, datetime):
        return ox.Literal(value.isoformat(), datatype=term("xsd:dateTime"))
    if value is None or value == "":
        return None
    # A file's name needn't be valid UTF-8.
    text = str(value).encode(errors="replace").decode()
    return ox.Literal(value if isinstance(value, int) else text)


def describe(
    subject: ox.NamedNode, classes: str, properties: Mapping[str, object]
) -> Iterator[ox.Triple]:
    """The triples about a subject. A list gives one for each item, and a missing value none."""
    for name in classes.split():
        yield ox.Triple(subject, term("rdf:type"), term(name))
    for name, values in properties.items():
        for value in values if isinstance(values, list) else [values]:
            if (target := _object(value)) is not None:
                yield ox.Triple(subject, term(name), target)
