import pyoxigraph as ox
import pytest

import kgsparql
from kgsparql.files import bundled
from tests.output import hostile

ADPKD = "C0085413"


@pytest.fixture(scope="session")
def hostile_file(tmp_path_factory):
    """The example's graph with hostile labels, and its drugs under IRIs that aren't standard."""
    text = (bundled("example") / "graph.trig").read_text()
    labels = {
        "Conivaptan": hostile.DRUG,
        "Octreotide": hostile.FORMULA,
        "AVPR2": hostile.GENE,
        "Polycystic kidney, autosomal dominant": hostile.DISEASE,
    }
    for label, replacement in labels.items():
        text = text.replace(f'label "{label}"', f"label {ox.Literal(replacement)}")
    text = text.replace("gene:554 ", f"<{hostile.GENE_IRI}> ")
    text = text.replace("gene:554,", f"<{hostile.GENE_IRI}>,")
    text = text.replace("http://identifiers.org/drugbank/", "https://go.drugbank.com/drugs/")
    file = tmp_path_factory.mktemp("hostile") / "graph.trig"
    file.write_text(text)
    return file


@pytest.fixture(scope="session")
def graph(hostile_file):
    return kgsparql.open_graph(hostile_file)


@pytest.fixture(scope="session")
def reference():
    return bundled("example") / "reference.csv"


@pytest.fixture(scope="session")
def model(graph, reference):
    return kgsparql.train(graph, reference)


@pytest.fixture(scope="session")
def rank_candidates(model):
    """Ranks the example's candidates for ADPKD on a graph. One of them gets no score."""

    def rank(graph, **options):
        options = {"candidates": bundled("example") / "candidates.csv", **options}
        return kgsparql.rank(graph, ADPKD, model, kgsparql.Options(**options))

    return rank


@pytest.fixture(scope="session")
def ranking(graph, rank_candidates):
    return rank_candidates(graph)
