"""The rules `reported`, `unconfirmed` and `oversize`."""

import os
import time

import pytest

from recollate.curate.line_checks import check_line, line_digest, uncheck_line
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.suggest.decide import reject
from recollate.suggest.findings import look_at_everything_again
from tests.agent import Agent
from tests.home import append, note, write

STATE = "---\nkind: state\nupdated: 2024-03-01\n---\n# Staging\n\n- Runs 4.2\n- Has two nodes\n"


def names(home, rule, **wanted):
    home.catch_up()
    look_at_everything_again(home.workspace)
    return sorted(each.quotes[0]["name"] for each in home.suggestions(rules=[rule], **wanted))


@pytest.fixture
def pass_days(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86_400)


def test_a_report_is_a_suggestion_until_it_is_rejected_or_answered(home):
    home.indexed("port")
    Agent(home).feedback("port", "wrong", "It is 8080")
    [suggestion] = home.suggestions()
    assert suggestion.rule == "reported" and "reported wrong" in suggestion.message
    outcome = home.do(reject, [suggestion.id])
    assert not home.memory("port").reasons and not home.suggestions()
    home.do(revert, outcome.change_id)
    assert len(home.suggestions()) == 1
    home.edit("port", text="8080\n")
    assert not home.suggestions()


def test_the_detail_shows_a_report_once(home, console):
    home.indexed("port")
    Agent(home).feedback("port", "stale", "It is 8080")
    assert home.suggestions()
    page = console.browser.get(f"/memories/{home.memory('port').id}").text
    assert page.partition("History of this memory")[0].count("It is 8080") == 1


def test_only_state_that_nobody_reads_or_vouches_for_is_unconfirmed(home, pass_days):
    agent = Agent(home)
    for name in ("idle", "read", "pinned"):
        agent.save(name, kind="state", scope="user")
    agent.save("diary", kind="log")
    agent.save("taste", description="Currently likes tabs", type="user")
    home.do(pin, home.ids("pinned"))
    assert names(home, "unconfirmed", doubtful=None) == []
    pass_days(100)
    agent.read("read")
    assert names(home, "unconfirmed", doubtful=None) == names(home, "unconfirmed") == ["idle"]
    home.approve(*home.suggestions())
    assert names(home, "unconfirmed") == []


def test_reads_that_are_not_measured_and_a_files_time_are_weak_evidence(home):
    write(home.auto_memory() / "staging.md", STATE)
    os.utime(write(home.auto_memory() / "b.md", note("b", "Work in progress")), (1.7e9, 1.7e9))
    home.catch_up()
    [suggestion] = home.suggestions(rules=["unconfirmed"], doubtful=None)
    assert suggestion.is_doubtful and suggestion.message.endswith("Its reads are not measured.")


def test_a_file_is_confirmed_once_each_of_its_lines_is(home):
    write(home.auto_memory() / "staging.md", STATE)
    home.catch_up()
    [id] = home.ids("staging")
    for line in ("- Runs 4.2", "- Has two nodes"):
        assert [each.quotes[0]["text"] for each in home.suggestions(doubtful=True)] == [line]
        home.do(check_line, id, line_digest(line))
    assert not home.suggestions(doubtful=True)
    uncheck_line(home.workspace, id, line_digest("- Runs 4.2"))
    assert home.suggestions(doubtful=True)


def test_a_long_text_is_doubtful_and_a_far_longer_one_sure(home):
    folder = home.auto_memory()
    for name, words in {"fine": 3_000, "long": 5_000, "huge": 9_000, "changelog": 9_000}.items():
        write(folder / f"{name}.md", note(name, body=f"{name[:4]} " * words))
    write(folder / "MEMORY.md", f"- [fine](fine.md) — {'hook ' * 130}\n")
    assert names(home, "oversize") == ["MEMORY.md", "huge"]
    assert names(home, "oversize", doubtful=True) == ["changelog", "long"]
    home.do(reject, [each.id for each in home.suggestions(rules=["oversize"])])
    append(folder / "huge.md", "a little more")
    assert names(home, "oversize") == []
    append(folder / "huge.md", "word " * 9_000)
    assert names(home, "oversize") == ["huge"]
