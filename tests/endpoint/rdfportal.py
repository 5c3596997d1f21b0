"""The example's biology and reference set, in the shapes of RDF Portal's four datasets.

Each dataset has its own identifiers, and the sorts of triple that could mislead a reader of it.
"""

import csv
from itertools import count

import pyoxigraph as ox

from kgsparql.concepts.identifiers import expand, local_name
from tests.endpoint.graphs import REFERENCE
from tests.endpoint.shapes import EDGES, NAMES, TYPES

PREFIXES = """
@prefix cco: <http://rdf.ebi.ac.uk/terms/chembl#> . @prefix mo: <http://med2rdf/ontology/medgen#> .
@prefix mol: <http://rdf.ebi.ac.uk/resource/chembl/molecule/> .
@prefix node: <http://rdf.ebi.ac.uk/resource/chembl/> .
@prefix part: <http://rdf.ebi.ac.uk/resource/chembl/targetcomponent/> .
@prefix medgen: <http://www.ncbi.nlm.nih.gov/medgen/> . @prefix id: <http://identifiers.org/> .
@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix sty: <http://purl.bioontology.org/ontology/STY/> .
"""
NUMBERS = {concept: number for number, concept in enumerate(NAMES, 1000)}
DRUGS = [c for c in NAMES if "/drugbank/" in c]
GENES = [c for c in NAMES if "/ncbigene/" in c]
CONDITIONS = [c for c in NAMES if "/umls/" in c]
DISEASES = [c for c in CONDITIONS if TYPES[c] != "T033"]
_ACTIONS = {
    "decreases_amount_or_activity_of": ("INHIBITOR", "ANTAGONIST", "INVERSE AGONIST"),
    "increases_amount_or_activity_of": ("AGONIST", "OPENER", "POSITIVE ALLOSTERIC MODULATOR"),
    "interacts_with": ("MODULATOR", "BINDING AGENT", "OTHER"),
}


def _links(names, subjects, objects):
    return [e for e in EDGES if local_name(e[1]) in names and e[0] in subjects and e[2] in objects]


MECHANISMS = _links(_ACTIONS, DRUGS, GENES)
DISEASE_GENES = _links(["condition_associated_with_gene"], CONDITIONS, GENES)
FINDINGS = _links(["has_phenotype"], CONDITIONS, CONDITIONS)
PARENTS = _links(["subClassOf"], DISEASES, DISEASES)
_ROWS = csv.DictReader(line for line in REFERENCE.read_text().splitlines() if line[0] != "#")
INDICATIONS = {
    (expand(row["drug"]), expand(row["disease"])): row["status"] == "Approved"
    for row in _ROWS
    if expand(row["disease"]) in DISEASES
}


def _name(concept):
    return ox.Literal(NAMES[concept])


def _mondo(concept):
    return f"obo:MONDO_{NUMBERS[concept]:07}"


def _chembl():
    nodes = count()
    for drug in DRUGS:
        n, code, name = NUMBERS[drug], local_name(drug), ox.Literal(NAMES[drug].upper())
        kind = "Antibody" if n % 5 == 0 else "SmallMolecule"
        yield f"""
        mol:CHEMBL{n} a cco:{kind} ; rdfs:label {name} ; skos:prefLabel {name} ;
            skos:altLabel "Brand{n}" ; cco:hasChildMolecule mol:CHEMBL9{n} ;
            cco:moleculeXref <http://www.drugbank.ca/drugs/{code}>, <http://example.org/shared> .
        <http://www.drugbank.ca/drugs/{code}> a cco:DrugbankRef ;
            rdfs:label "CHEMBL{n} DrugBank Reference: {code}" .
        mol:CHEMBL9{n} a cco:{kind} ; skos:prefLabel "SALT {n}" ; skos:altLabel "Brand{n}" ;
            cco:hasParentMolecule mol:CHEMBL{n} .
        node:activity{n} cco:hasMolecule mol:CHEMBL{n} ; cco:hasAssay node:assay ."""
    for gene in GENES:
        n = NUMBERS[gene]
        yield f"""
        node:target{n} cco:hasTargetComponent part:TC{n} ; skos:exactMatch part:TC{n} .
        node:assay cco:hasTarget node:target{n} .
        part:TC{n} a cco:TargetComponent ; cco:hasTarget node:target{n} ; skos:altLabel "alias{n}" ;
            skos:exactMatch <http://purl.uniprot.org/uniprot/P0{n}> .
        <http://purl.uniprot.org/uniprot/P0{n}> a cco:UniprotRef ;
            rdfs:label "UniProt Reference" ."""
    for (drug, predicate, gene), n in zip(MECHANISMS, nodes, strict=False):
        yield f"""node:mechanism{n} a cco:Mechanism ; cco:hasTarget node:target{NUMBERS[gene]} ;
            cco:hasMolecule mol:CHEMBL{"9" * (n % 2)}{NUMBERS[drug]} ;
            cco:mechanismActionType "{_ACTIONS[local_name(predicate)][n % 3]}" ."""
    for ((drug, disease), approved), n in zip(INDICATIONS.items(), nodes, strict=False):
        phase = (("4", '"4"', "4.0") if approved else ("1", "2", "3"))[n % 3]
        yield f"""node:indication{n} a cco:DrugIndication ;
            cco:hasMolecule mol:CHEMBL{NUMBERS[drug]} ;
            cco:hasMesh <http://identifiers.org/mesh/D9{NUMBERS[disease]}> ;
            cco:highestDevelopmentPhase {phase} ."""


