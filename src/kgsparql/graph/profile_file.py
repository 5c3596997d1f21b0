"""Reading a profile from its TOML file, on top of the profile that it extends."""

import re
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from kgsparql.concepts.identifiers import is_iri, parse
from kgsparql.concepts.semantic_types import find_type
from kgsparql.errors import InputError
from kgsparql.files import StrPath, bundled
from kgsparql.graph.neighbourhoods import Role
from kgsparql.graph.profile import Profile
from kgsparql.graph.queries import NamedQuery, code_of, read_query, shipped_queries

_FOLDER = Path(__file__).with_name("profiles")
_BLANK = Profile("")
_KEYS = {f.name: type(getattr(_BLANK, f.name)) for f in fields(Profile) if f.name != "name"}
_KEYS |= {"extends": str, "prefixes": dict}
_NOT_IRIS = {"languages"}


def shipped_profiles() -> list[str]:
    """The names that ``--profile`` takes besides a file."""
    return sorted(file.stem for file in _FOLDER.glob("*.toml"))


def load_profile(profile: StrPath | Profile = "default") -> Profile:
    """A shipped profile by its name, or a user's by its path."""
    if isinstance(profile, Profile):
        return profile
    file = _locate(profile, Path())
    settings = _settings(file, ())
    del settings["prefixes"]
    return Profile(name=file.stem, **settings)


def _locate(profile: StrPath, beside: Path) -> Path:
    if str(profile).lower() in shipped_profiles():
        return _FOLDER / f"{str(profile).lower()}.toml"
    if not (beside / profile).is_file():
        names = ", ".join(shipped_profiles())
        raise InputError(f"There is no profile {profile}. Give a TOML file, or one of: {names}.")
    return (beside / profile).resolve()


def _settings(file: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if file in children:
        raise InputError(f"The profile {file} extends itself. Change its `extends`.")
    own = _read(file)
    settings: dict[str, Any] = {"prefixes": {}, "queries": shipped_queries()}
    if file != _FOLDER / "default.toml":
        parent = _locate(own.pop("extends", "default"), file.parent)
        settings = _settings(parent, (*children, file))
    prefixes = own["prefixes"] = settings["prefixes"] | own.get("prefixes", {})

    def iri(text: str) -> str:
        prefix, _, rest = text.partition(":")
        if prefix in prefixes:
            return str(prefixes[prefix] + rest)
        if is_iri(text) or text.startswith("*"):
            return text
        raise InputError(f"{file}: write {text!r} as a full IRI, or add its prefix to [prefixes].")

    def predicate(pattern: str) -> str:
        return iri(pattern) if ":" in pattern else pattern.lower()

    for key, value in own.items():
        if key == "disease_first":
            value = tuple(map(predicate, value))
        elif isinstance(value, list):
            value = tuple(value if key in _NOT_IRIS else map(iri, value))
            # These only grow: they are what keeps predictions from counting as evidence.
            value = settings.get(key, ()) + value if key.startswith("not_") else value
        elif key == "roles":
            inherited = settings.get(key, {})
            added = {r: tuple(map(predicate, value[r])) for r in value}
            value = {r: inherited.get(r, ()) + added.get(r, ()) for r in inherited | added}
        elif key in ("classes", "identifiers"):
            value = settings.get(key, {}) | {iri(term): meaning for term, meaning in value.items()}
        elif key == "queries":
            folder = bundled("queries") if file.parent == _FOLDER else file.parent
            value = settings[key] | {name: _override(name, folder / value[name]) for name in value}
        elif key == "types_file":
            value = str(file.parent / value)
        elif key == "types_endpoint" and value.lower() in shipped_profiles():
            settings["types_profile"], value = value, load_profile(value).endpoint
        elif key == "types_profile":
            value = str(_locate(value, file.parent))
        settings[key] = value
    return settings


def _override(name: str, file: Path) -> NamedQuery:
    """A query that can stand in for a shipped one."""
    if not file.is_file():
        raise InputError(f"There is no file {file}, which a profile gives for the query {name}.")
    query, shipped = read_query(file), shipped_queries()[name]
    keys = {"concepts", "texts"} & shipped.parameters.keys()
    if _columns(query) != _columns(shipped) or not keys <= query.parameters.keys():
        raise InputError(
            f"{file} must select {' '.join(_columns(shipped))}, and take the same batch as the "
            f"query that it replaces. Start from `kgsparql query {name} --show`."
        )
    if keys and re.search(r"\bLIMIT\b[^}]*$", code_of(query.text), re.IGNORECASE):
        raise InputError(f"{file} would lose rows. Remove its LIMIT: batches are split as needed.")
    return query


def _columns(query: NamedQuery) -> list[str]:
    head = re.split(r"\bWHERE\b|\{", code_of(query.text), maxsplit=1, flags=re.IGNORECASE)[0]
    return re.findall(r"\?\w+", re.sub(r"\(.*?\bAS\b", "", head, flags=re.IGNORECASE | re.DOTALL))


def _read(file: Path) -> dict[str, Any]:
    try:
        own = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The profile {file} isn't valid TOML in UTF-8: {error}") from error
    for key, value in own.items():
        if key not in _KEYS:
            raise InputError(f"{file}: unknown key `{key}`. The keys are: {', '.join(_KEYS)}.")
        if problem := _problem(key, value):
            raise InputError(f"{file}: `{key}` {problem}.")
    return own


def _problem(key: str, value: Any) -> str | None:
    def is_texts(items: Any) -> bool:
        return isinstance(items, list) and all(isinstance(item, str) for item in items)

    kind = _KEYS[key]
    if kind is tuple:
        return None if is_texts(value) else 'must be a list of quoted texts, as in ["rdfs:label"]'
    if not isinstance(value, kind):
        return "must be " + {str: "quoted text", bool: "true or false", dict: "a [table]"}[kind]
    if key == "layout" and value not in ("auto", "named", "default"):
        return 'must be "auto", "named" or "default"'
    if not isinstance(value, dict):
        return None
    if key == "roles":
        valid = set(value) <= set(Role) and all(map(is_texts, value.values()))
        return None if valid else f"takes lists of patterns under {', '.join(Role)}"
    if not is_texts(list(value.values())):
        return "must hold only quoted text; other keys belong above the first [table]"
    if key == "queries" and (unknown := set(value) - set(shipped_queries())):
        return f"overrides {min(unknown)}, which `kgsparql query` doesn't list"
    if key == "classes" and (wrong := [t for t in value.values() if t and not find_type(t)]):
        return f'maps a class to {wrong[0]!r}, which is no UMLS type, such as "T047"'
    if key == "identifiers" and not all(parse(f"{prefix}:1") for prefix in value.values()):
        return 'must map properties to known prefixes, such as "UMLS" or "DRUGBANK"'
    return None
