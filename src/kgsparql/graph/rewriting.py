"""Queries about a query: how many rows it has, one page of them, or the rows packed.

Each is a template that holds the query as a subquery. ``grammar`` is imported only where a query
has to be parsed, since rdflib is slow to load and a store seldom needs it.
"""

from dataclasses import dataclass, replace
from functools import cache
from string import Template

from kgsparql.errors import InputError
from kgsparql.files import bundled

# No IRI holds a control character.
SEPARATOR = "\x1f"


@cache
def _template(name: str) -> Template:
    text = (bundled("queries") / "templates" / f"{name}.template").read_text(encoding="utf-8")
    return Template("".join(line for line in text.splitlines(True) if not line.startswith("#")))


def fill(name: str, **parts: object) -> str:
    """A template of ``queries/templates/``, with pieces of SPARQL in its gaps."""
    return _template(name).substitute(parts)


@dataclass(frozen=True)
class Query:
    """A query, cut so that ``body`` can stand inside another: a subquery has no PREFIX or FROM."""

    text: str
    form: str
    prologue: str
    dataset: str
    body: str

    @classmethod
    def parse(cls, text: str) -> "Query":
        if text.startswith("SELECT ") and "FROM" not in text.upper():
            return cls(text, "SELECT", "", "", text)
        from kgsparql.graph import grammar

        parts = grammar.split(text)
        return cls(text, parts.form, parts.prologue, parts.dataset, parts.body)

    @property
    def first_variable(self) -> str:
        """The name of a SELECT query's first column."""
        from kgsparql.graph import grammar

        if (name := grammar.first_column(self.body)) is None:
            raise InputError("A query for a batch of keys must name its columns, the key first.")
        return name

    @property
    def template(self) -> str:
        """The triple patterns of a CONSTRUCT query, in their braces."""
        from kgsparql.graph import grammar

        return grammar.template_and_pattern(self.body)[0]

    def solutions(self) -> "Query":
        """The SELECT query whose rows decide an ASK query, or fill in a CONSTRUCT query."""
        from kgsparql.graph import grammar

        if self.form == "ASK":
            return self._around("exists", pattern=self.body[len("ASK") :])
        template, pattern = grammar.template_and_pattern(self.body)
        columns = _listed(*grammar.variables(template)) or "*"
        return self._around("solutions", columns=columns, pattern=pattern)

    def counted(self, *by: str) -> str:
        """Counts the rows, for each value of a variable or in all."""
        return self._around("count", key=_listed(*by)).text

    def distinct(self) -> "Query":
        """The same without repeated rows."""
        return self._around("distinct")

    def head(self) -> str:
        """One row, to learn the columns from."""
        return self._around("page", columns="*", offset=0, limit=1).text

    def page(self, columns: list[str], offset: int, limit: int) -> str:
        """Some of the rows, in the query's own order if it has one."""
        from kgsparql.graph import grammar

        ordered = grammar.is_ordered(self.body)
        rows = self if ordered else self._around("sorted", columns=_listed(*columns))
        return rows._around("page", columns=_listed(*columns), offset=offset, limit=limit).text

    def packed(self, column: str, by: list[str]) -> str:
        """A row for each value of the others, which ends in the column's values, joined."""
        parts = {"key": _listed(*by), "column": _listed(column), "separator": SEPARATOR}
        return self._around("packed", **parts).text

    def _around(self, name: str, **parts: object) -> "Query":
        text, body = (
            fill(name, dataset=dataset, query=self.body, **parts) for dataset in (self.dataset, "")
        )
        return replace(self, text=self.prologue + text, form="SELECT", body=body)


def _listed(*variables: str) -> str:
    return " ".join(f"?{name}" for name in variables)
