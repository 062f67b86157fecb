import random
import time
from pathlib import Path

import pytest

from recollate.curate.move import move
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.errors import Conflict, Invalid, NotFound
from recollate.review.decisions import revert_run
from recollate.review.sweep import preview_sweep, revert_agent
from recollate.review.sweep_span import Span, parse_end, parse_start
from tests.agent import Agent
from tests.home import append, note, read, write
from tests.reviewing import seen

LINES = "The cache lives on disk.\n\nBuilds run at night.\n\nLogs are kept a week.\n"
CODEX = "codex-mcp-client"
OUTSIDE = Span("Outside edit (Claude Code)", 0)


@pytest.fixture
def agent(home):
    home.indexed("a", "b", "c")
    agent = Agent(home)
    agent.save("ops", LINES)
    return agent


def from_now():
    return Span(CODEX, time.time())


def text(home, name):
    return read(Path(home.memory(name).path))


def stored(home):
    """Agents' folders and the shared store."""
    shared = (home.workspace.folder / "memory").rglob("*.md")
    return home.files() | {path: path.read_bytes() for path in shared}


def test_all_in_the_span_goes_back_as_one_change_that_can_be_reverted(home, agent):
    before, span = stored(home), from_now()
    agent.save("new")
    agent.patch("ops", ("on disk", "in Redis"))
    agent.patch("ops", ("in Redis", "nowhere"))
    agent.patch("a", description="Reworded")
    agent.feedback("c", "wrong", "No.")
    agent.forget("b")
    after, count = stored(home), len(home.changes())

    preview = preview_sweep(home.workspace, span)
    assert {each.memory.name: each.action for each in preview.undoings} == {
        "new": "remove",
        "b": "bring back",
    } | dict.fromkeys(("a", "c", "ops", "MEMORY.md"), "change")
    assert stored(home) == after

    done = home.do(revert_agent, span)
    assert (stored(home), len(home.changes())) == (before, count + 1)
    assert home.memory("c").reasons == []
    again = preview_sweep(home.workspace, span)
    assert again.undoings == again.left == []
    home.do(revert, done.outcome.change_id)
    assert stored(home) == after


def test_later_work_survives_or_its_file_is_named_and_left(home, agent):
    span = from_now()
    agent.patch("ops", ("on disk", "in Redis"))
    agent.save("built-on"), agent.save("pinned")
    Agent(home, "claude-code").patch("ops", ("a week", "a month"))
    agent.patch("ops", ("at night", "hourly"))
    home.edit("built-on", text="A person's words.\n")
    home.do(pin, home.ids("pinned"))
    done = home.do(revert_agent, span)
    assert text(home, "ops").endswith(LINES.replace("a week", "a month"))
    assert [(each.memory.name, each.keeps_later_work) for each in done.undoings] == [("ops", True)]
    assert {each.memory.name: each.why for each in done.left} == {
        "built-on": "Later work builds on it.",
        "pinned": "A person has pinned it since.",
    }


def test_what_came_after_the_span_or_the_preview_stays(home, agent):
    span = from_now()
    agent.save("one")
    ended = Span(CODEX, span.since, time.time())
    agent.save("two")
    assert [each.memory.name for each in preview_sweep(home.workspace, ended).undoings] == ["one"]
    seen = preview_sweep(home.workspace, span).previewed_at
    agent.save("three")
    home.do(revert_agent, span, seen)
    assert sorted(home.names()) == ["a", "b", "c", "ops", "three"]


def test_what_was_reverted_already_is_not_in_the_way(home, agent):
    span = from_now()
    agent.patch("ops", ("on disk", "in Redis"))
    later = from_now()
    agent.patch("ops", ("in Redis", "in Valkey"))
    home.do(revert_agent, later)
    home.do(revert_agent, span)
    assert text(home, "ops").endswith(LINES)
    with pytest.raises(Conflict, match="is left to revert"):
        home.do(revert_agent, span)


