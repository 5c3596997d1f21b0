"""The example graph, written again in the shape of each public graph that has a profile."""

from itertools import count

import pyoxigraph as ox

from kgsparql.concepts.identifiers import local_name, parse
from kgsparql.concepts.vocabulary import BIOLINK, RDF, RDFS, UMLS
from kgsparql.files import bundled

WD, WDT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
BIOHEALTH = "https://biohealthkg.proto-okn.net/kg/"
DRUG = "http://identifiers.org/drugbank/DB00331"
DISEASE = "http://identifiers.org/umls/C0085413"

_QUADS = list(ox.parse(path=bundled("example") / "graph.trig"))
_TRIPLES = sorted({(q.subject.value, q.predicate.value, q.object.value) for q in _QUADS})
NAMES = {s: o for s, p, o in _TRIPLES if p == RDFS + "label"}
TYPES = {s: local_name(o) for s, p, o in _TRIPLES if p == UMLS + "hasSTY"}
EDGES = [(s, p, o) for s, p, o in _TRIPLES if s in NAMES and o in NAMES]


def _write(file, triples, *graph):
    """Text is an IRI. Literals are given as such."""
    terms = ([ox.NamedNode(t) if isinstance(t, str) else t for t in triple] for triple in triples)
    file = file.with_suffix(".nq") if graph else file
    ox.serialize((ox.Quad(*triple, *map(ox.NamedNode, graph)) for triple in terms), file)
    return file


def _association(node, edge, vocabulary):
    slots = ("subject", "predicate", "object")
    return [(node, vocabulary + slot, end) for slot, end in zip(slots, edge, strict=True)]


def biolink(file):
    """Edges come in every way that KGX writes them. DRUG only seems to treat DISEASE."""
    classes = {"T028": "Gene", "T047": "Disease", "T121": "Drug"}
    triples = [(c, BIOLINK + "name", ox.Literal(name)) for c, name in NAMES.items()]
    for concept, kind in TYPES.items():
        for name in ("NamedThing", classes.get(kind, "PhenotypicFeature")):
            triples.append((concept, BIOLINK + "category", BIOLINK + name))
    for number, edge in enumerate(EDGES):
        node = ox.BlankNode() if number % 3 else f"urn:uuid:{number}"
        way = number % 4
        triples += [edge] if way < 2 else []
        triples += _association(node, edge, BIOLINK if way % 2 else RDF) if way else []
        triples += [(node, BIOLINK + "negated", ox.Literal(False))] if way else []
    doubts = (
        ("treats", "negated", ox.Literal(True)),
        ("prevents", "negated", ox.Literal("True")),
        ("ameliorates", "knowledge_level", ox.Literal("prediction")),
    )
    for predicate, flag, state in doubts:
        edge, node = (DRUG, BIOLINK + predicate, DISEASE), f"urn:doubt:{predicate}"
        triples += [edge, *_association(node, edge, RDF), (node, BIOLINK + flag, state)]
    triples.append(("urn:uuid:3", BIOLINK + "disease_context_qualifier", DISEASE))
    return _write(file, triples)


def wikidata(file):
    """Items carry their identifiers as text, and have links that are no evidence."""
    items = {concept: f"{WD}Q{900000 + number}" for number, concept in enumerate(NAMES)}
    codes = {"DRUGBANK": "P715", "UMLS": "P2892", "MESH": "P486"}
    classes = {"T028": "Q7187", "T047": "Q112193867", "T121": "Q12140"}
    properties = {"subClassOf": "P279", "has_side_effect": "P1909", "has_phenotype": "P780"}
    triples = []
    for s, p, o in EDGES:
        target = items[o]
        if (TYPES[s], TYPES[o]) == ("T121", "T028"):  # A drug links to the gene's protein.
            target += "0"
            triples += [(items[o], WDT + "P688", target), (target, WDT + "P31", WD + "Q8054")]
        triples.append((items[s], WDT + properties.get(local_name(p), "P129"), target))
    triples += [
        (items[DISEASE], WDT + "P699", ox.Literal("DOID:898")),
        (items[DISEASE], WDT + "P2888", "http://purl.obolibrary.org/obo/DOID_898"),
        (items[DISEASE], WDT + "P2888", "http://identifiers.org/doid/DOID:898"),
    ]
    for number, (concept, item) in enumerate(items.items()):
        triples += [
            (item, RDFS + "label", ox.Literal(NAMES[concept], language=("en", "mul")[number % 2])),
            (item, RDFS + "label", ox.Literal("Ein Name", language="de")),
            (item, WDT + "P31", WD + classes.get(TYPES[concept], "Q169872")),
            (WD + "Q1", WDT + "P921", item),
        ]
        if (identifier := parse(concept)).prefix in codes:
            triples.append((item, WDT + codes[identifier.prefix], ox.Literal(identifier.code)))
    return _write(file, triples)


def biohealth(file):
    """Every node is a CUI, so drugs are found by name. Each edge is also a statement."""
    numbers = count(9000000)
    cuis = {c: parse(c).code if "/umls/" in c else f"C{next(numbers)}" for c in NAMES}
    nodes = {concept: f"{BIOHEALTH}node/{cui}" for concept, cui in cuis.items()}
    short = {"T028": "gngm", "T047": "dsyn", "T121": "phsu"}
    triples = []
    for concept, node in nodes.items():
        kind = short.get(TYPES[concept], TYPES[concept])
        triples += [
            (node, RDF + "type", BIOLINK + "Entity"),
            (node, RDFS + "label", ox.Literal(NAMES[concept])),
            (node, BIOLINK + "category", f"{BIOHEALTH}semtype/{kind}"),
        ]
    denied = [(DRUG, f"{BIOHEALTH}schema/NEG_{verb}", DISEASE) for verb in ("TREATS", "AFFECTS")]
    for number, (s, p, o) in enumerate(EDGES + denied):
        edge = nodes[s], p, nodes[o]
        triples += [edge, *_association(f"{BIOHEALTH}relationship/{number}", edge, RDF)]
    return _write(file, triples, BIOHEALTH)


def medgen(file):
    """Types for the example's CUIs, and nothing else."""
    sty = "http://purl.bioontology.org/ontology/STY/"
    return _write(
        file,
        (
            (
                f"http://www.ncbi.nlm.nih.gov/medgen/{local_name(concept)}",
                "http://med2rdf/ontology/medgen#sty",
                sty + kind,
            )
            for concept, kind in TYPES.items()
            if "/umls/" in concept
        ),
        "http://rdfportal.org/dataset/medgen",
    )
