"""A made-up graph with a planted signal: approved pairs share genes, terminated ones symptoms."""

import numpy as np
import pandas as pd
import pytest

import kgsparql
from tests.support import cli

PREFIXES = """
@prefix : <http://example.org/> .
@prefix drug: <http://identifiers.org/drugbank/> .
@prefix disease: <http://identifiers.org/umls/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix sty: <http://purl.bioontology.org/ontology/STY/> .
@prefix umls: <http://bioportal.bioontology.org/ontologies/umls/> .
"""


@pytest.fixture(scope="session")
def reference():
    """Forty diseases with 8 of 120 drugs each. They come as twins, and half are cancers."""
    random = np.random.default_rng(0)
    rows = [
        (f"DB{drug:05}", f"C{disease:07}", status, disease // 2 % 4)
        for disease in range(40)
        for drug, status in zip(
            random.choice(120, 8, replace=False),
            ["Terminated"] * (4 if disease < 20 else 2) + ["Approved"] * 6,
            strict=False,
        )
    ]
    return pd.DataFrame(rows, columns=["drug", "disease", "status", "fold"])


@pytest.fixture(scope="session")
def graph_file(tmp_path_factory, reference):
    random = np.random.default_rng(1)
    lines = [PREFIXES]
    for number, (drug, disease, status, _) in enumerate(reference.itertuples(index=False)):
        genes, symptoms = random.poisson([3, 0.7] if status == "Approved" else [0.7, 3])
        for step, kind in enumerate(["T028"] * genes + ["T184"] * symptoms):
            via = f":via{number}-{step}"
            lines.append(f"{via} umls:hasSTY sty:{kind}; :near drug:{drug}, disease:{disease} .")
        lines.append(f"drug:{drug} umls:hasSTY sty:T121 .")
    for number in range(40):
        kind = "T191" if number < 20 else "T047"
        lines.append(
            f'disease:C{number:07} umls:hasSTY sty:{kind}; rdfs:label "Disease {number}"; '
            f"rdfs:subClassOf :twins{number // 2} . :twins{number // 2} rdfs:subClassOf :root ."
        )
    file = tmp_path_factory.mktemp("planted") / "graph.ttl"
    file.write_text("\n".join(lines))
    return file


@pytest.fixture(scope="session")
def graph(graph_file):
    return kgsparql.open_graph(graph_file)


@pytest.fixture(scope="session")
def reference_file(graph_file, reference):
    file = graph_file.with_name("reference.csv")
    reference.to_csv(file, index=False)
    return file


@pytest.fixture(scope="session")
def features_file(graph_file, reference_file):
    file = graph_file.with_name("features.csv")
    cli(
        "features",
        "--graph",
        graph_file,
        "--pairs",
        reference_file,
        "--method",
        "paper",
        "-o",
        file,
    )
    return file
