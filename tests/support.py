"""What many tests need: the shared data, and the command line."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
PAPER = "mirror/Wytz/Drug_repurposing/*/"
REPODB = PAPER + "RepoDB.csv"
AUTHORS_TABLE = PAPER + "Features based on*.csv"


def require(present, reason):
    """Skip where something that the test needs is absent; in CI, fail."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def shared(pattern):
    """The file or folder of ../shared/data that matches the pattern."""
    # A clone without the folder is complete. One with only a part of it is not.
    if not DATA.parent.exists():
        pytest.skip(f"needs ../shared/data/{pattern}, and there is no ../shared")
    found = sorted(DATA.glob(pattern))
    require(found, f"needs ../shared/data/{pattern}")
    return found[0]


def cli(*arguments, status=0):
    """Run a command in this process, and check its exit status."""
    from kgsparql.cli import main

    result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def spawn(*arguments, **options):
    """Start a command as a process of its own."""
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([sys.executable, "-m", "kgsparql", *map(str, arguments)], **options)
