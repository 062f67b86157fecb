import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from sqlmodel import col, select

from recollate.curate.authors import at_console
from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.unforget import unforget
from recollate.demo.build import build_demo
from recollate.demo.clock import moments_of
from recollate.demo.story import read_story
from recollate.store.memories import MemoryFilter, Shelf, find_memory, list_memories
from recollate.store.review_tables import Review, Waiting
from recollate.store.scopes import all_scopes
from recollate.store.tables import Change, Memory, Source
from recollate.suggest.listing import count_by_rule
from tests.home import git

DAY = 24 * 3600


@pytest.fixture
def demo(tmp_path):
    with closing(build_demo(tmp_path)) as workspace:
        yield workspace


def rows(workspace, query):
    with workspace.reading() as session:
        return session.exec(query).all()


def test_the_demo_has_something_for_every_screen(demo):
    with demo.reading() as session:
        shelves = {shelf: list_memories(session, MemoryFilter(shelf)) for shelf in Shelf}
        labels = {session.get(Source, memory.source_id).label for memory in shelves[Shelf.ALL]}
        assert set(count_by_rule(session)) >= {
            *("stale-summary", "buried-correction", "summary-behind-log", "conflict", "duplicate"),
            *("broken-link", "dead-pointer", "no-pointer"),
        }
    assert len(shelves[Shelf.ALL]) > 25
    assert labels == {"Claude Code", "Subagent code-reviewer", "Project notes", "Shared store"}
    assert len(shelves[Shelf.PINNED]) == 2
    assert sorted(memory.status for memory in shelves[Shelf.FORGOTTEN]) == ["forgotten", "missing"]
    assert rows(demo, select(Memory.name).where(Memory.withheld)) == ["staging-access"]
    assert len(rows(demo, select(Memory).where(~col(Memory.is_index)))) == len(read_story().notes)


def test_its_history_runs_in_order_over_three_weeks(demo):
    changes = rows(demo, select(Change).order_by(Change.id))
    times = [change.time for change in changes]
    assert times == sorted(times)
    assert 20 < (time.time() - times[0]) / DAY < 22
    assert len({moment // DAY for moment in times}) > 10
    assert {"You (Console)", "Outside edit (Claude Code)"} <= {change.author for change in changes}
    for memory in rows(demo, select(Memory)):
        assert memory.updated <= memory.changed <= times[-1] < time.time()


def test_it_is_level_with_its_files_and_takes_actions(demo):
    before = rows(demo, select(Change.id))
    catch_up(demo)
    assert rows(demo, select(Change.id)) == before
    with demo.reading() as session:
        forgotten = find_memory(session, "legacy-cart")
    unforget(demo, at_console(demo.owner_id), [forgotten.id])
    assert "jQuery" in Path(forgotten.path).read_text(encoding="utf-8")


def test_it_keeps_to_its_folder_also_inside_a_repository(home, tmp_path, monkeypatch):
    home.remember("private", project="real")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.path / ".claude"))
    git(tmp_path, "init")
    before, folder = home.files(), tmp_path.resolve() / "demo"
    with closing(build_demo(folder)) as demo, demo.reading() as session:
        names = [scope.name for scope in all_scopes(session)]
        assert names == ["user", "billing-api", "mobile-app", "shop"]
        assert all(Path(path).is_relative_to(folder) for path in session.exec(select(Source.path)))
    assert home.files() == before
    assert not home.data.exists()


@pytest.mark.parametrize("hour", [0, 9, 23])
def test_events_are_in_order_and_past_at_any_hour(hour):
    now = datetime(2026, 3, 1, hour, 1, tzinfo=UTC)
    moments = [moment for day in read_story().days for moment in moments_of(day, now)]
    assert moments == sorted(moments)
    assert moments[-1] < now


def test_what_waits_for_review_is_weighed_and_has_its_changes_date(demo):
    waiting = rows(demo, select(Waiting))
    assert {bool(row.weight) for row in waiting} == {True, False}
    assert None not in {row.weight for row in waiting}
    times = set(rows(demo, select(Change.time)))
    assert {row.time for row in (*waiting, *rows(demo, select(Review)))} <= times
