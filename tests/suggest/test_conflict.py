import pytest

from recollate.curate.pin import pin
from recollate.errors import Invalid
from recollate.store.tables import Status
from tests.home import write
from tests.suggest.stores import found, jot, labels, left, stems

OLD, NEW = "The gateway listens on port 8080.", "The gateway listens on port 9090."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Deploys are allowed.", "Deploys are not allowed."),
        ("Deploys are allowed on Fridays.", "Deploys aren’t allowed on Fridays"),
        ("Always squash commits.", "Never squash commits."),
        ("Install packages with pnpm.", "Install packages with Yarn."),
        ("Use pnpm.\n\n**Why:** It is quick.", "Don't use pnpm."),
        ("Indent with tabs, not spaces.", "Indent with spaces, not tabs."),
        ("周五可以部署生产环境。", "周五不可以部署生产环境。"),
        ("Freitags wird deployt.", "Freitags wird nicht deployt."),
        (OLD, NEW),
    ],
)
def test_a_plain_opposite_is_a_conflict_and_never_a_duplicate(home, first, second):
    jot(home, "first", first)
    jot(home, "second", second)

    [suggestion] = found(home, "conflict", doubtful=False)

    assert "looks like a contradiction" in suggestion.message
    assert found(home, "duplicate") == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Deploys to staging are allowed.", "Deploys to production are not allowed."),
        ("Never deploy on Friday.", "Never deploy on Sunday."),
        ("The crash was fixed in PR 12.", "The crash was fixed in PR 13."),
        ("Redis runs in Docker.", "Postgres runs in Docker."),
        ("Force pushes are banned.", "Force pushes are not allowed."),
    ],
)
def test_two_cases_are_no_sure_conflict(home, first, second):
    jot(home, "first", first)
    jot(home, "second", second)

    assert found(home, "conflict", doubtful=False) == []


def test_one_sentence_under_two_subjects_is_no_sure_conflict(home):
    jot(home, "orders", "It listens on port 7001.", "The orders service")
    jot(home, "billing", "It listens on port 7002.", "The billing service")

    assert found(home, "conflict", doubtful=False) == []


def test_of_a_changed_fact_the_newer_wins_and_the_older_stays_as_history(home):
    jot(home, "old", OLD, updated="2026-01-05")
    jot(home, "new", NEW, updated="2026-06-01")
    [suggestion] = found(home, "conflict")
    older = home.memory("old").id
    assert "change over time" in suggestion.message
    assert labels(suggestion)[1:] == ["Keep “old”", "Both are true"]

    home.approve(suggestion)

    assert left(home) == ["new"]
    assert home.memory(older).status == Status.SUPERSEDED


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (OLD, {"valid_from": "2025-02-01"}),
        (f"{OLD} That is as of 3 February 2025.", {}),
        (f"{OLD} That was so in 2024.", {}),
    ],
)
def test_order_goes_by_when_each_was_true_and_not_by_when_it_was_written(home, text, fields):
    jot(home, "old", text, updated="2026-09-01", **fields)
    jot(home, "new", NEW, updated="2026-06-01")

    [suggestion] = found(home, "conflict")

    assert stems(suggestion) == ["old", "new"]
    assert "change over time" in suggestion.message


def test_a_preference_does_not_flip_on_one_remark(home):
    jot(home, "old", "The user prefers tabs in scripts.", updated="2026-01-05")
    jot(home, "new", "The user prefers spaces in scripts.", updated="2026-06-01")
    [suggestion] = found(home, "conflict")
    assert "should not flip on one remark" in suggestion.message

    with pytest.raises(Invalid):
        home.approve(suggestion)
    home.approve(suggestion, fix=1)

    assert left(home) == ["new"]


def test_no_fix_retires_a_pinned_memory(home):
    jot(home, "old", OLD, updated="2026-01-05")
    jot(home, "new", NEW, updated="2026-06-01")
    home.catch_up()
    home.do(pin, home.ids("old"))

    [suggestion] = found(home, "conflict")

    assert labels(suggestion) == ["Edit “old”", "Keep “old”", "Both are true"]


def test_a_line_of_a_file_of_many_facts_is_quoted_but_a_log_is_history(home):
    notes = home.project() / "docs" / "project_notes"
    write(notes / "key_facts.md", f"# Key facts\r\n\r\n- Backups run nightly.\r\n- {OLD}\r\n")
    write(notes / "bugs.md", "# Bugs\n\n- The gateway listens on port 7070.\n")
    jot(home, "new", NEW)

    [suggestion] = found(home, "conflict")

    assert sorted(stems(suggestion)) == ["key_facts", "new"]
    assert (OLD, 4) in [(quote["text"], quote["line"]) for quote in suggestion.quotes]
    assert "Keep “new”" not in labels(suggestion)


def test_two_subagents_may_have_opposite_orders(home):
    agents = home.project() / ".claude" / "agent-memory"
    jot(home, "edits", "Edit the source files.", folder=agents / "builder")
    jot(home, "reads", "Never edit the source files.", folder=agents / "reviewer")

    assert [each.is_doubtful for each in found(home, "conflict")] == [True]
