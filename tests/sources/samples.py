"""A few model-written lines of each format."""

import json

OBO = "http://purl.obolibrary.org/obo/"
ONTOLOGY = {
    "nodes": [
        {
            "id": OBO + "DOID_1",
            "lbl": "gout",
            "meta": {
                "synonyms": [
                    {"pred": "hasExactSynonym", "val": "podagra"},
                    {"pred": "hasBroadSynonym", "val": "arthritis"},
                ],
                "xrefs": [{"val": "UMLS_CUI:C0000001"}, {"val": "unknown:1"}],
            },
        },
        {"id": OBO + "DOID_3", "lbl": "obsolete gout", "meta": {"deprecated": True}},
        {"id": OBO + "NCIT_R1", "type": "PROPERTY", "lbl": "Disease_Excludes_Finding"},
    ],
    "edges": [
        {"sub": OBO + "DOID_1", "pred": "is_a", "obj": OBO + "DOID_2"},
        {"sub": OBO + "DOID_1", "pred": OBO + "NCIT_R1", "obj": OBO + "HP_1"},
        {"sub": OBO + "NCIT_R1", "pred": "subPropertyOf", "obj": OBO + "NCIT_R2"},
    ],
}

SAMPLES = {
    "kgx-nodes": (
        "id\tcategory\tname\tsynonym\txref\n"
        "CHEBI:1\tbiolink:Drug|biolink:NamedThing\tcolchicine\tColcrys\tDRUGBANK:DB00001\n"
    ),
    "kgx-edges": (
        "id\tsubject\tobject\tpredicate\trelation\tnegated\tknowledge_level\n"
        "1\tCHEBI:1\tMONDO:1\tbiolink:treats\tRO:0002606\t\tknowledge_assertion\n"
        "2\tCHEBI:1\tMONDO:2\tbiolink:treats\tRO:0002606\tTrue\t\n"
        "3\tCHEBI:1\tMONDO:3\tbiolink:treats\tRO:0002606\tFalse\tprediction\n"
        "4\tCHEBI:1\tMONDO:4\tbiolink:affects\t\ttrue\t\n"
    ),
    "kgx-lines": (
        '{"id": "CHEBI:1", "name": "colchicine", "category": ["biolink:Drug"]}\n'
        '{"subject": "CHEBI:1", "predicate": "biolink:treats", "object": "MONDO:1", "x": {}}\n'
        '{"subject": "CHEBI:1", "predicate": "biolink:affects", "object": "HP:1", '
        '"negated": true}\n'
    ),
    "hetionet": (
        "source\tmetaedge\ttarget\n"
        "Compound::DB00001\tCtD\tDisease::DOID:1\n"
        "Compound::DB00001\tCpD\tDisease::DOID:2\n"
        "Compound::DB00001\tCcSE\tSide Effect::C0000001\n"
        "Compound::DB00001\tCbG\tGene::1\n"
    ),
    "drkg": "Compound::DB00001\tHetionet::CtD::Compound:Disease\tDisease::DOID:1\n",
    "primekg": (
        "relation,display_relation,x_index,x_id,x_type,x_name,x_source,"
        "y_index,y_id,y_type,y_name,y_source\n"
        "indication,indication,1,5,disease,gout,MONDO,2,DB00001,drug,colchicine,DrugBank\n"
        "contraindication,contraindication,2,DB00001,drug,colchicine,DrugBank,3,6,disease,a,MONDO\n"
        "drug_effect,side effect,2,DB00001,drug,colchicine,DrugBank,4,7,effect/phenotype,b,HPO\n"
        "disease_phenotype_negative,phenotype absent,1,5,disease,gout,MONDO,4,7,,b,HPO\n"
    ),
    "semmeddb": (
        '"1","2","3","TREATS","C0000001","Colchicine","phsu","1","C0000002","Gout","dsyn","1",\\N,'
        "\\N,\\N\n"
        '"2","2","3","NEG_TREATS","C0000001","Colchicine","phsu","1","C0000003","A","dsyn","1"\n'
        '"3","2","3","same_as","C0000001","Colchicine","phsu","1","C0000004|9","B|C","phsu","1"\n'
        '"4","2","3","INHIBITS","C0000001","Colchicine","phsu","1","7|8","D|E","gngm","1"\n'
    ),
    "triples": (
        "Head;Relation;Tail;Source\n"
        "colchicine;Has Side Effect;nausea;label\n"
        "gout;is a;arthritis;book\n"
        "gout;type;Disease or Syndrome;book\n"
        "gout;synonym;podagra;book\n"
    ),
    "obo": json.dumps({"graphs": [ONTOLOGY]}, indent=1),
    "mrsty": "C0000001|T047|B2.2.1.2.1|Disease or Syndrome|AT1|256|\n",
    "sssom": (
        "# curie_map:\n#   my: http://example.org/\n"
        "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"
        "my:1\tskos:exactMatch\tMONDO:1\t\n"
        "my:2\tskos:exactMatch\tMONDO:1\tNot\n"
        "my:3\tskos:broadMatch\tMONDO:1\t\n"
    ),
    "turtle": "# a comment\n@prefix e: <urn:> .\ne:a e:p [ e:q 1, 'x'@en ] .\n",
    "n-quads": "<urn:a> <urn:p> <urn:b> <urn:g> .\n",
    "json-ld": '{"@context": {"e": "urn:e:"}, "@id": "e:a", "e:p": [{"@id": "e:b"}, 1]}',
    "rdf-xml": (
        '<?xml version="1.0"?>\n<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:e="urn:"><e:A rdf:about="urn:a"><e:p>x</e:p></e:A></rdf:RDF>'
    ),
}
