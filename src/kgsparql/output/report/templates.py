"""Render the templates beside this file. Whatever is put into them stays text."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from kgsparql.concepts.vocabulary import BASE
from kgsparql.output.wording import figure, printable, tags

_FOLDER = Path(__file__).parent


def link(iri: str) -> str:
    """Where an identifier may link to: only ever the web, and not our IRIs, which don't resolve."""
    return iri if iri.startswith(("http://", "https://")) and not iri.startswith(BASE) else ""


def _finalise(value: object) -> object:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _asset(name: str) -> Markup:
    return Markup((_FOLDER / name).read_text(encoding="utf-8"))


def _fingerprint(script: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=_finalise,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals["asset"] = _asset
    environment.filters.update(
        fingerprint=_fingerprint, figure=figure, link=link, tags=tags, thousands="{:,}".format
    )
    return environment


def render(template: str, **values: object) -> str:
    """A template with these values filled in."""
    return _environment().get_template(template).render(values)
