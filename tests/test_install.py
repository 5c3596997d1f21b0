"""kgsparql works when it is installed, in a clean environment outside the checkout."""

import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT, require

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def clean_environment(tmp_path_factory):
    """Nothing comes from the checkout, and no model from the tests' own versions."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KGSPARQL_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("PYTHONPATH", raising=False)
        # Otherwise every command would compile pandas and scikit-learn again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installed(folder, *requirements):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv"]
    run(*pip, "install", "--quiet", "--no-compile", *requirements, cwd=folder)
    kgsparql = folder / "venv/bin/kgsparql"
    outputs = ["-o", "out.csv", "-o", "out.ttl", "-o", "report.html"]
    assert "Tolvaptan" in run(kgsparql, "rank", "ADPKD", "--example", *outputs, cwd=folder)
    assert "Tolvaptan" in (folder / "report.html").read_text()
    assert "Tolvaptan" in run(kgsparql, "query", "predictions", "--graph", "out.ttl", cwd=folder)
    return kgsparql


def test_the_wheel_with_the_lowest_declared_versions(tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT, cwd=tmp_path)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = [*project["dependencies"], *extras["shacl"], *extras["parquet"]]
    lowest = [requirement.replace(">=", "==") for requirement in declared]
    kgsparql = check_installed(tmp_path, *tmp_path.glob("kgsparql-*.whl"), *lowest)
    assert "conforms" in run(kgsparql, "validate", "out.ttl", cwd=tmp_path)
    (tmp_path / "diseases.txt").write_text("ADPKD\nParkinson disease\n")
    screen = ["--diseases", "diseases.txt", "--method", "paper", "-o", "all.parquet"]
    assert "rows" in run(kgsparql, "rank", "--example", *screen, cwd=tmp_path)
    options = ["--folds", 2, "--jobs", 2, "-o", "e.png"]
    assert "auroc" in run(kgsparql, "evaluate", "--example", *options, cwd=tmp_path).lower()


def test_a_git_url_with_no_extras(tmp_path):
    require((ROOT / ".git").exists(), "needs a git checkout")
    check_installed(tmp_path, f"git+{ROOT.as_uri()}")
