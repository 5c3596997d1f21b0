"""The data that the store and both servers hold: the example, and some awkward concepts."""

from kgsparql.files import bundled

EX = "http://example.org/test/"
REFERENCE = bundled("example") / "reference.csv"
HUB_EDGES = 250
SPOKES = [f"{EX}spoke{n}" for n in range(30)]
AWKWARD_NAMES = [
    '5\'-"quoted" {braces} \\u0022 back\\slash',
    "Sjögren 症候群",
    "two\nlines, a comma",
]

_TRIG = r"""
@prefix : <http://example.org/test/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix sty: <http://purl.bioontology.org/ontology/STY/> .
@prefix umls: <http://bioportal.bioontology.org/ontologies/umls/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

:odd {
  :name0 rdfs:label "5'-\"quoted\" {braces} \\u0022 back\\slash" ; :binds :hub .
  :name1 rdfs:label "Sjögren 症候群"@en, "Sjögren-Syndrom"@de ; :binds <http://example.org/test/é> .
  :name2 rdfs:label "two\nlines, a comma" ; :binds _:anonymous .
  <http://example.org/test/é> umls:hasSTY sty:T116, sty:T126 ; :binds :name0 .
  :coded umls:cui "C9999991"^^xsd:string ; skos:prefLabel "Typed Label"^^xsd:string ;
    skos:altLabel "Other name" ; :binds :name0 ; rdfs:subClassOf :parent .
  :parent rdfs:subClassOf :grandparent .
  :brand owl:sameAs :coded ; :binds :name1 .
}
:again { :name0 :binds :hub . }
"""


def write_graphs(folder):
    hub = "".join(f":hub :links <{EX}ü{n}> .\n" for n in range(HUB_EDGES))
    spokes = "".join(f"<{s}> :links :rim{n} .\n" for i, s in enumerate(SPOKES) for n in range(i))
    file = folder / "awkward.trig"
    file.write_text(f"{_TRIG}:wheel {{\n{hub}{spokes}}}\n", encoding="utf-8")
    return [bundled("example") / "graph.trig", file]


def links(keys):
    """A batch query with 0 to 29 rows for a spoke, and HUB_EDGES for the hub."""
    values = " ".join(f"<{key}>" for key in keys)
    return f"SELECT ?c ?n WHERE {{ VALUES ?c {{ {values} }} GRAPH ?g {{ ?c <{EX}links> ?n }} }}"


def all_links(endpoint, keys=(*SPOKES, EX + "hub"), size=20):
    """The sorted rows of `links`, after checking that each key came once and with its own rows."""
    batches = list(endpoint.select_batches(links, keys, size))
    assert [key for batch, _ in batches for key in batch] == list(keys)
    assert all(set(rows["c"]) <= set(batch) for batch, rows in batches)
    return sorted(row for _, rows in batches for row in zip(rows["c"], rows["n"], strict=True))


LINKS = sorted(
    [(EX + "hub", f"{EX}ü{n}") for n in range(HUB_EDGES)]
    + [(spoke, f"{EX}rim{n}") for i, spoke in enumerate(SPOKES) for n in range(i)]
)


def edge_set(edges):
    """The rows of a table of edges, or of a subgraph's."""
    return set(getattr(edges, "edges", edges).itertuples(index=False, name=None))
