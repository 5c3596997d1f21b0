"""Check a file of predictions against the SHACL shapes."""

import codecs
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kgsparql import worker
from kgsparql.errors import InputError, UsageError
from kgsparql.files import StrPath, bundled
from kgsparql.graph.isolated import as_ntriples
from kgsparql.output.terms import term
from kgsparql.output.wording import printable
from kgsparql.tables.streams import open_bytes

if TYPE_CHECKING:
    import rdflib

_SHOWN = 10
_ADVICE = "Give a file that `kgsparql rank` wrote."


def _read(path: Path) -> "rdflib.Graph":
    import rdflib

    syntaxes = (ox.RdfFormat.from_extension(suffix[1:].lower()) for suffix in path.suffixes[::-1])
    syntax = next(filter(None, syntaxes), None)
    if syntax is None:
        raise UsageError(
            f"{path} isn't named as RDF. Give a .ttl, .trig, .nt, .nq or .jsonld file."
        )
    with open_bytes(path) as file:
        content = file.read().removeprefix(codecs.BOM_UTF8)
    try:
        text = worker.run(as_ntriples, content, syntax.file_extension, path.resolve().as_uri())
        with suppress(rdflib.exceptions.ParserError):
            if text is not None:
                return rdflib.Graph().parse(data=text, format="nt")
    except SyntaxError as error:
        raise InputError(f"{path} isn't valid {syntax.name}: {error.msg}") from error
    except worker.CrashError as error:
        if not error.is_overflow:
            raise
        raise InputError(f"{path} nests its terms too deeply to be read. {_ADVICE}") from None
    raise InputError(f"{path} uses RDF 1.2, and only RDF 1.1 can be validated. {_ADVICE}")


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
    from rdflib import RDF, URIRef

    data = _read(Path(path))
    count = len(list(data.subjects(RDF.type, URIRef(term("kgs:Prediction").value))))
    if not count:
        raise InputError(f"{path} holds no prediction. {_ADVICE}")
    if problems := _violations(data):
        more = [f"and {len(problems) - _SHOWN:,} more"] if len(problems) > _SHOWN else []
        lines = [f"{path} doesn't conform to the shapes:", *problems[:_SHOWN], *more]
        raise InputError("\n  ".join(lines))
    return count
