import time

import pytest

from recollate.agents.tool_index import day
from recollate.curate.line_checks import check_line, line_checks, line_digest, uncheck_line
from recollate.curate.purging.purge import purge
from recollate.errors import Conflict, Invalid, NotFound
from recollate.web.views.line_ages import PAGE, aged_lines
from tests.home import TOKEN, append, git, write


@pytest.fixture
def facts(home):
    return home.project() / "docs" / "project_notes" / "key_facts.md"


def commit(home, date):
    git(home.project(), "init", "-q")
    git(home.project(), "add", "-A")
    git(home.project(), "commit", "-qm", "Facts", f"--date={date}T12:00:00Z")


def shown(home, path, start=0):
    home.catch_up()
    with home.workspace.reading() as session:
        return aged_lines(session, home.workspace.guard(session), home.memory(path), start)


def ages(home, path):
    rows = shown(home, path).rows
    return {r.line.text: (day(r.age.since), r.age.witness, r.age.may_be_older) for r in rows}


def test_history_dates_what_it_saw_come_and_blame_what_was_there_or_was_pulled(home, facts):
    write(facts, "\ufeff- Port 80\r\n")
    commit(home, "2023-01-01")
    append(facts, "- Two nodes\r\n")
    commit(home, "2024-01-01")
    home.catch_up()
    append(facts, "- Pulled\r\n")
    commit(home, "2024-06-01")
    append(facts, "- New\r\n")
    assert ages(home, facts) == {
        "- Port 80": ("2023-01-01", "git blame", False),
        "- Two nodes": ("2024-01-01", "git blame", False),
        "- Pulled": ("2024-06-01", "git blame", False),
        "- New": (day(time.time()), "history", False),
    }


def test_a_shallow_clone_cannot_tell_how_old_its_first_lines_are(home, facts):
    for year in (2023, 2024):
        write(facts, f"- Port 80\n- Year {year}\n")
        commit(home, f"{year}-01-01")
    origin = facts.parents[2].rename(home.path / "origin")
    git(origin, "clone", "-q", "--depth=1", origin.as_uri(), str(facts.parents[2]))
    assert ages(home, facts)["- Port 80"][::2] == ("2024-01-01", True)


def test_without_git_a_line_is_as_old_as_the_change_that_brought_it(home, facts, monkeypatch):
    write(facts, "---\nupdated: 2023-01-01\n---\n- Found\n- Port 80\n")
    home.catch_up()
    for seconds, text in (
        (1.70e9, "- Found\n- Port 81\n"),
        (1.71e9, "  * Port 81\n- Found\n- Z\n"),
    ):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: seconds)
        home.edit(facts, text=text)
    assert ages(home, facts) == {
        "- Found": ("2023-01-01", "the file's date", True),
        "  * Port 81": (day(1.70e9), "history", False),
        "- Z": (day(1.71e9), "history", False),
    }


def test_a_mark_follows_its_line_ends_with_its_words_and_can_be_undone(home, facts):
    write(facts, "---\nupdated: 2023-01-01\n---\n- Port 80\n- Two nodes\n")
    home.catch_up()
    files, [id], port = home.files(), home.ids(facts), line_digest("- Port 80")
    home.do(check_line, id, port)
    assert home.files() == files
    home.edit(facts, text="- Two nodes\n- Port 80\n")
    assert [row.is_old for row in shown(home, facts).rows] == [True, False]
    uncheck_line(home.workspace, id, port)
    assert [row.is_old for row in shown(home, facts).rows] == [True, True]
    with pytest.raises(NotFound):
        uncheck_line(home.workspace, id, port)
    home.edit(facts, text="- Port 81\n")
    with pytest.raises(Conflict, match="has changed"):
        home.do(check_line, id, port)


def test_a_log_has_no_line_to_mark(home, facts):
    log = write(facts.with_name("bugs.md"), "- Port 80\n")
    home.catch_up()
    with pytest.raises(Invalid, match="no current-state file"):
        home.do(check_line, home.memory(log).id, line_digest("- Port 80"))


def test_a_secret_line_is_masked_and_its_digest_tells_nothing(home, facts):
    write(facts, f"- Token {TOKEN}\n")
    commit(home, "2023-01-01")
    [row] = shown(home, facts).rows
    assert TOKEN not in row.line.text and row.line.digest != line_digest(f"- Token {TOKEN}")
    assert row.age.may_be_older


def test_a_long_file_comes_in_pages(home, facts):
    write(facts, "".join(f"- Fact {n}\n" for n in range(PAGE + 1)))
    last = shown(home, facts, shown(home, facts).later)
    assert ([row.line.number for row in last.rows], last.earlier, last.later) == (
        [PAGE + 1],
        0,
        None,
    )


def test_a_purge_keeps_only_the_marks_of_lines_that_still_stand(home, facts):
    write(facts, "- Port 80\n- Two nodes\n")
    home.catch_up()
    [id] = home.ids(facts)
    for line in ("- Port 80", "- Two nodes"):
        home.do(check_line, id, line_digest(line))
    home.edit(facts, text="- Two nodes\n")
    home.do(purge, id, home.memory(facts).name)
    with home.workspace.reading() as session:
        assert [digest for _, digest in line_checks(session)] == [line_digest("- Two nodes")]
