"""A real server on loopback, in a thread of the test's process."""

import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import pytest

from kgsparql.cli import main
from kgsparql.serve import server
from kgsparql.serve.service import Service


@dataclass
class Running:
    url: str
    client: httpx.Client
    service: Service

    def get(self, path, status=200, *, accept="*/*", **parameters):
        reply = self.client.get(path, params=parameters or None, headers={"Accept": accept})
        assert reply.status_code == status, reply.text
        return reply

    def error(self, path, status, **parameters):
        return self.get(path, status, **parameters).json()["error"]


@contextmanager
def running(*arguments):
    """`kgsparql serve` with these arguments. It may still be training when the block begins."""
    made, started = {}, threading.Event()

    def watch(name):
        original = getattr(server, name)

        def watched(first, *rest):
            made[name] = first, original(first, *rest)
            if name == "address":
                started.set()
            return made[name][1]

        patch.setattr(server, name, watched)

    def serve():
        try:
            main(["serve", "--port", "0", *map(str, arguments)], standalone_mode=False)
        finally:
            started.set()

    with pytest.MonkeyPatch.context() as patch:
        for name in ("WebServer", "address"):
            watch(name)
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        started.wait()
    assert "address" in made, "the server didn't start"
    url = f"http://127.0.0.1:{made['address'][0].getsockname()[1]}"
    with ExitStack() as stack:
        stack.callback(thread.join)
        stack.callback(setattr, made["WebServer"][1], "should_exit", True)
        client = stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))
        yield Running(url, client, made["WebServer"][0])
