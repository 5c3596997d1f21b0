"""Under each fault the answer is the right one, or the call fails with the cause."""

import gzip
import json
import re
from collections import Counter
from dataclasses import replace
from itertools import count
from urllib.parse import urlencode

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import kgsparql
from kgsparql.errors import EndpointError
from kgsparql.graph.endpoint import Endpoint, reader, retries
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint.graphs import EX, HUB_EDGES, LINKS, SPOKES, all_links, links
from tests.endpoint.proxy import FAULTS, proxy_for


@pytest.mark.parametrize("name", FAULTS)
def test_a_lasting_fault_fails_with_its_cause_after_few_requests(proxy, name):
    proxy.fault, cause = FAULTS[name]
    with pytest.raises(EndpointError, match=cause):
        all_links(Endpoint(proxy.url))
    assert len(proxy.requests) < 40


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize("kind", ["oxigraph", pytest.param("virtuoso", marks=pytest.mark.slow)])
def test_a_passing_fault_changes_nothing(request, kind, name):
    with proxy_for(request.getfixturevalue(kind)) as proxy:
        proxy.fault = faults.at({1, 4, 12}, FAULTS[name][0])
        assert all_links(Endpoint(proxy.url)) == LINKS


@pytest.mark.slow
@given(
    plan=st.dictionaries(st.integers(0, 25), st.sampled_from(sorted(FAULTS)), max_size=8),
    cap=st.integers(30, 300),
)
def test_no_mixture_of_faults_gives_a_different_answer(proxy, plan, cap):
    numbers = count()

    def fault(request, forward):
        name = plan.get(next(numbers))
        spoil = FAULTS[name][0] if name else faults.healthy
        return spoil(request, lambda: forward().with_rows(lambda rows: rows[:cap]))

    proxy.fault = fault
    try:
        found = all_links(Endpoint(proxy.url))
    except EndpointError as error:
        assert plan and any(re.search(cause, str(error)) for _, cause in FAULTS.values())
    else:
        assert found == LINKS


JSON = st.recursive(
    st.sampled_from([None, True, 1, "", "1", "uri", "bnode", "literal", "triple", "urn:a"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["c", "type", "value", "datatype"]), inner, max_size=3)
    ),
    max_leaves=4,
)


def spoilt(document, route, value):
    """The document, with the value in place of the part that the numbers lead to."""
    if not route or not document or not isinstance(document, dict | list):
        return value
    keys = list(document) if isinstance(document, dict) else range(len(document))
    key = keys[-1 - route[0] % len(keys)]
    document[key] = spoilt(document[key], route[1:], value)
    return document


@given(st.lists(st.integers(0, 2), max_size=6), JSON, st.booleans(), st.booleans())
@example([0, 0, 0, 1, 0], [], False, True)
@example([0, 0, 1, 1, 0], None, True, True)
def test_any_reply_gives_rows_or_a_message(proxy, route, value, in_counts, batched):
    fault = faults.body(lambda body: json.dumps(spoilt(json.loads(body), route, value)).encode())
    proxy.fault = faults.only(lambda request: request.is_count == in_counts, fault)
    endpoint, keys = Endpoint(proxy.url), SPOKES[1:3]
    try:
        if batched:
            tables = [rows for _, rows in endpoint.select_batches(links, keys, 2)]
            # Each key has its own rows, all of them, whatever became of the other cells.
            assert Counter(key for rows in tables for key in rows["c"]) == {keys[0]: 1, keys[1]: 2}
        else:
            assert len(list(endpoint.query(links(keys)))) == 3
    except EndpointError as error:
        causes = "malformed|stopped before the end|don't match|wasn't asked for|isn't valid RDF"
        assert re.search(causes, str(error))


@pytest.mark.parametrize("cap", [13, 29, 137, HUB_EDGES - 1, HUB_EDGES])
def test_a_silent_cap_of_any_size_is_found_and_worked_around(proxy, cap):
    proxy.fault = faults.rows(lambda rows: rows[:cap])
    endpoint = Endpoint(proxy.url)
    assert all_links(endpoint) == LINKS
    assert len(proxy.requests) < 25 + 2 * len(LINKS) / cap
    assert endpoint.row_cap() == cap


