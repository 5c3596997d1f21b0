"""Cuts a graph into members by source, as if different people had published the parts."""

from collections import defaultdict

import pyoxigraph as ox

SAME = ox.NamedNode("http://www.w3.org/2004/02/skos/core#exactMatch")
MAPPINGS = ox.NamedNode("http://example.org/source/mappings")

# For each namespace, another spelling of the same identifiers, or another register altogether.
SPELLINGS = {"http://identifiers.org/drugbank/": "http://www.drugbank.ca/drugs/"}
PROTEINS = {"http://identifiers.org/ncbigene/": "http://purl.uniprot.org/uniprot/X"}
DISEASES = {"http://identifiers.org/umls/C": "http://purl.obolibrary.org/obo/DOID_99"}


def split(quads, folder, members_of, registers):
    """Write NAME.nq for each member. `members_of(quad)` names those that get a quad.

    `registers[name]` renames a member's concepts, and the member maps them to the old ones.
    """
    parts, mappings = defaultdict(list), defaultdict(dict)

    def renamed(term, name):
        if not isinstance(term, ox.NamedNode):
            return term
        for old, new in registers.get(name, {}).items():
            if term.value.startswith(old):
                alias = ox.NamedNode(new + term.value.removeprefix(old))
                if old not in SPELLINGS:
                    mappings[name][alias] = term
                return alias
        return term

    for quad in quads:
        for name in members_of(quad):
            subject, value = renamed(quad.subject, name), renamed(quad.object, name)
            parts[name].append(ox.Quad(subject, quad.predicate, value, quad.graph_name))
    files = {name: folder / f"{name}.nq" for name in sorted(parts)}
    for name, file in files.items():
        links = [ox.Quad(alias, SAME, old, MAPPINGS) for alias, old in mappings[name].items()]
        ox.serialize([*parts[name], *links], file, ox.RdfFormat.N_QUADS)
    return files
