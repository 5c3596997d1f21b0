"""Named queries: ``.rq`` files with grlc-style headers, whose parameters are bound as RDF terms."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path

import pyoxigraph as ox
import yaml

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, bundled

Value = str | int | float | Iterable[str]

# Strings, IRIs and comments: the parts of a query in which nothing is a keyword or a parameter.
_NOT_CODE = (
    r'"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\''
    r'|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\'|<[^<>"{}|^`\\\s]*>|\\.|#[^\n]*'
)
_PARAMETER = re.compile(
    rf"{_NOT_CODE}|(?P<within>\(\s*)?\?_(?P<name>[A-Za-z][A-Za-z0-9]*)(?:_(?P<kind>\w+))?",
    re.DOTALL,
)
_KINDS = ("iri", "literal", "integer", "number", "spellings")
# Stands for an empty list, which Virtuoso rejects in VALUES and IN.
_NOTHING = "<urn:kgsparql:nothing>"


def code_of(text: str) -> str:
    """A query with its strings, IRIs and comments blanked out."""
    return re.sub(_NOT_CODE, lambda match: " " * len(match[0]), text, flags=re.DOTALL)


@dataclass(frozen=True)
class NamedQuery:
    """A query and its documentation. ``parameters`` maps each name to its kind of term."""

    name: str
    text: str
    summary: str
    description: str
    parameters: Mapping[str, str]
    defaults: Mapping[str, Value]

    @property
    def checksum(self) -> str:
        """The SHA-256 of the file's text."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    def bind(self, **values: Value) -> str:
        """The query with a term, or a list of terms, in place of each parameter.

        A list right after ``(`` gets commas, as ``IN`` needs; elsewhere spaces, for ``VALUES``.
        The kind ``spellings`` gives each text plain, typed and in each of ``languages``.
        Values that the query has no parameter for are ignored.
        """
        values = {**self.defaults, **values}
        if missing := [name for name in self.parameters if name not in values]:
            options = " ".join(f"--bind {name}=VALUE" for name in missing)
            raise UsageError(
                f"The query {self.name} needs parameters: {', '.join(missing)}. With "
                f"`kgsparql query`, add {options}."
            )

        def substitute(match: re.Match[str]) -> str:
            if not match["name"]:
                return "" if match[0].startswith("#") else match[0]
            value, kind = values[match["name"]], match["kind"] or "literal"
            items = [value] if isinstance(value, str | int | float) else value
            terms = [_term(item, kind) for item in items]
            if kind == "spellings":
                terms = [term + suffix for term in terms for suffix in _suffixes(values)]
            joined = (", " if match["within"] else " ").join(terms)
            return (match["within"] or "") + (joined or _NOTHING)

        return _PARAMETER.sub(substitute, self.text).strip()


def _suffixes(values: Mapping[str, Value]) -> list[str]:
    """What may follow the quotes of a name: nothing, its datatype, or a language."""
    languages = values.get("languages", ())
    tags = [languages] if isinstance(languages, str | int | float) else languages
    try:
        checked = [ox.Literal("", language=str(tag)).language for tag in tags]
    except ValueError as error:
        raise InputError(f"The languages {tags} aren't all language tags: {error}") from error
    return ["", "^^<http://www.w3.org/2001/XMLSchema#string>", *(f"@{tag}" for tag in checked)]


def _term(value: str | int | float, kind: str) -> str:
    try:
        if kind == "iri":
            return str(ox.NamedNode(str(value)))
        if kind == "integer":
            return str(int(value))
        if kind == "number":
            return str(ox.Literal(f"{Decimal(str(value)):f}", datatype=_DECIMAL))
        # Some servers expand \u escapes before they parse, so keep "\" and "u" apart.
        return (
            str(ox.Literal(str(value)))
            .replace("\\\\u", "\\\\\\u0075")
            .replace("\\\\U", "\\\\\\u0055")
        )
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{value!r} isn't a valid {kind}: {error}") from error


_DECIMAL = ox.NamedNode("http://www.w3.org/2001/XMLSchema#decimal")


def read_query(path: StrPath) -> NamedQuery:
    """Read a query file. Its ``#+`` lines, if it has any, must form a YAML mapping."""
    file = Path(path)
    try:
        text = file.read_text(encoding="utf-8-sig")
        lines = [line[3:] for line in text.splitlines() if line.startswith("#+")]
        header = dict(yaml.safe_load("\n".join(lines)) or {})
        defaults = {key: item[key] for item in header.get("defaults", []) for key in item}
    except UnicodeError as error:
        raise InputError(f"{path} isn't UTF-8 text. Save it as UTF-8.") from error
    except (yaml.YAMLError, TypeError, ValueError, LookupError, RecursionError) as error:
        raise InputError(f"The #+ header of {path} isn't grlc-style YAML: {error}") from error
    matches = (match for match in _PARAMETER.finditer(text) if match["name"])
    parameters = {match["name"]: match["kind"] or "literal" for match in matches}
    for name, kind in parameters.items():
        if kind not in _KINDS:
            raise InputError(
                f"{path}: can't bind ?_{name}_{kind}. A parameter is a name of letters and "
                f"digits, then at most one of {', '.join('_' + kind for kind in _KINDS)}."
            )
    summary, description = (str(header.get(key, "")).strip() for key in ("summary", "description"))
    return NamedQuery(file.stem, text, summary, description, parameters, defaults)


@cache
def shipped_queries() -> dict[str, NamedQuery]:
    """The queries of ``queries/``, by name."""
    return {file.stem: read_query(file) for file in sorted(bundled("queries").glob("*.rq"))}
