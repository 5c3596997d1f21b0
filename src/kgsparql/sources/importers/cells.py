"""The concepts in a cell, after whatever pandas, R and Excel have done to it."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from logging import WARNING

from kgsparql.concepts.identifiers import is_iri, local_name, parse
from kgsparql.concepts.vocabulary import BASE
from kgsparql.sources.facts import NAME, SPELLING, SYNONYM, XREF, Fact, concept, type_of
from kgsparql.sources.kinds import Kind, kind_of_identifier, kind_of_types
from kgsparql.sources.rows import Remark, Said
from kgsparql.tables import is_date
from kgsparql.tables.headings import MISSING

# Hetionet and DRKG put a kind before two colons, and either side may hold spaces.
_CURIE = re.compile(r"[A-Za-z][\w.-]*:[^\s|;,]+|[A-Za-z][\w ]*::[^|;,]+")
_NUMBER = re.compile(r"[0-9]+(?:\.0+)?|[0-9]{1,3}(?:,[0-9]{3})+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{1,2}")
# RTX-KG2c puts ǂ between values, and Affymetrix three slashes.
_BARS = re.compile(r"[|ǂ]| /// ")
_SYMBOL = re.compile(r"(?![A-Z]{9,}$)[A-Z][A-Z0-9-]+|C\d+orf\d+")
_SEVEN_DIGITS = ("CL", "EFO", "GO", "HP", "MONDO", "MP", "UBERON")
_DATES = (
    "{} cells hold a date in place of a concept. Excel makes dates of gene symbols such as SEPT2 "
    "and MARCH1: restore them in a column formatted as text, or use gene identifiers."
)


def is_identifier(text: str) -> bool:
    """Whether the text is an IRI, a CURIE with any prefix, or a code that needs no prefix."""
    return bool(_CURIE.fullmatch(text) or is_iri(text) or parse(text))


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def items(cell: str) -> list[str]:
    """The values of a cell that may hold a list, as KGX, Neo4j or pandas write one."""
    if re.fullmatch(r"""\[(['"].*['"])?\]""", cell):
        parts = [single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", cell)]
    else:
        parts = _BARS.split(cell)
    return [part for part in map(str.strip, parts) if part not in MISSING]


def values(cell: str, *, symbols: bool = True) -> list[str]:
    """The concepts of a cell. Names hold commas and semicolons, so those part only codes.

    Without ``symbols``, a word in capitals is no code, as in ARTHRITIS, RHEUMATOID.
    """
    found: list[str] = []
    for item in [cell] if is_iri(cell) and cell.count("://") < 2 else items(cell):
        found += _codes(item, symbols) if ";" in item or "," in item else [item]
    if len(found) > 1 and (first := parse(found[0])):  # as in NCBIGene:5562|5563
        return [f"{first.prefix}:{text}" if is_number(text) else text for text in found]
    return found


def _codes(item: str, symbols: bool) -> list[str]:
    def is_code(text: str) -> bool:
        return bool(symbols and _SYMBOL.fullmatch(text)) or is_number(text) or is_identifier(text)

    if is_number(item):
        return [item]
    for separator, is_value in ((";", lambda part: " " not in part), (",", is_code)):
        parts = [part for part in map(str.strip, item.split(separator)) if part]
        if separator in item and parts and all(map(is_value, parts)):
            return parts
    return [item]


def whole_number(text: str) -> str:
    """The digits of 5562.0, 5,562 or 1e+05."""
    if text.isdigit():
        return text
    digits = str(int(Decimal(text.replace(",", ""))))
    # R writes an exponent only where that is exact. Excel rounds.
    if "E" in text and len(text.partition("E")[0].replace(".", "")) < len(digits):
        raise ValueError(f"Excel has rounded an identifier to {text}; format its column as text")
    return digits


def repaired(text: str, prefix: str = "") -> str:
    """An identifier as its maker spells it. ``prefix`` is the one that its column implies."""
    # ChEMBL's targets have codes like those of its compounds.
    if prefix and ":" not in text and (prefix == "CHEMBL.TARGET" or not parse(text)):
        code = whole_number(text) if is_number(text) else text
        return f"{prefix}:{code.zfill(7) if prefix in _SEVEN_DIGITS else code}"
    start, colon, code = text.rpartition(":")
    # In the ICD, 250.0 isn't 250.
    if is_number(code) and not code.isdigit() and "icd" not in start.lower():
        is_known = not colon or parse(f"{start}:1")
        return start + colon + whole_number(code) if is_known else text
    return text


def described(text: str, name: str = "", kinds: Iterable[str] = ()) -> Iterator[Fact]:
    """The name and types of the concept with this identifier or name."""
    iri = concept(text)
    kind, hetionet, rest = ("", "", "") if "//" in text else text.partition("::")
    yield from _label(iri, name)
    if iri.startswith(BASE):
        yield iri, SPELLING, rest or text
    for written in list(kinds) or [kind] * bool(hetionet):
        yield iri, *type_of(written)


def _label(iri: str, name: str) -> list[Fact]:
    """Files repeat the identifier where they lack a name, and it must not displace a real one."""
    is_identifier_again = (found := parse(name)) and found.iri == iri and not iri.startswith(BASE)
    return [] if name in MISSING or is_identifier_again else [(iri, NAME, name)]


def cross_reference(iri: str, text: str) -> Iterator[Said]:
    """One with an unknown prefix is kept too, since another file may use it."""
    identifier = parse(re.sub(r"^SNOMEDCT_\w+", "SNOMEDCT", text))
    if not identifier and not is_identifier(text):
        yield Remark("left out {} cross-references that are no identifiers.", text)
    elif not identifier or identifier.iri != iri:
        yield iri, XREF, str(identifier or text)


@lru_cache(1024)
def _kind(types: tuple[str, ...]) -> Kind | None:
    return kind_of_types(frozenset(type_of(text)[1] for text in types))


class Concepts:
    """Gives IRIs to what one file calls its concepts.

    A bare number means nothing outside its graph, so a concept that has one goes by its name.
    In a ``document``, which holds its nodes before its edges, that goes for any bare code.
    """

    def __init__(self, prefix: str | None = None, *, document: str = "") -> None:
        self.document = document
        prefix = (prefix or "").strip().rstrip(":")
        known = parse(f"{prefix}:1")
        self._vocabulary = known.prefix if known else ""
        self._scope = "" if known else (prefix or document).replace("/", " ")
        self._kinds: dict[str, Kind] = {}
        self._nodes: dict[str, str] = {}

    def find(self, text: str, name: str, types: tuple[str, ...]) -> tuple[str, list[Said]]:
        """The IRI for an identifier, a number or a name, and what the row says of it."""
        if text in self._nodes:
            return self._nodes[text], []
        text = self.prefixed(text, types)
        is_code = text.isdigit() or bool(self.document and not is_identifier(text))
        if is_code and name:
            iri, said = self._named(name, types)
            if self.document:
                self._nodes[text] = iri
            return iri, [*said, *_label(iri, name), *[(iri, SYNONYM, text)] * (text != name)]
        if text.isdigit():
            iri = concept(self.numbers(text, types)[-1])
            return iri, [(iri, SPELLING, text), *((iri, *type_of(kind)) for kind in types)]
        iri, said = self._named(text, types)
        return iri, [*said, *_label(iri, name)]

    def prefixed(self, text: str, types: tuple[str, ...]) -> str:
        """A number under the user's prefix, unless its row says that it is something else."""
        if not self._vocabulary or not text.isdigit():
            return text
        kinds = {_kind(types), kind_of_identifier(f"{self._vocabulary}:1")} - {None}
        return repaired(text, self._vocabulary) if len(kinds) < 2 else text

    def numbers(self, number: str, types: tuple[str, ...]) -> list[str]:
        """What an edge in another file calls the node with this number: without and with type."""
        bare = f"local:{number}@{self._scope}" if self._scope else f"local:{number}"
        return [bare, *(f"{bare}/{local_name(type_of(kind)[1]).lower()}" for kind in types[:1])]

    def _named(self, text: str, types: tuple[str, ...]) -> tuple[str, list[Said]]:
        iri = concept(text)
        said: list[Said] = list(described(text, kinds=types))
        if not iri.startswith(BASE):
            return iri, said
        if is_date(text):
            said.append(Remark(_DATES, text, WARNING))
        # The drug insulin isn't the protein insulin.
        if (kind := _kind(types)) and self._kinds.setdefault(iri, kind) != kind:
            iri = concept(f"{text} ({kind})")
            said = [(iri, SPELLING, text), *((iri, *type_of(written)) for written in types)]
        return iri, said
