"""Seeded graphs with hubs, and reference sets for them. At scale 1, about the open graph's size."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

TYPES = ("T028", "T033", "T109", "T116", "T023", "T025", "T044", "T184")
HAS_TYPE = "<http://bioportal.bioontology.org/ontologies/umls/hasSTY>"
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
DRUG = "<http://identifiers.org/drugbank/DB{:05}>".format
DISEASE = "<http://identifiers.org/umls/C{:07}>".format
CONCEPT = "<http://example.org/concept/{}>".format
FILLER = "<http://example.org/filler/{}>".format
ENDS, CONCEPTS, THEME_SIZE = 1450, 75_000, 15


def _popular(random: np.random.Generator, count: int, among: int) -> np.ndarray:
    """Draws in which the chance of the nth concept falls as a power of n, which makes hubs."""
    return (among * random.random(count) ** 4).astype(int)


def _described(name, count: int, types: Iterable[str]) -> Iterator[str]:
    kinds = [f"<http://purl.bioontology.org/ontology/STY/{code}>" for code in types]
    for n in range(count):
        iri, graph = name(n), "<http://example.org/concepts>"
        yield f"{iri} {HAS_TYPE} {kinds[n % len(kinds)]} {graph} .\n"
        yield f'{iri} {LABEL} "{" ".join(iri[1:-1].split("/")[-2:])}" {graph} .\n'


def _edges(left, subjects: np.ndarray, right, objects: np.ndarray, source: str) -> Iterator[str]:
    predicate, graph = f"<http://example.org/{source}-link>", f"<http://example.org/{source}>"
    for subject, target in zip(subjects.tolist(), objects.tolist(), strict=True):
        yield f"{left(subject)} {predicate} {right(target)} {graph} .\n"


def write_graph(graph: Path, pairs: Path, *, scale: float = 1, seed: int = 0) -> None:
    """Drugs and diseases fall into themes that share concepts, and approvals follow the themes."""
    random = np.random.default_rng(seed)
    ends, concepts = int(ENDS * scale), int(CONCEPTS * scale)
    themes = ends // THEME_SIZE
    with gzip.open(graph, "wt", compresslevel=1) as file:
        file.writelines(_described(DRUG, ends, ["T121"]))
        file.writelines(_described(DISEASE, ends, ["T047"]))
        file.writelines(_described(CONCEPT, concepts, TYPES))
        for name, source, degree in ((DRUG, "drugs", 300), (DISEASE, "diseases", 100)):
            owners = np.repeat(np.arange(ends), random.geometric(1 / degree, ends))
            themed = concepts - 1 - owners % themes * 50 - random.integers(50, size=len(owners))
            common = _popular(random, len(owners), concepts)
            targets = np.where(random.random(len(owners)) < 0.05, themed, common)
            file.writelines(_edges(name, owners, CONCEPT, targets, source))
        count = 6 * concepts
        subjects = random.integers(concepts, size=count)
        file.writelines(
            _edges(CONCEPT, subjects, CONCEPT, _popular(random, count, concepts), "more")
        )
        file.writelines(
            f"{DISEASE(n)} {SUBCLASS} {DISEASE(n % themes)} <http://example.org/hierarchy> .\n"
            for n in range(themes, ends)
        )

    diseases = np.repeat(np.arange(ends), 5)
    approved = random.random(len(diseases)) < 0.75
    in_theme = diseases % themes + themes * random.integers(THEME_SIZE, size=len(diseases))
    drugs = np.where(approved, in_theme, random.integers(ends, size=len(diseases)))
    table = {
        "drug": [f"DB{n:05}" for n in drugs],
        "disease": [f"C{n:07}" for n in diseases],
        "status": np.where(approved, "Approved", "Terminated"),
    }
    pd.DataFrame(table).drop_duplicates(["drug", "disease"]).to_csv(pairs, index=False)


def write_filler(path: Path, *, concepts: int, triples: int, seed: int = 0) -> None:
    """More concepts around the graph of scale 1, linked to its hubs but to no drug or disease."""
    random = np.random.default_rng(seed)
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(_described(FILLER, concepts, TYPES))
        for _ in range((triples - 2 * concepts) // 100_000):
            for name, among, count in ((FILLER, concepts, 90_000), (CONCEPT, CONCEPTS, 10_000)):
                subjects, targets = (
                    random.integers(concepts, size=count),
                    _popular(random, count, among),
                )
                file.writelines(_edges(FILLER, subjects, name, targets, "filler"))
