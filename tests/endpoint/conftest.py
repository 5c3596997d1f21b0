from types import SimpleNamespace

import pytest
from urllib3.util import retry

from tests import servers
from tests.endpoint.graphs import write_graphs
from tests.endpoint.proxy import proxy_for


@pytest.fixture(autouse=True)
def pauses(monkeypatch, tmp_path):
    """Each test has an empty cache, and lists the pauses between retries instead of taking them."""
    monkeypatch.setenv("KGSPARQL_CACHE", str(tmp_path / "cache"))
    taken = []
    clock = SimpleNamespace(**vars(retry.time) | {"sleep": taken.append})
    monkeypatch.setattr(retry, "time", clock)
    return taken


@pytest.fixture(scope="package")
def files(tmp_path_factory):
    return write_graphs(tmp_path_factory.mktemp("graphs"))


@pytest.fixture(scope="package")
def oxigraph(tmp_path_factory, files):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph"), *files) as server:
        yield server


@pytest.fixture(scope="package")
def virtuoso(tmp_path_factory, files):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso"), *files, row_cap=100) as server:
        yield server


@pytest.fixture(params=["oxigraph", "virtuoso"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy(oxigraph):
    with proxy_for(oxigraph) as proxy:
        yield proxy
