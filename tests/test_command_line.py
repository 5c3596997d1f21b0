"""What every command promises: a quick start, clear failures, and nothing lost."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

import kgsparql
from kgsparql.cli import COMMANDS
from kgsparql.files import bundled
from tests.graphs import trig_file
from tests.support import cli, spawn

EXAMPLE = bundled("example")
QUICK = ["--classifier", "naive-bayes"]


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_help_imports_no_scientific_package():
    result = python(
        "import sys\nfrom kgsparql.cli import COMMANDS, main\n"
        "for words in [[]] + [[name] for name in COMMANDS]:\n"
        "    main([*words, '--help'], standalone_mode=False)\n"
        "heavy = {'numpy', 'pandas', 'scipy', 'sklearn', 'rdflib', 'matplotlib', 'pyoxigraph'}\n"
        "sys.exit(' '.join(heavy & set(sys.modules)) or 0)"
    )
    assert result.returncode == 0, result.stderr
    assert all(name in result.stdout for name in COMMANDS)


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(kgsparql, name).__doc__ for name in kgsparql.__all__)


@pytest.mark.parametrize(("words", "offered"), [("ra", "rank"), ("rank --method p", "paper")])
def test_shell_completion(words, offered):
    asked = {"COMP_WORDS": f"kgsparql {words}", "COMP_CWORD": str(len(words.split()))}
    process = spawn(env={**os.environ, **asked, "_KGSPARQL_COMPLETE": "bash_complete"})
    assert f"plain,{offered}" in process.communicate()[0].split()


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        ("rank --example", 2, "Name a disease"),
        ("rank ADPKD --example --store s", 1, "no store at"),
        ("rank ADPKD --example -o out.xyz", 2, ".csv"),
        ("rank ADPKD --example --write-back", 2, "--store"),
        ("rank ADPKD --example --model m --seed 1", 2, "either it or --model"),
        ("rank ADPKD --example --candidates c.csv -o c.csv", 2, "is an input"),
        ("rank ADPKD --example -o c.csv --unmapped c.csv", 2, "another output"),
        ("rank ADPKD --endpoint http://[bad", 2, "URL"),
        ("rank ADPKD --example --top 3 --top=4", 2, "--top takes one value"),
        ("runs export r -o a.ttl --output b.ttl --example", 2, "--output takes one value"),
        ("rank ADPKD --example --max-genes 5", 2, "go with --genes"),
        ("rank ADPKD --example --atc oncology", 2, "L01"),
        (
            "rank ADPKD --example --approved-since 2020 --approved-until 2010",
            2,
            "--approved-until 2010",
        ),
        ("rank ADPKD --example --target MTOX", 1, "MTOR"),
        ("explain tolvaptan --example", 2, "--genes"),
        ("rank AVPR2 --example", 1, "is no disease"),
        ("rank ADPKD --example --method precedent --classifier svm", 2, "--method paper"),
        ("rank ADPKD --example --model absent", 1, "kgsparql train"),
        ("rank ADPKD --example --candidates absent.csv", 1, "absent.csv"),
        ("rank ADPKD --example --profile absent", 1, "default"),
        ("rank ADPKD --example -o absent/out.csv", 1, "create the folder"),
        ("rank ADPKD --store mistyped", 1, "no store at"),
        ("rank ADPKD", 1, "kgsparql fetch"),
        ("rank Parkinsen --example", 1, "UMLS:C0030567"),
        ("train --features f.csv --example -o m", 2, "takes the place"),
        ("query absent --example", 1, "lists those"),
        ("search zzzzqq --example", 1, "Try one word"),
    ],
)
def test_a_mistake_gets_its_remedy_and_leaves_nothing(
    tmp_path, monkeypatch, arguments, status, remedy
):
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments.split(), status=status)
    assert remedy in result.stderr
    assert not result.stdout
    assert not list(tmp_path.iterdir())


def test_a_graphs_text_cannot_steer_the_terminal(tmp_path):
    graph = trig_file(tmp_path / "g.trig", ':g { :a rdfs:label "Gout \\u001B]0;x\\u0007" }')
    for command, status in (("search", 0), ("rank", 1)):
        shown = cli(command, "gout", "--graph", graph, status=status).output
        assert "Gout" in shown
        assert "\x1b" not in shown


def test_what_did_not_map_is_listed(tmp_path):
    candidates = ["--candidates", EXAMPLE / "candidates.csv"]
    cli("rank", "ADPKD", "--example", *QUICK, *candidates, "--unmapped", tmp_path / "u.csv")
    assert (tmp_path / "u.csv").read_text().splitlines()[1].endswith("Triptolide,not in the graph")


def test_a_closed_pipe_is_quiet():
    process = spawn("query", "predicates", "--example")
    process.stdout.close()
    assert process.stderr.read() == ""
    process.wait()


def test_ctrl_c_leaves_no_traceback_and_no_file(tmp_path):
    process = spawn("train", "--example", "--method", "paper", "--seed", 7, "-o", tmp_path / "m")
    assert any("Training" in line for line in iter(process.stderr.readline, ""))
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].strip() == "Aborted!"
    assert not list(tmp_path.iterdir())


def test_a_full_disk_keeps_the_earlier_file(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (tmp_path / "out.csv").write_text("earlier")
    arguments = ["rank", "ADPKD", "--example", *QUICK, "-o", tmp_path / "out.csv"]
    process = spawn(*arguments, preexec_fn=limit_files)
    message = process.communicate()[1]
    assert process.returncode == 1
    assert "free space" in message
    assert "Traceback" not in message
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_kill_while_saving_keeps_the_earlier_model(tmp_path):
    model = kgsparql.train(kgsparql.open_example(), settings=kgsparql.Settings(classifier="cart"))
    kgsparql.save_model(model, tmp_path / "m")
    before = (tmp_path / "m").read_bytes()
    killed = python(
        "import os, zipfile, kgsparql\nmodel = kgsparql.load_model('m')\n"
        "zipfile.ZipFile.close = lambda self: os.kill(os.getpid(), 9)\n"
        "kgsparql.save_model(model, 'm')",
        cwd=tmp_path,
    )
    assert killed.returncode == -signal.SIGKILL
    assert (tmp_path / "m").read_bytes() == before


def test_a_kill_during_write_back_stores_a_whole_run_or_none(tmp_path):
    store = tmp_path / "store"
    cli("load", EXAMPLE / "graph.trig", "--store", store)
    arguments = ["rank", "ADPKD", "--store", store, "--reference", EXAMPLE / "reference.csv"]
    arguments += [*QUICK, "--write-back"]
    process = spawn(*arguments)
    while not (store / "kgsparql-draft").exists() and process.poll() is None:
        time.sleep(0.001)
    process.kill()
    process.communicate()
    with kgsparql.open_store(store) as graph:
        assert kgsparql.list_runs(graph)["complete"].all()
    cli(*arguments)
    with kgsparql.open_store(store) as graph:
        assert kgsparql.list_runs(graph)["complete"].tolist() == [True]


@pytest.mark.slow
def test_a_hub_with_a_million_edges(tmp_path):
    with (tmp_path / "hub.nt").open("w") as file:
        file.write("<urn:drug> <urn:p> <urn:hub> .\n<urn:disease> <urn:p> <urn:hub> .\n")
        file.write("<urn:drug> <urn:p> <urn:n7> .\n")
        for concept in ("hub", "n7"):
            file.write(
                f"<urn:{concept}> <http://bioportal.bioontology.org/ontologies/umls/hasSTY> "
                "<http://purl.bioontology.org/ontology/STY/T028> .\n"
            )
        file.writelines(f"<urn:hub> <urn:p> <urn:n{n}> .\n" for n in range(1_000_000))
    cli("load", tmp_path / "hub.nt", "--store", tmp_path / "store")
    (tmp_path / "pairs.csv").write_text("drug,disease\nurn:drug,urn:disease\nurn:drug,urn:hub\n")
    # A child's peak starts at its parent's size, so a small process stands in between.
    measure = (
        "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-m", "kgsparql", "features", "--store", "store"]
    command += ["--pairs", "pairs.csv"]
    said = subprocess.check_output([sys.executable, "-c", measure, *command], cwd=tmp_path)
    _, *rows, peak = said.decode().splitlines()
    assert rows == ["urn:drug,urn:disease,0,1,1", "urn:drug,urn:hub,1,1,1"]
    assert int(peak) < 2 << 20  # KiB
