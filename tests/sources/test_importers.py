import csv
import gzip

import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.concepts.identifiers import compact, local_name
from kgsparql.errors import InputError
from kgsparql.graph.profile_file import load_profile
from kgsparql.sources.formats import recognise
from tests.sources.processes import read
from tests.sources.samples import SAMPLES
from tests.sources.stores import write
from tests.support import cli, shared


def said(tmp_path, text, name="file"):
    """Each statement as text, with a predicate's role in place of its name where it has one."""
    profile = load_profile("default")
    return {
        " ".join(
            [
                compact(quad.subject.value),
                profile.role(quad.predicate.value) or local_name(quad.predicate.value),
                compact(quad.object.value).replace("http://purl.bioontology.org/ontology/STY/", ""),
            ]
        )
        for quad in read(write(tmp_path / name, text))
    }


EXPECTED = {
    "kgx-nodes": [
        "CHEBI:1 label colchicine",
        "CHEBI:1 category biolink:Drug",
        "CHEBI:1 altLabel Colcrys",
        "CHEBI:1 hasDbXref DRUGBANK:DB00001",
    ],
    "kgx-edges": ["CHEBI:1 treatment MONDO:1", "CHEBI:1 trial MONDO:2", "CHEBI:1 negated MONDO:4"],
    "kgx-lines": ["CHEBI:1 label colchicine", "CHEBI:1 treatment MONDO:1", "CHEBI:1 negated HP:1"],
    "hetionet": [
        "DRUGBANK:DB00001 treatment DOID:1",
        "DRUGBANK:DB00001 treatment DOID:2",
        "DRUGBANK:DB00001 side_effect UMLS:C0000001",
        "DRUGBANK:DB00001 binds NCBIGene:1",
        "NCBIGene:1 category biolink:Gene",
    ],
    "drkg": ["DRUGBANK:DB00001 treatment DOID:1"],
    "primekg": [
        "DRUGBANK:DB00001 treatment MONDO:0000005",
        "DRUGBANK:DB00001 contraindication MONDO:0000006",
        "DRUGBANK:DB00001 side_effect HP:0000007",
        "MONDO:0000005 negated HP:0000007",
        "MONDO:0000005 label gout",
    ],
    "semmeddb": [
        "UMLS:C0000001 treatment UMLS:C0000002",
        "UMLS:C0000001 trial UMLS:C0000003",
        "UMLS:C0000001 same_as UMLS:C0000004",
        "UMLS:C0000001 inhibits NCBIGene:8",
        "UMLS:C0000002 hasSTY T047",
        "NCBIGene:8 label E",
    ],
    "triples": [
        "local:colchicine side_effect local:nausea",
        "local:gout hierarchy local:arthritis",
        "local:gout hasSTY T047",
        "local:gout name gout",
        "local:gout altLabel podagra",
    ],
    "obo": [
        "DOID:1 hierarchy DOID:2",
        "DOID:1 negated HP:1",
        "DOID:1 altLabel podagra",
        "DOID:1 hasDbXref UMLS:C0000001",
        "DOID:1 hasAlternativeId DOID:4",
    ],
    "obo-flat": [
        "DOID:1 hierarchy DOID:2",
        "DOID:1 phenotype HP:1",
        "DOID:1 altLabel podagra",
        "DOID:1 hasDbXref UMLS:C0000001",
        "DOID:1 hasAlternativeId DOID:3",
        "DOID:1 hasAlternativeId DOID:4",
    ],
    "kgx-json": ["CHEBI:1 inhibits HGNC:1", "CHEBI:1 label colchicine"],
    "qualifiers": [
        "CHEBI:1 inhibits HGNC:1",
        "CHEBI:1 activates HGNC:2",
        "CHEBI:1 decreases_expression_of HGNC:3",
        "CHEBI:1 inhibits HGNC:4",
        "MONDO:1 negated HP:1",
    ],
    "graphml": ["local:colchicine inhibits HGNC:1"],
    "cytoscape": ["DRUGBANK:DB00001 inhibits local:pkd1"],
    "network.sif": [f"DRUGBANK:DB00001 targets NCBIGene:{n}" for n in (1, 2)],
    "sets.gmt": [
        "local:mtor participates_in REACT:R-HSA-1",
        "NCBIGene:5310 participates_in REACT:R-HSA-1",
        "NCBIGene:2475 participates_in GO:0000001",
        "GO:0000001 label autophagy",
    ],
    "gaf": ["UniProtKB:P1 participates_in GO:1", "UniProtKB:P1 negated GO:2"],
    "string": ["ENSEMBL:ENSP00000000001 interaction ENSEMBL:ENSP00000000002"],
    "hpoa": [
        "OMIM:1 phenotype HP:1",
        "OMIM:1 negated HP:2",
        "OMIM:1 negated HP:3",
        "orphanet:1 has_mode_of_inheritance HP:4",
    ],
    "hpo-genes": ["OMIM:1 causal_gene NCBIGene:1", "OMIM:1 risk_gene NCBIGene:2"],
    "ctd": ["MESH:D1 treatment MESH:D2", "MESH:D1 side_effect MESH:D3"],
    "ctd-genes": ["MESH:D1 inhibits NCBIGene:1", "MESH:D1 affects NCBIGene:2"],
    "dgidb": ["RXCUI:1 inhibits HGNC:1", "RXCUI:1 interaction local:b1"],
    "gene-info": [
        "NCBIGene:1 label A1BG",
        "NCBIGene:1 altLabel ABG",
        "NCBIGene:1 hasDbXref HGNC:5",
    ],
    "hgnc": ["NCBIGene:1 label A1BG", "NCBIGene:1 altLabel Y", "NCBIGene:1 hasDbXref HGNC:5"],
    "gene2go": ["NCBIGene:1 participates_in GO:1", "NCBIGene:1 negated GO:2"],
    "reactome": ["NCBIGene:2 participates_in REACT:R-HSA-1"],
    "diseases": ["DOID:1 condition_associated_with_gene ENSEMBL:ENSP00000000001"],
    "drugcentral": ["DrugCentral:1 inhibits local:tubb1"],
    "chembl": ["CHEMBL.COMPOUND:CHEMBL1 activates CHEMBL.TARGET:CHEMBL2"],
    "kg2c": [
        "CHEBI:1 altLabel Colcrys",
        "CHEBI:1 hasDbXref DRUGBANK:DB00001",
        "CHEBI:1 category biolink:Drug",
    ],
    "neo4j": ["DRUGBANK:DB00001 inhibits HGNC:1", "HGNC:1 category biolink:Gene"],
    "apoc": ["local:1 inhibits HGNC:1", "local:1 exactMatch local:colchicine"],
    "gephi": ["DRUGBANK:DB00001 treatment MONDO:1"],
    "two-columns": ["DRUGBANK:DB00001 related_to HGNC:1"],
    "kinds": ["DRUGBANK:DB00001 inhibits NCBIGene:1", "NCBIGene:1 label A"],
    "pandas": ["DRUGBANK:DB00001 activates NCBIGene:1"],
    "drkg-spaces": ["local:Disease::A virus host NCBIGene:1"],
    "igraph": ["DRUGBANK:DB00001 related_to HGNC:1"],
    "no-header": ["DRUGBANK:DB00001 activates NCBIGene:1"],
    "no-header-names": ["local:colchicine targets local:tubb"],
    "lists": [
        *(f"DRUGBANK:DB0000{(n + 1) // 2} targets NCBIGene:{n}" for n in (1, 2, 3, 4)),
        "DRUGBANK:DB00003 targets local:pkd2",
        "DRUGBANK:DB00004 treatment local:kidney, polycystic",
        "DRUGBANK:DB00005 treatment local:ICD9:250.0",
    ],
    "vocabularies": ["local:d1 hasDbXref MONDO:0000005", "local:d1 altLabel gouty arthritis"],
    "mrsty": ["UMLS:C0000001 hasSTY T047"],
    "sssom": ["http://example.org/1 exactMatch MONDO:1"],
}
ABSENT = {
    "kgx-edges": ["MONDO:3"],
    "triples": ["book"],
    "primekg": ["HP:0000007 negated", "treatment DRUGBANK"],
    "obo-flat": ["arthritis", "obsolete"],
    "qualifiers": ["affects"],
    "gaf": ["GO:3"],
    "string": ["ENSP00000000003"],
    "ctd": ["D4"],
    "reactome": ["MMU"],
    "diseases": ["DOID:2"],
    "drugcentral": ["rat1"],
    "gene-info": ["NCBIGene:2"],
    "hgnc": ["orphanet"],
    "gephi": ["irected"],
    "pandas": ["local"],
    "igraph": ["label"],
    "cytoscape": ["label DB00001"],
    "obo": ["arthritis", "DOID:3", "R2"],
    "sssom": ["org/2", "org/3 exactMatch"],
    "semmeddb": ["NCBIGene:9", "exactMatch"],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_format_is_known_by_its_content_and_keeps_its_meaning(tmp_path, name):
    statements = said(tmp_path, gzip.compress(SAMPLES[name].encode()), name)
    assert statements >= set(EXPECTED[name])
    assert not [s for s in statements for text in ABSENT.get(name, ()) if text in s]


@pytest.mark.parametrize(
    ("name", "count"), [("turtle", 3), ("n-quads", 1), ("json-ld", 2), ("rdf-xml", 2)]
)
def test_rdf_needs_no_extension(tmp_path, name, count):
    assert len(read(write(tmp_path / "file.txt", SAMPLES[name]))) == count


def test_n_quads_may_start_with_a_literal(tmp_path):
    (quad,) = read(write(tmp_path / "file.txt", '<urn:a> <urn:p> "a \\"b"@en <urn:g> .\n'))
    assert (quad.object.value, quad.graph_name.value) == ('a "b', "urn:g")


@pytest.mark.parametrize(
    ("row", "part"), [("HP:1,,HP:2", "predicate"), ("NA,skos:exactMatch,HP:2", "subject")]
)
def test_a_mapping_with_a_gap_is_refused(tmp_path, row, part):
    with pytest.raises(InputError, match=f"line 2: the {part} is missing"):
        read(write(tmp_path / "file", "subject_id,predicate_id,object_id\n" + row))


def test_quotes_and_braces_in_a_table_stay_text(tmp_path):
    rows = 'from,relation,to\n"a""}",{p}>,HP:1\nHP:1,name,"{""b\\"\n'
    assert said(tmp_path, rows) >= {'local:a"} {p}> HP:1', 'HP:1 label {"b\\'}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\t", ",").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: "My edges\n\n" + text.replace("\t", " ; ") + ";;\n",
        lambda text: text.replace("subject", "SUBJECT").replace("knowledge_l", "Knowledge L"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, resave):
    assert said(tmp_path, resave(SAMPLES["kgx-edges"])) == said(tmp_path, SAMPLES["kgx-edges"])


@pytest.mark.parametrize(
    "text",
    [
        "first,link,second\nDB00001,binds,HGNC:1\n",
        "my:a,my:b,my:c\nDB00001,binds,HGNC:1\n",
        "colchicine,binds,TUBB\n",
        "DB00001,lepirudin,approved\nDB00002,cetuximab,approved\n",
        "DB00001,lepirudin\nDB00002,cetuximab\n",
        "drug,gene,disease\nDB00001,HGNC:1,MONDO:1\n",
        "drug,disease,status\nDB00001,MONDO:1,Terminated\n",
        "id,name,subject,verb,object\n1,a,DB00001,binds,HGNC:1\n",
        "CHEBI:1\tMONDO:1\tbiolink:treats\n",
        '{"results": 1}',
    ],
)
def test_an_unknown_layout_is_not_guessed(tmp_path, text):
    with pytest.raises(InputError, match=r"`(subject|predicate)=`|is JSON, but"):
        read(write(tmp_path / "file", text))


def test_a_name_is_one_concept_however_it_is_typed(tmp_path):
    rows = "from,relation,to\nGouty arthritis,p,HP:1\nGOUTY  ARTHRITIS.,p,HP:2\n"
    assert said(tmp_path, rows) >= {f"local:gouty arthritis p HP:{n}" for n in (1, 2)}


def test_a_bad_row_is_named_or_skipped(tmp_path, caplog):
    rows = "subject,predicate,object,negated\nHP:1,p,HP:2,\nHP:1,p,,\nHP:1,p,HP:3,maybe\n"
    file = write(tmp_path / "edges.csv", rows)
    with pytest.raises(InputError, match=r"edges\.csv, line 3: the object is missing"):
        read(file)
    store = ox.Store()
    recognise(file, skip_invalid=True).add_to(store, ox.NamedNode("urn:g"))
    assert (len(store), "skipped 2 invalid lines" in caplog.text) == (1, True)


@pytest.mark.parametrize(
    ("pattern", "predicate", "count"),
    [
        ("kgx-tsv/graph_edges.tsv", "has_phenotype", 124),
        ("kgx-tsv/graph_nodes.tsv", "label", 510),  # two names only repeat the identifier
        ("kgx-jsonl/valid_edges.jsonl", "related_to", 5),
        ("hetionet/nodes-head.tsv", "category", 499),
        ("primekg/*.csv", "has_side_effect", 55),
        ("mrsty/MRSTY.RRF", "hasSTY", 3),
        ("sssom/mondo*", "exactMatch", 8181),
        ("sssom/hp*", "closeMatch", 1352),
        ("disgenet-rdf/*v3*", "SIO_000628", 2),
    ],
)
def test_published_samples(pattern, predicate, count):
    quads = read(shared("formats/" + pattern))
    assert sum(local_name(quad.predicate.value) == predicate for quad in quads) == count


@pytest.mark.slow
def test_hetionet_ranks_from_a_reference_set_in_its_own_identifiers(tmp_path):
    edges, store = shared("formats/hetionet/edges-5k.sif.gz"), tmp_path / "store"
    cli("load", edges, shared("mirror/hetio/*/*/hetnet/tsv/*nodes.tsv"), "--store", store)
    rows = [line.split("\t") for line in gzip.decompress(edges.read_bytes()).decode().splitlines()]
    asked = "Disease::DOID:1612"
    treats = [(drug, disease) for drug, kind, disease in rows if kind == "CtD"]
    known = "".join(f"{drug},{disease},Approved\n" for drug, disease in treats if disease != asked)
    reference = write(tmp_path / "reference.csv", "drug,disease,status\n" + known)
    cli("rank", asked, "--store", store, "--reference", reference, "-o", tmp_path / "out.csv")
    ranking = list(csv.DictReader((tmp_path / "out.csv").open()))
    hidden = {compact(drug) for drug, disease in treats if disease == asked}
    assert ranking[0]["disease_name"] == "breast cancer"
    # By chance, about one of twenty would be among its treatments.
    assert len(hidden & {row["drug"] for row in ranking[:20]}) >= 4


@pytest.mark.slow
def test_our_own_exports_change_no_ranking_and_are_no_evidence(tmp_path):
    def ranking(*outputs):
        reference, written = example / "reference.csv", tmp_path / "out.csv"
        options = [part for file in (written, *outputs) for part in ("-o", file)]
        cli("rank", "ADPKD", "--store", store, "--reference", reference, "--method=paper", *options)
        return written.read_text(), kgsparql.open_store(store).sources()

    example, store = kgsparql.files.bundled("example"), tmp_path / "store"
    cli("load", example / "graph.trig", "--store", store)
    before = ranking(tmp_path / "out.kgx", tmp_path / "out.nanopub.trig")
    cli("load", *(tmp_path / "out.kgx").iterdir(), tmp_path / "out.nanopub.trig", "--store", store)
    assert ranking() == before
