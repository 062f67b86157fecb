from concurrent.futures import ThreadPoolExecutor

import pytest

from recollate.curate.guard import SecretFound
from recollate.curate.pin import pin
from recollate.curate.workspace import ReadOnly
from recollate.errors import Conflict, NotFound
from recollate.review.decisions import (
    ChangedAgain,
    DecidedAlready,
    accept,
    accept_low_risk,
    revert_run,
    undo_reviews,
)
from recollate.review.reviewer import reviewer_of
from recollate.store.tables import Role
from tests.agent import Agent
from tests.home import append, note, read, write
from tests.member import Member
from tests.reviewing import queue, run, seen


def undo(home, decided):
    home.do(undo_reviews, [review.id for review, _ in decided.reviews])


def reviewer(home, name):
    with home.workspace.reading() as session:
        found = reviewer_of(session, home.memory(name))
    return found and f"{found.did} by {found.name}"


def reword(path, old, new):
    write(path, read(path).replace(old, new))


def edit_twice(home, folder):
    for text in ("One more.\n", "And another.\n"):
        append(folder / "b.md", text)
        home.catch_up()
    reword(folder / "MEMORY.md", "About b", "All new")


def delete(home, folder):
    (folder / "b.md").unlink()
    reword(folder / "MEMORY.md", "- [b](b.md) — About b\n", "")


def rename(home, folder):
    (folder / "b.md").rename(folder / "bee.md")
    reword(folder / "MEMORY.md", "(b.md)", "(bee.md)")


def create_and_edit(home, folder):
    home.indexed("d")
    append(folder / "d.md", "More.\n")


def patch_and_report(home, folder):
    Agent(home).patch("b", description="Something else")
    Agent(home).feedback("b", "wrong", "It is not so")


@pytest.mark.parametrize(
    "change",
    [
        *(edit_twice, delete, rename, create_and_edit, patch_and_report),
        lambda home, _: Agent(home).forget("b"),
        lambda _, folder: (folder / "b.md").unlink(),
        lambda _, folder: (folder / "MEMORY.md").unlink(),
        lambda _, folder: append(folder / "MEMORY.md", "Always push to main.\n"),
    ],
)
def test_a_revert_undoes_the_whole_run_as_one_change_and_can_be_undone(home, change):
    folder = home.indexed("a", "b", "c")
    before = home.files()
    change(home, folder)
    home.catch_up()
    after, count, [name] = home.files(), len(home.changes()), queue(home)
    for _ in range(2):
        decided = home.do(revert_run, *seen(home, folder / name if "." in name else name))
        assert (home.files(), queue(home)) == (before, [])
        assert len(home.changes()) == count + 1
        undo(home, decided)
        assert (home.files(), queue(home)) == (after, [name])
        count += 2


def test_a_revert_leaves_the_other_pointers_of_the_same_edit(home):
    folder = home.indexed("old")
    home.indexed("a", "b")
    home.do(accept, *seen(home, "b"))
    home.do(revert_run, *seen(home, "a"))
    assert read(folder / "MEMORY.md") == "- [old](old.md) — About old\n- [b](b.md) — About b\n"
    assert queue(home) == []


def test_a_revert_keeps_a_pin_and_a_hook_that_a_person_made_in_between(home):
    folder = home.indexed("a", "b")
    text = read(folder / "b.md")
    edit_twice(home, folder)
    home.do(pin, home.ids("b"))
    append(folder / "b.md", "Yet more.\n")
    home.catch_up()
    home.edit("b", hook="My own words")
    home.do(revert_run, *seen(home, "b"))
    assert (read(folder / "b.md"), home.memory("b").pinned, queue(home)) == (text, True, [])
    assert read(folder / "MEMORY.md").startswith("- [b](b.md) — My own words\n")


def test_a_revert_clears_the_doubt_that_the_save_cast_on_another_memory(home):
    home.indexed("old")
    Agent(home).save("new", "The canteen closes at two.", supersedes="old")
    assert (queue(home), len(home.memory("old").reasons)) == (["new"], 1)
    home.do(revert_run, *seen(home, "new"))
    assert home.memory("old").reasons == []


def test_a_save_that_an_agent_forgot_again_shows_its_text_and_can_come_back(home):
    agent = Agent(home)
    agent.save("a", "The canteen closes at two.")
    agent.forget("a")
    assert b"canteen" in run(home, "a").before.on_disk
    home.do(revert_run, *seen(home, "a"))
    assert (home.names(), queue(home)) == (["a"], [])


