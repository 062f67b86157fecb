import pytest

from recollate.curate.revert import revert
from recollate.curate.status import clear_reason, set_status
from recollate.errors import Invalid
from recollate.standing import Standing
from recollate.store.reasons import status_of
from tests.agent import Agent
from tests.home import append, read, write

INDEX = "# Notes\r\n- [A](a.md): *own* hook\r\n- [b](b.md) — About b\r\n"


@pytest.fixture
def index(home):
    index = write(home.remember("a", "b") / "MEMORY.md", INDEX)
    home.catch_up()
    return index


def give(home, name, status, *more):
    return home.do(set_status, home.ids(name), Standing(status), *more)


@pytest.mark.parametrize("by_revert", [False, True])
@pytest.mark.parametrize(
    ("status", "pointer"),
    [("quiet", "- [A](a.md)\r\n"), ("archived", ""), ("superseded", ""), ("suspect", None)],
)
def test_a_status_shows_in_the_agents_folder_and_ends_without_a_trace(
    home, index, status, pointer, by_revert
):
    original = home.files()
    successor = home.memory("b").id if status == "superseded" else None
    outcome = give(home, "a", status, "" if status == "quiet" else "Why", successor)
    line = INDEX.splitlines(keepends=True)[1]
    assert read(index) == INDEX.replace(line, line if pointer is None else pointer)
    assert index.with_name("a.md").exists() == (pointer != "")
    assert home.names() == ["a", "b"] and home.names(status=Standing(status)) == ["a"]
    if by_revert:
        home.do(revert, outcome.change_id)
    else:
        give(home, "a", "normal")
    assert home.files() == original
    assert (status_of(home.memory("a")), home.memory("a").retirement) == ("normal", None)


def test_a_hook_comes_back_after_a_rename_and_follows_a_new_description(home, index):
    home.do(set_status, ids := home.ids("a", "b"), Standing.QUIET)
    home.edit("a", name="c")
    home.edit("b", description="Changed")
    assert "Changed" not in read(index)
    home.do(set_status, ids, Standing.NORMAL)
    assert "*own* hook\r\n" in read(index) and "— Changed\r\n" in read(index)


def test_a_quiet_memory_that_was_archived_comes_back_with_its_hook(home, index):
    for status in ("quiet", "archived", "normal"):
        give(home, "a", status)
    assert read(index) == INDEX


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda home, _: home.edit("a", text="Mended"),
        lambda _, agent: agent.patch("a", ("text", "mended text")),
        lambda home, _: append(home.auto_memory() / "a.md", "Mended"),
    ],
)
def test_a_rewrite_clears_feedbacks_reasons_and_a_person_clears_any(home, index, rewrite):
    agent = Agent(home)
    agent.feedback("a", "stale", "Old")
    give(home, "a", "suspect", "Ask Kim")
    rewrite(home, agent)
    home.catch_up()
    [reason] = home.memory("a").reasons
    assert reason["note"] == "Ask Kim"
    home.do(clear_reason, home.memory("a").id, reason["id"])
    assert status_of(home.memory("a")) == "normal"


def test_a_successor_must_be_another_memory_that_the_same_agents_can_read(home, index):
    home.indexed("far", project="blog")
    for successor in (None, *home.ids("a", "far", index)):
        with pytest.raises(Invalid):
            give(home, "a", "superseded", "", successor)
