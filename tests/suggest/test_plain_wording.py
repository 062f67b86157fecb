"""Faults in everyday words, with no label or code name to go by."""

import pytest

from tests.home import read, write
from tests.suggest.stores import found, jot

NEEDS = "# Key facts\n\nThe deploy role needs read access to the bucket.\n"


def logged(home, facts, entry):
    notes = home.project("shop") / "docs" / "project_notes"
    write(notes / "key_facts.md", facts)
    write(notes / "bugs.md", f"# Bugs\n\n### 2026-05-02 - A failure\n{entry}\n")
    return found(home, "summary-behind-log", doubtful=False)


@pytest.mark.parametrize(
    ("facts", "entry"),
    [
        (NEEDS, "It failed: the deploy role also needs permission to decrypt secrets."),
        ("# Key facts\n\n- Database: PostgreSQL 14\n", "Upgraded PostgreSQL from 14 to 16."),
        (
            "# Deploy role\n\n| Permission | Why |\n|---|---|\n"
            "| s3:PutObject | upload |\n| ecr:PutImage | push |\n",
            "The deploy failed with AccessDenied on kms:Decrypt. The role has it now.",
        ),
        (
            "# Deploy role\n\n- s3:PutObject (upload)\n- ecr:PutImage (push)\n",
            "The deploy role did not have `iam:PassRole`.",
        ),
    ],
)
def test_a_log_entry_that_goes_past_a_key_fact_is_sure(home, facts, entry):
    [suggestion] = logged(home, facts, entry)
    assert suggestion.paths[0].endswith("key_facts.md")


@pytest.mark.parametrize(
    "entry",
    ["The deploy role also needs read access to the bucket.", "The test role also needs a key."],
)
def test_a_need_that_is_listed_or_anothers_is_no_news(home, entry):
    assert logged(home, NEEDS, entry) == []


@pytest.mark.parametrize(
    ("later", "count"),
    [
        ("Actually, that is wrong: they are in UTC.", 1),
        ("EDIT: it is actually UTC, not local.", 1),
        ("This is wrong: `now()` in a query.", 0),
    ],
)
def test_a_second_thought_is_a_correction_and_a_bad_example_is_not(home, later, count):
    jot(home, "times", f"Times are local.\n\nReports go by day.\n\n{later}", "Order times")
    assert len(found(home, "buried-correction", doubtful=False)) == count


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Run the test suite before committing.", "Before you commit, run the test suite."),
        (
            "Do not add trailers to commit messages.\n\n**Why:** Ana asked for it.",
            "Never add trailers to commit messages.\n\n**Why:** they clutter the log.",
        ),
    ],
)
def test_a_rule_in_another_order_or_for_another_reason_is_a_duplicate(home, first, second):
    jot(home, "first", first)
    jot(home, "second", second)
    assert len(found(home, "duplicate", doubtful=False)) == 1
    assert found(home, "conflict") == []


def test_two_dated_values_are_a_sure_change_by_when_each_was_true(home):
    jot(home, "now", "Since 2026-10-01 the request timeout is 60 seconds.", "Request timeout")
    jot(home, "then", "As of March 2026, the request timeout is 30 seconds.", "Request timeout")
    [suggestion] = found(home, "conflict", doubtful=False)
    assert suggestion.paths[0].endswith("then.md")
    assert "true at different times" in suggestion.message


def test_a_new_summary_states_the_fact_without_its_label(home):
    body = "**Correction (2026-10-02):** the pool listens on 6432, not 5432."
    jot(home, "pool", body, "The pool listens on 5432")
    home.approve(*found(home, "stale-summary"))
    assert home.memory("pool").description.lower() == "the pool listens on 6432, not 5432."
    assert found(home, "stale-summary") == []


def test_a_correction_of_what_is_above_says_below_once_it_is_on_top(home):
    later = "The diagnosis above was wrong. It is the missing index."
    path = jot(home, "slow", f"The cache is slow.\n\nWe saw it twice.\n\n{later}", "Slow pages")
    home.approve(*found(home, "buried-correction"))
    top, _, rest = read(path).partition("The cache is slow.")
    assert "The diagnosis below was wrong." in top
    assert later in rest


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Deploys are not allowed any more, since the outage.", 1),
        ("Deploys are no longer allowed.", 1),
        ("Deploys are not allowed, unless a lead agrees.", 0),
        ("Deploys are not allowed on Fridays.", 0),
    ],
)
def test_a_text_that_denies_its_summary_takes_it_back_and_an_exception_does_not(home, body, count):
    jot(home, "deploys", body, "Deploys are allowed")
    assert len(found(home, "stale-summary", doubtful=False)) == count


def test_a_value_that_is_now_another_is_a_sure_change(home):
    jot(home, "python", "The project uses Python 3.11.", "Python version")
    jot(home, "runtime", "The project now uses Python 3.13.", "Python version")
    [suggestion] = found(home, "conflict", doubtful=False)
    assert "change over time" in suggestion.message
