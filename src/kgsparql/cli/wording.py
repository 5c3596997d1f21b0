"""The library's messages, as the command line words them."""

import re

_SETTING = re.compile(r"`([a-z][a-z_]*)=([^`]*)`")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The settings whose flag is not their own name.
_FLAGS = {
    "update_url": "update-endpoint",
    "splits": "split",
    "classifiers": "classifier",
    "drugs": "drug",
    "routes": "route",
    "targets": "target",
}


def _flag(setting: re.Match[str]) -> str:
    name, value = setting.groups()
    flag = "--" + _FLAGS.get(name, name.replace("_", "-"))
    return flag if value in ("", "True") else flag + " " + value.strip('"')


def with_flags(text: str) -> str:
    """The text with each setting written as its flag.

    >>> with_flags('Set `method="paper"`, `allow_mismatch=True` or `lens=`.')
    'Set --method paper, --allow-mismatch or --lens.'
    """
    return _SETTING.sub(_flag, text)


def for_terminal(message: object) -> str:
    """Messages quote files and graphs, whose text must not steer the terminal."""
    return _CONTROL.sub(" ", with_flags(str(message)))
