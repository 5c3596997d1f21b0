"""Requests are polite, and credentials go to one origin and nowhere else."""

import base64
import gzip
import logging
import re
import threading
import time
import traceback
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.errors import EndpointError, InputError, UsageError
from kgsparql.graph.endpoint import Endpoint, settings
from kgsparql.graph.endpoint.target import Target
from tests import servers
from tests.endpoint import proxy as faults
from tests.endpoint.graphs import EX, LINKS, SPOKES, all_links, links
from tests.endpoint.proxy import proxy_for

QUERY = links(SPOKES[:3])
SECRET = "s3cr3t-word"
BASIC = "Basic " + base64.b64encode(f"ada:{SECRET}".encode()).decode()


def authorizations(proxy):
    return {request.headers.get("Authorization") for request in proxy.requests}


def test_requests_say_who_asks_and_take_gzip(proxy, monkeypatch):
    monkeypatch.setenv("KGSPARQL_CONTACT", "ada@example.org\r\nX-Extra: ü")
    proxy.fault = faults.body(gzip.compress, **faults.GZIP)
    assert all_links(Endpoint(proxy.url)) == LINKS
    headers = proxy.requests[0].headers
    assert headers["User-Agent"].startswith("kgsparql/") and "X-Extra" not in headers
    assert "ada@example.org" in headers["User-Agent"]
    assert headers["Accept-Encoding"] == "gzip"


def test_requests_to_one_host_are_serial_even_from_threads_and_endpoints(proxy):
    busy, overlaps = threading.Lock(), []

    def alone(request, forward):
        overlaps.append(busy.locked())
        with busy:
            return forward()

    proxy.fault = alone
    endpoints = [Endpoint(proxy.url), Endpoint(proxy.url + "?timeout=9")] * 4
    with ThreadPoolExecutor(4) as pool:
        assert {len(rows) for rows in pool.map(lambda e: e.select(QUERY), endpoints)} == {3}
    assert not any(overlaps)


def test_different_hosts_are_asked_at_the_same_time(proxy, oxigraph):
    both = threading.Barrier(2, timeout=30)
    with proxy_for(oxigraph) as other, ThreadPoolExecutor(2) as pool:
        proxy.fault = other.fault = lambda request, forward: (both.wait(), forward())[1]
        answers = pool.map(lambda url: Endpoint(url).select(QUERY), [proxy.url, other.url])
        assert [len(rows) for rows in answers] == [3, 3]


@pytest.mark.parametrize("contact", ["", "Ada"])
def test_a_host_that_requires_a_contact_gets_no_request_without_one(proxy, monkeypatch, contact):
    monkeypatch.setattr(settings, "DOMAINS_THAT_NEED_A_CONTACT", ("127.0.0.1",))
    monkeypatch.setenv("KGSPARQL_CONTACT", contact)
    with pytest.raises(UsageError, match="Set KGSPARQL_CONTACT"):
        Endpoint(proxy.url).select(QUERY)
    assert not proxy.requests
    monkeypatch.setenv("KGSPARQL_CONTACT", "ada@example.org")
    assert len(Endpoint(proxy.url).select(QUERY)) == 3


def test_wikimedia_is_such_a_host():
    without = settings.Settings("", 1, 1, 1)
    with pytest.raises(UsageError, match="KGSPARQL_CONTACT"):
        without.agent("query-next.wikidata.org")
    assert "no contact given" in without.agent("notwikidata.org")


def test_a_proxy_from_the_environment_is_used(proxy, oxigraph, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.origin.replace("//", f"//ada:{SECRET}@"))
    monkeypatch.setenv("no_proxy", "")
    proxy.fault = lambda request, forward: forward(replace(request, path="/query"))
    assert len(Endpoint(oxigraph.url).select(QUERY)) == 3
    assert {(r.path, r.headers["proxy-authorization"]) for r in proxy.requests} == {
        (oxigraph.url, BASIC)
    }


def test_a_programs_own_opener_stays_and_sees_no_credentials(proxy, monkeypatch):
    seen = []

    class Own(urllib.request.BaseHandler):
        def default_open(self, request):
            seen.append(f"{request.full_url} {request.headers}")
            return "own" if request.type == "own" else None

    monkeypatch.setenv("KGSPARQL_TOKEN", SECRET)
    urllib.request.install_opener(urllib.request.build_opener(Own))
    try:
        assert len(Endpoint(proxy.url).select(QUERY)) == 3
        assert urllib.request.urlopen("own:thing") == "own" and SECRET not in str(seen)
    finally:
        urllib.request.install_opener(None)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(proxy, pauses, as_date):
    when = formatdate(time.time() + 200, usegmt=True) if as_date else "200"
    proxy.fault = faults.at({0}, faults.answer(429, Retry_After=when))
    assert len(Endpoint(proxy.url).select(QUERY)) == 3
    assert pauses == [pytest.approx(200, abs=30)]


