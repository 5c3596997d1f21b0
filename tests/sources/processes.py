"""Work that may crash, hang or be killed, in a process of its own.

Each process is forked from one that has done the imports, so it starts in milliseconds.
"""

import multiprocessing
import os
import resource
import signal
import sys
from concurrent.futures import ProcessPoolExecutor

import pyoxigraph as ox

from kgsparql import sources

MEMORY_BYTES = 2**30
CPU_SECONDS = 20

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["kgsparql.sources", "openpyxl", "pytest"])


def capped(function, *arguments, file_bytes=None, **options):
    """Call a function under a cap on memory and processor time, and perhaps on a file's size."""
    with ProcessPoolExecutor(1, _CONTEXT, _cap, (dict(os.environ), file_bytes)) as pool:
        return pool.submit(function, *arguments, **options).result()


def _cap(environment, file_bytes):
    os.environ.update(environment)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))


def read(path):
    """The quads of a file."""
    store = ox.Store()
    sources.load_into(store, path)
    return list(store)


def count(path):
    return len(read(path))


def killed_load(file, store, step):
    """The exit status of a load that is killed just before its nth rename or removal."""
    process = _CONTEXT.Process(target=_load_until, args=(file, store, step))
    process.start()
    process.join()
    return process.exitcode


def _load_until(file, store, left):
    def step(event, arguments):
        nonlocal left
        if event in ("os.rename", "os.remove", "shutil.rmtree") and str(store) in str(arguments[0]):
            left -= 1
            if left < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(step)
    sources.load(file, store)
