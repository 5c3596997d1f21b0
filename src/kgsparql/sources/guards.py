"""Limits on what reaches Oxigraph's parsers, which crash or crawl on very deep nesting."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from xml.parsers import expat

import ijson

from kgsparql.errors import InputError
from kgsparql.sources.blocks import BLOCK_BYTES, MAX_LINE_BYTES, as_file, read_blocks

MAX_DEPTH = 100
MAX_ENTITY_BYTES = 10_000
MAX_PROLOG_BYTES = 1 << 20
MAX_CHAINED_TERMS = 500

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
# What starts or ends a run of triple terms; then escapes, IRIs and comments, which do neither.
_TURTLE_TOKEN = re.compile(rb"""(<<\(|\)>>|["'])|\\.|<[^<>\r\n]*+>|#[^\r\n]*""")


def _deepen(path: Path, depth: int, steps: Iterable[int]) -> int:
    levels = list(accumulate(steps, lambda level, step: max(level + step, 0), initial=depth))
    if max(levels) > MAX_DEPTH:
        raise InputError(f"{path} is nested more than {MAX_DEPTH} levels deep. Flatten it.")
    return levels[-1]


def shallow_triple_terms(path: Path, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on Turtle and its kin. Of all their nesting, only triple terms are read recursively.

    They nest only as objects, so their depth is a run of "<<(" with just subjects, predicates
    and comments between. Any line inside such a run can be split into tokens on its own. The
    line on which it starts may begin inside a string, so there every "<<(" counts.
    """
    stream, depth = as_file(blocks), 0
    while block := stream.read(BLOCK_BYTES) + (rest := stream.readline(MAX_LINE_BYTES)):
        if depth or b"<<(" in block:
            if len(rest) == MAX_LINE_BYTES:
                raise InputError(f"{path} has a line of over 16 MiB. Break it up.")
            runs = re.split(rb"\)>>|[\r\n]", block)
            _deepen(path, max(run.count(b"<<(") for run in runs), [])
            for token in _TURTLE_TOKEN.findall(block):
                if token:
                    depth = _deepen(path, depth, [1]) if token == b"<<(" else 0
        yield block


def shallow_json(path: Path, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on JSON."""
    depth, quoted, escape = 0, False, b""
    for block in blocks:
        text = re.sub(rb"\\.", b"", escape + block, flags=re.DOTALL)
        escape = b"\\" if text.endswith(b"\\") else b""
        pieces = text.split(b'"')
        brackets = b"".join(pieces[quoted::2]).translate(None, _NOT_BRACKETS)
        quoted ^= len(pieces) % 2 == 0
        depth = _deepen(path, depth, (1 if bracket in b"[{" else -1 for bracket in brackets))
        yield block


def sound_json_ld(path: Path, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on JSON-LD, whose parser recurses through terms that are defined by other terms."""
    events = ijson.basic_parse(as_file(shallow_json(path, read_blocks(path))))
    with suppress(ijson.JSONError, UnicodeError):  # Oxigraph says where the JSON is broken
        for event in events:
            if event == ("map_key", "@context"):
                _check_context(path, events)
    yield from shallow_json(path, blocks)


def _check_context(path: Path, events: Iterator[tuple[str, object]]) -> None:
    uses: dict[str, set[str]] = {}
    depth, term = 0, ""
    for kind, value in events:
        depth += kind.startswith("start_") - kind.startswith("end_")
        if not depth:
            break
        if isinstance(value, str) and not value.startswith("@"):
            term = value if kind == "map_key" else term
            uses.setdefault(term, set()).update({value, value.partition(":")[0]} - {term})
    used = set().union(*uses.values())
    if (
        sum(not uses.keys().isdisjoint(uses[term]) for term in used & uses.keys())
        > MAX_CHAINED_TERMS
    ):
        raise InputError(
            f"A context in {path} chains over {MAX_CHAINED_TERMS} terms. Define them by full IRIs."
        )


def sound_xml(path: Path, blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Pass on XML. Oxigraph alone would take a truncated file, and expand any entity."""
    parser = expat.ParserCreate()
    depth, prolog, started = 0, b"", False

    def enter(name: str, attributes: object) -> None:
        nonlocal depth, started
        if not started:
            _check_entities(path, prolog[: parser.CurrentByteIndex])
        depth, started = _deepen(path, depth, [1]), True

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    try:
        for block in blocks:
            if started:
                parser.Parse(block)
                yield block
                continue
            if len(prolog) > MAX_PROLOG_BYTES:
                raise InputError(f"{path} has over 1 MiB before its first element. Shorten that.")
            prolog += block
            parser.Parse(block)
            if started:
                yield prolog
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise InputError(f"{path} isn't well-formed XML: {error}. Correct that line.") from error
    except InputError:
        raise
    except (ValueError, LookupError) as error:  # an encoding that expat doesn't have
        raise InputError(f"{path} isn't in UTF-8 ({error}). Save it as that.") from error


def _check_entities(path: Path, prolog: bytes) -> None:
    # Oxigraph expands each entity where it is declared, even in a comment, so read them as it does.
    sizes: dict[bytes, int] = {}
    for declaration in prolog.split(b"<!ENTITY")[1:]:
        name, _, value = declaration.partition(b"<")[0].strip(b" \t\r\n%").partition(b'"')
        size = len(value) + sum(sizes.get(used, 0) for used in re.findall(rb"&([^&;]+);", value))
        sizes[name.strip()] = size
        if size > MAX_ENTITY_BYTES:
            raise InputError(
                f"{path} declares an XML entity of over {MAX_ENTITY_BYTES:,} bytes. "
                "Write its text in place."
            )
