"""Render the templates beside this file. Whatever is put into them stays text."""

import base64
import hashlib
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from kgsparql.concepts.vocabulary import BASE
from kgsparql.output import sentences
from kgsparql.output.wording import figure, printable

_FOLDER = Path(__file__).parent


def link(iri: str) -> str:
    """Where an identifier may link to: only ever the web, and not our IRIs, which don't resolve."""
    return iri if iri.startswith(("http://", "https://")) and not iri.startswith(BASE) else ""


def _finalise(value: object) -> object:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _fingerprint(script: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """The templates, styles and scripts of the report, and of any further folders."""
    loader = jinja2.FileSystemLoader([*folders, _FOLDER])
    made = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=_finalise,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    @cache
    def assets(*names: str) -> Markup:
        return Markup("".join(loader.get_source(made, name)[0] for name in names))

    made.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    made.globals.update(assets=assets, sentences=sentences, counted=sentences.counted)
    made.filters.update(fingerprint=_fingerprint, figure=figure, link=link, thousands="{:,}".format)
    return made


def render(template: str, **values: object) -> str:
    """One of the report's templates with these values filled in."""
    return environment().get_template(template).render(values)
