import os
from datetime import date

import pytest

from recollate.curate.pin import pin
from recollate.curate.rate import rate
from recollate.standing import Verdict
from recollate.suggest.ageing.claims import claims_in
from recollate.suggest.ageing.days import day_at
from tests.home import git, write


def expired(home, notes, updated="2024-03-01", doubtful=None):
    """By name, for notes that are given as name and body."""
    for name, body in notes.items():
        head = f"---\nupdated: {updated}\n---\n" if updated else ""
        write(home.auto_memory() / f"{name}.md", f"{head}{body}\n")
    home.catch_up()
    found = home.suggestions(rules=["expired"], doubtful=doubtful)
    return {os.path.basename(each.paths[0])[:-3]: each for each in found}


def sure_among(home, bodies, **options):
    found = expired(home, {str(n): body for n, body in enumerate(bodies)}, **options)
    return [body for n, body in enumerate(bodies) if str(n) in found]


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-15", "2024/3/15", "2024. 3. 15", "15.03.2024", "3/15/2024", "15th of march"),
        *("mar. 15, 2024", "15-mar-2024", "15. märz 2024", "15 de marzo de 2024", "15 марта"),
        *("2024年3月15日", "3月15号", "2024년 3월 15일"),
    ],
)
def test_a_day_is_read_in_each_common_spelling(written):
    assert day_at(written, 0).seen_from(date(2024, 3, 1)) == date(2024, 3, 15)


def test_a_vague_day_is_the_last_that_it_can_mean():
    days = [day_at(each, 0) for each in ("03/04/2025", "february 2025", "q1 2025", "jan 5")]
    seen = [str(each.seen_from(date(2024, 12, 20))) for each in days]
    assert seen == ["2025-04-03", "2025-02-28", "2025-03-31", "2025-01-05"]


def test_passed_deadlines_and_passing_states_are_found(home):
    bodies = [
        "Merges are frozen until 2024-03-15.",
        "Merges are frozen until\nFriday, March 15.",
        "**Deadline:** `2024-04-01`",
        "The audit must be done by the end of March 2024.",
        "The certificate expires on 15 April 2024.",
        "The user is short on quota today, so use the small model.",
        "Ana is on call this week.",
        "Don't deploy until Friday.",
        "3月15日までマージ禁止。",
        "今週はデプロイを控える。",
        "必须在2024年3月15日前完成迁移。",
        "今天配额不够。",
        "3월 15일까지 배포 금지.",
        "이번 주는 배포 중단.",
        "Keine Releases bis zum 15. März.",
        "Gel des fusions jusqu'au 15 mars 2024.",
    ]
    assert sure_among(home, bodies, doubtful=False) == bodies


def test_past_events_examples_and_days_to_come_are_not(home):
    bodies = [
        "We moved to Postgres on 2024-02-10.",
        "The cache was broken until 2024-02-10.",
        "Fixed by 2024-02-10.",
        "Rows before 2023-06-01 have no currency.",
        "The archive covers data through 2023-12-31.",
        "Merges are frozen until 2099-01-01.",
        "The deadline 2024-03-15 is extended until 2099-01-01.",
        "~~Frozen until 2024-03-15~~",
        "- [x] Send the report, due 2024-03-15",
        "Run `report --until 2024-03-15`.",
        "Today the parser only reads UTF-8.",
        'Never write "this week" in a note.',
        "2月10日まで壊れていた。",
        "Sort by 2 keys; it may 5x the speed.",
    ]
    assert sure_among(home, bodies) == []
    assert not expired(home, {"changelog": "Frozen until 2024-03-15."})


def test_a_passing_state_goes_by_the_notes_own_date(home):
    away = "Ana is away this week."
    notes = {"fresh": away, "stamped": f"## 2024-03-01\n\n{away}"}
    os.utime(write(home.auto_memory() / "saved.md", away), (1.7e9, 1.7e9))
    assert set(expired(home, notes, updated=None)) == {"stamped", "saved"}


def test_a_deadline_that_had_passed_when_it_was_written_is_doubtful(home):
    assert expired(home, {"late": "Frozen until 2024-01-15."})["late"].is_doubtful


def test_what_is_told_in_the_past_tense_is_never_sure(home):
    told = ["The job skipped the cache until 2024-03-15.", "It held the lock until 2024-03-15."]
    ordered = ["Ana said to wait until 2024-03-15.", "Deploys blocked until 2024-03-15."]
    assert sure_among(home, told + ordered, doubtful=False) == ordered


def test_it_is_archived_unless_pinned_or_mostly_about_something_else(home):
    freeze = "Frozen until 2024-03-15."
    expired(home, {"short": freeze, "pinned": freeze, "long": "A fact.\n\n" * 200 + freeze})
    home.do(pin, home.ids("pinned"))
    found = expired(home, {})
    assert {name: [fix["remedy"] for fix in each.fixes] for name, each in found.items()} == {
        "short": ["archive", "open"],
        "pinned": ["open"],
        "long": ["open", "archive"],
    }
    assert found["long"].quotes[0]["text"] == freeze and found["long"].quotes[0]["line"] == 404
    home.approve(found["short"])
    home.do(rate, home.memory("pinned").id, Verdict.CONFIRMED)
    assert home.memory("short").status == "archived" and list(expired(home, {})) == ["long"]


def test_an_instruction_file_is_opened_and_its_copy_in_a_worktree_not_told_again(home):
    write(home.project() / "CLAUDE.md", "Frozen until 2024-03-15.\n")
    for command in ("init -q", "add -A", "commit -qm Rules"):
        git(home.project(), *command.split())
    git(home.project(), "worktree", "add", "-q", home.project("branch"))
    home.catch_up()
    [suggestion] = home.suggestions(rules=["expired"])
    assert suggestion.paths == [str(home.project() / "CLAUDE.md")]
    assert [fix["remedy"] for fix in suggestion.fixes] == ["open"]


def test_one_endless_line_gives_a_bounded_number_of_claims():
    assert len(claims_in("away today until 2024-03-15 " * 5_000)) <= 1_000
