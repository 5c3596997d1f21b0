"""The RDF namespaces that kgsparql reads and writes."""

KGS = "https://w3id.org/kgsparql/vocab#"
BASE = "https://w3id.org/kgsparql/"
SOURCE = BASE + "source/"

BIOLINK = "https://w3id.org/biolink/vocab/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
STY = "http://purl.bioontology.org/ontology/STY/"
UMLS = "http://bioportal.bioontology.org/ontologies/umls/"
