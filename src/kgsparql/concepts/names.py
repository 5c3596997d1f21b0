"""One name, however it is typed: case, accents, Greek letters, dashes and possessives aside."""

import re
import unicodedata

_GREEK = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(0x3B1, 0x3CA)
}
# Letters that Unicode doesn't take apart into a plain letter and an accent.
_LETTERS = _GREEK | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2212": "-"}
)
_MARKS = str.maketrans("\u2018\u2019\u02bc\u2032\u00b4`", "''''''", "®™")
# The German sharp s is often typed for a beta, but never begins a German word.
_BETA = re.compile(r"(?<![a-zäöü])ß")
_POSSESSIVE = re.compile(r"(?<=[a-z])'s\b")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ ,'-]+(?=\d)")
_PUNCTUATION = re.compile("[ ,'-]")


def plain(name: str) -> str:
    """A name in lower case, with its accents dropped and its Greek letters spelt out.

    >>> plain("Sjögren \u03b1\u20131")
    'sjogren alpha-1'
    """
    if not name.isascii():
        letters = unicodedata.normalize("NFKD", _BETA.sub("beta", name.translate(_MARKS)))
        kinds = ((letter, unicodedata.category(letter)) for letter in letters.casefold())
        kept = ("-" if kind == "Pd" else c for c, kind in kinds if kind not in ("Mn", "Cf"))
        name = "".join(kept).translate(_LETTERS)
    return " ".join(name.lower().split())


def name_key(name: str) -> str:
    """What two spellings of one name have in common. Digits stay apart: H1-2 is not H12.

    >>> name_key("Friedreich's ataxia")
    'friedreichataxia'
    """
    text = plain(name)
    return _squeezed(_POSSESSIVE.sub("", text) if "'" in text else text)


def name_keys(name: str) -> set[str]:
    """The key, and for a possessive also that of the name typed without its apostrophe."""
    text = plain(name)
    if "'" not in text:
        return {_squeezed(text)} - {""}
    return {_squeezed(text), _squeezed(_POSSESSIVE.sub("", text))} - {""}


def without_possessive(name: str) -> str:
    """A name in plain letters, as the nomenclatures that avoid possessives write it."""
    return _POSSESSIVE.sub("", plain(name))


def _squeezed(text: str) -> str:
    pieces = _BETWEEN_DIGITS.split(text)
    return " ".join([_PUNCTUATION.sub("", piece) for piece in pieces])
