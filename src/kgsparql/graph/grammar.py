"""Where the parts of a query end, by the rules of rdflib's SPARQL parser.

Only the rules that a question needs are applied. The pattern of a batch query, with its thousands
of values, is seldom read, so it costs nothing here and may use a server's own syntax.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar

import pyparsing as pp
from rdflib import Variable
from rdflib.plugins.sparql import parser as rules

from kgsparql.errors import InputError

_WORD = pp.CaselessKeyword
_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
# Virtuoso's pragmas and SPARQL 1.2's version stand among the prefixes.
_PROLOGUE = pp.ZeroOrMore(
    rules.BaseDecl
    | rules.PrefixDecl
    | _WORD("DEFINE") + rules.PrefixedName + rules.GraphTerm
    | _WORD("VERSION") + rules.String
)
_HEADS = {
    "SELECT": rules.SelectClause,
    "ASK": _WORD("ASK"),
    "CONSTRUCT": _WORD("CONSTRUCT") + pp.Opt(rules.ConstructTemplate),
}
_DATASET = pp.ZeroOrMore(rules.DatasetClause)
_BEFORE_COLUMN = (
    _WORD("SELECT")
    + pp.Opt(_WORD("DISTINCT") | _WORD("REDUCED"))
    + pp.Opt("(" + rules.Expression + _WORD("AS"))
)
_BEFORE_ORDER = (
    rules.SelectClause + rules.WhereClause + pp.Opt(rules.GroupClause) + pp.Opt(rules.HavingClause)
)
_BEFORE_TEMPLATE = _WORD("CONSTRUCT") + pp.Opt(_WORD("WHERE"))
_TERMS = rules.String | rules.IRIREF | rules.Var
_COMMENT = "#" + pp.rest_of_line
_BLANK = pp.Empty()
for _rule in (_PROLOGUE, *_HEADS.values(), _BEFORE_COLUMN, _BEFORE_TEMPLATE, _TERMS, _BLANK):
    _rule.ignore(_COMMENT)


T = TypeVar("T")


def _on_its_own_stack(read: Callable[[str], T]) -> Callable[[str], T]:
    """The parser leaves cycles of exceptions, which would keep each caller's variables alive.

    Among those may be a store's results, which hold its lock and belong to one thread.
    """

    @wraps(read)
    def apart(text: str) -> T:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(read, text).result()

    return apart


@dataclass(frozen=True)
class Parts:
    """A query's form, its prefixes, its FROM clauses, and all the rest."""

    form: str
    prologue: str
    dataset: str
    body: str


@_on_its_own_stack
def split(text: str) -> Parts:
    """Take from a query what a subquery may not have."""
    start = _BLANK.try_parse(text, _end(_PROLOGUE, text))
    form = next((word for word in _FORMS if _WORD(word).can_parse_next(text, start)), None)
    if form is None:
        raise InputError("The query isn't valid SPARQL: expected SELECT, ASK or CONSTRUCT.")
    if form not in _HEADS or "FROM" not in text.upper():
        return Parts(form, text[:start], "", text[start:])
    head = _end(_HEADS[form], text, start)
    rest = _end(_DATASET, text, head)
    return Parts(form, text[:start], f"{text[head:rest]}\n", f"{text[start:head]}\n{text[rest:]}")


@_on_its_own_stack
def first_column(body: str) -> str | None:
    """The name of a SELECT query's first column, unless it selects ``*``."""
    start = _end(_BEFORE_COLUMN, body)
    if not rules.Var.can_parse_next(body, start):
        return None
    return body[start : _end(rules.Var, body, start)].split()[-1][1:]


@_on_its_own_stack
def is_ordered(body: str) -> bool:
    """Whether a SELECT query sorts its own rows, rather than just those of a subquery."""
    if "ORDER" not in body.upper():
        return False
    return rules.OrderClause.can_parse_next(body, _end(_BEFORE_ORDER, body))


@_on_its_own_stack
def template_and_pattern(body: str) -> tuple[str, str]:
    """What a CONSTRUCT query builds, in its braces, and the clauses that find the rows."""
    start = _end(_BEFORE_TEMPLATE, body)
    end = _end(rules.ConstructTemplate, body, start)
    is_short = not rules.ConstructTemplate.can_parse_next(body, len("CONSTRUCT"))
    return body[start:end], body[start if is_short else end :]


@_on_its_own_stack
def variables(template: str) -> list[str]:
    """The names of the variables in some triple patterns, each once."""
    terms = (tokens[0] for tokens in _TERMS.search_string(template))
    return list(dict.fromkeys(str(term) for term in terms if isinstance(term, Variable)))


def _end(rule: pp.ParserElement, text: str, start: int = 0) -> int:
    try:
        return rule.try_parse(text, start)
    except pp.ParseBaseException as error:
        place = f"line {error.lineno}, column {error.column}"
        raise InputError(f"The query isn't valid SPARQL 1.1 at {place}.") from None
    except RecursionError:
        raise InputError("The query is nested too deeply. Write it with fewer levels.") from None