def test_an_outside_agents_pointers_follow_their_memories(home, agent):
    folder, span = home.auto_memory(), OUTSIDE
    index, before = folder / "MEMORY.md", read(folder / "MEMORY.md")
    for name in ("junk", "kept"):
        write(folder / f"{name}.md", note(name, body=f"About {name}.\n"))
        home.catch_up()
        append(index, f"- [{name}]({name}.md) — Its hook\n")
        home.catch_up()
    home.edit("kept", text="A person's words.\n")
    home.do(revert_agent, span)
    assert read(index) == before + "- [kept](kept.md) — Its hook\n"
    assert not (folder / "junk.md").exists()


def test_no_secret_comes_back(home):
    write(path := home.auto_memory() / "db.md", "DB_PASSWORD=Xk29fjq0PzLm4\n")
    home.catch_up()
    write(path, "The password is in the vault.\n")
    home.catch_up()
    [left] = preview_sweep(home.workspace, OUTSIDE).left
    assert (left.memory.name, left.why) == ("db", "That would put a secret back on disk.")


def test_a_file_that_lies_where_a_forgotten_one_lay_stays(home, agent):
    span = from_now()
    agent.forget("b")
    write(home.auto_memory() / "b.md", note("another", body="Somebody else's.\n"))
    before = home.files()
    with pytest.raises(Conflict, match="Another file has its path"):
        home.do(revert_agent, span)
    assert home.files() == before


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_outside_edits_goes_back_to_the_byte(home, seed):
    home.indexed("a", "b", "c")
    chance, folder, before = random.Random(seed), home.auto_memory(), home.files()
    span, index = OUTSIDE, folder / "MEMORY.md"
    for turn in range(10):
        path = chance.choice(sorted(set(folder.glob("*.md")) - {index}) or [folder / "x.md"])
        new, deed = folder / f"n{turn}.md", chance.choice(("new", "edit", "delete", "rename"))
        if deed == "new" or not path.exists():
            write(new, note(new.stem, body=f"Turn {turn}.\n"))
            append(index, f"- [{new.stem}]({new.name}) — New\n")
        elif deed == "edit":
            append(path, f"Turn {turn}.\n")
        elif deed == "rename":
            path.rename(new)
            write(index, read(index).replace(f"({path.name})", f"({new.name})"))
        else:
            path.unlink()
            lines = read(index).splitlines(keepends=True)
            write(index, "".join(line for line in lines if f"({path.name})" not in line))
        home.catch_up()
    assert home.do(revert_agent, span).left == []
    assert home.files() == before


def test_a_span_is_read_in_several_spellings_and_refused_with_the_cause(home, agent):
    assert parse_start("2026-03-01T01:00+01:00") == parse_start(" 2026-03-01 00:00z")
    assert parse_end("2026-03-01") == parse_start("2026-03-02")
    assert parse_start("2H") == pytest.approx(time.time() - 7200, abs=60)
    with home.workspace.reading() as session:
        assert Span.of(session, CODEX.upper(), "1d", None).author == CODEX
        with pytest.raises(NotFound, match=f"There are: {CODEX}"):
            Span.of(session, "nobody", "1d", None)
        with pytest.raises(Invalid, match="ends before"):
            Span.of(session, CODEX, "1d", "2d")
        with pytest.raises(Invalid, match="Write a time"):
            Span.of(session, CODEX, "0001-01-01", None)


def test_a_pointer_that_has_come_back_in_another_place_is_not_doubled(home):
    index = home.indexed(*"abcde") / "MEMORY.md"
    agent = Agent(home)
    agent.forget("a")
    append(index, "- [a](a.md) — About a\n")
    home.catch_up()
    home.do(revert_agent, Span(agent.client, 0))
    assert read(index).count("(a.md)") == 1


@pytest.mark.parametrize("is_sweep", [True, False])
def test_the_hook_goes_back_in_the_index_to_which_a_person_has_moved_it(home, is_sweep):
    home.remember("b", project="blog")
    home.indexed("a")
    agent = Agent(home)
    agent.patch("a", description="The agent's words")
    home.do(move, home.ids("a"), home.scope("blog").id)
    if is_sweep:
        home.do(revert_agent, Span(agent.client, 0))
    else:
        home.do(revert_run, *seen(home, "a"))
    assert read(home.auto_memory("blog") / "MEMORY.md").endswith("(a.md) — About a\n")
