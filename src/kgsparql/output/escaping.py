"""Serialised answers that can't steer a terminal, run in a spreadsheet or break a parser."""

import re

from kgsparql.graph.isolated import Answer

# In every one of these formats, such characters can stand only inside a string or an IRI.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
# A spreadsheet takes a literal's quotation marks for the cell's own, and runs what is inside.
_FORMULA = re.compile(r'(?<=[\t\n]")[^\S\t\n]*[=+@-]')
_XML = ("xml", "rdf")


def _escapes(match: re.Match[str]) -> str:
    return "".join(f"\\u{ord(letter):04X}" for letter in match[0])


def fits(answer: Answer) -> bool:
    """Whether the format can hold every character. XML has no way to write most control codes."""
    return answer.syntax not in _XML or not _NOT_XML.search(answer.content)


def escaped(answer: Answer) -> bytes:
    """The same terms, written with the format's own escapes. What doesn't fit becomes U+FFFD."""
    if answer.syntax == "csv":  # It has no escapes.
        return answer.content
    if answer.syntax in _XML:
        text = _NOT_XML.sub("\ufffd".encode(), answer.content).decode()
        return _STEERING.sub(lambda match: f"&#{ord(match[0])};", text).encode()
    text = _STEERING.sub(_escapes, answer.content.decode())
    return (_FORMULA.sub(_escapes, text) if answer.syntax == "tsv" else text).encode()
