"""Differential expression in the Expression Atlas's RDF, as Malas et al. published theirs."""

import re
from collections import defaultdict

import pyoxigraph as ox

from kgsparql.concepts.identifiers import local_name
from kgsparql.concepts.vocabulary import RDFS
from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.tables.gene_columns import gene, number
from kgsparql.tables.genes import Measured
from kgsparql.tables.source import can_reopen
from kgsparql.tables.streams import open_bytes

MAX_BYTES = 128 * 2**20

_MEASURES = "http://rdf.ebi.ac.uk/terms/atlas/isMeasurementOf"
_VALUE = "http://semanticscience.org/resource/SIO_000300"
_ADJUSTED_P = "http://semanticscience.org/resource/SIO_000628"


def is_rdf(path: StrPath) -> bool:
    """Whether the file starts as Turtle and TriG do."""
    if not can_reopen(path):
        return False
    with open_bytes(path) as stream:
        return bool(re.match(rb"(?i)(?:\s|#.*+)*+@?prefix\s+\S*:\s*<", stream.peek()))


def read(path: StrPath) -> list[Measured]:
    """Each measured gene with its log fold change and adjusted p-value."""
    about: defaultdict[str, dict[str, str]] = defaultdict(dict)
    with open_bytes(path) as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB, the limit. Give a table instead.")
    try:
        # Triple terms have no place here, and nested deeply they would crash the parser.
        for quad in () if b"<<" in content else ox.parse(content, ox.RdfFormat.TRIG):
            if not isinstance(quad.subject, ox.Triple) and not isinstance(quad.object, ox.Triple):
                about[quad.subject.value][quad.predicate.value] = quad.object.value
    except SyntaxError as error:
        raise InputError(f"{path} isn't valid Turtle or TriG ({error}). Correct it.") from error
    rows = []
    for facts in about.values():
        if iri := facts.get(_MEASURES):
            change = number(facts.get(_VALUE, ""))
            adjusted = number(about.get(facts.get(_ADJUSTED_P, ""), {}).get(_VALUE, ""))
            if named := gene([local_name(iri), about.get(iri, {}).get(RDFS + "label", "")], change):
                rows.append(Measured(named, adjusted, None if change is None else abs(change)))
    if not rows:
        raise InputError(
            f"{path} is RDF, but holds no expression ratios (atlas:isMeasurementOf). Give the "
            "genes as a list or a table."
        )
    return rows
