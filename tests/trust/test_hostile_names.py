"""Pipes, loops of links and awkward names where files should be, a clock set back, a busy port."""

import logging
import os
import socket
import sys
import time

import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.errors import Refusal
from recollate.store.tables import Role
from recollate.team.founding import found_team
from recollate.team.invitations import invitation_for, invite
from recollate.team.sign_in import new_link_code, trade_link_code, visitor_for_cookie
from recollate.web import server
from tests.home import append, git, note, read, write
from tests.trust.doors import Commands, Refused, Tools
from tests.trust.hardships import ODD, clock_set_back

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs pipes, and exact names")

odd_files = pytest.mark.parametrize("cause", ODD)


def put(cause, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    ODD[cause](path)
    return path


def words(text):
    return " ".join(text.split())


@odd_files
@pytest.mark.parametrize("name", ["x.md", "b.md", "MEMORY.md", "CLAUDE.md", "imported.md"])
def test_what_is_no_file_is_named_and_left_alone_and_the_rest_works(home, cause, name):
    folder, commands = home.indexed("a", "b"), Commands(home)
    write(home.project() / "CLAUDE.md", "@imported.md\n")
    path = put(cause, (home.project() if name[0] in "Ci" else folder) / name)
    inode, tools = path.lstat().st_ino, Tools(home)
    assert cause in commands.ask("show", path)["problem"]
    assert cause in words(commands.run("doctor"))
    if name not in ("x.md", "b.md"):
        assert cause in str(commands.ask("context", "claude", "--cwd", home.project()))
    with pytest.raises(Refused, match=cause):
        commands.edit(home.memory(path), "Other text.\n")
    if name == "b.md":
        with pytest.raises(Refused, match=cause):
            tools.read("b")
    commands.edit(home.memory("a"), "Zebra\n")
    assert "Zebra" in tools.read("a") and "] a" in tools.ask("memory_index")
    assert (cause in str(commands.new("c", "Gnu\n"))) == (name == "MEMORY.md")
    commands.ask("check")
    commands.ask("export", home.path / "all.zip")
    assert path.lstat().st_ino == inode


@odd_files
@pytest.mark.parametrize(
    "name", [".claude.json", ".claude/settings.json", ".codex/config.toml", ".gemini/projects.json"]
)
def test_settings_that_are_no_file_are_named(home, cause, name):
    home.indexed("a")
    commands, project = Commands(home), home.project()
    put(cause, home.path / name)
    assert "The text of a." in commands.read("a")
    said = commands.run("doctor") + str(commands.ask("context", "claude", "--cwd", project))
    assert cause in words(said)


@odd_files
def test_a_file_that_returns_unreadable_at_first_keeps_its_id_and_its_pin(home, cause):
    path = home.indexed("a") / "a.md"
    pinned, text = home.do(pin, home.ids("a")).memory, read(path)
    for step in (path.unlink, lambda: put(cause, path)):
        step()
        home.catch_up()
    assert cause in home.memory("a").problem
    path.unlink()
    write(path, text)
    home.catch_up()
    now = home.memory("a")
    assert (now.id, now.pinned, now.problem) == (pinned.id, True, None)


def test_a_pipe_among_gits_own_files_holds_nothing_up(home):
    home.remember("a")
    os.mkfifo(home.project() / ".git")
    git(home.project("blog"), "init")
    put("named pipe", home.project("blog") / ".git/config")
    assert "The text of a." in Commands(home).read("a")


@odd_files
@pytest.mark.parametrize("name", ["x.md", "x.zip", "x.db", "x.json", "folder/x.md"])
def test_an_import_of_what_is_no_file_says_so(home, cause, name):
    put(cause, home.path / name)
    write(home.path / "folder/fine.md", note("fine"))
    said = Commands(home).run("import", home.path / name.partition("/")[0], "--json")
    assert cause in said or "not a regular file" in said


def test_loops_of_folders_are_walked_once_or_named(home):
    folder, commands = home.indexed("a"), Commands(home)
    (folder / "again").symlink_to(".")
    assert [each["name"] for each in commands.ask("list")["memories"]] == ["a"]
    away = folder.rename(folder.with_name("away"))
    put("in a circle", folder)
    commands.run("list")
    assert "in a circle" in commands.remarks
    folder.unlink()
    away.rename(folder)
    commands.run("list")
    assert (commands.remarks, home.operations()) == ("", ["found"])


@pytest.mark.parametrize("twins", [("note", "Note"), ("caf\u00e9", "cafe\u0301")])
def test_twin_names_are_two_memories_with_a_pointer_each(home, twins):
    folder, commands = home.indexed(*twins), Commands(home)
    first, second = (folder / f"{name}.md" for name in twins)
    assert "differ only in letter case or Unicode form" in words(commands.run("doctor"))
    commands.edit(home.memory(second), "Zebra\n")
    assert "Zebra" not in read(first)
    home.do(forget, home.ids(first))
    assert [path.name in read(folder / "MEMORY.md") for path in (first, second)] == [False, True]
    commands.act("unforget", home.memory(first))
    commands.ask("export", home.path / "all.zip")
    assert first.exists() and "Zebra" in read(second)


def test_names_that_windows_reserves_are_read_and_named_but_never_made(home):
    folder, commands = home.indexed("aux"), Commands(home)
    commands.edit(home.memory("aux"), "Zebra\n")
    assert "Windows reserves" in words(commands.run("doctor"))
    for name in ("CON", "nul.txt", "com¹"):
        commands.new(name, f"All about {name}.\n")
    made = {path.name for path in folder.iterdir()} - {"aux.md", "MEMORY.md"}
    assert made == {"note-con.md", "note-nul.txt.md", "note-com¹.md"}


def test_a_link_out_of_a_project_with_no_git_is_not_followed(home):
    (home.project() / "CLAUDE.md").symlink_to(write(home.path / "diary.txt", "Zebra\n"))
    (home.path / ".claude").mkdir(exist_ok=True)
    (home.path / ".claude/CLAUDE.md").symlink_to(write(home.path / "dotfiles/own.md", "Gnu\n"))
    for folder in (home.project(), home.path, home.path / ".claude"):
        shown = Commands(home).run("context", "claude", "--cwd", folder, "--json")
        assert "Zebra" not in shown and "Gnu" in shown
        assert ("leads out" in shown) == (folder == home.project())
    assert home.search("zebra") == []


@pytest.mark.parametrize("seconds", [3600, 50 * 365 * 86400])
def test_a_clock_that_is_set_back_loses_nothing_and_prolongs_no_link(home, seconds):
    folder, commands = home.indexed("a", "b"), Commands(home)
    commands.edit(home.memory("a"), "Before.\n")
    commands.ask("checkpoint", "save", "before")
    cookie = trade_link_code(home.workspace, new_link_code(home.workspace))
    link = new_link_code(home.workspace)
    with clock_set_back(seconds):
        assert trade_link_code(home.workspace, link) is None
        assert visitor_for_cookie(home.workspace, cookie)
        assert trade_link_code(home.workspace, new_link_code(home.workspace))
        write(folder / "a.md", read(folder / "a.md").replace("Before", "Behind"))
        os.utime(folder / "a.md", (time.time(),) * 2)
        assert "Behind" in commands.read("a")
        commands.act("forget", home.memory("b"))
        assert home.operations() == ["found", "edit", "edit", "forget"]
        assert "clock was set back" in commands.run("doctor")
        append(folder / "MEMORY.md", "- [gone](gone.md)\n")
        assert "dead-pointer" in str(commands.ask("check"))
        commands.ask("checkpoint", "restore", "before", "--yes")
        assert "Before" in commands.read("a") and (folder / "b.md").exists()


def test_no_invitation_outlasts_the_limit_when_the_clock_is_set_back(home):
    found_team(home.workspace)
    code = invite(home.workspace, home.workspace.owner_id, Role.VIEWER, 1)
    with home.workspace.reading() as session:
        assert invitation_for(session, code)
        with clock_set_back(365 * 86400), pytest.raises(Refusal, match="clock was set back"):
            invitation_for(session, code)


def test_a_busy_port_is_named_and_only_the_usual_one_is_replaced(home, monkeypatch, caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "DEFAULT_PORT", port := taken.getsockname()[1])
        with pytest.raises(Refusal, match=f"port {port}: address already in use. Choose"):
            server.run(home.workspace, "127.0.0.1", port, print)
        with pytest.raises(Refusal, match="already in use"):  # a proxy expects it there
            public = server.PublicUrl.read("https://memory.example")
            server.run(home.workspace, "127.0.0.1", None, print, public=public)
        with caplog.at_level(logging.WARNING), server._listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port and "in use" in caplog.text
