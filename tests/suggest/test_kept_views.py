"""In a large scope, the run after an edit goes on from the last one."""

import random
import time
from contextlib import contextmanager

import pytest

from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.preferences import RETIRED_TERMS, set_preference
from recollate.curate.purging.purge import purge
from recollate.curate.rate import rate
from recollate.standing import Verdict
from recollate.store.database import plain_write
from recollate.suggest import kept_views, rows, storing
from recollate.suggest.findings import look_at_everything_again, refresh
from recollate.suggest.pairs import neighbourhood, related
from recollate.suggest.rule import note_by_note
from tests.agent import Agent
from tests.home import append, note, write
from tests.suggest.made_up import add_rule
from tests.suggest.test_after_an_edit import SENTENCES, pending, user_wide

MORE = (
    "**Correction (2024-05-01):** my earlier claim “Workers read the queue twice” was wrong.",
    "Workers read the queue twice.",
    "The importer no longer uses `legacy_feed` for prices.",
    "The importer uses `legacy_feed` for prices.",
    "The billing migration is still pending.",
    "The billing migration is done.",
    "See [[nowhere]] and [[note-one]].",
    "The master branch is protected.",
    "Run 17 took 40 minutes.",
)
NAMES = ("queue", "release-plan", *(f"note-{letter}" for letter in "abcdefghij"))


@pytest.fixture(autouse=True)
def _every_scope_is_large(monkeypatch):
    monkeypatch.setattr(kept_views, "WORTH_KEEPING", 0)


