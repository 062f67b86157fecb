import pytest

from tests.home import read, write
from tests.suggest.hindsight import found_by, remember

RULE = "stale-summary"
BLAME = "The checkout test fails on clock skew.\n\n"


@pytest.mark.parametrize(
    ("summary", "body"),
    [
        ("TODO: move invoices to the queue", "**Status:** done, in release 4.\n"),
        ("Invoice queue not yet built", "A plan.\n\n**SHIPPED 2026-05-02:** it runs nightly.\n"),
        ("Invoice queue: PR #41 awaiting review", "A queue.\n\nPR #41 merged on Monday.\n"),
        (
            "Checkout test fails on clock skew",
            f"{BLAME}**Correction (2026-05-02):** not clock skew: two workers share a port.\n",
        ),
        (
            "Checkout test fails on clock skew",
            f"CORRECTION 2026-05-02 (Ana): clock skew is innocent; a port is shared.\n\n{BLAME}",
        ),
        ("Why totals are cached per user", 'Totals. "Cached per user" was wrong: per shop.\n'),
        ("Exports, and the archive format still open", "Text.\n\n## Archive format: decided\n"),
        (
            "Checkout is flaky from clock skew",
            f"{BLAME}Correction: it is flaky, but not from skew.\n",
        ),
        ("Retry with `RetryPolicy`", "Use backoff. My earlier `RetryPolicy` was wrong.\n"),
        ("The API listens on 8080", "On 2026-05-02 the port changed from 8080 to 9090.\n"),
        ("The pool listens on port 5432", "The pool listens on port 6432, not 5432.\n"),
        ("Jobs run on Celery", "We no longer use Celery. Jobs moved to Dramatiq.\n"),
        (
            "The cache slows the dashboard",
            "I thought that the cache slows the dashboard. That was wrong: an index is missing.\n",
        ),
        ("Plan to move invoices", "A goal.\n\n**Current state (2026-05-02):** complete.\n"),
        ("Invoice queue; 120 tests pass", "A queue.\n\nAll 164 tests pass.\n"),
        ("Invoice queue, coverage 40%", "A queue.\n\nCoverage: 72%\n"),
        ("Client pinned at v1.4.2", "The client is pinned at v1.10.0.\n"),
        ("Invoices: sprints 1-2 done", "Sprint 2 done.\n\nSprint 3 — refunds: done.\n"),
        ("請求書キューは未実装", "**状態:** 実装済み（2026-05-02）\n"),
        ("发票队列尚未实现", "**状态：** 已完成\n"),
        ("송장 큐 미구현", "**상태:** 구현 완료\n"),
        ("Rechnungen: noch nicht umgestellt", "**Status:** erledigt\n"),
    ],
)
def test_a_summary_that_the_body_took_back_is_replaced_in_file_and_index(home, summary, body):
    path = remember(home, "matter", body, summary)
    [found] = found_by(home, RULE)
    assert found.paths == [str(path)]
    home.approve(found)
    assert summary not in read(path).split("---")[1] + read(path.with_name("MEMORY.md"))
    assert read(path).endswith(body)
    assert found_by(home, RULE, None) == []


@pytest.mark.parametrize(
    ("summary", "body"),
    [
        ("TODO: move invoices to the queue", "Once it is done, tell Ana.\n"),
        ("TODO: move invoices to the queue", "**Status:** not done.\n"),
        ("The pool listens on port 6432", "The pool listens on port 6432, not 5432.\n"),
        ("Sessions are kept in Redis", "They last a day. The parser no longer uses Redis.\n"),
        ("Order times", "Order times are local.\n\nCorrection: order times are in UTC.\n"),
        ("Use Dramatiq instead of Celery", "We no longer use Celery.\n"),
        ("TODO: invoices", "Steps:\n\n- **DONE:** the schema\n- the worker\n"),
        (
            "Releases ship Thursday",
            "Releases ship Tuesday.\n\nCorrection: releases ship Thursday.\n",
        ),
        ("Invoice queue; 120 tests pass", "Of 164 tests, 120 pass.\n"),
        ("Invoice queue; 120 tests pass", "The worker's 70 tests pass, and 50 more.\n"),
        ("Invoice queue; 120+ tests pass", "All 164 tests pass.\n"),
        ("Invoice queue, coverage 70%", "Coverage is 71.5%.\n"),
        ("Invoice queue, coverage 40%", "The fee is 72%.\n"),
        ("Phase 2 in progress", "Phase 2.1 is done. Phase 3 starts once that is done.\n"),
        ("What phase 1 taught us", "Phase 2 is done.\n"),
        ("Phase 1 done; phase 2 pending", "Phase 1 shipped. Phase 2 needs a budget.\n"),
        ("Invoices go through a queue", "A plan.\n\n**SHIPPED 2026-05-02:** it runs nightly.\n"),
        (
            "Checkout test fails as two workers share a port",
            f"{BLAME}**Correction:** the checkout test fails as two workers share a port.\n",
        ),
    ],
)
def test_a_summary_that_holds_or_only_omits_is_left_alone(home, summary, body):
    remember(home, "matter", body, summary)
    assert found_by(home, RULE) == []


@pytest.mark.parametrize(
    ("hook", "description"),
    [
        ("Queue in progress", "Queue shipped in May"),
        ("Plan to build a queue", "Queue shipped in May"),
        ("Has 12 workers", "Has 16 workers"),
        ("Limits from sprint 1", "Limits as set in sprint 4"),
    ],
)
def test_a_pointer_that_its_file_left_behind_gets_the_description(home, hook, description):
    path = remember(home, "queue", "Text.\n", description, hook)
    before, index = read(path), path.with_name("MEMORY.md")
    [found] = found_by(home, RULE)
    assert found.paths == [str(index), str(path)]
    home.approve(found)
    assert (read(path), read(index)) == (before, f"- [queue](queue.md) — {description}\n")


def test_the_heading_that_a_pointer_stands_under_speaks_for_it(home):
    write(home.auto_memory() / "MEMORY.md", "## To-do\n\n")
    remember(home, "queue", "**Status:** done.\n", "The invoice queue")
    home.approve(*found_by(home, RULE))
    assert found_by(home, RULE, None) == []


def test_a_share_that_is_worked_out_from_the_texts_figures_is_not_stale(home):
    remember(home, "mode", "Both tuners take 40% CPU. One takes 20% CPU.\n", "50% CPU reduction")
    assert found_by(home, "stale-summary", None) == []
