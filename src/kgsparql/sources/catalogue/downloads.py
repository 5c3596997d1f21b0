"""Download the catalogue's files once, and verify them each time."""

import logging
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from kgsparql import progress
from kgsparql.errors import InputError
from kgsparql.files import cache_home
from kgsparql.sources.catalogue.entries import read_toml

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Download:
    """A file at one commit of a public repository. ``columns`` heads one that has no header."""

    path: str
    sha256: str
    columns: Sequence[str] = ()
    quoted: bool = True

    @property
    def url(self) -> str:
        """Where it is published, whichever mirror serves it."""
        return f"{HOST}/{quote(self.path)}"

    def retrieve(self) -> Path:
        """The verified file in the cache, downloaded if need be."""
        import pooch
        import requests

        host = os.environ.get("KGSPARQL_MIRROR", "").strip().rstrip("/") or HOST
        shown = re.sub(r"//.*@", "//", host)
        name = Path(self.path).name
        pooch.get_logger().setLevel(logging.WARNING)  # it would print a mirror's password
        try:
            with progress.bar(f"Downloading {name}", None, "B") as bar:
                if re.match(r"https?://", host, re.IGNORECASE):
                    url = f"{host}/{quote(self.path)}"
                    downloader = pooch.HTTPDownloader(
                        progressbar=False if bar.disable else bar, timeout=TIMEOUT_SECONDS
                    )
                else:
                    folder = unquote(urlsplit(host).path) if host[:5] == "file:" else host
                    url, downloader = str(Path(folder).expanduser() / self.path), _copy
                cached = f"{self.sha256[:12]}-{name}"
                where = cache_home() / "downloads"
                return Path(pooch.retrieve(url, self.sha256, cached, where, downloader=downloader))
        except requests.HTTPError as error:
            cause = f"it answered with status {getattr(error.response, 'status_code', '')}"
        except requests.RequestException:
            cause = "there is no network connection to it, or the connection broke"
        except OSError as error:
            cause = str(error)
        except ValueError:
            cause = "what it gave has the wrong checksum"
        raise InputError(
            f"Can't get {name} from {shown}: {cause}. Try again, or set KGSPARQL_MIRROR to a "
            "folder or URL with copies of the files. `kgsparql rank ADPKD --example` needs no "
            "download."
        )


def _copy(source: str, target: str, pooch: object) -> None:
    shutil.copyfile(source, target)


def download(name: str) -> Download:
    """The catalogue's file of this name."""
    return Download(**read_toml("files")[name])
