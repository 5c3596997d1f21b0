"""Queries about a query: how many rows it has, one page of them, or the rows packed."""

import re
from dataclasses import dataclass, replace
from functools import cache
from string import Template

from kgsparql.errors import InputError
from kgsparql.files import bundled
from kgsparql.graph.queries import code_of

# No IRI holds a control character.
SEPARATOR = "\x1f"


@cache
def _template(name: str) -> Template:
    text = (bundled("queries") / "templates" / f"{name}.template").read_text(encoding="utf-8")
    return Template(re.sub(r"(?m)^#.*\n", "", text))


def fill(name: str, **parts: object) -> str:
    """A template of ``queries/templates/``, with pieces of SPARQL in its gaps."""
    return _template(name).substitute(parts)


def _keyword(pattern: str, code: str, start: int = 0) -> re.Match[str] | None:
    return re.compile(rf"(?<![\w?$:-])(?:{pattern})(?![\w:-])", re.IGNORECASE).search(code, start)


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
        code = code_of(text)
        form = _keyword("SELECT|ASK|CONSTRUCT|DESCRIBE|INSERT|DELETE", code)
        if form is None or form[0].upper() in ("INSERT", "DELETE"):
            raise InputError("The query isn't valid SPARQL: expected SELECT, ASK or CONSTRUCT.")
        start = end = len(text)
        if dataset := _keyword("FROM", code):
            where = _keyword("WHERE", code, dataset.end())
            start, end = dataset.start(), code.find("{", dataset.end())
            if where and where.start() < end:  # a later one belongs to a subquery
                end = where.start()
        body = text[form.start() : start] + text[end:]
        return cls(text, form[0].upper(), text[: form.start()], text[start:end], body)

    @property
    def first_variable(self) -> str:
        """The name of a SELECT query's first column."""
        pattern = r"\w+\s*(?:DISTINCT|REDUCED)?\s*(?:\(.*?\bAS\s+)?[?$](\w+)"
        match = re.match(pattern, code_of(self.body), re.IGNORECASE | re.DOTALL)
        if match is None:
            raise InputError("A query for a batch of keys must name its columns, the key first.")
        return match[1]

    @property
    def template(self) -> str:
        """The triple patterns of a CONSTRUCT query, in their braces."""
        code = code_of(self.body)
        return self.body[code.find("{") : code.find("}") + 1]

    def solutions(self) -> "Query":
        """The SELECT query whose rows decide an ASK query, or fill in a CONSTRUCT query."""
        code = code_of(self.body)
        if self.form == "ASK":
            return self._around("exists", pattern=self.body[len("ASK") :])
        short_form = _keyword("WHERE", code[: code.find("{")])
        pattern = self.body[code.find("{") if short_form else code.find("}") + 1 :]
        variables = dict.fromkeys(re.findall(r"[?$](\w+)", code_of(self.template)))
        return self._around("solutions", columns=_listed(*variables) or "*", pattern=pattern)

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
        code = code_of(self.body)
        ordered = _keyword(r"ORDER\s+BY", code, code.rfind("}"))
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
