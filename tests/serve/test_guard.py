"""Safe by default: host names, other sites, the token and sizes."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgsparql.serve.guard import Access
from tests.serve.running import running
from tests.support import cli, spawn

TOKEN = "open-sesame"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server that can't rank, since the guard needs no model."""
    (graph := tmp_path_factory.mktemp("guard") / "graph.nt").write_text(
        "<urn:a> <urn:b> <urn:c>.\n"
    )
    with running("--graph", graph, "--token", TOKEN, "--allow-host", "Lab.example") as started:
        yield started


def send(server, method="GET", path="/api/status", *, content=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers = {"authorization": f"Bearer {TOKEN}", **headers}
    return server.client.request(method, path, headers=headers, content=content)


def test_only_loopback_goes_without_a_token():
    assert Access.of("127.0.0.1") == Access.of("::1") == Access.of("localhost") == Access()
    for access in (Access.of("0.0.0.0"), Access.of(""), Access.of("127.0.0.1", ["lab.example"])):
        assert len(access.token) >= 32
    assert Access.of("0.0.0.0").token != Access.of("0.0.0.0").token
    assert Access.of("0.0.0.0").knows("192.0.2.7:8000")


@given(st.sampled_from(["localhost", "127.0.0.1"]), st.sampled_from([".", "@", ":1@", "-", " "]))
def test_a_name_that_only_begins_like_loopback_is_unknown(name, joint):
    assert Access().knows(f"{name}:8000")
    assert Access().knows("[::1]:8000")
    assert not Access().knows(f"{name}{joint}other.example")
    assert not Access().knows("192.0.2.7")


def test_the_host_header_is_checked(server):
    assert send(server, host="other.example").json()["error"]["type"] == "unknown_host"
    assert send(server, host="lab.example:8000").status_code == 200


def test_other_sites_may_link_here_and_nothing_more(server):
    ask = {"content": "ASK {}", "content_type": "application/sparql-query"}
    for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
        assert send(server, "POST", "/sparql", origin=origin, **ask).status_code == 403
    assert send(server, "POST", "/sparql", sec_fetch_site="cross-site", **ask).status_code == 403
    assert send(server, "POST", "/sparql", origin=server.url, **ask).status_code == 200
    assert send(server, sec_fetch_site="cross-site", sec_fetch_dest="image").status_code == 403
    followed = send(server, sec_fetch_site="cross-site", sec_fetch_dest="document")
    assert followed.status_code == 200
    assert "access-control-allow-origin" not in followed.headers


def test_every_route_needs_the_token(server):
    for path in ("/", "/docs", "/openapi.json", "/api/status", "/sparql", "/trapi/query", "/run/1"):
        assert server.error(path, 401)["type"] == "unauthorized"
    assert send(server, authorization="Bearer open").status_code == 401
    server.get("/api/status", 401, token="é")
    server.get("/sparql", token=TOKEN, query="ASK {}")


def test_a_browser_trades_the_token_for_a_cookie(server):
    reply = server.get(f"{server.url}//other.example", 303, accept="text/html", token=TOKEN, a="b")
    assert reply.headers["Location"] == "/other.example?a=b"
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert TOKEN not in reply.headers["Set-Cookie"]
    server.get("/api/status")
    server.client.cookies.clear()


@pytest.mark.parametrize("path", ["/sparql", "/api/rank"])
def test_a_large_body_is_refused_with_or_without_its_length(server, path):
    large = b" " * (server.service.limits.body_bytes + 1)
    for content in (large, iter([large])):
        reply = send(server, "POST", path, content=content, content_type="application/json")
        assert (reply.status_code, reply.json()["error"]["type"]) == (413, "limit")


def test_a_server_with_nothing_to_learn_from_says_so(server):
    failure = send(server, path="/api/rank?disease=a")
    assert (failure.status_code, failure.json()["error"]["status"]["state"]) == (503, "failed")
    assert "reference" in send(server).json()["error"]


def test_a_port_in_use_or_a_missing_model_ends_the_command():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("serve", "--example", "--port", taken.getsockname()[1], status=1)
    assert "--port" in refused.stderr
    assert "none.model" in cli("serve", "--example", "--model", "none.model", status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_stopping_ends_a_running_query_and_leaves_nothing_behind(sign, example_model, tmp_path):
    options = ("--example", "--model", example_model, "--port", 0, "--query-timeout", 600)
    runaway = {"query": "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"}
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with ThreadPoolExecutor() as client, spawn("serve", *options, env=environment) as command:
        try:
            url = command.stdout.readline().split()[-1] + "sparql"
            reply = client.submit(httpx.post, url, data=runaway, timeout=100, trust_env=False)
            while not (workers := psutil.Process(command.pid).children()):
                assert not reply.done()
                time.sleep(0.05)
            time.sleep(0.5)
            command.send_signal(sign)
            assert "Traceback" not in command.communicate(timeout=60)[1]
        finally:
            command.kill()
    assert (command.returncode, reply.result().status_code) == (0, 503)
    assert not workers[0].is_running()
    assert not list(tmp_path.iterdir())