def test_a_very_long_retry_after_ends_the_run(proxy):
    proxy.fault = faults.answer(429, Retry_After="86400")
    with pytest.raises(EndpointError, match="pause of 86400 s"):
        all_links(Endpoint(proxy.url))
    assert len(proxy.requests) == 1


def test_retries_back_off_and_end(proxy, pauses):
    proxy.fault = faults.answer(503)
    with pytest.raises(EndpointError, match="503"):
        all_links(Endpoint(proxy.url))
    assert pauses == [0.5, 1, 2, 4]


@pytest.mark.parametrize(
    ("status", "advice"), [(400, "rejects"), (401, "KGSPARQL_TOKEN"), (404, "path")]
)
def test_a_refusal_is_not_repeated(proxy, status, advice):
    proxy.fault = faults.answer(status, b"\x1b[31mno")
    with pytest.raises(EndpointError, match=advice) as failure:
        all_links(Endpoint(proxy.url))
    assert len(proxy.requests) == 1 and "\x1b" not in str(failure.value)


def test_a_server_that_has_stopped_is_named(tmp_path):
    with servers.oxigraph(tmp_path) as server:
        endpoint = Endpoint(server.url)
    with pytest.raises(EndpointError, match=f"Can't reach {server.url}"):
        endpoint.select(QUERY)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_keeps_the_query_and_leaves_credentials_behind(proxy, oxigraph, status):
    with proxy_for(oxigraph) as elsewhere:
        proxy.fault = faults.answer(status, Location=f"{elsewhere.url}?apikey=k3y-k3y")
        url = proxy.url.replace("//", f"//ada:{SECRET}@")
        endpoint = Endpoint(f"{url}?apikey=k3y-k3y&default-graph-uri={EX}again")
        assert len(endpoint.select("SELECT ?s WHERE { ?s ?p ?o }")) == 1
    assert authorizations(proxy) == {BASIC} and "k3y-k3y" in proxy.requests[0].path
    assert authorizations(elsewhere) == {None} and "k3y" not in repr(elsewhere.requests)


def test_a_redirect_within_the_origin_keeps_credentials(proxy, monkeypatch):
    monkeypatch.setenv("KGSPARQL_TOKEN", SECRET)
    proxy.fault = faults.only(lambda r: r.path == "/old", faults.answer(301, Location="/query"))
    assert len(Endpoint(proxy.origin + "/old").select(QUERY)) == 3
    assert authorizations(proxy) == {f"Bearer {SECRET}"}


def test_redirects_end_and_stay_on_http(proxy, tmp_path):
    for location, cause in ((proxy.url, "more than 5"), (tmp_path.as_uri(), "no http")):
        proxy.fault = faults.answer(302, Location=location)
        with pytest.raises(EndpointError, match=cause):
            Endpoint(proxy.url).select(QUERY)


@pytest.mark.parametrize("status", [200, 401, 500, 503])
@pytest.mark.parametrize("where", ["environment", "token", "userinfo", "parameter", "path"])
def test_credentials_reach_no_message(proxy, monkeypatch, caplog, where, status):
    variables = {
        "environment": {"KGSPARQL_USER": "ada", "KGSPARQL_PASSWORD": SECRET},
        "token": {"KGSPARQL_TOKEN": SECRET},
    }
    for name, value in variables.get(where, {}).items():
        monkeypatch.setenv(name, value)
    urls = {"userinfo": proxy.url.replace("//", f"//ada:{SECRET}@")}
    urls["parameter"] = f"{proxy.url}?sig={SECRET}"
    urls["path"] = f"{proxy.url}/{SECRET}"
    proxy.fault = lambda r, _: faults.Reply(
        status, {}, f"bad: {r.path} {r.headers.get('Authorization')}".encode()
    )
    endpoint = Endpoint(urls.get(where, proxy.url))
    with caplog.at_level(logging.DEBUG, "kgsparql"), pytest.raises(EndpointError) as failure:
        endpoint.select(QUERY)
    shown = "".join(traceback.format_exception(failure.value)) + caplog.text + endpoint.cache_key
    assert "***" in shown and SECRET not in shown and BASIC[6:] not in shown
    assert endpoint.address == proxy.url + "/***" * (where == "path")


