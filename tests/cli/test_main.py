import json
import os
import subprocess
import sys

import pytest
import typer

from recollate.cli import terminal
from recollate.cli.main import build_app, with_command
from tests.home import note, write

COMMAND = [sys.executable, "-m", "recollate"]


def child(*arguments, **environment):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, check=False, env=os.environ | environment
    )


def imported_by(*arguments):
    result = child(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0
    return {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}


@pytest.mark.parametrize(
    ("given", "meant"),
    [("", "serve"), ("--port 1", "serve --port 1"), ("list", "list"), ("--help", "--help")],
)
def test_serve_runs_when_no_command_is_named(given, meant):
    assert with_command(given.split()) == meant.split()


def test_every_command_has_help_and_takes_json():
    for name, entry in typer.main.get_command(build_app()).commands.items():
        assert entry.help, name
        for command in getattr(entry, "commands", {name: entry}).values():
            assert command.help, name
            assert any("--json" in option.opts for option in command.params), name


@pytest.mark.parametrize(
    "command",
    ["purge a", "show", "edit a", "list --pinned --forgotten", "list --limit -1", "--nope"],
)
def test_wrong_usage_exits_with_2(run, command):
    result = run(*command.split())
    assert (result.status, result.out) == (2, "")
    assert "Usage: recollate" in result.err


def test_a_refusal_is_a_sentence_on_stderr_or_json_on_stdout(run):
    message = "No memory has the id, path or name “absent”."
    assert vars(run("show", "absent")) == {"status": 1, "out": "", "err": f"{message}\n"}
    error = {"code": "not_found", "message": message}
    assert run("show", "absent", "--json").json == {"error": error}


def test_version_names_the_program(run):
    assert run("--version").out.startswith("recollate 0.")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(home, run, monkeypatch, is_terminal):
    home.remember("a")
    monkeypatch.setattr(terminal, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert ("Indexing: 2 of 2 files" in run("list").err) == is_terminal


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_load_neither_the_database_nor_the_web_framework(option):
    assert imported_by(option) & {"typer", "sqlmodel", "fastapi"} == {"typer"}


def test_a_command_does_not_load_the_web_framework():
    assert imported_by("check") & {"sqlmodel", "fastapi"} == {"sqlmodel"}


def test_output_survives_an_encoding_that_cannot_hold_it(home):
    write(home.auto_memory() / "a.md", note("a", body="项目\n"))
    plain = child("show", "a", PYTHONIOENCODING="ascii")
    assert (plain.returncode, plain.stderr) == (0, b"") and rb"\u9879\u76ee" in plain.stdout
    in_json = child("show", "a", "--json", PYTHONIOENCODING="cp1252")
    assert json.loads(in_json.stdout)["text"] == "项目\n"


def test_a_closed_pipe_is_no_failure(home):
    home.remember("a")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run(
            [*COMMAND, "list"], stdout=pipe, stderr=subprocess.PIPE, check=False
        )
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_an_answer_that_cannot_be_written_fails_with_a_sentence():
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            [*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert result.returncode == 1
    assert result.stderr.startswith(b"The command ran, but its answer could not be written")
