import json
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from recollate.connect.connections import connect
from recollate.connect.login import Login, keep_login
from recollate.connect.registry import CONNECTORS
from recollate.curate.preferences import set_preference
from recollate.doctor import console as console_check
from recollate.doctor import watcher
from recollate.store.tables import Intent
from recollate.store.wiping.wipe import request_wipe
from recollate.team.founding import found_team
from tests.agent import switch_on
from tests.console import Console
from tests.home import Home, read, write
from tests.member import Member

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify, systemd and modes")


@pytest.fixture
def folder(home):
    return home.indexed("deploy", "style")


@pytest.fixture
def database(home, folder):
    path = home.workspace.folder / "recollate.db"
    home.close()
    return path


@pytest.fixture
def found(run):
    """One check's faults or warnings, each followed by its mend."""

    def found(check, level="fault"):
        result = run("doctor", "--json")
        findings = result.json["findings"]
        assert result.status == any(each["level"] == "fault" for each in findings)
        wanted = [each for each in findings if (each["check"], each["level"]) == (check, level)]
        assert level == "ok" or all(each["mend"] for each in wanted)
        return "\n".join(f"{each['message']} {each['mend']}" for each in wanted)

    return found


def execute(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_sound_install_has_no_fault_and_is_left_exactly_as_it_was(home, folder, database, run):
    write(folder / "new.md", "Not yet recorded.\n")
    before = contents(home.data.parent)
    result = run("doctor")
    assert (result.status, result.out.splitlines()[-1]) == (0, "No faults.")
    assert "Files in them: 4." in result.out
    assert contents(home.data.parent) == before


def test_before_the_first_run_nothing_is_made(home, found):
    assert "There is no database" in found("database", "warning")
    assert not home.data.exists()


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_database_is_named_and_the_other_checks_go_on(database, found, start):
    data = database.read_bytes()
    database.write_bytes(damaged := data[:start] + b"\xff" * (len(data) - start))
    assert "is damaged" in found("database")
    assert "not running" in found("console", "warning")
    assert found("sources") == "" and "needs the database" in found("sources", "warning")
    assert database.read_bytes() == damaged


def test_garbled_rows_and_a_garbled_schema_are_faults_and_no_crash(database, found):
    execute(database, "UPDATE source SET patterns = '{'")
    assert "makes no sense" in found("sources")
    database.write_bytes(database.read_bytes().replace(b"CREATE TABLE", b"CREATE \xff\xffBLE"))
    assert "is damaged" in found("database")


def test_a_newer_format_is_a_fault_and_an_older_one_is_not_upgraded(database, found):
    execute(database, "UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade Recollate" in found("database")
    execute(database, "UPDATE alembic_version SET version_num = '0001'")
    for _ in range(2):
        assert "older format" in found("database", "warning")


def test_a_full_disk_is_a_fault(database, found, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=2**30, free=2**20))
    assert "has 1 MiB free" in found("database")


def test_a_write_or_purge_that_was_cut_off_is_mended_as_it_says(home, folder, found, ask):
    with home.workspace.writing() as session:
        path = str(folder / "half.md")
        session.add(Intent(position=0, path=path, after=b"x", is_link=False, temporary_name=".t"))
        request_wipe(session)
    assert found("database").count("was cut off") == 2
    ask("list")
    assert found("database") == ""


@pytest.mark.parametrize(
    "harm",
    [
        "DELETE FROM search WHERE name = 'deploy'",
        "INSERT INTO search (rowid, name) VALUES (999, 'deploy')",
        "DELETE FROM search_data WHERE id > 10",
    ],
)
def test_a_search_index_that_is_astray_is_mended_as_it_says(home, database, found, ask, harm):
    execute(database, harm)
    assert "`recollate reindex`" in found("database")
    ask("reindex")
    assert found("database") == ""
    assert home.search("deploy") == ["deploy"]


def test_a_missing_source_is_a_fault(folder, found):
    shutil.rmtree(folder)
    assert f"{folder} is missing" in found("sources")


def test_what_cannot_be_read_in_a_source_is_named(home, folder, found):
    write(folder / "big.md", b"a" * (4 * 2**20 + 1))
    write(folder.joinpath(*"d" * 33) / "deep.md", "Deep.\n")
    home.catch_up()
    write(home.path / ".claude.json", "{")
    assert "big.md: It is larger than 4 MiB" in found("sources", "warning")
    assert "32 folders deep" in found("sources")
    assert ".claude.json" in found("sources")


def test_a_team_needs_an_owner_and_its_roots(home, found, ask, monkeypatch):
    monkeypatch.setenv("RECOLLATE_ROOTS", str(home.path / "checkouts"))
    found_team(home.workspace)
    assert "checkouts is no folder" in found("sources")
    assert "`recollate user add NAME`" in found("rights")
    ask("user", "add", "Ada")
    assert found("rights") == ""


@on_linux
def test_folders_that_are_open_to_others_are_named(folder, database, found):
    for each in (database.parent, database.parent.parent, folder):
        each.chmod(0o777)
    assert "chmod 700" in found("rights")
    assert f"chmod o-w {folder}" in found("rights", "warning")


def test_files_of_another_owner_are_named(folder, database, found, monkeypatch):
    barred = (str(database), str(folder / "style.md"))  # root, as in CI, can write any file
    monkeypatch.setattr(os, "access", lambda path, _mode: str(path) not in barred)
    assert f"You cannot write {database}" in found("rights")
    assert "style.md" in found("rights", "warning")


def test_a_data_folder_that_is_a_file_is_a_fault(home, found):
    write(home.data, "")
    assert "You cannot keep files" in found("rights")


@on_linux
def test_file_events_that_other_programs_have_used_up_are_a_fault(
    folder, found, tmp_path, monkeypatch
):
    write(tmp_path / "sys/fs/inotify/max_user_watches", "100\n")
    write(tmp_path / "sys/fs/inotify/max_user_instances", "1\n")
    monkeypatch.setattr(watcher, "PROC", tmp_path)
    assert found("watcher") == ""
    write(tmp_path / "7/fdinfo/3", "pos:\t0\n" + "inotify wd:1 ino:2\n" * 99)
    (tmp_path / "7/fd").mkdir()
    (tmp_path / "7/fd/3").symlink_to("anon_inode:inotify")
    assert "99 of 100 in use" in found("watcher")
    assert "sysctl fs.inotify.max_user_instances=4" in found("watcher")


@pytest.mark.parametrize("kind", [connector.kind for connector in CONNECTORS])
def test_an_agent_whose_program_has_gone_is_a_fault(home, found, ask, kind, monkeypatch):
    switch_on(home)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/old env/python")
        connect(home.workspace, kind)
    assert "run /old env/python, which is no program" in found("connections")
    ask("connect", kind)
    assert found("connections") == ""


def test_a_hook_whose_program_has_gone_is_a_fault_too(home, found):
    switch_on(home)
    connect(home.workspace, "claude")
    hooks = home.path / ".claude/settings.json"
    write(hooks, read(hooks).replace(json.dumps(os.path.dirname(sys.executable))[1:-1], "/gone"))
    assert f"{hooks} has Claude Code run /gone/python" in found("connections")


def test_a_broken_config_and_agents_that_are_switched_off_are_faults(home, found):
    connect(home.workspace, "claude")
    write(home.path / ".codex/config.toml", "[mcp_servers")
    assert "config.toml" in found("connections")
    assert "`recollate settings set agents.enabled true`" in found("connections")


def test_an_agent_that_uses_another_data_folder_or_a_removed_workspace_is_named(
    home, found, ask, monkeypatch
):
    ask("workspace", "add", "work")
    ask("connect", "codex", "--workspace", "work")
    ask("connect", "gemini", "--enable")
    assert found("connections") == ""
    ask("workspace", "remove", "work")
    assert "“work”, which is gone" in found("connections")
    monkeypatch.setenv("RECOLLATE_HOME", str(home.path / "other"))
    assert f"another data folder, {home.data}" in found("connections", "warning")


def test_a_laptop_needs_its_server_and_a_token_that_is_taken(home, found, ask, tmp_path):
    with closing(Home(tmp_path)) as team, Console(team) as server:
        token = Member(team, "Ada").token()
        ask("connect", "claude", "--server", server.url, "--token-stdin", piped=token.encode())
        assert f"reaches {server.url}, as Ada" in found("connections", "ok")
        set_preference(team.workspace, "agents.enabled", "false")
        assert "switched off" in found("connections")
        keep_login(home.data, "claude", Login(server.url, "revoked"))
        assert "does not take this token" in found("connections")
        server.stop()
        assert "cannot be reached" in found("connections")
        keep_login(home.data, "claude", None)
        assert "has no token" in found("connections")


@on_linux
def test_a_console_that_hangs_or_a_service_that_is_down_is_a_fault(
    home, console, found, monkeypatch
):
    monkeypatch.setenv("RECOLLATE_URL", "https://localhost:1/behind-a-proxy")
    assert console.url
    assert "answers at http://127.0.0.1:" in found("console", "ok")
    monkeypatch.setattr(console_check, "PATIENCE_SECONDS", 0.1)
    console.process.send_signal(signal.SIGSTOP)
    try:
        assert "does not answer" in found("console")
    finally:
        console.process.send_signal(signal.SIGCONT)
    console.stop()
    write(home.path / ".config/systemd/user/recollate.service", "")
    assert "journalctl" in found("console")
