"""Ranking from a user's own genes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql import Request, read_gene_lists
from kgsparql.errors import UnknownConceptError, UsageError
from kgsparql.graph.neighbourhoods import Background
from kgsparql.methods.discovery.pool import DiscoveryPool
from kgsparql.methods.scorer import Confidence
from kgsparql.ranking.random_lists import RandomLists
from tests.support import cli

MTOR = ["MTOR", "PTEN", "FKBP1A", "PRKAA1"]


def genes(symbols, name="mine"):
    return read_gene_lists(symbols, name=name)


def scores(ranking):
    return ranking.table.set_index("drug")["score"].sort_index()


def test_a_drugged_pathway_brings_its_drugs_up_with_the_list_as_their_source(ranker):
    found = ranker.rank(Request(genes=genes(MTOR)))
    assert set(found.table["disease_name"]) == {"mine"}
    assert {"Temsirolimus", "Everolimus"} < set(found.table["drug_name"][:10])
    ((disease, signature),) = found.signatures.items()
    pieces = found.evidence["DRUGBANK:DB01590", disease]
    assert any(signature.iri in edge.sources for piece in pieces for edge in piece.edges)


def test_neither_the_name_nor_the_order_nor_the_spelling_of_a_list_matters(ranker):
    one = ranker.rank(Request(genes=genes(MTOR)), evidence=0)
    spelt = ["Prkaa1", "NCBIGene:2280", "Pten", "2475", "NOSUCH1"]
    other = ranker.rank(Request(genes=genes(spelt, "Parkinson disease")), evidence=0)
    assert scores(one).equals(scores(other))
    (first,), (second,) = one.signatures.values(), other.signatures.values()
    assert first.comparison == second.comparison
    assert [text for text, _ in second.unmapped] == ["NOSUCH1"]
    assert any("mouse" in note for note in second.notes)
    assert not first.notes


def test_genes_add_to_a_named_disease_for_that_request_only(ranker):
    before = scores(ranker.rank("Acromegaly", evidence=0))
    both = ranker.rank(Request("Acromegaly", genes(MTOR) + genes(["KDR"], "more")), evidence=0)
    assert len(both.signatures["UMLS:C0001206"].genes) == 5
    assert scores(both)["DRUGBANK:DB01590"] > np.nan_to_num(before["DRUGBANK:DB01590"])
    assert scores(ranker.rank("Acromegaly", evidence=0)).equals(before)
    with pytest.raises(UsageError, match="one disease at a time"):
        ranker.rank(Request(["Acromegaly", "ADPKD"], genes(MTOR) + genes(["KDR"], "more")))


def test_direction_is_shown_and_moves_no_score(ranker):
    changes = pd.DataFrame({"gene": ["MTOR", "PRKAA1"], "log2FoldChange": [2.0, 1.5]})
    found = ranker.rank(Request(genes=genes(changes)), evidence=0)
    rows = found.table.set_index("drug_name")[["direction", "direction_detail"]]
    assert rows.loc["Everolimus"].tolist() == ["opposes", "inhibits MTOR (up)"]
    assert rows.loc["Metformin"].tolist() == ["follows", "activates PRKAA1 (up)"]
    assert rows.loc["Levodopa"].tolist() == ["", ""]
    plain = ranker.rank(Request(genes=genes(["MTOR", "PRKAA1"])), evidence=0)
    assert scores(found).equals(scores(plain))
    assert "direction" not in plain.table


def test_a_list_that_does_no_better_than_chance_is_weak_whatever_the_method_says(
    ranker, monkeypatch
):
    sure = Confidence("strong", "Much is known.", hit_rate=0.9, measured_on=99)
    score = DiscoveryPool.score
    monkeypatch.setattr(
        DiscoveryPool,
        "score",
        lambda *given: replace(score(*given), confidence=[sure] * len(given[2])),
    )
    junk = ["APOE", "BRCA1", "NOD2", "GH1"]
    found = ranker.rank(Request(genes=genes(junk, "junk")), evidence=0)
    ((disease, signature),) = found.signatures.items()
    assert not signature.comparison.is_better
    assert set(found.table["confidence"]) == {"weak"}
    confidence = found.confidence[disease]
    assert (confidence.reason, confidence.hit_rate) == (signature.comparison.summary, None)
    assert set(ranker.rank("ADPKD", evidence=0).table["confidence"]) == {"strong"}


def test_a_list_without_a_known_gene_is_an_error(ranker):
    with pytest.raises(UnknownConceptError, match="none of the genes of 'mine'"):
        ranker.rank(Request(genes=genes(["NOSUCH1", "tolvaptan"])))


@given(st.sets(st.integers(0, 199), min_size=1, max_size=60))
def test_a_random_list_has_the_size_and_the_hubs_of_the_real_one(chosen):
    # Genes 150 to 199 are hubs, with twenty processes each. The others have one.
    links = [(f"g{n:03}", f"p{k}") for n in range(200) for k in range(20 if n >= 150 else 1)]
    edges = pd.DataFrame(links, columns=["concept", "neighbour"])
    network = Background(edges, pd.Index(edges["concept"].unique()), pd.Index([]))
    listed = [f"g{n:03}" for n in chosen]
    drawn = RandomLists(network).draw(listed, np.random.default_rng(0))
    assert len(set(drawn)) == len(listed)
    assert sum(gene >= "g150" for gene in drawn) == sum(gene >= "g150" for gene in listed)


def test_each_set_of_a_gmt_file_is_a_disease_and_a_lost_one_costs_no_other(tmp_path):
    sets = tmp_path / "sets.gmt"
    sets.write_text("growth\t\tMTOR\tPTEN\nlost\t\tNOSUCH1\nwater\t\tAVPR2\tAQP2\t2-Sep\n")
    table, lost = tmp_path / "out.csv", tmp_path / "lost.csv"
    cli("rank", "--genes", sets, "--example", "-o", table, "--unmapped", lost, status=1)
    assert pd.read_csv(table)["disease_name"].unique().tolist() == ["growth", "water"]
    reasons = pd.read_csv(lost).set_index("text")["reason"]
    assert reasons["NOSUCH1"] == "not in the graph"
    assert "Excel" in reasons["2-Sep"]


@pytest.mark.slow
def test_explain_and_rdf_take_a_list(tmp_path):
    file = tmp_path / "growth.txt"
    file.write_text("\n".join(MTOR), encoding="utf-16")
    arguments = ["everolimus", "--genes", file, "--example", "--encoding", "utf-16"]
    assert "MTOR" in cli("explain", *arguments, "-o", tmp_path / "why.ttl").stdout
    assert genes(MTOR)[0].sha256 in (tmp_path / "why.ttl").read_text()
    cli("validate", tmp_path / "why.ttl")
