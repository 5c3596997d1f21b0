"""Every example in the docs runs. A ``console`` block needs a download, an endpoint or minutes,
so only its options are checked here; the tests of its topic run it on local data."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

import kgsparql
from kgsparql.cli import COMMANDS, main
from tests.support import ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EVERYTHING = "\n".join(page.read_text() for page in PAGES)
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def commands(code):
    """The commands of a shell block, each with any document that it is fed."""
    pattern = r".*<<'(\w+)'\n(?s:.*?)\n\1\n|.+\n"
    return [match[0] for match in re.finditer(pattern, code.replace("\\\n", " "))]


def subcommand(command):
    """Its name, for a call of kgsparql that uses nothing of the shell but quotes."""
    match = re.fullmatch(r"""kgsparql ([a-z]+)[\w \-./:='"]*\n""", command)
    return match and match[1]


# Starting Python is most of an example's cost, so one for each subcommand goes through the shell.
IN_THE_SHELL = {
    subcommand(command): command
    for page in PAGES
    for _, code in blocks(page, "sh")
    for command in commands(code)
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("KGSPARQL_HOME", str(tmp_path / "home"))
    # Python blocks build on each other.
    names = {}
    for language, code in blocks(page, "sh", "python"):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for command in commands(code):
            if subcommand(command) and command not in IN_THE_SHELL.values():
                cli(*shlex.split(command)[1:])
            else:
                done = subprocess.run(["bash", "-ec", command], capture_output=True, text=True)
                assert done.returncode == 0, f"{command}\n{done.stderr}"


@pages
def test_the_other_commands_are_valid_calls(page):
    for _, code in blocks(page, "console"):
        for line in re.findall(r"^\$ .*?\bkgsparql ([a-z-].*)", code.replace("\\\n", " "), re.M):
            words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
            command, context = main, None
            while isinstance(command, click.Group) and words and not words[0].startswith("-"):
                context = click.Context(command, parent=context)
                command = command.get_command(context, words.pop(0))
                assert command is not None, line
            assert command.make_context("kgsparql", words, parent=context)


@pages
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command = main.get_command(click.Context(main), name)
    assert f"kgsparql {name}" in EVERYTHING
    for option in command.params:
        if isinstance(option, click.Option):
            assert any(flag in EVERYTHING for flag in option.opts), option.opts


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in kgsparql.__all__ if f"`{name}" not in page] == []
