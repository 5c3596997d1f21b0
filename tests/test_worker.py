"""The process that can be stopped."""

import os
import signal
import subprocess
import sys
import time

import pytest

from kgsparql import worker


def test_a_worker_outlives_errors_and_starts_again_after_a_crash_or_a_time_limit():
    with worker.Worker() as helper:
        first = helper.call(os.getpid)
        with pytest.raises(ValueError, match="seven"):
            helper.call(int, "seven")
        assert helper.call(os.getpid) == first != os.getpid()
        with pytest.raises(worker.TimeLimitError):
            helper.call(time.sleep, 600, seconds=0.01)
        with pytest.raises(ProcessLookupError):
            os.kill(first, 0)
        with pytest.raises(worker.CrashError) as crash:
            helper.call(signal.raise_signal, signal.SIGSEGV)
        assert crash.value.is_overflow
        assert helper.call(abs, -3) == 3


def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    os.mkfifo(tmp_path / "sign")
    work = "import time; sign = open('sign', 'w'); print(file=sign, flush=True); time.sleep(600)"
    script = f"from kgsparql import worker; worker.run(exec, {work!r}, {{}})"
    parent = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path)
    with parent, (tmp_path / "sign").open() as sign:
        assert sign.readline() == "\n"
        parent.kill()
        assert sign.read() == ""  # The pipe closes only when the worker has gone.
