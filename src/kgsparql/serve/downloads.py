"""A ranking as a reply, written by the very code that writes the command line's files."""

import re
import tempfile
import threading
from pathlib import Path
from typing import Literal

import pyoxigraph as ox
from fastapi import Response

from kgsparql import output
from kgsparql.concepts.vocabulary import BASE
from kgsparql.output.predictions import run_node
from kgsparql.ranking.results import Ranking

Format = Literal[
    "json", "csv", "tsv", "xlsx", "html", "ttl", "trig", "nt", "nq", "jsonld", "nanopub.trig"
]
KEPT_BYTES = 500_000_000
_TABLES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_MEDIA_TYPES = {
    **_TABLES,
    "json": "application/json",
    "html": "text/html",
    "ttl": "text/turtle",
    "trig": "application/trig",
    "nt": "application/n-triples",
    "nq": "application/n-quads",
    "jsonld": "application/ld+json",
    "nanopub.trig": "application/trig",
}


class Downloads:
    """Under a base of the user's own, it keeps the latest runs sent, so that their IRIs resolve."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._folder = tempfile.TemporaryDirectory(prefix="kgsparql-", ignore_cleanup_errors=True)
        self._guard = threading.Lock()
        # Each run's file and its size, the oldest first.
        self._kept: dict[str, tuple[Path, int]] = {}

    def reply(self, ranking: Ranking, syntax: Format, *, to_save: bool = True) -> Response:
        """What ``-o FILE`` holds, for a file with this extension."""
        if syntax not in _TABLES and self._base != BASE:
            self._keep(ranking)
        heads = ranking.table["drug_name" if ranking.by_drug else "disease_name"].dropna()
        words = re.findall("[a-z0-9]+", "".join(heads.iloc[:1]).lower())
        name = "-".join(words)[:60] or "ranking"
        headers = {"Content-Disposition": f'attachment; filename="{name}.{syntax}"'}
        content = self._written(ranking, syntax)
        return Response(content, 200, headers if to_save else None, _MEDIA_TYPES[syntax])

    def run_with(self, iri: str) -> ox.Store | None:
        """The kept run that has this IRI, or under which it lies."""
        with self._guard:
            files = [file for run, (file, _) in self._kept.items() if iri.startswith(run)]
            if not files:
                return None
            quads = files[0].read_bytes()
        store = ox.Store()
        store.bulk_load(quads, ox.RdfFormat.N_QUADS)
        return store

    def close(self) -> None:
        """Forget the runs."""
        self._folder.cleanup()

    def _written(self, ranking: Ranking, syntax: Format) -> bytes:
        if syntax == "json":
            return output.to_json(ranking, base=self._base)
        with tempfile.TemporaryDirectory(prefix="kgsparql-") as folder:
            path = Path(folder, f"ranking.{syntax}")
            output.write(ranking, path, base=self._base)
            return path.read_bytes()

    def _keep(self, ranking: Ranking) -> None:
        run = run_node(ranking, self._base).value
        file = Path(self._folder.name, run.rpartition("/")[2])
        quads = self._written(ranking, "nq")
        with self._guard:
            self._kept.pop(run, None)
            self._kept[run] = file, file.write_bytes(quads)
            while len(self._kept) > 1 and sum(n for _, n in self._kept.values()) > KEPT_BYTES:
                self._kept.pop(next(iter(self._kept)))[0].unlink()
