"""The workers of a Dask scheduler, as an executor."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any, TypeVar, cast

from kgsparql.errors import KgsparqlError, UsageError
from kgsparql.progress import log

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")


@contextmanager
def _any_size() -> Iterator[None]:
    """Dask advises loading large data on the workers, which have no graph to load it from."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


class Cluster(Executor):
    """It can send what all tasks need just once."""

    def __init__(self, client: "Client") -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Run a function on some worker."""
        with _any_size():
            return cast(Future[T], self._executor.submit(function, *args, **kwargs))

    def shared(self, value: T) -> T:
        """A stand-in, which a task receives as the value. Unlike a scatter, it outlives workers."""
        with _any_size():
            return cast(T, self._client.submit(copy, value, pure=False))


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    """The workers of a Dask scheduler, which need the same version of kgsparql."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("`scheduler=` needs Dask: run `pip install distributed`.") from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KgsparqlError(
            f"No Dask scheduler answers at {address}. Check the address that `dask scheduler` "
            f"printed. ({error})"
        ) from error
    with client:
        if not client.nthreads():
            log.warning("The scheduler has no workers yet. Waiting for one.")
        yield Cluster(client)
