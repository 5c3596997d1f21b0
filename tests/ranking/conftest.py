import pytest

import kgsparql


@pytest.fixture(scope="package")
def ranker():
    """The example with the default method. Requests leave it as it was."""
    return kgsparql.Ranker(kgsparql.open_example())
