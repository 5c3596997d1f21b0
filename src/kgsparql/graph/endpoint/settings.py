"""The limits of talking to an endpoint, which the environment can change."""

import math
import os
import re
from dataclasses import dataclass
from importlib.metadata import version
from urllib.parse import quote

from kgsparql.errors import UsageError

# Wikimedia's policy: it may block a client whose User-Agent has no email address or URL.
DOMAINS_THAT_NEED_A_CONTACT = ("wikidata.org", "wikimedia.org", "wikipedia.org")
_VERSION = version("kgsparql")


@dataclass(frozen=True)
class Settings:
    """``deadline`` and ``cache_lifetime`` are in seconds, and ``reply_limit`` is in bytes."""

    contact: str
    deadline: float
    reply_limit: int
    cache_lifetime: float

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            contact=" ".join(os.environ.get("KGSPARQL_CONTACT", "").split()),
            deadline=_number("KGSPARQL_DEADLINE", "seconds", 120, least=0.1),
            reply_limit=int(_number("KGSPARQL_REPLY_MB", "megabytes", 100, least=0.01) * 1e6),
            cache_lifetime=_number("KGSPARQL_CACHE_DAYS", "days", 7, least=0) * 24 * 3600,
        )

    def agent(self, hostname: str) -> str:
        """The User-Agent for a server, unless that server requires a contact and there is none."""
        domains = tuple(f".{domain}" for domain in DOMAINS_THAT_NEED_A_CONTACT)
        reachable = re.search(r"\S@\S+\.\S|https?://\S", self.contact)
        if f".{hostname}".rstrip(".").endswith(domains) and not reachable:
            raise UsageError(
                f"{hostname} requires a way to reach whoever sends it queries. Set "
                "KGSPARQL_CONTACT to your email address or to a web page about you, and try again."
            )
        contact = quote(self.contact, safe=" @:/+,;=?&~<>") or "no contact given"
        return f"kgsparql/{_VERSION} ({contact}) SPARQLWrapper"


def _number(name: str, unit: str, default: float, *, least: float) -> float:
    text = os.environ.get(name, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not least <= value <= 100_000:
        raise UsageError(f"Set {name} to a number of {unit} from {least} to 100000, not {text!r}.")
    return value
