from typing import get_args

import pytest

from recollate.cli.connect import Kind
from recollate.connect.registry import CONNECTORS
from recollate.curate.preferences import agents_enabled
from tests.home import TOKEN, write


@pytest.fixture(autouse=True)
def no_moved_folders(monkeypatch):
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "QWEN_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)


def is_on(home):
    with home.workspace.reading() as session:
        return agents_enabled(session)


def test_the_command_names_every_agent_that_can_be_connected():
    assert list(get_args(Kind)) == [connector.kind for connector in CONNECTORS]


def test_a_dry_run_shows_only_our_lines_and_changes_nothing(home, run):
    write(home.path / ".codex/config.toml", f'key = "{TOKEN}"')
    before = home.files()
    result = run("connect", "codex", "--dry-run", "--yes")
    assert "Change ~/.codex/config.toml\n  + [mcp_servers.recollate]\n" in result.out
    assert "Create ~/.codex/hooks.json" in result.out and "/hooks." in result.out
    assert TOKEN not in result.out
    assert (home.files(), is_on(home)) == (before, False)


def test_with_no_terminal_it_connects_and_says_how_to_turn_the_switch_on(home, run):
    result = run("connect", "gemini")
    assert "recollate settings set agents.enabled true" in result.out
    assert (list(home.files()), is_on(home)) == ([".gemini/settings.json"], False)
    assert "already connected" in run("connect", "gemini").out


@pytest.mark.parametrize(
    ("options", "typed", "outcome"),
    [
        ("", "n\n", (1, False, False)),
        ("", "y\nn\n", (0, True, False)),
        ("", "y\n\n", (0, True, True)),
        ("--yes", "", (0, True, True)),
        ("--yes --no-enable", "", (0, True, False)),
        ("--enable", "y\n", (0, True, True)),
        ("--enable", None, (0, True, True)),
        ("--enable --undo", None, (2, False, False)),
    ],
)
def test_a_terminal_is_asked_what_the_options_leave_open(home, run, options, typed, outcome):
    result = run("connect", "qwen", *options.split(), typed=typed)
    assert (result.status, bool(home.files()), is_on(home)) == outcome


def test_json_tells_the_changes_and_the_state_that_follows(home, ask):
    made = ask("connect", "claude", "--yes")
    assert (made["state"], made["enabled"]) == ("connected", True)
    assert [change["action"] for change in made["changes"]] == ["create", "create"]
    assert ask("connect", "claude", "--undo", "--dry-run")["state"] == "connected"
    undone = ask("connect", "claude", "--undo")
    assert (undone["state"], undone["enabled"], home.files()) == ("not_connected", True, {})


def test_a_broken_config_is_refused_and_leaves_the_switch_off(home, run):
    write(home.path / ".qwen/settings.json", "{")
    assert run("connect", "qwen", "--yes", "--json").refusal == "unusable_config"
    assert not is_on(home)