def _hgnc():
    for gene in GENES:
        n = NUMBERS[gene]
        yield f"""
        <http://identifiers.org/hgnc/{n}> a obo:SO_0000704 ; rdfs:label {_name(gene)} ;
            skos:altLabel "alias{n}" ; rdfs:seeAlso <{gene}>, <http://identifiers.org/uniprot/P0{n}>,
            <http://identifiers.org/ec-code/2.7.1.1>, <http://identifiers.org/mgi/MGI:1> .
        <{gene}> a id:ncbigene ."""


def _medgen():
    for concept in CONDITIONS:
        cui, n = local_name(concept), NUMBERS[concept]
        yield f"""
        medgen:{cui} a mo:ConceptID ; rdfs:label {_name(concept)} ; mo:sty sty:{TYPES[concept]} ;
            mo:manifestation_of medgen:{cui} ; mo:disease_has_associated_gene medgen:C1333922 ;
            mo:mgconso [ rdfs:seeAlso <http://id.nlm.nih.gov/mesh/D000001> ] .
        medgen:{n} a mo:MGUID ; rdfs:label {_name(concept)} ; rdfs:seeAlso medgen:{cui} .
        [] a mo:MGREL ; mo:cui1 medgen:{cui} . medgen:record mo:cui2 medgen:{cui} ."""
        if concept in DISEASES and n % 2:
            yield f"medgen:{cui} mo:mgconso [ rdfs:seeAlso {_mondo(concept)} ] ."
    for disease, _, gene in DISEASE_GENES:
        yield f"<{gene}> a mo:NCBIGene ; obo:RO_0003302 medgen:{local_name(disease)} ."
    for disease, _, finding in FINDINGS:
        yield f"medgen:{local_name(finding)} mo:manifestation_of medgen:{local_name(disease)} ."


def _ontology():
    for disease in DISEASES:
        cui, n = local_name(disease), NUMBERS[disease]
        yield f"""
        {_mondo(disease)} a owl:Class ; rdfs:label {ox.Literal(NAMES[disease].lower())} ;
            oio:hasExactSynonym "Sjögren's syndrome {n}" ; rdfs:subClassOf [ a owl:Restriction ] ;
            oio:hasDbXref "UMLS:{cui}", "MESH:D9{n}", "OMIM:60{n}" ;
            skos:exactMatch <http://identifiers.org/snomedct/1> .
        obo:MONDO_9{n:06} a owl:Class ; owl:deprecated true ; obo:IAO_0100001 {_mondo(disease)} ."""
        # A disease meets MedGen by MedGen's link, by Mondo's exact match, or by the text alone.
        if n % 4 == 0:
            yield f"""{_mondo(disease)} skos:exactMatch <http://identifiers.org/mesh/D9{n}>,
                <http://linkedlifedata.com/resource/umls/id/{cui}> ."""
    for child, _, parent in PARENTS:
        yield f"{_mondo(child)} rdfs:subClassOf {_mondo(parent)} ."


def _efo():
    for disease in DISEASES:
        yield f'{_mondo(disease)} rdfs:label "a stale name" ; rdfs:subClassOf obo:MONDO_0000001 .'


def write(file):
    graphs = {
        "http://rdf.ebi.ac.uk/dataset/chembl": _chembl,
        "http://rdfportal.org/dataset/hgnc": _hgnc,
        "http://rdfportal.org/dataset/medgen": _medgen,
        "http://rdfportal.org/ontology/mondo": _ontology,
        "http://rdfportal.org/ontology/efo": _efo,
    }
    trig = "".join(f"<{name}> {{ {' '.join(triples())} }}\n" for name, triples in graphs.items())
    ox.serialize(ox.parse(PREFIXES + trig, ox.RdfFormat.TRIG), file, ox.RdfFormat.N_QUADS)
    return file
