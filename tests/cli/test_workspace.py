import json
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import typer

from recollate.cli.main import build_app
from recollate.connect.launch import Launch
from recollate.curate.workspace import Workspace
from recollate.errors import NotFound
from recollate.suggest.listing import count_by_rule
from recollate.suggest.worker import Worker
from tests.home import note, read, write


@pytest.fixture
def acme(home, ask):
    """The default workspace finds `deploys`, and acme is given `invoices`."""
    home.indexed("deploys")
    ask("workspace", "add", "acme")
    text = b"Invoices go out on Fridays.\n"
    described = ("--description", "When to bill", "--text-file", "-")
    ask("new", "invoices", *described, "--workspace", "acme", piped=text)


def names(answer):
    return [memory["name"] for memory in answer["memories"]]


def folders(home):
    return sorted(path.name for path in home.data.glob("workspaces/*"))


def test_every_command_takes_the_option():
    def commands(group):
        for command in group.commands.values():
            yield from commands(command) if hasattr(command, "commands") else [command]

    for command in commands(typer.main.get_command(build_app())):
        assert sum("--workspace" in each.opts for each in command.params) == 1, command.name


def test_a_command_works_in_the_workspace_that_it_names(acme, ask, monkeypatch):
    assert names(ask("list")) == ["deploys"]
    assert names(ask("list", "--workspace", "acme")) == ["invoices"]
    assert names(ask("--workspace", "Acme", "list")) == ["invoices"]
    assert ask("--workspace=acme", "checkpoint", "list")
    assert names(ask("search", "invoices")) == []
    monkeypatch.setenv("RECOLLATE_WORKSPACE", "acme")
    assert names(ask("list")) == ["invoices"]
    assert names(ask("list", "--workspace", "default")) == ["deploys"]


@pytest.mark.parametrize("command", ["list", "serve", "link", "mcp", "check ."])
def test_an_unknown_name_is_refused_and_creates_nothing(home, run, command):
    assert run(*command.split(), "--workspace", "acne", "--json").refusal == "not_found"
    assert folders(home) == []


def test_a_hook_of_an_unknown_workspace_lets_the_session_go_on(home, run):
    result = run("hook", "start", "--agent", "claude", "--workspace", "gone", typed="")
    assert (result.status, result.out, folders(home)) == (0, "", [])
    assert "no workspace “gone”" in result.err


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".", "two words", "nul", "é", "x" * 41])
def test_a_name_that_is_unsafe_as_a_folder_or_an_address_is_refused(home, run, name):
    for command in (["workspace", "add"], ["workspace", "remove"], ["list", "--workspace"]):
        assert run(*command, name, "--json").refusal == "invalid"
    assert not home.data.exists()


def test_the_list_gives_each_workspace_even_beside_a_damaged_one(home, acme, ask, run, monkeypatch):
    monkeypatch.setenv("RECOLLATE_URL", "https://example.com/memory/")
    assert ask("workspace", "add", "crew", "--team")["url"] == "https://example.com/memory/w/crew"
    assert run("workspace", "add", "CREW", "--json").refusal == "conflict"
    (home.data / "workspaces" / "broken" / "recollate.db").mkdir(parents=True)
    write(home.data / "workspaces" / "broken" / "roster.json", "")
    listed = ask("workspace", "list")["workspaces"]
    assert [(each["name"], each["team"], each["memories"]) for each in listed] == [
        ("default", False, 1),
        ("acme", False, 1),
        ("broken", None, None),
        ("crew", True, 0),
    ]
    assert "cannot be used" in listed[2]["problem"]
    assert "https://example.com/memory/w/acme" in run("workspace", "list").out
    assert ask("workspace", "remove", "broken")


def test_a_removed_workspace_is_moved_aside_and_can_be_moved_back(home, acme, ask, run):
    aside = Path(ask("workspace", "remove", "acme")["moved_to"])
    assert run("list", "--workspace", "acme", "--json").refusal == "not_found"
    assert run("workspace", "remove", "default", "--json").refusal == "invalid"
    aside.rename(home.data / "workspaces" / "acme")
    assert names(ask("list", "--workspace", "acme")) == ["invoices"]


def test_a_process_that_outlives_its_workspace_reaches_no_successor(home, acme, ask):
    with closing(Workspace(home.data, name="acme")) as old:
        ask("workspace", "remove", "acme")
        with pytest.raises(NotFound), old.writing():
            pass
        assert folders(home) == ["default"]
        ask("workspace", "add", "acme")
        with pytest.raises(NotFound), old.reading():
            pass
    assert names(ask("list", "--workspace", "acme")) == []


def test_a_connected_agent_is_given_the_workspace_that_was_named(home, acme, ask):
    (home.path / ".claude").mkdir(exist_ok=True)
    ask("connect", "claude", "--yes", "--workspace", "acme")
    server = json.loads(read(home.path / ".claude.json"))["mcpServers"]["recollate"]
    assert server["args"][-2:] == ["--workspace", "acme"]
    with closing(Workspace(home.data, name="acme")) as workspace:
        launch = Launch.of(workspace, "claude")
    command = [launch.python, *launch.hook_arguments("start")]
    told = subprocess.run(command, input=b"{}", capture_output=True, check=True, cwd=home.project())
    assert b"invoices" in told.stdout
    assert b"deploys" not in told.stdout


def test_the_rules_process_checks_its_own_workspace(home, acme, ask):
    write(home.path / "notes" / "a.md", note("a", body="See [[nowhere]].\n"))
    ask("add", home.path / "notes", "--workspace", "acme")
    with closing(Workspace(home.data, name="acme")) as workspace:
        with closing(Worker(workspace)) as worker:
            worker.refresh(lambda *_: None)
        with workspace.reading() as session:
            assert "broken-link" in count_by_rule(session)
