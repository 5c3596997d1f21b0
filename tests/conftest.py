import fcntl
import os

import pytest
from hypothesis import HealthCheck, settings

import kgsparql
from tests.support import AUTHORS_TABLE, cli, shared

# Test processes already fill the cores, and OpenMP threads that must share one spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test sees the user's store, cache or credentials, or reaches a download host."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KGSPARQL_")]:
            patch.delenv(name)
        patch.setenv("KGSPARQL_HOME", str(home / "data"))
        patch.setenv("KGSPARQL_CACHE", str(home / "cache"))
        patch.setenv("KGSPARQL_MIRROR", str(home / "no-mirror"))
        yield


def made_once(tmp_path_factory, name, make):
    """A folder for reading only, which all of a run's workers share."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (base / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (base / name).exists():
            make(base / name)
    return base / name


@pytest.fixture(scope="session")
def open_store(tmp_path_factory):
    """The benchmark's graph in a store."""
    graph = shared("graphs/open-graph.nq.gz")
    return made_once(tmp_path_factory, "open-store", lambda s: cli("load", graph, "--store", s))


@pytest.fixture(scope="session")
def fetched_home(tmp_path_factory):
    """A data folder that `kgsparql fetch` has filled."""
    mirror = shared("mirror")

    def fetch(home):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("KGSPARQL_HOME", str(home))
            patch.setenv("KGSPARQL_MIRROR", str(mirror))
            cli("fetch")

    return made_once(tmp_path_factory, "fetched-home", fetch)


@pytest.fixture(scope="session")
def authors_model(tmp_path_factory):
    """The paper's forest, trained on its authors' feature table."""
    file = tmp_path_factory.mktemp("authors") / "paper.model"
    kgsparql.save_model(kgsparql.train_features(shared(AUTHORS_TABLE)), file)
    return file