def test_a_count_that_stopped_early_is_not_believed(proxy):
    """The count and the rows agree with each other, on nothing: only the marker tells."""

    def stop_at_once(request, forward):
        text = request.text.replace(EX + "links", EX + "none")
        text = re.sub(r"UNION \{ BIND.*", "", text)
        return forward(replace(request, body=urlencode({"query": text}).encode()))

    proxy.fault = stop_at_once
    with pytest.raises(EndpointError, match="stopped before the end"):
        all_links(Endpoint(proxy.url))
    with pytest.raises(EndpointError, match="stopped before the end"):
        Endpoint(proxy.url).query(f"ASK {{ ?s <{EX}links> ?o }}")


@pytest.mark.slow
def test_virtuosos_own_partial_answers_are_noticed_without_their_header(virtuoso, monkeypatch):
    monkeypatch.setattr(retries, "ATTEMPTS", 1)
    slow = "SELECT ?a { ?a ?p ?b . ?c ?q ?d . ?e ?r ?f FILTER(CONCAT(STR(?b), STR(?d)) = STR(?f)) }"
    with proxy_for(virtuoso) as proxy:
        proxy.fault = lambda request, forward: forward(
            replace(request, body=request.body + b"&timeout=1000")
        )
        with pytest.raises(EndpointError, match="stopped before the end"):
            Endpoint(proxy.url).select(slow)


def test_batches_too_slow_for_the_server_are_split(proxy):
    too_many = faults.only(lambda r: r.text.count("spoke") > 4, FAULTS["empty answer"][0])
    proxy.fault = too_many
    assert all_links(Endpoint(proxy.url)) == LINKS


@pytest.mark.slow
def test_more_keys_than_virtuoso_takes_are_split(virtuoso, monkeypatch):
    monkeypatch.setattr(reader, "MOST_KEYS", 5000)
    keys = [*SPOKES[:5], *(f"{EX}absent{n}" for n in range(4200))]
    assert len(all_links(Endpoint(virtuoso.url), keys, size=5000)) == 10


@pytest.mark.slow
def test_a_hub_is_paged_past_the_rows_that_virtuoso_will_sort(tmp_path):
    edges = [(EX + "hub", f"{EX}n{n}")[:: (-1) ** n] for n in range(22_000)]
    (tmp_path / "hub.nt").write_text("".join(f"<{s}> <{EX}links> <{o}> .\n" for s, o in edges))
    with servers.virtuoso(tmp_path / "virtuoso", tmp_path / "hub.nt") as server:
        found = kgsparql.open_endpoint(server.url).runner.edge_rows([EX + "hub"])
    assert sorted(found["neighbour"]) == sorted(f"{EX}n{n}" for n in range(22_000))


def test_pages_that_overlap_are_refused(proxy):
    def first_page_again(request, forward):
        body = re.sub(rb"OFFSET\+\d+", b"OFFSET+0", request.body)
        return forward(replace(request, body=body)).with_rows(lambda rows: rows[:50])

    proxy.fault = first_page_again
    with pytest.raises(EndpointError, match="from one page to the next"):
        all_links(Endpoint(proxy.url), [EX + "hub"])


def test_rows_about_other_concepts_are_refused(oxigraph):
    batches = Endpoint(oxigraph.url).select_batches(lambda _: links(SPOKES), SPOKES[:2], 10)
    with pytest.raises(EndpointError, match="wasn't asked for"):
        list(batches)


@pytest.mark.parametrize("fault", [faults.dripping, faults.silent])
def test_the_deadline_covers_the_whole_reply(proxy, monkeypatch, fault):
    monkeypatch.setenv("KGSPARQL_DEADLINE", "0.2")
    proxy.fault = fault
    with pytest.raises(EndpointError, match="KGSPARQL_DEADLINE"):
        Endpoint(proxy.url).select(links(SPOKES))


@pytest.mark.parametrize(
    "fault",
    [
        faults.body(lambda body: body + b" " * 200_000),
        faults.body(lambda body: gzip.compress(body + b" " * 5_000_000), **faults.GZIP),
    ],
)
def test_a_reply_past_the_limit_is_refused(proxy, monkeypatch, fault):
    monkeypatch.setenv("KGSPARQL_REPLY_MB", "0.1")
    proxy.fault = fault
    with pytest.raises(EndpointError, match="KGSPARQL_REPLY_MB"):
        Endpoint(proxy.url).select(links(SPOKES))


def test_replies_past_the_limit_are_fetched_in_parts(proxy, monkeypatch):
    monkeypatch.setenv("KGSPARQL_REPLY_MB", "0.01")
    assert all_links(Endpoint(proxy.url)) == LINKS