@contextmanager
def with_no_kept_view(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(kept_views, "_shelf", lambda _: {})
        yield


def text_of(name, draw):
    said = draw.sample(SENTENCES + MORE, draw.choice([1, 1, 2, 3]))
    own = [f"Only {name} knows of {name[::-1]}."] if draw.random() < 0.7 else []
    description = draw.choice([*said, "A note", "Loose: yaml: here"])
    return note(name, description.replace("*", ""), "\n\n".join(own + said) + "\n")


@pytest.mark.parametrize("seed", range(3))
def test_after_edits_in_place_the_findings_are_those_of_a_new_look(home, monkeypatch, seed):
    draw, folder, followed, rules = random.Random(seed), home.remember(*NAMES), [], set()
    for name in NAMES:
        write(folder / f"{name}.md", text_of(name, draw))
    append(folder / "MEMORY.md", "- [Gone](gone.md) — moved\n")
    write(folder / "loose.md", text_of("loose", draw))
    write(user_wide(home) / "wide.md", text_of("wide", draw))
    write(home.path / ".claude" / "CLAUDE.md", SENTENCES[4])
    set_preference(home.workspace, RETIRED_TERMS, "master")
    home.catch_up()
    refresh(home.workspace)
    follow = kept_views._has_followed
    monkeypatch.setattr(
        kept_views, "_has_followed", lambda *a: followed.append(follow(*a)) or followed[-1]
    )
    monkeypatch.setattr("recollate.store.scopes.renew_rules_epoch", lambda _: None)
    for _ in range(25):
        for name in draw.sample([*NAMES, "loose"], draw.choice([1, 1, 3])):
            write(folder / f"{name}.md", text_of(name, draw))
        home.catch_up()
        refresh(home.workspace)
        found = pending(home)
        with with_no_kept_view(monkeypatch):
            look_at_everything_again(home.workspace)
            refresh(home.workspace)
        assert found == pending(home)
        rules |= {each["rule"] for each in found.values()}
    assert sum(followed) >= 10
    assert {"conflict", "duplicate", "outdated", "broken-link", "expired", "retired-term"} <= rules


@pytest.fixture
def judged(home, monkeypatch):
    """Catches up, runs the rules, and returns the notes that one of them judged."""
    seen = []

    def judge(_scope, each):
        seen.append(each.memory)
        return []

    def run():
        seen.clear()
        home.catch_up()
        refresh(home.workspace)
        return {memory.name: memory for memory in seen}

    add_rule(monkeypatch, lambda scope: note_by_note(scope, scope.notes, judge))
    home.remember("alpha", "beta", "gamma")
    assert set(run()) == {"alpha", "beta", "gamma"}
    return run


def test_only_the_edited_and_the_read_are_judged_again(home, judged):
    agent = Agent(home)
    judged()
    agent.read("gamma")
    home.edit("beta", text="Quite other words.\n")
    again = judged()
    assert set(again) == {"beta", "gamma"}
    assert again["beta"].revision == 2 and again["gamma"].last_used


@pytest.mark.parametrize(
    "event",
    [
        lambda home: home.remember("delta"),
        lambda home: home.do(pin, home.ids("gamma")),
        lambda home: home.do(forget, home.ids("gamma")),
        lambda home: home.do(purge, home.memory("gamma").id, "gamma"),
        lambda home: home.do(rate, home.memory("gamma").id, Verdict.CONFIRMED),
        lambda home: write(home.auto_memory() / "gamma.md", note("renamed")),
        lambda home: append(home.auto_memory() / "MEMORY.md", "More.\n"),
        lambda home: write(user_wide(home) / "wide.md", note("wide")),
        lambda home: write(home.project() / "CLAUDE.md", "Be brief.\n"),
        lambda home: (home.auto_memory() / "link.md").symlink_to("gamma.md"),
        lambda home: look_at_everything_again(home.workspace),
    ],
)
def test_anything_else_has_all_judged_again(home, judged, event):
    event(home)
    home.edit("beta", text="Quite other words.\n")
    assert "alpha" in judged()


def test_a_kept_neighbourhood_finds_a_copy_that_an_edit_makes_and_unmakes(home, monkeypatch):
    for module in (neighbourhood, related):
        monkeypatch.setattr(module, "LARGE", 1)
    monkeypatch.setattr(neighbourhood, "_MOST_CHANGED", 10)
    folder, built = home.remember("a", "b", "c"), []
    rule = "Format Python files with ruff before each commit"
    for name, text in zip("abc", (rule, SENTENCES[0], SENTENCES[2]), strict=True):
        write(folder / f"{name}.md", note(name, "A note", text))
    home.catch_up()
    assert not home.suggestions(rules=["duplicate"])
    monkeypatch.setattr(neighbourhood, "Finder", lambda *_: built.append(1))

    home.edit("b", text=f"{rule} quickly.")
    assert home.suggestions(rules=["duplicate"])
    home.edit("b", text="Tapirs graze beside okapis.")
    assert not home.suggestions(rules=["duplicate"]) and not built


def test_a_pointer_to_a_projects_document_follows_the_disk(home):
    append(home.remember("alpha") / "MEMORY.md", "- [Plan](docs/plan.md) — the plan\n")
    home.catch_up()
    assert home.suggestions(rules=["dead-pointer"])
    write(home.project() / "docs" / "plan.md", "The plan.\n")
    home.edit("alpha", text="Quite other words.\n")
    assert not home.suggestions(rules=["dead-pointer"])


@pytest.mark.parametrize("place", ["folder", "project", "behind a link"])
def test_a_pointer_to_a_document_dies_and_lives_with_it(home, place):
    folder = home.remember("a")
    append(folder / "MEMORY.md", "- [Plan](.plan.md) — the plan\n")
    document = (folder if place == "folder" else home.project()) / ".plan.md"
    if place == "behind a link":
        document.symlink_to(document := home.path / "elsewhere.md")

    def is_dead():
        time.sleep(0.06)  # until then, signatures prove nothing
        append(folder / "a.md", "More.\n")
        home.catch_up()
        return "dead-pointer" in {each.rule for each in home.suggestions()}

    assert is_dead() and is_dead()
    write(document, "The plan.\n")
    assert not is_dead()
    document.unlink()
    assert is_dead()


@pytest.mark.parametrize(
    "statements",
    [
        ["UPDATE suggestion SET message = 'Another'"],
        ["UPDATE suggestion SET state = 'expired'"],
        ["DELETE FROM suggestion"],
        [
            "CREATE TEMP TABLE copy AS SELECT * FROM suggestion",
            "UPDATE copy SET message = 'Another'",
            "REPLACE INTO suggestion SELECT * FROM copy",
        ],
    ],
)
def test_a_suggestion_that_another_process_altered_is_put_right(home, statements):
    folder = home.remember("a")
    append(folder / "MEMORY.md", "- [Gone](gone.md) — moved\n")

    def message_after_an_edit():
        append(folder / "a.md", "More.\n")
        home.catch_up()
        return [each.message for each in home.suggestions()]

    found = message_after_an_edit()
    assert len(found) == 1 and message_after_an_edit() == found
    with home.workspace.writing() as session:
        for statement in statements:
            plain_write(session, statement)
    assert message_after_an_edit() == found


def test_a_standing_suggestion_is_neither_made_nor_read_again(home, monkeypatch):
    folder = home.remember("a", "b")
    append(folder / "MEMORY.md", "- [Gone](gone.md) — moved\n")
    append(folder / "b.md", "See [[nowhere]].\n")

    def rules_after_an_edit():
        append(folder / "a.md", "More.\n")
        home.catch_up()
        return {each.rule for each in home.suggestions()}

    assert rules_after_an_edit() == rules_after_an_edit() == {"dead-pointer", "broken-link"}
    monkeypatch.setattr(rows, "_row", None)
    monkeypatch.setattr(storing, "_as_found", None)
    assert rules_after_an_edit() == {"dead-pointer", "broken-link"}


def test_a_standing_broken_link_is_folded_once_others_make_it_a_habit(home):
    folder = home.remember("a", "b", "c")

    def folded_after_a_link_in(name):
        append(folder / f"{name}.md", f"See [[nowhere-{name}]].\n")
        home.catch_up()
        refresh(home.workspace)
        links = (row for row in pending(home).values() if row["rule"] == "broken-link")
        return [row["is_doubtful"] for row in links]

    assert [*map(folded_after_a_link_in, "abc")] == [[False], [False] * 2, [True] * 3]
