from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlmodel import select

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.forget import forget
from recollate.curate.guard import SecretFound
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.errors import Conflict, Invalid, NotFound, TooLarge
from recollate.files.document import Fields
from recollate.review.held_decisions import (
    approve,
    approve_edited,
    comment_on_held,
    reject,
    undo_decision,
)
from recollate.store.review_tables import Comment, Review, Waiting
from tests.agent import Agent, listed
from tests.holding import held, hold, prepared
from tests.home import append, note, read, write

LINES = "The cache lives on disk.\n\nBuilds run at night.\n\nLogs are kept a week.\n"
URL = "Packages come from https://mirror.example.com/simple now."


@pytest.fixture
def agent(home):
    agent = Agent(home)
    agent.save("ops", LINES)
    hold(home)
    return agent


def text(home, name="ops"):
    return read(Path(home.memory(name).path))


def rows(home, table):
    with home.workspace.reading() as session:
        return session.exec(select(table)).all()


def test_a_held_save_is_no_memory_until_it_is_approved(home, agent):
    files, changes = home.files(), len(home.changes())
    answer = agent.save("mirror", URL, kind="decision", type="project")
    assert answer.startswith("Held for review, not done yet. The new memory mirror")
    assert "adds a URL" in answer
    assert (home.files(), len(home.changes()), home.names()) == (files, changes, ["ops"])
    assert listed(agent.index()) == ["ops"]
    assert not listed(agent.search("mirror"))

    memory = home.do(approve, *held(home)).memory
    assert (memory.author, memory.kind, memory.type) == ("codex-mcp-client", "decision", "project")
    assert URL in agent.read("mirror")
    assert held(home) == []
    [review] = rows(home, Review)
    assert (review.memory_key, review.author) == (memory.key, home.author.name)
    assert [row.memory_key for row in rows(home, Waiting)] == [home.memory("ops").key]


def test_the_risky_policy_holds_only_what_has_a_risk(home, agent):
    hold(home, " Risky")
    assert agent.save("lunch", "The canteen closes at two.").startswith("Saved")
    assert agent.patch("ops", ("a week", "a month")).startswith("Patched")
    assert agent.patch("ops", ("at night", "with `make all`")).startswith("Held")
    assert agent.save("tone", scope="user").startswith("Held")
    assert agent.forget("lunch").startswith("Held")
    home.do(pin, home.ids("lunch"))
    assert "pinned" in agent.save("supper", "Supper is served cold.", supersedes="lunch")
    with pytest.raises(Invalid, match="off, risky or all"):
        hold(home, "some")


def test_the_usual_checks_come_first(home, agent):
    with pytest.raises(SecretFound):
        agent.save("db", "Use postgres://app:Xk29fjq0PzLm4@db.example.com/shop")
    with pytest.raises(Conflict, match="exists"):
        agent.save("ops")
    assert agent.save("copy", LINES).startswith("Not saved: this is already stored")
    assert agent.patch("ops", ("night", "night")).startswith("Nothing changed")
    assert held(home) == []


def test_a_retry_adds_nothing_and_a_rewording_takes_the_place_of_the_first(home, agent):
    agent.save("mirror", URL)
    [first] = held(home)
    assert "waiting since" in agent.save("mirror", URL)
    assert held(home) == [first]
    assert "takes the place" in agent.save("Mirror", "Ask Bo about mirrors.")
    with pytest.raises(NotFound, match="newer one"):
        home.do(approve, first)
    Agent(home, "claude-code").save("mirror", URL)
    assert len(held(home)) == 2


def test_patches_that_wait_add_up(home, agent):
    agent.patch("ops", ("on disk", "in Redis"))
    assert "is added to" in agent.patch("ops", ("a week", "a month"))
    assert "waiting since" in agent.patch("ops", ("on disk", "in Redis"))
    home.do(approve, *held(home))
    assert text(home).endswith(LINES.replace("on disk", "in Redis").replace("a week", "a month"))


def test_the_number_held_is_limited(home, agent, monkeypatch):
    monkeypatch.setattr(limits, "HELD_SAVES_OF_ONE_AGENT", 1)
    monkeypatch.setattr(limits, "HELD_SAVES", 2)
    agent.save("one")
    assert agent.save("one", "Said in other words.").startswith("Held")
    with pytest.raises(TooLarge, match="limit"):
        agent.save("two")
    Agent(home, "claude-code").save("two")
    with pytest.raises(TooLarge, match="limit"):
        Agent(home, "gemini").save("three")


def test_approving_merges_with_what_came_since_and_keeps_line_ends(home, agent):
    path = home.auto_memory() / "own.md"
    write(path, note("own", body=LINES.replace("The", "Our")).replace("\n", "\r\n"))
    write(path.with_name("MEMORY.md"), "- [own](own.md) — A note\n")
    home.catch_up()
    agent.patch("own", ("on disk", "in Redis"), description="Where things run")
    [waiting] = held(home)
    append(path, "\r\nBackups go to tape.\r\n")
    home.do(approve, waiting)
    assert b"in Redis.\r\n" in path.read_bytes()
    assert path.read_bytes().endswith(b"to tape.\r\n")
    assert "Where things run" in read(path.with_name("MEMORY.md"))
    assert home.memory("own").key in [row.memory_key for row in rows(home, Waiting)]


