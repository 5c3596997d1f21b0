import pytest

from tests.serve.running import running
from tests.support import cli


@pytest.fixture(scope="session")
def example_model(tmp_path_factory):
    """A model of the example, which spares each server its training."""
    file = tmp_path_factory.mktemp("served") / "example.model"
    cli("train", "--example", "-o", file)
    return file


@pytest.fixture(scope="module")
def server(example_model):
    """The packaged example, ready to rank."""
    with running("--example", "--model", example_model) as started:
        with started.service.ranker(patience=120):
            pass
        yield started
