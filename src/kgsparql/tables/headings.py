"""The headings under which people put drugs, diseases and other concepts."""

from collections.abc import Collection
from dataclasses import dataclass

# How R, pandas, databases and spreadsheets write an empty cell.
MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "-"]
)
# And how they write a truth value, in lower case.
FLAGS = {
    **dict.fromkeys(["1", "1.0", "true", "t", "yes", "y"], True),
    **dict.fromkeys(["0", "0.0", "false", "f", "no", "n"], False),
}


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
        main = next((heading for heading in self.all if heading in header), None)
        names = self.names + tuple(heading for heading in self.either if heading != main)
        return main, next((heading for heading in names if heading in header), None)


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
CANDIDATE = _headings("candidate", "candidate_drug", "molecule", "medicine", "medication")
# In a list there is one kind of concept, so its headings needn't say which.
PLAIN = Headings(
    ("id", "ids", "identifier", "identifiers", "curie", "iri", "uri", "cui", "umls_cui", "umls_id"),
    (),
    ("name", "names", "generic_name", "preferred_name", "label", "x"),  # R heads a vector "x"
)
