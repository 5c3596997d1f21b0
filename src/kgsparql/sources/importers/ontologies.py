"""Ontologies, as OBO's flat files and as OBO Graphs JSON. Both give the same facts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import ijson

from kgsparql.concepts.identifiers import compact, is_iri, parse
from kgsparql.errors import InputError
from kgsparql.sources.facts import (
    FORMER_ID,
    NAME,
    PARENT,
    REPLACED_BY,
    SYNONYM,
    Fact,
    concept,
    denial,
    predicate,
    xref,
)
from kgsparql.sources.importers.documents import json_items
from kgsparql.sources.importers.tabular import cell_text
from kgsparql.sources.options import Options
from kgsparql.sources.rows import Remark, Said, converted
from kgsparql.tables import TableFile, text_lines

_OBO = "http://purl.obolibrary.org/obo/"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_BROKEN = (ijson.JSONError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


@dataclass
class _Term:
    iri: str
    name: str
    obsolete: bool
    synonyms: list[tuple[str, bool]] = field(default_factory=list)  # and whether each is exact
    xrefs: list[str] = field(default_factory=list)
    former: list[str] = field(default_factory=list)
    successors: list[str] = field(default_factory=list)

    def said(self) -> Iterator[Said]:
        if self.obsolete:
            if len(self.successors) == 1:
                yield from _former(_iri(self.successors[0]), self.iri)
            else:
                yield Remark("left out {} obsolete terms that no one term replaces.")
            return
        if self.name:
            yield self.iri, NAME, self.name
        for text, exact in self.synonyms:
            yield (self.iri, SYNONYM, text) if exact else _INEXACT
        for text in self.xrefs:
            yield next(xref(self.iri, text), _UNKNOWN_PREFIX)
        for text in self.former:
            yield from _former(self.iri, _iri(text))


_INEXACT = Remark("left out {} synonyms that aren't exact.")
_UNKNOWN_PREFIX = Remark("left out {} cross-references whose prefix kgsparql doesn't know.")


def _former(iri: str, old: str) -> Iterator[Fact]:
    yield iri, FORMER_ID, compact(old)
    yield from xref(iri, old)


def _iri(text: str) -> str:
    """In an ontology, an unknown prefix is one of the OBO library's."""
    prefix, colon, code = text.partition(":")
    if colon and not is_iri(text) and not parse(text):
        return concept(f"{_OBO}{prefix}_{code}")
    return concept(text)


def _facts(
    path: Path, options: Options, syntax: str, said: Iterable[Iterable[Said]]
) -> Iterator[Fact]:
    kept = ([s for s in items if not (options.quiet and isinstance(s, Remark))] for items in said)
    try:
        yield from converted(path, enumerate(kept, 1), iter, skip_invalid=False)
    except InputError:
        raise
    except _BROKEN as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} isn't valid {syntax} ({cause}). Export it again.") from None


def read_obo_graphs(path: Path, options: Options) -> Iterator[Fact]:
    """The terms in use and their edges. A document has no lines to skip."""
    denials: dict[str, str] = {}

    def node(item: Any) -> Iterable[Said]:
        if item.get("type") == "PROPERTY" and (verb := denial(item.get("lbl", ""))):
            denials[item["id"]] = verb
        return () if item["id"].startswith("_:") else _json_term(item).said()

    def edge(item: Any) -> Iterator[Fact]:
        verb = PARENT if item["pred"] == "is_a" else denials.get(item["pred"], item["pred"])
        ends = item["sub"], item["obj"]
        # Other bare words, such as subPropertyOf, are schema.
        if ":" in verb and not any(end.startswith("_:") for end in ends):
            yield concept(ends[0]), predicate(verb), concept(ends[1])

    nodes, edges = (json_items(path, f"graphs.item.{kind}") for kind in ("nodes", "edges"))
    return _facts(path, options, "OBO Graphs JSON", chain(map(node, nodes), map(edge, edges)))


def _json_term(node: Any) -> _Term:
    meta = node.get("meta") or {}
    properties = [(p.get("pred"), p.get("val")) for p in meta.get("basicPropertyValues", ())]
    synonyms = (item for item in meta.get("synonyms", ()) if item.get("val"))
    return _Term(
        concept(node["id"]),
        cell_text(node.get("lbl")),
        obsolete=bool(meta.get("deprecated")),
        synonyms=[(cell_text(s["val"]), s.get("pred") == "hasExactSynonym") for s in synonyms],
        xrefs=[cell_text(other.get("val")) for other in meta.get("xrefs", ())],
        former=[cell_text(value) for verb, value in properties if verb == FORMER_ID],
        successors=[cell_text(value) for verb, value in properties if verb == REPLACED_BY],
    )


def read_obo(path: Path, options: Options) -> Iterator[Fact]:
    """The terms in use and their edges."""
    return _facts(path, options, "OBO", _stanzas(path, options))


def _stanzas(path: Path, options: Options) -> Iterator[Iterable[Said]]:
    from obonet.read import get_sections

    with text_lines(TableFile(path, options.encoding)) as lines:
        typedefs, terms, _, _ = get_sections(_spaced(lines))
    verbs = {typedef["id"]: _relation(typedef) for typedef in typedefs}
    for stanza in terms:
        term = _obo_term(stanza)
        yield term.said()
        edges = [["is_a", parent] for parent in stanza.get("is_a", ())]
        edges += [text.split() for text in stanza.get("relationship", ())]
        for verb, target, *_ in () if term.obsolete else edges:
            meant = PARENT if verb == "is_a" else verbs.get(verb) or _verb(verb)
            yield [(term.iri, meant, _iri(target.split()[0]))]


def _spaced(lines: Iterable[str]) -> Iterator[str]:
    """One blank line before each stanza and none within, since obonet parts stanzas by those."""
    yield "format-version: 1.2"
    for line in lines:
        # Runs of spaces also make its pattern for a line crawl.
        if text := " ".join(line.split()):
            yield from ("", text) if text.startswith("[") else (text,)


def _verb(text: str) -> str:
    return _iri(text) if ":" in text else predicate(text)


def _relation(typedef: dict[str, Any]) -> str:
    """A relation's IRI. One with a word for its id has the Relation Ontology's as its xref."""
    codes = [text.split()[0] for text in typedef.get("xref", ()) if re.match(r"\w+:\d", text)]
    named = typedef["id"] if ":" in typedef["id"] else next(iter(codes), typedef["id"])
    return denial(typedef.get("name", "")) or _verb(named)


def _obo_term(stanza: dict[str, Any]) -> _Term:
    quoted = filter(None, map(_QUOTED.match, stanza.get("synonym", ())))
    return _Term(
        _iri(stanza["id"]),
        _unescaped(stanza.get("name", "")),
        obsolete=stanza.get("is_obsolete") == "true",
        synonyms=[(_unescaped(match[1]), match[2] == "EXACT") for match in quoted if match[1]],
        xrefs=[text.partition(" ")[0] for text in stanza.get("xref", ())],
        former=stanza.get("alt_id", []),
        successors=stanza.get("replaced_by", []),
    )


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nWt" else match[1], text)
