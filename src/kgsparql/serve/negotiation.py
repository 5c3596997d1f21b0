"""Choose a format by the Accept header."""

from collections.abc import Mapping

ROWS = {
    "application/sparql-results+json": "json",
    "application/json": "json",
    "application/sparql-results+xml": "xml",
    "application/xml": "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
}
TRIPLES = {
    "text/turtle": "ttl",
    "application/n-triples": "nt",
    "application/ld+json": "jsonld",
    "application/json": "jsonld",
    "application/rdf+xml": "rdf",
}


def _weights(header: str) -> dict[str, float]:
    weights = {}
    for entry in header.lower().replace(" ", "").split(","):
        name, *parameters = entry.split(";")
        try:
            weights[name] = next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
        except ValueError:
            continue
    return weights


def preferred(header: str | None, offers: Mapping[str, str]) -> str | None:
    """The offered media type that the client likes best, or None if it takes none of them."""
    weights = _weights(header or "*/*")

    def liking(offer: str) -> tuple[float, bool]:
        ranges = (offer, offer.partition("/")[0] + "/*", "*/*")
        return next((weights[name] for name in ranges if name in weights), 0), offer in weights

    best = max(offers, key=liking)
    return best if liking(best)[0] > 0 else None
