import codecs
import json
import os
import stat
from pathlib import Path

import pytest

from recollate.agents.agent import Machine
from recollate.connect import launch
from recollate.connect.connections import State, connect, connection, connections, disconnect
from recollate.connect.plan import UnusableConfig
from recollate.curate.workspace import ReadOnly
from recollate.errors import Unavailable
from recollate.files import atomic
from tests.home import TOKEN, read, write

FILES = {
    "claude": [".claude.json", ".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "qwen": [".qwen/settings.json"],
    "opencode": [".config/opencode/opencode.jsonc", ".config/opencode/plugins/recollate.js"],
    "copilot": [".copilot/mcp-config.json", ".copilot/hooks/recollate.json"],
}
THEIRS = {"type": "command", "command": "echo theirs"}
SAMPLES = {
    "commented": f'// mine\n{{\n\t"hooks": {{ }},\n\t"key": "{TOKEN}", // é\n}}'.encode(),
    "windows": codecs.BOM_UTF8 + f'{{\r\n  "key": "{TOKEN}"\r\n}}\r\n'.encode(),
    "one line": json.dumps({"mcpServers": {"a": {"env": {"K": TOKEN}}}, "mcp": {}}).encode(),
    "not utf-8": b'{"name": "Ren\xe9"}',
    "utf-16": '{"a": 1}'.encode("utf-16"),
    "empty": b"",
    "only a comment": b"// nothing yet",
}
each_agent = pytest.mark.parametrize("kind", FILES)


def state(home, kind):
    return connection(home.workspace, kind).state


def edit(path, change):
    config = json.loads(read(path))
    change(config)
    write(path, json.dumps(config, indent=2))


@each_agent
def test_connecting_twice_changes_nothing_and_undoing_leaves_no_trace(home, kind):
    assert state(home, kind) == State.NOT_CONNECTED
    changes = connect(home.workspace, kind)
    assert [Path(change.path) for change in changes] == [home.path / f for f in FILES[kind]]
    assert (state(home, kind), connect(home.workspace, kind)) == (State.CONNECTED, [])
    assert {change.action for change in disconnect(home.workspace, kind)} == {"delete"}
    assert (list(home.path.iterdir()), disconnect(home.workspace, kind)) == ([], [])


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("kind", ["claude", "gemini", "opencode"])
def test_undo_gives_the_original_bytes_back_and_no_token_is_shown(home, kind, sample):
    for name in FILES[kind]:
        if "json" in name:
            write(home.path / name, SAMPLES[sample])
    before = home.files()
    assert TOKEN not in repr(connect(home.workspace, kind))
    assert state(home, kind) == State.CONNECTED
    disconnect(home.workspace, kind)
    assert home.files() == before


def test_a_config_enters_neither_the_history_nor_the_database(home):
    write(home.path / ".claude.json", SAMPLES["windows"])
    connect(home.workspace, "claude")
    assert home.changes() == []
    home.close()
    stored = b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    assert stored and TOKEN.encode() not in stored


@each_agent
def test_entries_of_another_install_are_outdated_and_are_updated_in_place(home, kind, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(launch, "interpreter", lambda: "/old place/python")
        connect(home.workspace, kind)
    assert state(home, kind) == State.OUTDATED
    connect(home.workspace, kind)
    updated = home.files()
    disconnect(home.workspace, kind)
    assert home.files() == {}
    connect(home.workspace, kind)
    assert home.files() == updated


def test_undo_keeps_what_others_added_later(home):
    connect(home.workspace, "qwen")

    def add_theirs(config):
        config["hooks"]["SessionStart"][0]["hooks"].append(THEIRS)
        config["mcpServers"]["theirs"] = {"command": "x"}

    edit(path := home.path / ".qwen/settings.json", add_theirs)
    assert state(home, "qwen") == State.CONNECTED
    disconnect(home.workspace, "qwen")
    assert json.loads(read(path)) == {
        "mcpServers": {"theirs": {"command": "x"}},
        "hooks": {"SessionStart": [{"hooks": [THEIRS]}]},
    }


def test_an_entry_made_by_hand_keeps_the_users_choices(home):
    entry = {"command": "recollate", "args": ["mcp"], "tools": ["memory_read"], "env": {"A": "1"}}
    path = write(home.path / FILES["copilot"][0], json.dumps({"mcpServers": {"recollate": entry}}))
    connect(home.workspace, "copilot")
    updated = json.loads(read(path))["mcpServers"]["recollate"]
    assert os.path.isabs(updated["command"])
    assert (updated["tools"], updated["env"]["A"]) == (["memory_read"], "1")


@each_agent
def test_no_approval_is_granted(home, kind):
    connect(home.workspace, kind)
    written = b"".join(home.files().values()).lower()
    assert [w for w in (b"trust", b"allow", b"approv", b"permission") if w in written] == []


@pytest.mark.parametrize(
    ("kind", "name", "content", "message"),
    [
        ("claude", ".claude/settings.json", '{\n"a": 1\n"b": 2}', ", line 3: a comma"),
        ("claude", ".claude/settings.json", '{"hooks": {\n"PreCompact": {}}}', ", line 2: “PreC"),
        ("claude", ".claude.json", '{"mcpServers": {"recollate": {"url": "x"}}}', ", line 1: a se"),
        ("codex", ".codex/config.toml", "\n[open", ", line 2: expected"),
        ("gemini", ".gemini/settings.json", "{}\0\0\0", ": It holds NUL bytes"),
        ("opencode", FILES["opencode"][1], "// someone's own", ", line 1: Recollate needs"),
    ],
)
def test_an_unusable_config_is_named_and_no_file_changes(home, kind, name, content, message):
    path = write(home.path / name, content)
    with pytest.raises(UnusableConfig) as refusal:
        connect(home.workspace, kind)
    assert str(refusal.value).startswith(f"{path}{message}")
    assert home.files() == {name: content.encode()}
    unreadable = [each for each in connections(home.workspace) if each.state == State.UNREADABLE]
    assert [(each.kind, each.problem) for each in unreadable] == [(kind, str(refusal.value))]


@pytest.mark.skipif(os.name == "nt", reason="needs modes and symlinks")
def test_a_symlink_and_a_mode_are_kept_and_a_new_file_is_private(home):
    target = write(home.path / "dotfiles/claude.json", "{}")
    target.chmod(0o640)
    (link := home.path / ".claude.json").symlink_to(target)
    connect(home.workspace, "claude")
    assert link.is_symlink() and "recollate" in read(target)
    modes = [stat.S_IMODE((home.path / name).stat().st_mode) for name in FILES["claude"]]
    assert modes == [0o640, 0o600]
    disconnect(home.workspace, "claude")
    assert link.is_symlink() and read(target) == "{}"


def test_a_rival_write_is_kept_and_the_plan_made_anew(home, monkeypatch):
    path, apply = write(home.path / ".claude/settings.json", "{}"), atomic.apply

    def rival_first(planned):
        if planned.before == b"{}":
            write(path, '{"model": "theirs"}')
        apply(planned)

    monkeypatch.setattr(atomic, "apply", rival_first)
    connect(home.workspace, "claude")
    assert state(home, "claude") == State.CONNECTED
    disconnect(home.workspace, "claude")
    assert home.files() == {".claude/settings.json": b'{"model": "theirs"}'}


def test_when_the_second_file_cannot_be_written_the_first_is_as_it_was(home):
    write(home.path / ".claude.json", "{}")
    write(home.path / ".claude", "a file where the folder should be")
    before = home.files()
    with pytest.raises(Unavailable, match="cannot be written: not a directory"):
        connect(home.workspace, "claude")
    assert home.files() == before


@pytest.mark.parametrize(
    ("kind", "variable", "first"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("qwen", "QWEN_HOME", "settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.jsonc"),
        ("copilot", "COPILOT_HOME", "mcp-config.json"),
    ],
)
def test_an_agents_variable_moves_its_files(home, tmp_path, kind, variable, first):
    home.workspace.own_machine = Machine(str(home.path), {variable: str(tmp_path)})
    assert Path(connect(home.workspace, kind)[0].path) == tmp_path / first
    assert home.files() == {}


def test_an_agent_seems_installed_by_a_folder_that_we_did_not_make(home):
    (home.path / ".codex").mkdir()
    connect(home.workspace, "qwen")
    assert [each.kind for each in connections(home.workspace) if each.is_installed] == ["codex"]


def test_a_read_only_console_connects_nothing(home):
    home.workspace.read_only = True
    with pytest.raises(ReadOnly):
        connect(home.workspace, "claude")
    assert home.files() == {}


def test_a_large_config_is_connected_and_leaves_no_token_in_the_open_database(home):
    original = json.dumps({"key": TOKEN, "history": "x" * 5_000_000})
    path = write(home.path / ".claude.json", original)
    connect(home.workspace, "claude")
    assert "recollate" in json.loads(read(path))["mcpServers"]
    stored = b"".join(each.read_bytes() for each in home.workspace.folder.glob("recollate.db*"))
    assert TOKEN.encode() not in stored
    disconnect(home.workspace, "claude")
    assert read(path) == original