@pytest.mark.parametrize(
    "path",
    [
        "/v1/{9f86d081884c7d659a2feaa0}/sparql",
        "/{123e4567-e89b-12d3-a456-426614174000}/sparql",
        "/sparql/{AbCdEfGhIjKlMn}",
        "/{qwzxkvbnmrtypasdfg}/query",
        "/api-key/{swordfish}/sparql",
        "/{topsecret}/sparql",
        "/{my-secret-word}/sparql",
        "/{sparql;sig=swordfish}",
        "/{ab12-cd34-ef56}/sparql",
        "/ebi/sparql",
        "/repositories/chembl_34",
        "/bigdata/namespace/kg2c/sparql",
        "/api/DrugBank/v1.2/spoke-okn/SPARQL",
    ],
)
def test_a_path_shows_its_names_and_hides_its_keys(path):
    typed = path.replace("{", "").replace("}", "")
    target = Target.parse(f"http://127.0.0.1{typed}", variables=None)
    assert target.address == "http://127.0.0.1" + re.sub("{.*}", "***", path)
    assert target.url.endswith(typed)


def test_a_key_in_the_path_follows_no_redirect_to_another_origin(proxy, oxigraph):
    with proxy_for(oxigraph) as elsewhere:
        proxy.fault = faults.answer(308, Location=f"{elsewhere.url}/{SECRET}")
        with pytest.raises(EndpointError, match="would get the key") as failure:
            Endpoint(f"{proxy.url}/{SECRET}").select(QUERY)
    assert not elsewhere.requests and SECRET not in str(failure.value)


def test_an_endpoint_reads_only_the_variables_that_it_is_given(proxy, monkeypatch):
    for name in ("KGSPARQL", "KGSPARQL_UPDATE", "LAB", "LAB_UPDATE"):
        monkeypatch.setenv(f"{name}_TOKEN", name)
    endpoint = Endpoint(proxy.url, update_url=proxy.update_url, credentials="LAB")
    endpoint.replace_graph(EX + "none", [])
    assert authorizations(proxy) == {"Bearer LAB", "Bearer LAB_UPDATE"}
    proxy.fault = faults.answer(401)
    with pytest.raises(EndpointError, match="LAB_TOKEN"):
        endpoint.select(QUERY)


def test_different_credentials_share_no_cache(proxy, monkeypatch):
    keys = [Endpoint(proxy.url).cache_key, Endpoint(proxy.url + "?key=1").cache_key]
    for token in ("one", "two", "two"):
        monkeypatch.setenv("KGSPARQL_TOKEN", token)
        keys.append(Endpoint(proxy.url).cache_key)
    assert len(set(keys)) == 4


def test_each_origin_gets_only_its_own_credentials(proxy, oxigraph, monkeypatch):
    monkeypatch.setenv("KGSPARQL_TOKEN", "reading")
    with proxy_for(oxigraph) as other:
        Endpoint(other.url, credentials=None).select(QUERY)
        Endpoint(proxy.url, update_url=other.update_url).replace_graph(EX + "none", [])
        assert authorizations(other) == {None}
        Endpoint(proxy.url, update_url=proxy.update_url).replace_graph(EX + "none", [])
        monkeypatch.setenv("KGSPARQL_UPDATE_TOKEN", "writing")
        Endpoint(proxy.url, update_url=other.update_url).replace_graph(EX + "none", [])
        assert authorizations(other) == {None, "Bearer writing"}
    assert authorizations(proxy) == {"Bearer reading"}


@pytest.mark.parametrize(
    "url", ["", "file:///graph.ttl", "ftp://example.org", "example.org/sparql"]
)
def test_only_http_urls_are_taken(url):
    with pytest.raises(UsageError, match="https://"):
        Endpoint(url)


@given(st.text("ab1/?#@:%&= [é", max_size=5), st.text("ab1/?#@:%&= ]", max_size=5))
def test_no_password_typed_into_a_url_is_shown(before, after):
    try:
        shown = Endpoint(f"https://ada:{before}{SECRET}{after}@example.org/sparql").address
    except UsageError as error:
        shown = str(error)
    assert SECRET not in shown


@pytest.mark.parametrize("value", ["soon", "-1", "nan", "inf"])
def test_a_bad_setting_is_named(monkeypatch, value):
    monkeypatch.setenv("KGSPARQL_DEADLINE", value)
    with pytest.raises(UsageError, match="KGSPARQL_DEADLINE"):
        Endpoint("https://example.org/sparql")


def test_a_query_is_never_sent_as_an_update(proxy):
    endpoint = Endpoint(proxy.url, update_url=proxy.update_url)
    assert len(endpoint.select(f"PREFIX a: <{EX}> # delete me\n{QUERY} # insert")) == 3
    with pytest.raises(InputError, match="expected SELECT"):
        endpoint.query("DELETE WHERE { ?s ?p ?o }")
    assert all(request.body.startswith(b"query=") for request in proxy.requests)
