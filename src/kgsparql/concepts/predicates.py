"""Words for a predicate, so that evidence shows no ontology's code."""

import re
import tomllib
from functools import cache
from pathlib import Path

from kgsparql.concepts.identifiers import local_name


@cache
def _names() -> dict[str, str]:
    text = Path(__file__).with_name("predicates.toml").read_text(encoding="utf-8")
    return {
        namespace + code: name
        for table in tomllib.loads(text).values()
        for namespace in table["namespaces"]
        for code, name in table["names"].items()
    }


def predicate_name(iri: str) -> str:
    """The name that an ontology gives its code, or else the IRI's last part as words.

    >>> predicate_name("http://purl.obolibrary.org/obo/RO_0004029"), predicate_name("ex:hasTarget")
    ('has feature', 'has target')
    """
    words = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z][a-z])", " ", local_name(iri)).lower()
    return _names().get(iri) or words.replace("sub class", "subclass")
