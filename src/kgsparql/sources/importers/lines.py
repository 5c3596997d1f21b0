"""Formats whose lines are no table's rows: SIF, GMT, GO's annotations and STRING's links."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kgsparql.concepts.identifiers import parse
from kgsparql.sources.facts import SYNONYM, Fact, concept, predicate
from kgsparql.sources.importers.cells import Concepts, described, repaired
from kgsparql.sources.importers.databases import annotation, string_protein
from kgsparql.sources.importers.plans import Plan
from kgsparql.sources.options import Options
from kgsparql.sources.rows import Remark, Said, converted
from kgsparql.tables import TableFile, text_lines
from kgsparql.tables.headings import MISSING

_INTERACTS = "biolink:interacts_with"


def _read(
    path: Path, options: Options, convert: Callable[[str], Iterable[Said]], comment: str = "#"
) -> Iterator[Fact]:
    with text_lines(TableFile(path, options.encoding)) as lines:
        numbered = enumerate((line.strip(" \r\n") for line in lines), 1)
        records = (r for r in numbered if r[1].strip() and not r[1].startswith(comment))
        yield from converted(path, records, convert, skip_invalid=options.skip_invalid)


def _cells(line: str) -> list[str]:
    return [cell.strip().strip('"') for cell in line.split("\t")]


def read_sif(path: Path, options: Options) -> Iterator[Fact]:
    """A node, its relation, and any number of targets. Only tabs let a name hold a space."""
    concepts = Concepts(options.prefix)
    plan = Plan(str(path), ["subject", "predicate", "object"], [], concepts, Options())
    with text_lines(TableFile(path, options.encoding)) as lines:
        has_tabs = any("\t" in line.strip() for line in lines)

    def convert(line: str) -> Iterator[Said]:
        subject, *rest = list(filter(None, _cells(line) if has_tabs else line.split())) or [""]
        if not rest:
            yield from concepts.find(repaired(subject), "", ())[1]
            return
        verb, *targets = rest
        for target in targets or [""]:
            yield from plan.convert([subject, _INTERACTS if verb == "pp" else verb, target])

    return _read(path, options, convert)


def read_gmt(path: Path, options: Options) -> Iterator[Fact]:
    """A set of genes a line, after its name and description. Either may be its identifier."""
    concepts = Concepts(options.prefix or "NCBIGene")
    verb = predicate("biolink:participates_in")

    def convert(line: str) -> Iterator[Said]:
        cells = _cells(line)
        if len(cells) < 2 or not cells[0]:
            raise ValueError("a gene set needs a name, a description and genes, parted by tabs")
        # Enrichr writes "Apoptosis (GO:0006915)", and EnrichmentMap "APOPTOSIS%GOBP%GO:0006915".
        words = [word for word in re.split(r"%| \((?=\S+\)$)|(?<=\d)\)$", cells[0]) if word]
        code = next((text for text in (cells[0], cells[1], words[-1]) if parse(text)), "")
        name = cells[1] if code == cells[0] else words[0] if code == words[-1] else cells[0]
        # A set may be named after a disease or a drug, and is neither.
        text = code or f"gene set: {name}"
        yield from described(text, name, ["Pathway"])
        for cell in cells[2:]:
            if cell not in MISSING:
                symbol = re.sub(r",[\d.]+$", "", cell)  # Enrichr's weight
                gene, said = concepts.find(repaired(symbol), "", ("Gene",))
                yield from (*said, (gene, verb, concept(text)))

    return _read(path, options, convert)


def _annotation(line: str) -> Iterator[Said]:
    cells = _cells(line)
    if len(cells) < 15:
        raise ValueError("a GO annotation has at least 15 cells, parted by tabs")
    database, code, symbol, qualifier, term, _, evidence, _, aspect, name = cells[:10]
    text = code if code.startswith(f"{database}:") else f"{database}:{code}"
    gene = [*described(text, symbol, ["Gene"]), *[(concept(text), SYNONYM, name)] * bool(name)]
    yield from annotation(gene, qualifier, aspect, term, evidence)


def read_gaf(path: Path, options: Options) -> Iterator[Fact]:
    """The Gene Ontology's annotations."""
    return _read(path, options, _annotation, comment="!")


def read_string(path: Path, options: Options) -> Iterator[Fact]:
    """STRING's links, each once, down to the least score."""
    verb = predicate(_INTERACTS)
    weak = [Remark(f"left out {{}} links that score under {options.min_score} (`min_score=`).")]

    def convert(line: str) -> Iterable[Said]:
        cells = line.split()
        if len(cells) < 3 or not cells[-1].isdecimal():
            raise ValueError("a link is two proteins and, last, their combined score")
        if int(cells[-1]) < options.min_score:
            return weak
        one, other = sorted(concept(string_protein(code)) for code in cells[:2])
        return [(one, verb, other)]

    return _read(path, options, convert, comment="protein1")
