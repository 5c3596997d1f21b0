"""The headings under which people put drugs, diseases and other concepts."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from kgsparql.concepts.semantic_types import spelling_key

# How R, pandas, databases and spreadsheets write an empty cell.
MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-"]
)
# And how they write a truth value, in lower case.
FLAGS = {
    **dict.fromkeys(["1", "1.0", "true", "t", "yes", "y"], True),
    **dict.fromkeys(["0", "0.0", "false", "f", "no", "n"], False),
}

_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NEO4J_ROLE = re.compile(r"\w*:(ID|START_ID|END_ID|TYPE|LABEL)(?:\([^()]*\))?(?:\{[^{}]*\})?")
_NEO4J_TYPE = re.compile(r":(?:string|int|long|float|double|boolean|date|datetime)(?:\[\])?$")


@dataclass(frozen=True)
class Headings:
    """Headings of identifiers, of either identifiers or names, and of names; best first."""

    identifiers: tuple[str, ...]
    either: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def all(self) -> tuple[str, ...]:
        return self.identifiers + self.either + self.names

    def __add__(self, other: "Headings") -> "Headings":
        return Headings(
            self.identifiers + other.identifiers,
            self.either + other.either,
            self.names + other.names,
        )

    def choose(self, header: Collection[str]) -> tuple[str | None, str | None]:
        """The column that says which concept is meant, and the column of names, if any."""
        found = {heading: heading for heading in self.all if heading in header}
        found = found or loosely_headed(header, self.all)
        main = next(iter(found), None)
        names = self.names + tuple(heading for heading in self.either if heading != main)
        return found.get(main or ""), next((found[name] for name in names if name in found), None)


def typed_key(cell: str) -> str:
    """The key of a heading with Neo4j's types: ``name:string``, ``:START_ID(Drug)``."""
    if match := _NEO4J_ROLE.fullmatch(cell):
        return spelling_key(match[1])
    return spelling_key(_NEO4J_TYPE.sub("", cell))


def loose_keys(cell: str) -> set[str]:
    """What "Drug (INN)" or "final drug id" may stand for: its words but a remark, or the last."""
    words = re.findall(r"[a-z0-9]+", _REMARK.sub(" ", cell.lower()))
    return {"".join(words), "".join(words[-2:])} - {""}


def loosely_headed(header: Collection[str], headings: Collection[str]) -> dict[str, str]:
    """For each heading, the column that loosely has it, if only one does."""
    keys = {cell: loose_keys(cell) for cell in header}
    columns = {h: [cell for cell in header if spelling_key(h) in keys[cell]] for h in headings}
    return {heading: cells[0] for heading, cells in columns.items() if len(cells) == 1}


def _headings(*words: str, identifiers: tuple[str, ...] = ()) -> Headings:
    codes = [f"{w}_{code}" for w in words for code in ("id", "identifier", "curie", "iri", "cui")]
    return Headings(
        (*codes, *identifiers),
        (*words, *(f"{word}s" for word in words)),
        tuple(f"{word}_{name}" for word in words for name in ("name", "names", "label")),
    )


DRUG = _headings("drug", "compound", identifiers=("drugbank_id", "drugbank"))
DISEASE = _headings("disease", "ind", "indication", "condition")
CONCEPT = _headings("concept")
CANDIDATE = _headings(
    *("candidate", "candidate_drug", "molecule", "medicine", "medication", "treatment", "inn"),
    *("agent", "substance", "ingredient", "active_ingredient", "therapy", "intervention"),
)
# In a list there is one kind of concept, so its headings needn't say which.
PLAIN = Headings(
    ("id", "ids", "identifier", "identifiers", "curie", "iri", "uri", "cui", "umls_cui", "umls_id"),
    (),
    ("name", "names", "generic_name", "preferred_name", "label", "x"),  # R heads a vector "x"
)
