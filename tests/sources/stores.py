"""Small files, and what a store holds after loading them."""

import pyoxigraph as ox

from kgsparql.graph.source_list import RECORDS


def lines(*objects, graph=""):
    """N-Triples or N-Quads with one statement for each object."""
    name = f"<urn:{graph}>" if graph else ""
    return "".join(f"<urn:s> <urn:p> <urn:{item}> {name} .\n" for item in objects)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def quads(store):
    """The quads of a store, without its records, as plain Oxigraph reads them."""
    return [quad for quad in ox.Store.read_only(str(store)) if quad.graph_name != RECORDS]


def objects(store):
    return sorted(quad.object.value.removeprefix("urn:") for quad in quads(store))
