"""The columns of a table that speak of one concept: a node, or one end of an edge."""

from collections.abc import Sequence
from functools import lru_cache, partial
from logging import WARNING
from operator import itemgetter

from kgsparql.concepts.identifiers import parse
from kgsparql.sources.facts import SYNONYM, XREF
from kgsparql.sources.importers.cells import (
    Concepts,
    cross_reference,
    is_identifier,
    is_number,
    items,
    repaired,
    values,
)
from kgsparql.sources.importers.headings import Column, Part
from kgsparql.sources.rows import Remark, Said
from kgsparql.tables.headings import MISSING

Columns = dict[int, Column]
Found = tuple[list[str], list[Said]]

_SPLIT = "read {} cells as lists of several concepts."
_GROUPED = "read {} cells as one number with a comma in it. Part two numbers with | instead."


class End:
    """Reads a row's concepts from some columns. ``role`` is what messages call them."""

    def __init__(self, columns: Columns, concepts: Concepts, role: str) -> None:
        self.columns, self._concepts, self._role = columns, concepts, role
        self._category = next((c.category for c in columns.values() if c.category), "")
        self.cells = itemgetter(*columns, min(columns))
        self._found = lru_cache(1 << 16)(self._find)
        places = dict(enumerate(columns.values()))

        def having(*parts: Part) -> list[int]:
            return [at for part in parts for at in places if places[at].part == part]

        # Edges refer to a node by its plain "id", so that comes before a vocabulary's.
        ids = sorted(having("id"), key=lambda at: bool(places[at].prefix))
        self._ids = [(at, places[at].prefix) for at in ids or having("either")]
        # Beside an identifier, "gene" holds the symbol and "drug" the name.
        self._names = having("symbol") + (having("either") if ids else []) + having("name")
        self._types, self._synonyms = having("type"), having("synonyms")
        self._xrefs = [(at, places[at].prefix) for at in having("xrefs")]

    def read(self, row: Sequence[str]) -> Found:
        """The concepts' IRIs, and what the row says of them."""
        return self._found(self.cells(row))

    def _find(self, cells: tuple[str, ...]) -> Found:
        written = [kind for at in self._types for kind in values(cells[at].replace(";", "|"))]
        # Neo4j exports a node's labels as ":Drug:Compound".
        kinds = (k for kind in written for k in (kind.split(":") if kind[0] == ":" else [kind]))
        types = tuple(filter(None, kinds)) or (self._category,) * bool(self._category)
        names = [cells[at] for at in self._names if cells[at] not in MISSING]
        listed = partial(values, symbols=self._category in ("", "Gene", "Protein"))
        columns = [
            [self._concepts.prefixed(repaired(text, prefix), types) for text in listed(cells[at])]
            for at, prefix in self._ids
        ]
        columns = sorted(filter(None, columns), key=lambda texts: texts[0].isdigit())
        # A node is one concept whatever its columns hold, and its name may be any text.
        is_node = self._role == "id"
        if not columns and names:
            columns = [[names[0]] if is_node else listed(names[0])]
            names = names if is_node else names[1:]
        if not columns or not columns[0]:
            raise ValueError(f"the {self._role} is missing")
        if len(columns[0]) > 1 and not is_node:
            return self._several(columns[0], listed(names[0]) if names else [], types)

        main, *others = (text for texts in columns for text in texts)
        if self._concepts.document and not names and not is_identifier(main):  # igraph's n0, n1
            names = list(filter(parse, others))[:1]
        if not is_node:  # a "gene" beside its "target" holds the symbol
            names += [text for text in others if not (is_identifier(text) or text.isdigit())]
        iri, said = self._concepts.find(main, names[0] if names else "", types)
        grouped = (cells[at] for at, _ in self._ids if "," in cells[at] and is_number(cells[at]))
        said += [Remark(_GROUPED, text, WARNING) for text in grouped]
        said += [(iri, SYNONYM, name) for name in names[1:] if name != names[0]]
        said += [(iri, SYNONYM, name) for at in self._synonyms for name in _synonyms(cells[at])]
        others += [repaired(text, p) for at, p in self._xrefs for text in values(cells[at])]
        for text in (main, *others):
            if text.isdigit() and is_node:
                said += [(iri, XREF, number) for number in self._concepts.numbers(text, types)]
            elif text is not main and (is_node or is_identifier(text)):
                said += cross_reference(iri, text)
        return [iri], said

    def _several(self, texts: list[str], names: list[str], types: tuple[str, ...]) -> Found:
        names = names if len(names) == len(texts) else [""] * len(texts)
        found = [self._concepts.find(*both, types) for both in zip(texts, names, strict=True)]
        said = [fact for _, facts in found for fact in facts]
        return [iri for iri, _ in found], [*said, Remark(_SPLIT, "|".join(texts))]


def _synonyms(cell: str) -> list[str]:
    names = items(cell)
    # Neo4j parts a list with semicolons. Beside bars, they belong to the names.
    return items(cell.replace(";", "|")) if names == [cell] else names
