import shutil
import sys
from types import SimpleNamespace

import pytest

from recollate.curate.safekeeping import upkeep
from recollate.curate.safekeeping.upkeep import Upkeep, back_up, back_up_soon
from recollate.store.safekeeping.aside import next_folder_aside
from recollate.store.safekeeping.backups import backup_lock, backups_of
from recollate.store.tables import Intent
from tests.harm import AT_A_GLANCE, execute, next_days_backup, recovery_of
from tests.home import wait_until


@pytest.fixture
def file(home):
    home.indexed("tabs")
    return home.workspace.file


def changes_kept(file):
    return [
        execute(each.path, "SELECT count(*) FROM change")[0][0] for each in backups_of(file.path)
    ]


def test_one_is_made_a_day_if_something_changed_and_three_are_kept(home, file):
    back_up(file)
    [first] = changes_kept(file)
    next_days_backup(home.workspace)
    assert changes_kept(file) == [first]
    for day in range(3):
        home.edit("tabs", text=f"Day {day}.\n")
        next_days_backup(home.workspace)
    home.edit("tabs", text="Later that day.\n")
    back_up(file)
    assert changes_kept(file) == [first + 3, first + 2, first + 1]
    for path in (folder := file.path.with_name("backups"), *folder.iterdir()):
        assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
    assert len(list(folder.iterdir())) == 3


def test_a_write_that_was_under_way_is_not_in_it(home, file):
    with home.workspace.writing() as session:
        intent = Intent(position=0, path="/a", after=b"a token", is_link=False, temporary_name="t")
        session.add(intent)
    back_up(file)
    assert b"a token" not in backups_of(file.path)[0].path.read_bytes()


def test_a_large_one_is_left_to_another_process(home, file, monkeypatch):
    monkeypatch.setattr(upkeep, "_SMALL_BYTES", 0)
    monkeypatch.setattr(upkeep, "make_backup", None)
    back_up_soon(file)
    wait_until(lambda: backups_of(file.path), 90)
    with backup_lock(file.path):
        assert changes_kept(file) == [len(home.changes())]


def test_none_is_made_during_a_purge_or_where_it_would_fill_the_disk(file, monkeypatch):
    with backup_lock(file.path):
        back_up(file)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**18))
    back_up(file)
    assert backups_of(file.path) == []
    assert "no room" in file.path.with_name(upkeep.FAILURE).read_text()


def test_a_process_that_stays_backs_up_and_notices_damage_by_itself(home, file, monkeypatch):
    monkeypatch.setattr(upkeep, "_FIRST_LOOK_SECONDS", 0)
    monkeypatch.setattr(upkeep, "_LOOK_SECONDS", 0.05)
    execute(file.path, "PRAGMA wal_checkpoint(TRUNCATE)")
    (job := Upkeep(file)).start()
    try:
        wait_until(lambda: backups_of(file.path))
        replacements = file.replacements
        AT_A_GLANCE["header"](file.path)
        wait_until(lambda: file.replacements > replacements)
    finally:
        job.stop()
    assert recovery_of(home.workspace).history_until


def test_a_folder_that_a_killed_process_made_but_never_filled_is_the_next_aside(home):
    database = home.workspace.file.path
    (begun := next_folder_aside(database)).mkdir(parents=True)
    assert next_folder_aside(database) == begun
