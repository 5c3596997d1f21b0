"""The TOML file that names a graph's members."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgsparql.errors import InputError
from kgsparql.files import StrPath
from kgsparql.graph import profile_file
from kgsparql.graph.member import Part
from kgsparql.graph.profile import Profile

_SHIPPED = Path(profile_file.__file__).with_name("profiles") / "members"
_PLACES = ("endpoint", "store", "files")
_KEYS = {
    "endpoint": str, "store": str, "files": list, "profile": str, "credentials": str,
    "update": str, "namespaces": list, "only": str, "network": bool,
}  # fmt: skip
_SHAPES = {str: "quoted text", list: 'a list of quoted texts, as in ["a"]', bool: "true or false"}


@dataclass(frozen=True)
class Entry:
    """A member that is yet to be opened. It has one of ``endpoint``, ``store`` and ``files``.

    ``credentials`` begins the names of the environment variables that are meant for it.
    """

    part: Part
    endpoint: str | None = None
    store: Path | None = None
    files: tuple[StrPath, ...] = ()
    profile: StrPath | Profile | None = None
    credentials: str | None = None
    update: str | None = None
    update_credentials: str | None = None


def shipped_members() -> dict[str, Path]:
    """The sets of members that ship with kgsparql, by the name that stands for an endpoint."""
    return {file.stem: file for file in sorted(_SHIPPED.glob("*.toml"))}


def read_members(path: StrPath) -> tuple[list[Entry], str | None]:
    """The members, and the name of the one that takes runs. Paths start from the file's folder."""
    file = Path(path)
    try:
        document = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} isn't valid TOML in UTF-8: {error}") from error
    members, write_to = document.pop("members", None), document.pop("write_to", None)
    document.pop("description", None)
    is_tables = isinstance(members, dict) and all(isinstance(m, dict) for m in members.values())
    if not members or not is_tables or document:
        stray = f" `{min(document)}` stands outside them." if document else ""
        raise InputError(
            f"{path} must hold a table for each member, as in [members.lab], with its "
            f"`endpoint`, `store` or `files`.{stray}"
        )
    if write_to is not None and write_to not in list(members):
        raise InputError(f"{path}: `write_to` must be one of: {', '.join(members)}.")
    for name, keys in members.items():
        if problem := _problem(keys):
            raise InputError(f"{path}: the member {name} {problem}.")
    return [_entry(name, keys, file.parent) for name, keys in members.items()], write_to


def _problem(keys: dict[str, Any]) -> str | None:
    for key, value in keys.items():
        if key not in _KEYS:
            return f"has the unknown key `{key}`. The keys are: {', '.join(_KEYS)}"
        items = value if isinstance(value, list) else ()
        if not isinstance(value, _KEYS[key]) or not all(isinstance(i, str) for i in items):
            return f"must give `{key}` as {_SHAPES[_KEYS[key]]}"
    if sum(bool(keys.get(place)) for place in _PLACES) != 1:
        return "needs just one of `endpoint`, `store` and `files`"
    if "endpoint" not in keys and {"credentials", "update"} & keys.keys():
        return "is no endpoint, so it takes no `credentials` and no `update`"
    if keys.get("only", "types") != "types":
        return 'can have only "types" as its `only`'
    if (prefix := keys.get("credentials")) is None:
        return None
    # A file from someone else must not be able to send off another program's token.
    if not re.fullmatch(r"KGSPARQL_[A-Z0-9_]+", prefix):
        return (
            'must give `credentials` as a name such as "KGSPARQL_LAB". The secret itself goes in '
            "the environment variable KGSPARQL_LAB_TOKEN, or KGSPARQL_LAB_USER and _PASSWORD"
        )
    if not any(name.startswith(f"{prefix}_") for name in os.environ):
        return f"needs {prefix}_TOKEN, or {prefix}_USER and {prefix}_PASSWORD, in the environment"
    return None


def _entry(name: str, keys: dict[str, Any], folder: Path) -> Entry:
    def beside(path: str) -> Path:
        return folder / Path(path).expanduser()

    profile = keys.get("profile")
    is_file = profile and profile.lower() not in profile_file.shipped_profiles()
    namespaces = tuple(keys.get("namespaces", ()))
    return Entry(
        Part(name, keys.get("only", ""), keys.get("network", True), namespaces),
        endpoint=keys.get("endpoint") or None,
        store=beside(keys["store"]) if keys.get("store") else None,
        files=tuple(map(beside, keys.get("files", ()))),
        profile=beside(keys["profile"]) if is_file else profile,
        credentials=keys.get("credentials"),
        update=keys.get("update"),
    )
