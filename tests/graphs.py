"""Small graphs for tests, written as TriG."""

import pyoxigraph as ox

from kgsparql.graph.knowledge_graph import KnowledgeGraph
from kgsparql.graph.store import MemoryStore

EX = "http://example.org/"
PREFIXES = f"""
@prefix : <{EX}> .
@prefix biolink: <https://w3id.org/biolink/vocab/> .
@prefix cui: <http://identifiers.org/umls/> .
@prefix db: <http://identifiers.org/drugbank/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix sty: <http://purl.bioontology.org/ontology/STY/> .
@prefix umls: <http://bioportal.bioontology.org/ontologies/umls/> .
"""


def graph_of(trig, **options):
    store = ox.Store()
    store.load(PREFIXES + trig, ox.RdfFormat.TRIG)
    return KnowledgeGraph(MemoryStore(store, "a test graph"), **options)


def trig_file(path, trig):
    path.write_text(PREFIXES + trig)
    return path