def test_a_clash_is_never_overwritten_and_can_be_edited(home, agent):
    agent.patch("ops", ("on disk", "in Redis"))
    home.edit("ops", text=LINES.replace("on disk", "in memory"))
    [waiting], revision = held(home), home.memory("ops").revision
    with pytest.raises(Conflict, match="same lines"):
        home.do(approve, waiting)
    with pytest.raises(Invalid, match="markers"):
        home.do(approve_edited, waiting, Fields(), revision)
    settled = Fields(text=LINES.replace("on disk", "in both"))
    with pytest.raises(Conflict, match="while you were editing"):
        home.do(approve_edited, waiting, settled, revision - 1)
    assert "in memory" in text(home)
    assert home.do(approve_edited, waiting, settled, revision).memory.author == home.author.name
    assert text(home).endswith(settled.text)


def test_a_name_that_was_taken_since_can_be_changed(home, agent):
    agent.save("mirror", URL, supersedes="ops")
    Agent(home, "claude-code").save("mirror", "The hall has a mirror.")
    ours, theirs = held(home)
    home.do(approve, theirs)
    with pytest.raises(Conflict, match="taken its name"):
        home.do(approve, ours)
    newer = home.do(approve_edited, ours, Fields(name="packages"), None).memory
    assert URL in text(home, "packages")
    assert home.memory("ops").reasons[0]["newer"] == newer.id


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        (lambda home: home.edit("ops", text="All new.\n"), "edited since"),
        (lambda home: home.do(pin, home.ids("ops")), "pinned"),
        (lambda home: home.do(forget, home.ids("ops")), "forgotten by now"),
    ],
)
def test_a_forget_is_not_approved_over_a_persons_work(home, agent, since, cause):
    agent.forget("ops")
    since(home)
    with pytest.raises(Conflict, match=cause):
        home.do(approve, *held(home))


def test_an_approved_forget_takes_the_file_away(home, agent):
    agent.forget("ops")
    assert home.names() == ["ops"]
    home.do(approve, *held(home))
    assert home.names() == []


def test_a_rejection_stops_retries_and_can_be_undone(home, agent):
    agent.save("mirror", URL)
    [waiting] = held(home)
    home.do(reject, waiting)
    with pytest.raises(Conflict, match="a person rejected this"):
        agent.save("mirror", URL)
    with pytest.raises(Conflict, match="has rejected this save already"):
        home.do(approve, waiting)
    home.do(undo_decision, waiting)
    assert home.do(approve, waiting).memory.name == "mirror"


def test_a_rejected_text_is_not_kept_for_ever(home, agent, monkeypatch):
    agent.save("one"), agent.save("two")
    one, two = held(home)
    home.do(reject, one)
    monkeypatch.setattr(limits, "DECIDED_SAVE_DAYS", 0)
    home.do(reject, two)
    with pytest.raises(Conflict, match="no longer kept"):
        home.do(undo_decision, one)


def test_of_reviewers_who_decide_at_once_only_one_does(home, agent):
    agent.save("mirror", URL)
    [waiting] = held(home)
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(home.do, each, waiting) for each in (approve, reject, approve, reject)]
    refusals = [each.exception() for each in tries if each.exception()]
    assert [type(each) for each in refusals] == [Conflict] * 3


def test_turning_the_policy_off_loses_nothing(home, agent):
    agent.save("mirror", URL), agent.save("again")
    hold(home, "off")
    assert agent.save("again").startswith("Saved")
    assert home.do(approve, *held(home)).memory.name == "mirror"


@pytest.mark.parametrize(("policy", "said"), [("all", "Not so."), ("risky", URL)])
def test_a_reports_note_is_no_way_round(home, agent, policy, said):
    hold(home, policy)
    for _ in range(2):
        assert "only people see" in agent.feedback("ops", "wrong", said)
    assert "reported wrong" in agent.read("ops")
    assert said not in agent.read("ops") + agent.index()
    assert [comment.text for comment in rows(home, Comment)] == [said]


def test_a_value_that_turns_out_secret_stops_the_approval(home, agent):
    agent.save("door", "The door opens to Xk29fjq0PzLm4 on weekdays.")
    write(home.auto_memory() / "db.md", "DB_PASSWORD=Xk29fjq0PzLm4\n")
    home.catch_up()
    assert "secret" in prepared(home, *held(home), "obstacle")
    with pytest.raises(Conflict, match="secret"):
        home.do(approve_edited, *held(home), Fields(text="It opens."), None)
    home.do(purge, home.memory("db").id, "db")
    assert held(home) == []


def test_a_purge_leaves_no_held_text_or_comment(home, agent):
    agent.patch("ops", ("on disk", "in Quokkaville"))
    home.do(comment_on_held, *held(home), "Is Quokkaville up?")
    home.do(reject, *held(home))
    agent.forget("ops"), agent.save("other")
    home.do(forget, home.ids("ops"))
    home.do(purge, home.memory("ops").id, "ops")
    assert [prepared(home, each, "name") for each in held(home)] == ["other"]
    with pytest.raises(NotFound):
        home.do(undo_decision, 1)
    stored = b"".join(path.read_bytes() for path in home.workspace.folder.glob("recollate.db*"))
    assert b"Quokkaville" not in stored


def test_a_late_undo_takes_back_no_decision_of_another_reviewer(home, agent):
    agent.save("mirror", URL)
    [waiting] = held(home)
    reject(home.workspace, Author("Bo"), waiting)
    with pytest.raises(Conflict, match="Bo has rejected it since"):
        home.do(undo_decision, waiting, only_own=True)
    assert held(home) == []
