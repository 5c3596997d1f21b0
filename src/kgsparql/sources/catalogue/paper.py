"""The tables that Malas et al. published, under plain names."""

import ast
import shutil
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from kgsparql.files import atomic
from kgsparql.sources.catalogue.downloads import download
from kgsparql.sources.changes import source_iri
from kgsparql.sources.facts import NAME, Fact, concept, predicate, quads, type_of
from kgsparql.tables import guess_layout, read_list, read_table, stream_table

_COPIES = {
    "paper-features": "features.csv",
    "paper-adpkd-features": "adpkd-features.csv",
    "paper-adpkd-paths": "adpkd-paths.csv",
    "paper-cuis": "drug-cuis.csv",
}


def copy_download(name: str, target: Path) -> Path:
    """Put one of the catalogue's files at ``target``."""
    file = download(name).retrieve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic(target) as draft:
        shutil.copyfile(file, draft)
    return target


def write_paper(folder: Path) -> list[Path]:
    """Write the tables, and the paths to ADPKD as a graph that stays out of every store."""
    files = [copy_download(name, folder / target) for name, target in _COPIES.items()]
    non_cancers, graph = folder / "non-cancers.txt", folder / "adpkd.nq"
    with atomic(non_cancers) as draft:
        draft.write_text("".join(f"UMLS:{cui}\n" for cui in _non_cancers()), encoding="utf-8")
    with atomic(graph) as draft:
        ox.serialize(_path_quads(folder / "adpkd-paths.csv"), draft, ox.RdfFormat.N_QUADS)
    return [*files, non_cancers, graph]


def _non_cancers() -> list[str]:
    names = {m.text for m in read_list(download("paper-non-cancers").retrieve(), kind="disease")}
    repodb = read_table(download("repodb").retrieve(), expected=["ind_name", "ind_id"])
    return sorted(set(repodb.loc[repodb["ind_name"].isin(names), "ind_id"]))


def _path_quads(path: Path) -> Iterator[ox.Quad]:
    with stream_table(path, expected=[], headerless=guess_layout) as table:
        rows = [cells for _, cells in table.rows]
    # Only the ends of a path have CUIs, and they may be the intermediates of other paths.
    cuis = {row[at + 1]: row[at] for row in rows for at in (1, 16)}
    graphs: dict[str, list[Fact]] = {}
    for row in rows:
        drug, between, disease = (concept(cuis.get(row[at], row[at])) for at in (2, 9, 17))
        for iri, name, kinds in ((drug, 0, 4), (between, 8, 11), (disease, 15, 19)):
            described = graphs.setdefault("concepts", [])
            described.append((iri, NAME, row[name]))
            described += [(iri, *type_of(kind)) for kind in ast.literal_eval(row[kinds])]
        for start, end, at in ((drug, between, 6), (between, disease, 13), (drug, disease, 21)):
            verbs, origins = (ast.literal_eval(cell) for cell in row[at : at + 2])
            for verb, origin in zip(verbs, origins, strict=True):
                source = origin.lower().replace(" ", "-") if isinstance(origin, str) else "unnamed"
                graphs.setdefault(source, []).append((start, predicate(verb), end))
    for source, facts in graphs.items():
        yield from quads(facts, ox.NamedNode(source_iri(f"euretos-{source}")))
