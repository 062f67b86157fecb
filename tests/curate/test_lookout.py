import os
import sys
import time

import pytest

from recollate.curate.catching_up import discovery, lookout, sentry
from recollate.curate.preferences import AGENTS_ENABLED
from recollate.curate.workspace import Workspace
from recollate.recall.caller import Reception, SwitchedOff
from recollate.store.settings import put_setting
from tests.agent import Agent
from tests.home import append, note, wait_until, write
from tests.statements import statements_made


def switch(workspace, is_on):
    with workspace.writing() as session:
        put_setting(session, AGENTS_ENABLED, is_on)


def arrive(home):
    return Reception(home.workspace).in_folder("codex", None, str(home.path / "code/shop"))


@pytest.fixture(params=[1, 200], ids=["with the bell", "without"])
def call(home, monkeypatch, request):
    """An agent's next call, once it has made enough for nothing to be looked up again."""
    for module in (lookout, sentry):
        monkeypatch.setattr(module, "MANY_FILES", request.param)
    folder = home.remember("a", "b")
    write(folder / "deep" / "c.md", note("c"))
    (folder / "d.md").symlink_to(write(home.path / "dotfiles" / "d.md", note("d")))
    (folder / "e.md").symlink_to(home.path / "dotfiles" / "e.md")
    write(home.project() / "CLAUDE.md", "See @more.md\n")
    switch(home.workspace, True)
    reception = Reception(home.workspace)

    def call():
        reception.in_folder("codex", None, str(home.path / "code/shop"))
        reception.local_view()

    call.folder = folder
    time.sleep(0.06)  # until then, signatures prove nothing
    for _ in range(4):
        call()
    return call


def test_a_call_makes_no_query_while_nothing_changes(home, call):
    with statements_made() as queries:
        call()
    assert queries == []


@pytest.mark.parametrize(
    "path",
    [
        *("a.md", "new.md", "deep/c.md", "deep/er/new.md"),
        *("~/dotfiles/d.md", "~/dotfiles/e.md"),
        *("~/code/shop/CLAUDE.md", "~/code/shop/more.md", "~/code/shop/.claude/rules/new.md"),
    ],
)
def test_the_very_next_call_sees_a_write(home, call, path):
    path = home.path / path[2:] if path.startswith("~") else call.folder / path
    path.parent.mkdir(parents=True, exist_ok=True)
    append(path, "Zebra\n")
    call()
    assert len(home.search("zebra")) == 1


def test_a_write_through_a_hard_link_and_a_deletion_are_seen(home, call):
    os.link(call.folder / "a.md", twin := home.path / "twin.md")
    (call.folder / "b.md").unlink()
    for _ in range(3):
        call()
        time.sleep(0.06)
    append(twin, "Zebra\n")
    call()
    assert (home.search("zebra"), home.memory("b").status) == (["a"], "missing")


def test_a_switch_from_elsewhere_holds_at_once(home, call):
    other = Workspace(home.data)
    switch(other, False)
    other.close()
    with pytest.raises(SwitchedOff):
        call()


def test_a_source_that_is_added_meanwhile_is_caught_up(home, call):
    folder = write(home.project() / "memory-bank" / "n.md", "Gnu\n").parent
    home.catch_up()
    append(folder / "n.md", "Zebra\n")
    call()
    assert home.search("zebra") == ["n"]


def test_our_own_write_costs_the_next_call_no_commit(home, call):
    home.edit("a", text="Zebra\n")
    mark = home.workspace.commit_mark()
    call()
    assert home.workspace.commit_mark() == mark


def test_a_start_looks_at_no_other_project(home, monkeypatch):
    for name in ("blog", "shop", "shop/inner"):
        home.indexed("a", project=name)
    switch(home.workspace, True)
    monkeypatch.setattr(discovery, "look_around", None)
    assert arrive(home).project.name == "shop"


@pytest.mark.parametrize(
    "place",
    ["code/shop/docs/project_notes", ".claude/agent-memory/reviewer", "code/shop/.claude/memory"],
)
def test_a_start_notices_a_new_folder(home, place):
    home.indexed("a")
    switch(home.workspace, True)
    write(home.path / place / "n.md", note("n", body="Zebra\n"))
    arrive(home)
    assert home.search("zebra") == ["n"]


def test_a_start_notices_a_new_project(home):
    home.indexed("a", project="blog")
    switch(home.workspace, True)
    home.remember("zebra")
    assert (arrive(home).project.name, home.search("zebra")) == ("shop", ["zebra"])


def test_a_caller_is_at_hand_only_while_nothing_has_to_be_recorded_or_mended(home):
    folder = home.indexed("a")
    switch(home.workspace, True)
    reception, client = Reception(home.workspace), ("codex", None, str(home.path / "code/shop"))
    assert reception.at_hand(*client) is None
    wait_until(lambda: reception.in_folder(*client) == reception.at_hand(*client))
    write(folder / "b.md", note("b"))
    assert reception.at_hand(*client) is None and home.names() == ["a"]
    wait_until(lambda: reception.in_folder(*client) == reception.at_hand(*client))
    home.workspace.file.path.unlink()
    assert reception.at_hand(*client) is None and not home.workspace.file.path.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the bell.")
def test_a_save_brings_no_look_at_each_file_of_another_folder(home, monkeypatch):
    for module in (lookout, sentry):
        monkeypatch.setattr(module, "MANY_FILES", 1)
    write(home.remember("a", "b") / "deep" / "c.md", note("c"))
    time.sleep(0.06)  # until then, signatures prove nothing
    agent, looked_at, holds = Agent(home), [], lookout._holds
    monkeypatch.setattr(lookout, "_holds", lambda *at: looked_at.append(at[0]) or holds(*at))
    for name in ("heron", "stork", "crane", "egret"):
        agent.save(name)
        looked_at.clear()
        agent.search(name)
    assert looked_at and not any(path.endswith("c.md") for path in looked_at)
