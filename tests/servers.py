"""Real SPARQL servers on loopback: `with virtuoso(folder, file) as server: server.url`."""

import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support import require

# Where Virtuoso, which has no default graph of its own, puts the triples that name none.
UNNAMED = "http://example.org/source/unnamed"

VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 40000
MaxDirtyBuffers = 30000
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = {row_cap}
MaxQueryExecutionTime = 120
"""


@dataclass(frozen=True)
class Server:
    url: str
    update_url: str

    @property
    def options(self):
        """The command-line options that read from it."""
        return ["--endpoint", self.url]


def _program(name):
    path = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    require(path, f"needs the program {name}")
    return path


def _free_ports(count):
    """Ports below those that the system hands out, so that no client takes one meanwhile."""
    ports = set()
    while len(ports) < count:
        with socket.socket() as trial, suppress(OSError):
            trial.bind(("127.0.0.1", 20_000 + secrets.randbelow(12_000)))
            ports.add(trial.getsockname()[1])
    return list(ports)


@contextmanager
def _running(command, folder, ready):
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def virtuoso(folder, *files, row_cap=10_000):
    """Virtuoso with these RDF files (.nq, .nt, .ttl, .trig, gzipped or not). It takes updates."""
    server, client = _program("virtuoso-t"), _program("isql-vt")
    sql_port, http_port = _free_ports(2)
    (folder / "data").mkdir(parents=True)
    for number, file in enumerate(files):
        shutil.copy(file, folder / "data" / f"{number}-{Path(file).name}")
    settings = VIRTUOSO_INI.format(sql_port=sql_port, http_port=http_port, row_cap=row_cap)
    (folder / "virtuoso.ini").write_text(settings)
    with _running([server, "+foreground"], folder, "Server online at"):
        script = (
            f"ld_dir('./data', '*', '{UNNAMED}'); rdf_loader_run(); "
            'GRANT SPARQL_UPDATE TO "SPARQL"; '
            "SELECT concat('loaded ', cast(count(*) AS varchar), ' files') FROM DB.DBA.load_list "
            "WHERE ll_state = 2 AND ll_error IS NULL; SELECT ll_error FROM DB.DBA.load_list;"
        )
        command = [client, f"127.0.0.1:{sql_port}", "dba", "dba", f"exec={script}"]
        said = subprocess.run(command, capture_output=True, text=True, check=True)
        # The client's exit status is 0 even after an error.
        assert f"loaded {len(files)} files" in said.stdout, said.stdout + said.stderr
        url = f"http://127.0.0.1:{http_port}/sparql"
        yield Server(url, url)


@contextmanager
def oxigraph(folder, *files, union=True):
    """`oxigraph serve` with these RDF files. With `union`, its default graph holds all graphs."""
    program = _program("oxigraph")
    (port,) = _free_ports(1)
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        load = [program, "load", "--location", folder / "db", "--file", file]
        subprocess.run(load, capture_output=True, check=True)
    if files:
        # Oxigraph asks for this after a load.
        subprocess.run([program, "optimize", "--location", folder / "db"], check=True)
    command = [program, "serve", "--location", "db", "--bind", f"127.0.0.1:{port}"]
    with _running(command + ["--union-default-graph"] * union, folder, "Listening"):
        yield Server(f"http://127.0.0.1:{port}/query", f"http://127.0.0.1:{port}/update")
