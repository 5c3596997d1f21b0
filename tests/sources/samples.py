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
        {
            "id": OBO + "DOID_4",
            "meta": {
                "deprecated": True,
                "basicPropertyValues": [{"pred": OBO + "IAO_0100001", "val": "DOID:1"}],
            },
        },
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
        "disease_phenotype_negative,,4,7,effect/phenotype,b,HPO,1,5,disease,gout,MONDO\n"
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
    "obo-flat": (
        "format-version: 1.2\n\n[Term]\nid: DOID:1\nname: gout\nalt_id: DOID:4\n"
        'synonym: "podagra" EXACT []\nsynonym: "arthritis" BROAD []\n'
        'xref: UMLS_CUI:C0000001 {source="x"}\nis_a: DOID:2 ! joint disease\n'
        "relationship: has_symptom HP:1 ! pain\n"
        "[Term]\nid: DOID:3\nname: obsolete gout\nis_obsolete: true\nreplaced_by: DOID:1\n\n"
        "[Typedef]\nid: has_symptom\nxref: RO:0002200\n"
    ),
    "kgx-json": (
        '{"edges": [{"subject": "CHEBI:1", "predicate": "biolink:affects", "object": "HGNC:1", '
        '"qualifiers": [{"qualifier_type_id": "biolink:object_direction_qualifier", '
        '"qualifier_value": "decreased"}]}], "nodes": [{"id": "CHEBI:1", "name": "colchicine"}]}'
    ),
    "qualifiers": (
        "subject\tpredicate\tobject\tobject_aspect_qualifier\tobject_direction_qualifier\t"
        "causal_mechanism_qualifier\tqualifiers\tdescription\n"
        'CHEBI:1\tbiolink:affects\tHGNC:1\tactivity\tdecreased\t\t\t"a lone mark\n'
        "CHEBI:1\tbiolink:affects\tHGNC:2\tactivity\tincreased\t\t\t\n"
        "CHEBI:1\tbiolink:affects\tHGNC:3\texpression\tdecreased\t\t\t\n"
        "CHEBI:1\tbiolink:affects\tHGNC:4\t\t\tinverse_agonism\t\t\n"
        "MONDO:1\tbiolink:has_phenotype\tHP:1\t\t\t\tNOT\t\n"
    ),
    "graphml": (
        '<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="n" for="node" attr.name="name" attr.type="string"/>'
        '<key id="i" for="edge" attr.name="interaction" attr.type="string"/>'
        '<graph edgedefault="undirected"><node id="HGNC:1"/>'
        '<node id="n1"><data key="n">Colchicine</data></node>'
        '<edge source="n1" target="HGNC:1"><data key="i">inhibits</data></edge></graph></graphml>'
    ),
    "cytoscape": (
        '{"elements": {"nodes": [{"data": {"id": "7", "name": "DB00001"}}, '
        '{"data": {"id": "8", "name": "PKD1"}}], '
        '"edges": [{"data": {"id": "9", "source": "7", "target": "8", '
        '"interaction": "inhibits"}}]}}'
    ),
    "network.sif": "DB00001 targets NCBIGene:1 NCBIGene:2\nlonely\n",
    "sets.gmt": "Signaling by mTOR\tR-HSA-1\tMTOR\t5310\nGO:0000001\tautophagy\t2475.0\t\n",
    "gaf": (
        "!gaf-version: 2.2\n"
        "UniProtKB\tP1\tPKD1\tinvolved_in\tGO:1\tPMID:1\tIDA\t\tP\tPolycystin\t\tprotein\tt\t1\tx\n"
        "UniProtKB\tP1\tPKD1\tNOT|enables\tGO:2\tPMID:1\tIDA\t\tF\t\t\tprotein\tt\t1\tx\n"
        "UniProtKB\tP1\tPKD1\tenables\tGO:3\tGO_REF:1\tND\t\tF\t\t\tprotein\tt\t1\tx\n"
    ),
    "string": (
        "protein1 protein2 combined_score\n9606.ENSP00000000002 9606.ENSP00000000001 900\n"
        "9606.ENSP00000000001 9606.ENSP00000000003 150\n"
    ),
    "hpoa": (
        "#description: annotations, for rare diseases\n"
        "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect\n"
        "OMIM:1\tgout\t\tHP:1\t1/2\tP\nOMIM:1\tgout\tNOT\tHP:2\t\tP\n"
        "OMIM:1\tgout\t\tHP:3\t0/7\tP\nORPHA:1\tgout\t\tHP:4\t\tI\n"
    ),
    "hpo-genes": (
        "ncbi_gene_id\tgene_symbol\tassociation_type\tdisease_id\tsource\n"
        "NCBIGene:1\tA\tMENDELIAN\tOMIM:1\tx\nNCBIGene:2\t-\tPOLYGENIC\tOMIM:1\tx\n"
    ),
    "ctd": (
        "# Fields:\n# ChemicalName,ChemicalID,DiseaseName,DiseaseID,DirectEvidence\n#\n"
        "Colchicine,D1,Gout,MESH:D2,therapeutic\nColchicine,D1,Nausea,MESH:D3,marker/mechanism\n"
        "Colchicine,D1,Acne,MESH:D4,\n"
    ),
    "ctd-genes": (
        "# ChemicalName\tChemicalID\tGeneSymbol\tGeneID\tInteractionActions\n"
        "Colchicine\tD1\tA\t1\tdecreases^activity\n"
        "Colchicine\tD1\tB\t2\tdecreases^reaction|increases^activity\n"
    ),
    "dgidb": (
        "gene_claim_name\tgene_concept_id\tgene_name\tinteraction_type\tdrug_concept_id\tdrug_name\n"
        "A\thgnc:1\tA\tinhibitor\trxcui:1\tCOLCHICINE\nB1\tNULL\tNULL\tNULL\trxcui:1\tCOLCHICINE\n"
    ),
    "gene-info": (
        "#tax_id\tGeneID\tSymbol\tSynonyms\tdbXrefs\n"
        "9606\t1\tA1BG\tA1B|ABG\tHGNC:HGNC:5\n10090\t2\tA1bg\t-\t-\n"
    ),
    "hgnc": (
        "hgnc_id\tsymbol\tlocus_group\tprev_symbol\tentrez_id\tomim_id\torphanet\n"
        'HGNC:5\tA1BG\tprotein-coding gene\t"X|Y"\t1\t138670\t7\n'
    ),
    "gene2go": (
        "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tCategory\n"
        "9606\t1\tGO:1\tIDA\t-\tautophagy\tProcess\n9606\t1\tGO:2\tIDA\tNOT enables\t-\tFunction\n"
    ),
    "reactome": (
        "1\tR-MMU-1\thttps://example.org/1\tApoptosis\tIEA\tMus musculus\n"
        "2\tR-HSA-1\thttps://example.org/2\tApoptosis\tTAS\tHomo sapiens\n"
    ),
    "diseases": (
        "ENSP00000000001\tA\tDOID:1\tGout\tUniProtKB-KW\tCURATED\t4\n"
        "ENSP00000000001\tA\tDOID:2\tAcne\tTIGA\tMeanRankScore = 1\t0.5\n"
    ),
    "drugcentral": (
        "DRUG_NAME\tSTRUCT_ID\tGENE\tRELATION\tACTION_TYPE\tORGANISM\n"
        "colchicine\t1\tTUBB|TUBB1\t=\tINHIBITOR\tHomo sapiens\ncolchicine\t1\tRat1\t=\t\tRattus\n"
    ),
    "chembl": (
        '"Parent Molecule ChEMBL ID";"Target ChEMBL ID";"Action Type"\n'
        '"CHEMBL1";"CHEMBL2";"AGONIST"\n'
    ),
    "kg2c": (
        "id:ID\tname\tall_names:string[]\tequivalent_curies:string[]\t:LABEL\n"
        "CHEBI:1\tcolchicine\tcolchicineǂColcrys\tCHEBI:1ǂDRUGBANK:DB00001\tbiolink:Drug\n"
    ),
    "neo4j": "a:START_ID(Drug),weight:float,b:END_ID(Gene),:TYPE\nDB00001,1,HGNC:1,INHIBITS\n",
    "apoc": "_id,_labels,name,_start,_end,_type\n1,:Drug,Colchicine,,,\n,,,1,HGNC:1,INHIBITS\n",
    "gephi": "Source,Target,Type,Id,Label,Weight\nDB00001,MONDO:1,Directed,0,treats,1\n",
    "two-columns": "source,target\nDB00001,HGNC:1\n",
    "kinds": "Gene symbol,Entrez ID,Drug,DrugBank ID,Action\nA,1.0,colchicine,DB00001,inhibitor\n",
    "drkg-spaces": "Disease::A virus\tlab::host::Disease:Gene\tGene::1\n",
    "pandas": "0,1,2\nDB00001,activates,NCBIGene:1\n",
    "igraph": (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="v" for="node" attr.name="id" attr.type="string"/><graph>'
        '<node id="n0"><data key="v">DB00001</data></node><node id="HGNC:1"/>'
        '<edge source="n0" target="HGNC:1"/></graph></graphml>'
    ),
    "no-header": "db00001\tactivates\tncbigene:1\n",
    "no-header-names": "colchicine,target,TUBB\nprobenecid,target,SLC22A6\n",
    "lists": (
        "subject,predicate,object\nDB00001,targets,NCBIGene:1|2\n"
        'DB00002,targets,"NCBIGene:3.0; NCBIGene:4"\nDB00003,targets,"PKD1, PKD2"\n'
        'DB00004,treats,"Kidney, Polycystic"\nDB00005,treats,ICD9:250.0\n'
    ),
    "vocabularies": "id,name,mondo_id,Synonyms,colour\nD1,gout,5,podagra;gouty arthritis,red\n",
    "turtle": "# a comment\n@prefix e: <urn:> .\ne:a e:p [ e:q 1, 'x'@en ] .\n",
    "n-quads": "<urn:a> <urn:p> <urn:b> <urn:g> .\n",
    "json-ld": '{"@context": {"e": "urn:e:"}, "@id": "e:a", "e:p": [{"@id": "e:b"}, 1]}',
    "rdf-xml": (
        '<?xml version="1.0"?>\n<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:e="urn:"><e:A rdf:about="urn:a"><e:p>x</e:p></e:A></rdf:RDF>'
    ),
}