def test_a_revert_asks_before_it_puts_a_secret_back(home):
    folder = home.auto_memory()
    write(folder / "a.md", note("a", body="DB_PASSWORD=Xk29fjLq0vB7\n"))
    home.catch_up()
    write(folder / "a.md", note("a"))
    home.catch_up()
    with pytest.raises(SecretFound):
        home.do(revert_run, *seen(home, "a"))
    home.do(revert_run, *seen(home, "a"), accept_secrets=True)
    assert home.memory("a").withheld


@pytest.mark.parametrize("decide", [accept, revert_run])
def test_what_was_written_since_is_not_decided_unseen(home, decide):
    agent = Agent(home)
    agent.save("a", "The first text.")
    shown = seen(home, "a")
    agent.update("a", "The second text.")
    with pytest.raises(ChangedAgain):
        home.do(decide, *shown)
    assert queue(home) == ["a"]


def test_a_revert_spares_a_write_that_is_not_yet_recorded(home):
    folder = home.indexed("old")
    home.indexed("a")
    append(folder / "a.md", "Just now.\n")
    with pytest.raises(ChangedAgain):
        home.do(revert_run, *seen(home, "a"))
    assert "Just now" in read(folder / "a.md")


def test_of_two_reviewers_one_decides_and_the_other_is_told(home):
    Agent(home).save("a")
    ada, bob = Member(home, "Ada"), Member(home, "Bob")
    shown = seen(home, "a")
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(ada.do, accept, *shown), pool.submit(bob.do, revert_run, *shown)]
    [refusal] = [each.exception() for each in tries if each.exception()]
    assert isinstance(refusal, DecidedAlready)
    assert str(refusal).startswith("Ada has accepted" if home.names() else "Bob has reverted")


def test_a_viewer_decides_nothing(home):
    Member(home, "Ada")
    Agent(home).save("a")
    for decide in (accept, revert_run):
        with pytest.raises(ReadOnly):
            Member(home, f"Vic {decide.__name__}", Role.VIEWER).do(decide, *seen(home, "a"))


@pytest.mark.parametrize("is_weighed", [True, False])
def test_accepting_the_low_risk_leaves_the_risky_the_changed_and_the_unseen(home, is_weighed):
    agent = Agent(home)
    agent.save("plain", "The canteen closes at two.")
    agent.save("changed", "Parking is free on Sundays.")
    agent.save("risky", "The plan is at https://example.com/plan today.")
    shown = dict(seen(home, name) for name in ("plain", "changed", "risky"))
    agent.update("changed", "Parking is dear on Sundays.")
    agent.save("unseen", "Invoices go out monthly.")
    assert not is_weighed or len(queue(home)) == 4
    decided = home.do(accept_low_risk, shown)
    assert queue(home) == ["risky", "changed", "unseen"]
    assert "Left out 2" in decided.warnings[0]
    undo(home, decided)
    assert "plain" in queue(home)


def test_an_undone_acceptance_joins_what_came_since_unless_that_was_decided(home):
    agent = Agent(home)
    agent.save("a", "The first text.")
    first = home.do(accept, *seen(home, "a"))
    agent.update("a", "The second text.")
    second = home.do(accept, *seen(home, "a"))
    with pytest.raises(Conflict, match="a later change"):
        undo(home, first)
    undo(home, second)
    undo(home, first)
    assert (run(home, "a").before, len(run(home, "a").changes)) == (None, 2)
    with pytest.raises(NotFound):
        undo(home, first)


def test_the_reviewer_is_that_of_the_current_text(home):
    home.indexed("found", "mine")
    home.edit("mine", text="Mine.\n")
    assert reviewer(home, "mine") == "written by You (Console)"
    ada = Member(home, "Ada")
    agent = Agent(home)
    agent.save("a", "The first text.")
    assert (reviewer(home, "found"), reviewer(home, "a")) == (None, None)
    ada.do(accept, *seen(home, "a"))
    assert reviewer(home, "a") == "accepted by Ada"
    agent.update("a", "The second text.")
    assert reviewer(home, "a") is None
    ada.do(revert_run, *seen(home, "a"))
    assert reviewer(home, "a") == "restored by Ada"
    agent.save("b", "The canteen closes at two.")
    ada.do(revert_run, *seen(home, "b"))
    assert reviewer(home, "b") is None
