"""Check a file of predictions against the SHACL shapes."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, bundled
from kgsparql.output.terms import term
from kgsparql.output.wording import printable
from kgsparql.tables.streams import open_bytes

if TYPE_CHECKING:
    import rdflib

_SHOWN = 10


def _triples(path: Path) -> set[ox.Triple]:
    syntaxes = (ox.RdfFormat.from_extension(suffix[1:].lower()) for suffix in path.suffixes[::-1])
    syntax = next(filter(None, syntaxes), None)
    if syntax is None:
        raise UsageError(
            f"{path} isn't named as RDF. Give a .ttl, .trig, .nt, .nq or .jsonld file."
        )
    try:
        # Unlike rdflib's, this parser never fetches a JSON-LD context.
        with open_bytes(path) as file:
            return {
                quad.triple for quad in ox.parse(file, syntax, base_iri=path.resolve().as_uri())
            }
    except SyntaxError as error:
        raise InputError(f"{path} isn't valid {syntax.name}: {error.msg}") from error


def _graph(path: Path, triples: set[ox.Triple]) -> "rdflib.Graph":
    import rdflib

    try:
        text = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
        return rdflib.Graph().parse(data=text, format="nt")
    except rdflib.exceptions.ParserError as error:
        raise InputError(f"{path} uses RDF 1.2, and only RDF 1.1 can be validated.") from error


def _violations(data: "rdflib.Graph") -> list[str]:
    import pyshacl
    from rdflib import SH, Graph

    shapes = Graph().parse(bundled("ontologies") / "shapes.ttl")
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    return sorted(
        printable(f"{focus}: {report.value(result, SH.resultMessage)}")
        for result, focus in report.subject_objects(SH.focusNode)
    )


def validate(path: StrPath) -> int:
    """How many predictions the file holds. It must hold some, and conform to the shapes."""
    if find_spec("pyshacl") is None:
        raise UsageError("Validation needs pySHACL: run `pip install pyshacl`.")
    triples = _triples(Path(path))
    marker = term("rdf:type"), term("kgs:Prediction")
    count = sum((triple.predicate, triple.object) == marker for triple in triples)
    if not count:
        raise InputError(f"{path} holds no prediction. Give a file that `kgsparql rank` wrote.")
    if problems := _violations(_graph(Path(path), triples)):
        more = [f"and {len(problems) - _SHOWN:,} more"] if len(problems) > _SHOWN else []
        lines = [f"{path} doesn't conform to the shapes:", *problems[:_SHOWN], *more]
        raise InputError("\n  ".join(lines))
    return count
