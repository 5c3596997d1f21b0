"""Evidence as chains, and the figure that draws them."""

from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql import output
from kgsparql.errors import UsageError
from kgsparql.methods.scorer import Evidence
from kgsparql.output.network import Network
from tests.output import hostile
from tests.output.made_up import PROCESS, WEAK, edge, iri, made_up


def figure_text(ranking, drug, path):
    output.write(replace(ranking, table=ranking.table[ranking.table["drug_name"] == drug]), path)
    root = ElementTree.parse(path).getroot()
    assert not root.findall(".//{*}script") and not root.findall(".//{*}img")
    return [element.text for element in root.findall(".//{*}text") if element.text]


@given(st.lists(st.sampled_from(["forward", "backward", ""]), min_size=1, max_size=7))
def test_a_chain_has_every_concept_and_invents_no_link(ranking, arrows):
    stops = [f"C{number}" for number in range(len(arrows) + 1)]
    steps = zip(pairwise(stops), arrows, strict=True)
    ends = [pair if arrow == "forward" else pair[::-1] for pair, arrow in steps if arrow]
    edges = tuple(edge(subject, "binds", target, f"{subject}{target}") for subject, target in ends)
    piece = Evidence(0.1, tuple(map(iri, stops[1:-1])), edges)
    chain = Network(ranking).chain(iri(stops[0]), iri(stops[-1]), piece)
    assert [node.iri for node in chain.nodes] == list(map(iri, stops))
    assert [link.arrow for link in chain.links] == arrows
    assert [link.note for link in chain.links if link.kind == "stated"] == list(map("".join, ends))


def test_statements_that_run_both_ways_keep_their_directions(ranking):
    edges = edge("MTOR", "activates", "TSC2", "A"), edge("TSC2", "inhibits", "MTOR", "B")
    chain = Network(made_up(ranking)).chain(iri("MTOR"), iri("TSC2"), Evidence(0.1, (), edges))
    [link] = chain.links
    assert (link.label, link.arrow) == ("activates; TSC2 inhibits MTOR", "forward")


def test_the_figure_draws_whole_paths_and_only_what_supports(ranking, tmp_path):
    invented = made_up(ranking, [WEAK])
    texts = figure_text(invented, "Sirolimus", tmp_path / "figure.svg")
    assert {"MTOR", "RHEB", "TSC2", "inhibits", "ChEMBL", "BioGRID", "Orphanet"} < set(texts)
    assert PROCESS in " ".join(texts) and "Weak confidence" in " ".join(texts)
    assert "FKBP1A" not in texts and "-0.010" in texts
    texts = figure_text(invented, "Everolimus", tmp_path / "figure.svg")
    assert "Kidney cancer" not in texts and "NCT01234567" in " ".join(texts)


def test_the_figure_holds_its_labels_as_text(ranking, tmp_path):
    text = " ".join(figure_text(ranking, hostile.DRUG, tmp_path / "figure.svg"))
    assert hostile.DRUG in text and "$x^{$" in text and "Genes & Molecular Sequences" in text
    with pytest.raises(UsageError, match="not in the graph"):
        figure_text(ranking, "Triptolide", tmp_path / "none.svg")
    assert not (tmp_path / "none.svg").exists()
