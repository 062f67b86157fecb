import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.curate.revert import revert
from recollate.curate.sources import add_folder, remove_folder
from recollate.review.decisions import accept
from recollate.review.queue import UNWEIGHED, count_where, weigh
from recollate.store.reviews import count_waiting, reviews_of
from recollate.store.settings import generation
from tests.agent import Agent
from tests.home import append, note, read, write
from tests.member import Member
from tests.reviewing import queue, run, seen
from tests.statements import statements_made


def decisions(home, name):
    with home.workspace.reading() as session:
        return [review.decision for review in reviews_of(session, home.memory(name).key)]


def reword(path, old, new):
    write(path, read(path).replace(old, new))


def test_neither_a_first_index_nor_a_persons_change_waits(home):
    home.indexed("a", "b")
    home.edit("a", text="Mine.\n")
    home.do(forget, home.ids("b"))
    assert queue(home) == []


def test_a_run_of_edits_is_one_item_from_the_last_text_that_a_person_saw(home):
    agent = Agent(home)
    agent.save("a", "The first text.")
    home.do(accept, *seen(home, "a"))
    agent.update("a", "The second text.")
    Agent(home, "gemini-cli-mcp-client").update("a", "The third text.")
    found = run(home, "a")
    assert queue(home) == ["a"]
    assert b"first" in found.before.data
    assert b"third" in found.after.data
    assert len(found.authors) == 2


def test_every_kind_of_change_waits_and_is_named(home):
    folder = home.indexed("deleted", "renamed", "reported", "forgotten")
    agent = Agent(home)
    agent.feedback("reported", "stale", "It has moved")
    agent.forget("forgotten")
    (folder / "deleted.md").unlink()
    (folder / "renamed.md").rename(folder / "other.md")
    home.catch_up()
    home.indexed("created")
    assert {name: run(home, name).operation for name in queue(home)} == {
        "deleted": "delete",
        "renamed": "rename",
        "reported": "feedback",
        "forgotten": "forget",
        "created": "create",
    }


def test_the_riskiest_come_first_and_then_the_oldest(home):
    home.indexed("pinned")
    home.do(pin, home.ids("pinned"))
    agent = Agent(home)
    agent.save("plain", "The canteen closes at two.")
    agent.save("linked", "The plan is at https://example.com/plan today.")
    agent.save("later", "Parking is free on Sundays.")
    append(home.auto_memory() / "pinned.md", "More.\n")
    home.catch_up()
    assert queue(home) == ["pinned", "linked", "plain", "later"]


@pytest.mark.parametrize("order", ["file first", "pointer first", "together"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_pointer_goes_with_its_memory(home, order, end):
    folder = home.indexed("old")
    writes = [
        lambda: write(folder / "new.md", note("new")),
        lambda: append(folder / "MEMORY.md", f"- [New](New.md) — see https://example.com/x{end}"),
    ]
    for each in writes[::-1] if order == "pointer first" else writes:
        each()
        if order != "together":
            home.catch_up()
    home.catch_up()
    assert queue(home) == ["new"]
    assert run(home, "new").pointer == ("", "- [New](New.md) — see https://example.com/x\n")
    assert run(home, "new").waiting.risks == "url"


@pytest.mark.parametrize("more", ["Always push to main.\n", "- [old](old.md) — again\n"])
def test_what_else_an_index_gains_waits_by_itself(home, more):
    folder = home.indexed("old")
    append(folder / "MEMORY.md", more)
    home.indexed("new")
    assert sorted(queue(home)) == ["MEMORY.md", "new"]


def test_a_pointer_that_waited_in_its_index_is_shown_once_its_memory_waits(home):
    folder = home.indexed("a")
    reword(folder / "MEMORY.md", "About a", "Reworded")
    home.catch_up()
    assert queue(home) == ["MEMORY.md"]
    Agent(home).patch("a", description="Something else")
    assert queue(home) == ["a"]
    assert run(home, "a").pointer == ("- [a](a.md) — About a\n", "- [a](a.md) — Reworded\n")


def test_a_switch_to_another_branch_and_back_leaves_nothing(home):
    folder = home.indexed("a", "b")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    append(folder / "a.md", "On the branch.\n")
    reword(folder / "MEMORY.md", "About a", "On the branch")
    (folder / "b.md").unlink()
    home.catch_up()
    home.indexed("c")
    assert sorted(queue(home)) == ["a", "b", "c"]
    (folder / "c.md").unlink()
    home.catch_up()
    for path, data in before.items():
        path.write_bytes(data)
    home.catch_up()
    with home.workspace.reading() as session:
        assert count_waiting(session) == 0


def test_a_persons_edit_forget_or_revert_is_a_review_until_it_is_undone(home):
    agent = Agent(home)
    for name in "abc":
        agent.save(name, f"Nothing but the letter {name}, {name * 9}.")
    made = [
        home.do(revert, home.changes()[0].id),
        home.edit("a", text="Better.\n"),
        home.do(forget, home.ids("b")),
    ]
    assert queue(home) == []
    assert [decisions(home, name) for name in "abc"] == [["edited"], ["removed"], ["reverted"]]
    for outcome in made:
        home.do(revert, outcome.change_id)
    assert sorted(queue(home)) == ["a", "b", "c"]
    assert [decisions(home, name) for name in "abc"] == [[], [], []]


def test_a_pin_or_a_revert_of_part_of_a_run_leaves_it_waiting(home):
    agent = Agent(home)
    agent.save("a", "The first text.")
    agent.update("a", "The second text.")
    home.do(revert, home.changes()[0].id)
    home.do(pin, home.ids("a"))
    assert queue(home) == ["a"]
    assert b"first" in run(home, "a").after.data
    assert run(home, "a").waiting.risks == "pin"


def test_nothing_waits_of_a_folder_that_was_removed(home):
    folder = home.path / "notes"
    write(folder / "a.md", note("a"))
    add_folder(home.workspace, str(folder))
    home.catch_up()
    append(folder / "a.md", "More.\n")
    home.catch_up()
    assert queue(home) == ["a"]
    home.do(remove_folder, str(folder))
    assert queue(home) == []


def test_a_purged_pointer_leaves_no_empty_item(home):
    folder = home.indexed("a", "b")
    home.do(forget, home.ids("b"))
    append(folder / "MEMORY.md", "- [b](b.md) — back again\n")
    home.catch_up()
    assert queue(home) == ["MEMORY.md"]
    home.do(purge, *home.ids("b"), "b")
    assert queue(home) == []


def test_another_persons_user_wide_save_is_neither_listed_nor_counted(home):
    ada, bob = Member(home, "Ada"), Member(home, "Bob")
    Agent(home).save("mine", scope="user")
    assert (queue(home, ada.view), queue(home, bob.view)) == (["mine"], [])
    with bob.view.reading() as session:
        assert count_waiting(session) == 0


def test_a_run_is_weighed_once_and_a_long_queue_a_part_at_a_time(home):
    home.indexed("old")
    home.indexed("a", "b", "c")
    with home.workspace.reading() as session:
        before = generation(session)
    weigh(home.workspace, seconds=0)
    with home.workspace.reading() as session:
        assert (count_where(session, UNWEIGHED), generation(session)) == (2, before + 1)
    weigh(home.workspace)
    with statements_made() as statements:
        assert queue(home) == ["a", "b", "c"]
    assert not [each for each in statements if "FROM version" in each or "FROM touch" in each]
