"""Where a request goes, and the credentials that may go there and nowhere else."""

import base64
import hashlib
import os
import re
from dataclasses import dataclass, replace
from urllib.parse import SplitResult, quote, quote_plus, unquote, unquote_plus, urljoin, urlsplit

from kgsparql.errors import EndpointError, UsageError

# Keys go by many names, so every other parameter of a URL is treated as one.
_PUBLIC_PARAMETERS = ("default-graph-uri", "named-graph-uri", "timeout", "infer", "sameAs")
# A key may stand in the path too, so only steps that read as a name are shown: "ebi", "chembl_34".
_WORD = re.compile(r"[a-z]{1,15}|[A-Z]{1,8}|[A-Z]?[a-z]{2,12}(?:[A-Z][a-z]{2,12}){0,2}[A-Z]{0,4}")
_SHORT = re.compile(r"[A-Za-z0-9]{0,4}|[A-Za-z][a-z]{1,11}\d{1,2}")
_KEY = re.compile(r"key|token|secret|passw|auth|credential", re.IGNORECASE)
_BEFORE_KEY = re.compile(r"(api|access)?[-_]?(keys?|tokens?|secret|auth)", re.IGNORECASE)
_SERVICES = ("sparql", "query", "update")
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, repr=False)
class Target:
    """A URL without its user information, and the Authorization header to send there."""

    parts: SplitResult
    authorization: str = ""
    secrets: frozenset[str] = frozenset()
    variables: str | None = None

    @classmethod
    def parse(cls, url: str, *, variables: str | None) -> "Target":
        """Take credentials from the URL, or else from the variables that have this prefix."""
        try:
            typed = _split(url.strip())
        except ValueError:
            # Neither the URL nor the cause is repeated: either may hold a password.
            raise UsageError(
                "An endpoint is an http:// or https:// URL, such as https://example.org/sparql. "
                "If yours holds a password, put that in KGSPARQL_PASSWORD and the user's name "
                "in KGSPARQL_USER instead."
            ) from None
        user, password, token = unquote(typed.username or ""), unquote(typed.password or ""), ""
        if variables and not password:
            user = user or os.environ.get(f"{variables}_USER", "")
            password = os.environ.get(f"{variables}_PASSWORD", "")
            token = os.environ.get(f"{variables}_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise UsageError(f"Set {variables}_TOKEN to the token alone, without spaces.")
        if token and password:
            raise UsageError(f"Set {variables}_TOKEN or {variables}_PASSWORD, not both.")
        pair = os.fsencode(f"{user}:{password}")
        basic = base64.b64encode(pair).decode() if user or password else ""
        header = f"Bearer {token}" if token else f"Basic {basic}" if basic else ""
        keys = [pair.split("=", 1)[-1] for pair in _parameters(typed, public=False)]
        keys += [step.rpartition("=")[2] for step in _keys_in(typed.path)]
        secrets = {password or user, token, basic, *keys, *map(unquote_plus, keys)}
        return cls(_without_user(typed), header, frozenset(secrets - {""}), variables)

    @property
    def address(self) -> str:
        """The URL, fit to print."""
        keys = _keys_in(self.parts.path)
        path = "/".join("***" if step in keys else step for step in self.parts.path.split("/"))
        query = "&".join(_parameters(self.parts, public=True))
        return self.parts._replace(path=path, query=query).geturl()

    @property
    def host(self) -> str:
        """The server's name and port."""
        return f"{self.origin[1]}:{self.origin[2]}"

    @property
    def origin(self) -> tuple[str, str | None, int]:
        return self.parts.scheme, self.parts.hostname, self.parts.port or _PORTS[self.parts.scheme]

    @property
    def fingerprint(self) -> str:
        """Differs by URL and by credentials, and is too slow to guess a password from."""
        rounds = 200_000 if self.secrets else 1
        secret = f"{self.url} {self.authorization}".encode()
        return hashlib.pbkdf2_hmac("sha256", secret, self.address.encode(), rounds).hex()

    @property
    def url(self) -> str:
        """The URL to request. It may hold a key, so never print it."""
        url = self.parts.geturl()
        if "named-graph-uri=" in url:
            return url
        # Told only of default graphs, Virtuoso still lets GRAPH read every graph that it has.
        return re.sub(r"(?<=[?&])default(-graph-uri=[^&]*)", r"\g<0>&named\1", url)

    def with_all_graphs(self) -> "Target":
        """The same, less the parameters that hide some of the server's graphs."""
        pairs = (pair for pair in self.parts.query.split("&") if "-graph-uri=" not in pair)
        return replace(self, parts=self.parts._replace(query="&".join(pairs)))

    def redirected(self, location: str) -> "Target":
        """Where a redirect leads. Credentials stay behind if that is another origin."""
        try:
            moved = replace(self, parts=_without_user(_split(urljoin(self.url, location))))
        except ValueError:
            raise EndpointError(f"{self.address} redirects to no http(s) URL.") from None
        # Parameters choose the graphs to read, so losing them would change the answer.
        kept = _parameters(moved.parts, public=True) or _parameters(self.parts, public=True)
        others = _parameters(moved.parts, public=False)
        if moved.origin == self.origin:
            others = others or _parameters(self.parts, public=False)
        elif any(key in moved.parts.path for key in _keys_in(self.parts.path)):
            raise EndpointError(
                f"{self.address} redirects to {moved.address}, which would get the key in the "
                "URL's path. If you trust that server, give its URL instead."
            )
        else:
            others = [pair for pair in others if self.scrub(pair) == pair]
            moved = replace(moved, authorization="")
        return replace(moved, parts=moved.parts._replace(query="&".join(kept + others)))

    def scrub(self, text: str) -> str:
        """The text without the credentials, which a server may have repeated in it."""
        forms = {
            form
            for secret in self.secrets
            for form in (secret, quote(os.fsencode(secret), ""), quote_plus(os.fsencode(secret)))
        }
        for form in sorted(forms, key=len, reverse=True):
            text = text.replace(form, "***")
        return text


def _split(url: str) -> SplitResult:
    parts = urlsplit(url)
    # A password with "/", "?" or "#" in it ends the host early, and leaves its "@" behind.
    stray = "@" in parts.path + parts.fragment or ("@" in parts.query and not parts.path)
    if parts.scheme not in _PORTS or not parts.hostname or parts.port == 0 or stray:
        raise ValueError
    if re.search(r"\s", parts.hostname):
        raise ValueError
    path, query = (quote(part, safe="%/:=&?+,;@!$'()*") for part in (parts.path, parts.query))
    return parts._replace(path=path, query=query, fragment="")


def _keys_in(path: str) -> list[str]:
    """The steps of a path that aren't plain names, or that a word such as "token" announces."""
    steps = [step for step in path.split("/") if step]
    return [
        step
        for before, step in zip(["", *steps], steps, strict=False)
        if not _is_name(step) or (_BEFORE_KEY.fullmatch(before) and step not in _SERVICES)
    ]


def _is_name(step: str) -> bool:
    parts = re.split(r"[-_.]", step)
    others = [part for part in parts if not _WORD.fullmatch(part)]
    announces_itself = _KEY.search(step) and not _BEFORE_KEY.fullmatch(step)
    return len(others) <= 2 and all(map(_SHORT.fullmatch, others)) and not announces_itself


def _without_user(parts: SplitResult) -> SplitResult:
    return parts._replace(netloc=parts.netloc.rpartition("@")[2])


def _parameters(parts: SplitResult, *, public: bool) -> list[str]:
    pairs = filter(None, parts.query.split("&"))
    return [pair for pair in pairs if (pair.split("=")[0] in _PUBLIC_PARAMETERS) == public]
