"""One identifier, however it is spelt: an IRI, a CURIE in any letter case, or a bare code."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

_PREFIXES = tomllib.loads(Path(__file__).with_name("prefixes.toml").read_text(encoding="utf-8"))
_NAMES = {prefix: [prefix, *entry.get("aliases", [])] for prefix, entry in _PREFIXES.items()}
_PREFIX_BY_NAME = {name.lower(): prefix for prefix, names in _NAMES.items() for name in names}
_BARE = {p: re.compile(e["bare"], re.IGNORECASE) for p, e in _PREFIXES.items() if "bare" in e}


def _decoration(prefix: str) -> re.Pattern[str]:
    # Some sources repeat the prefix inside the code, as in HGNC:HGNC:9008.
    repeated = "|".join(map(re.escape, _NAMES[prefix]))
    own = _PREFIXES[prefix].get("decoration", "$^")
    return re.compile(rf"^(?:{repeated})[:_](?=.)|{own}", re.IGNORECASE)


def _namespaces(prefix: str) -> list[str]:
    resolvers = (
        "http://identifiers.org/{}/",
        "https://identifiers.org/{}/",
        "http://identifiers.org/{}:",
        "https://identifiers.org/{}:",
        "http://bio2rdf.org/{}:",
    )
    names = [prefix.lower(), *(name for name in _NAMES[prefix][1:] if name.islower())]
    generic = [resolver.format(name) for name in names for resolver in resolvers]
    return list(dict.fromkeys([*_PREFIXES[prefix]["namespaces"], *generic]))


_DECORATION = {prefix: _decoration(prefix) for prefix in _PREFIXES if prefix != "local"}
_NAMESPACES = {prefix: _namespaces(prefix) for prefix in _PREFIXES}
_PREFIX_BY_NAMESPACE = {space: p for p, spaces in _NAMESPACES.items() for space in spaces}
_NAMESPACE = re.compile("|".join(map(re.escape, sorted(_PREFIX_BY_NAMESPACE, key=len)[::-1])))
# After a space the code must hold a digit, or "mesh infection" would be an identifier.
_CURIE = re.compile(r"([A-Za-z][\w.]*?)(?:\s*:\s*|[\s_]+(?=[A-Za-z]*\d+$)|\s*#\s*(?=\d+$))(\S+)")
_MAX_LENGTH = 500
_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:)\S+", re.IGNORECASE)


class Identifier(NamedTuple):
    """A code under a known prefix. ``str()`` gives the CURIE."""

    prefix: str
    code: str

    def __str__(self) -> str:
        return f"{self.prefix}:{self.code}"

    @property
    def iri(self) -> str:
        """The IRI that kgsparql writes for it."""
        return _NAMESPACES[self.prefix][0] + quote(self.code, safe=":")

    @property
    def iris(self) -> list[str]:
        """Every IRI under which a graph may hold it."""
        code = quote(self.code, safe=":")
        return [namespace + code for namespace in _NAMESPACES[self.prefix]]

    @property
    def curies(self) -> list[str]:
        """Every way in which a graph may spell it as a cross-reference."""
        names = (form for name in _NAMES[self.prefix] for form in (name, name.lower()))
        return [f"{name}:{self.code}" for name in dict.fromkeys(names)]


def is_iri(text: str) -> bool:
    """Whether the text is meant as a full IRI rather than a CURIE or a name."""
    return _IRI.fullmatch(text) is not None


def parse(text: str) -> Identifier | None:
    """The identifier that the text spells, if its prefix is a known one.

    >>> print(parse("umls c0085413"), parse("DB00331"), parse("Compound::DB00331"))
    UMLS:C0085413 DRUGBANK:DB00331 DRUGBANK:DB00331
    """
    text = text.strip().removeprefix("<").removesuffix(">")
    if len(text) > _MAX_LENGTH:
        return None
    if is_iri(text):
        match = _NAMESPACE.match(text)
        if match is None or match.end() == len(text):
            return None
        return _identifier(_PREFIX_BY_NAMESPACE[match[0]], unquote(text[match.end() :]))
    if text[:6].lower() == "local:" and text[6:]:
        return Identifier("local", text[6:])
    kind, hetionet, code = text.partition("::")
    if hetionet:
        return Identifier("NCBIGene", code) if kind.lower() == "gene" else parse(code)
    for prefix, pattern in _BARE.items():
        if pattern.fullmatch(text):
            return _identifier(prefix, text.upper())
    match = _CURIE.fullmatch(text)
    known = _PREFIX_BY_NAME.get(match[1].lower()) if match else None
    if match is None or known is None:
        return None
    return _identifier(known, match[2] if "keep_case" in _PREFIXES[known] else match[2].upper())


def _identifier(prefix: str, written: str) -> Identifier:
    for other in _PREFIXES[prefix].get("yields_to", ()):
        if _BARE[other].fullmatch(written):
            return _identifier(other, written)
    code = _DECORATION[prefix].sub("", written) if prefix in _DECORATION else written
    return Identifier(prefix, code or written)


def compact(text: str) -> str:
    """The CURIE for any spelling of an identifier; other text comes back trimmed."""
    return str(parse(text) or text.strip())


def tidy(text: str) -> str:
    """As :func:`compact`, but a full IRI stays, since a graph may hold two that spell one code."""
    text = text.strip()
    return text if is_iri(text) else compact(text)


def expand(text: str) -> str:
    """The IRI that an importer gives to an identifier, or to a concept that has only a name."""
    text = text.strip()
    return text if is_iri(text) else (parse(text) or Identifier("local", text)).iri


def local_name(iri: str) -> str:
    """The last part of an IRI, which is all that many predicates and sources have for a name."""
    return unquote(re.split(r"[#/:]", iri.rstrip("/#"))[-1])
