"""What a reader is told of shared words, thin evidence and stopped trials."""

from dataclasses import replace

import pytest
import rdflib

import kgsparql
from kgsparql.methods.scorer import Evidence, Precedent
from kgsparql.output import wording
from kgsparql.output.network import supports


def test_shared_words_reach_the_summary_and_the_rdf(ranking):
    pair = next(iter(ranking.evidence))
    drug = ranking.iris[pair[0]]
    piece = Evidence(0.1, (), precedent=Precedent(drug, "urn:other", True, ("gout",)))
    assert wording.summary(ranking, drug, piece).endswith("(both names have “gout”)")
    dataset = kgsparql.to_rdf(replace(ranking, evidence={pair: (piece,)}))
    shared = rdflib.URIRef("https://w3id.org/kgsparql/vocab#sharedWord")
    assert [str(quad[2]) for quad in dataset.quads((None, shared, None, None))] == ["gout"]


@pytest.mark.parametrize(("share", "reason"), [(0.9, "history"), (0.1, "relevance is low")])
def test_thin_evidence_gives_its_reason(share, reason):
    assert reason in wording.caveat({"score": 0.9, "thin_evidence": True, "history_share": share})


def test_a_stopped_trial_is_not_drawn_as_support():
    path = Evidence(0.1, ("urn:gene",))
    stopped = Evidence(0.2, (), precedent=Precedent("urn:drug", "urn:other", False))
    assert list(filter(supports, [stopped, path])) == [path]


@pytest.mark.parametrize(
    ("status", "start"),
    [("Approved", "Approved for"), ("Trial", "Tried for"), ("Terminated", "Stopped in a trial")],
)
def test_a_precedent_is_worded_by_its_status(ranking, status, start):
    case = Precedent("urn:drug", "urn:other", status == "Approved", status=status)
    assert wording.summary(ranking, "urn:drug", Evidence(0.1, (), precedent=case)).startswith(start)
