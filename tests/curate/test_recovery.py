import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from recollate.curate.edit import edit
from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.preferences import HOLD, get_preference, set_preference
from recollate.curate.purging.purge import purge
from recollate.curate.revert import revert
from recollate.curate.safekeeping import recovery
from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import names_in
from recollate.errors import Conflict, Mended, NotFound, Unavailable
from recollate.files.document import Fields
from recollate.store.safekeeping import damage
from recollate.store.safekeeping.backups import backups_of
from recollate.store.tables import Role
from recollate.team.people import add_person, all_people, remove_person
from recollate.team.tokens import create_token, revoke_token, visitor_for_token
from tests.agent import Agent
from tests.console import eventually
from tests.harm import AT_A_GLANCE, execute, garble_table, next_days_backup, overwrite, recovery_of


@pytest.fixture
def database(home):
    """With a backup that has a pin, and an edit after that."""
    home.indexed("tabs", "spaces")
    home.do(pin, home.ids("tabs"))
    next_days_backup(home.workspace)
    home.edit("spaces", text="Written after the backup.\n")
    return home.workspace.file.path


def reopen_after(home, harm):
    database = home.workspace.file.path
    home.close()
    harm(database)
    home.catch_up()


@pytest.mark.parametrize("harm", AT_A_GLANCE)
def test_it_is_set_aside_and_the_history_comes_back(home, database, harm):
    home.close()
    files = home.files()
    AT_A_GLANCE[harm](database)
    damaged = [database.read_bytes()] if database.exists() else []
    home.catch_up()
    assert [path.read_bytes() for path in database.parent.glob("damaged/*/*.db")] == damaged
    assert home.files() == files
    assert home.memory("tabs").pinned and home.search("after backup") == ["spaces"]
    assert "The history is back as of" in recovery_of(home.workspace).story


def test_bad_pages_deep_inside_are_noticed_by_the_query_that_meets_them(home, database):
    reopen_after(home, lambda path: garble_table(path, "rating"))
    assert recovery_of(home.workspace) is None
    with pytest.raises(Mended), home.workspace.reading() as session:
        session.connection().exec_driver_sql("SELECT * FROM rating").all()
    assert home.memory("tabs").pinned and recovery_of(home.workspace)


def test_a_write_that_meets_damage_changes_no_file_and_can_be_made_again(home, database):
    reopen_after(home, lambda path: garble_table(path, "link"))
    files = home.files()
    with pytest.raises(Mended):
        home.edit("tabs", text="See [[spaces]].\n")
    assert home.files() == files
    home.edit("tabs", text="See [[spaces]].\n")


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE version SET packed = substr(packed, 1, 20) WHERE id = 1",
        "UPDATE touch SET after = '{\"path' WHERE change_id = 1",
        "UPDATE change SET reason = CAST(x'ff' AS TEXT)",
        "ALTER TABLE rating RENAME note TO nose",
    ],
)
def test_garbled_rows_never_get_into_a_backup(home, database, harm):
    before = [backup.path for backup in backups_of(database)]
    execute(database, harm)
    next_days_backup(home.workspace)
    assert [backup.path for backup in backups_of(database)] == before
    assert "garbled" in recovery_of(home.workspace).cause


def test_a_damaged_search_index_is_made_anew_and_nothing_is_lost(home, database):
    changes = home.changes()
    execute(database, "UPDATE search_data SET block = x'ffffffffffff' WHERE id > 10")
    with pytest.raises(Mended):
        home.search("backup")
    assert home.search("backup") == ["spaces"]
    assert (home.changes(), recovery_of(home.workspace)) == (changes, None)


def test_a_garbled_log_is_noticed_though_sqlite_passes_it_over(home, database, tmp_path):
    home.close()
    home.do(pin, home.ids("spaces"))
    home.edit("tabs", text="Only in the log.\n")
    lost = home.changes()[0].id
    shutil.copytree(home.data, tmp_path / "crashed")
    home.close()
    shutil.rmtree(home.data)
    shutil.copytree(tmp_path / "crashed", home.data)
    log = database.with_name("recollate.db-wal")
    overwrite(log, log.stat().st_size - 100, b"garbage")
    garbled = log.read_bytes()
    home.catch_up()
    assert "latest writes" in recovery_of(home.workspace).cause
    assert home.memory("spaces").pinned  # which no backup has
    assert home.search("only log") == ["tabs"] and home.changes()[0].id > lost
    assert [path.read_bytes() for path in database.parent.glob("damaged/*/*-wal")] == [garbled]


def test_a_damaged_backup_is_passed_over_for_an_older_one(home, database):
    home.do(pin, home.ids("spaces"))
    next_days_backup(home.workspace)
    garble_table(newest := backups_of(database)[0].path, "touch")
    reopen_after(home, AT_A_GLANCE["header"])
    assert home.memory("tabs").pinned and not home.memory("spaces").pinned
    assert list(database.parent.glob(f"damaged/*/{newest.name}"))


@pytest.mark.parametrize(
    "also_lost", [[], ["backups"], ["backups", "roster.json", "high-water.txt"]]
)
def test_no_revision_or_change_id_comes_to_mean_something_else(home, database, also_lost):
    revisions, changes = set(), set()
    for number in range(3):
        revisions.add(home.memory("tabs").revision)
        changes.add(home.edit("tabs", text=f"Round {number}.\n").change_id)
        for name in also_lost:
            (database.parent / name).replace(home.data / f"{name}-{number}")
        reopen_after(home, AT_A_GLANCE["header"])
        for revision in revisions:
            with pytest.raises(Conflict):
                home.do(edit, home.memory("tabs").id, revision, Fields(text="Stale.\n"))
        for change in changes:
            with pytest.raises(NotFound):
                home.do(revert, change)
        if also_lost:
            database.with_name("backups").mkdir()
        if len(also_lost) > 1:
            break  # only the clock is left to go by


@pytest.mark.parametrize("has_roster", [True, False])
def test_with_no_backup_the_shared_store_is_found_again(home, has_roster):
    home.indexed("tabs")
    Agent(home).save("mine", scope="user")
    Agent(home).save("ours")
    folder = home.workspace.folder
    orphan = folder / "memory/projects" / home.scope().id / "kept.md"
    orphan.parent.mkdir(parents=True, exist_ok=True)
    orphan.write_text("Kept in the shared store.\n")
    if not has_roster:
        (folder / "roster.json").write_text("{")
    reopen_after(home, AT_A_GLANCE["deleted"])
    assert home.names() == ["kept", "mine", "ours", "tabs"]
    assert home.memory("mine").scope_id == home.scope("user").id
    assert (home.memory("kept").scope_id == home.scope().id) == has_roster
    assert "the history is lost" in recovery_of(home.workspace).story


@pytest.mark.parametrize("has_backup", [True, False])
@pytest.mark.parametrize("has_roster", [True, False])
def test_a_team_stays_one_and_nobody_who_was_put_out_comes_back(home, has_backup, has_roster):
    ada, bob = (add_person(home.workspace, name, Role.OWNER) for name in ("Ada", "Bob"))
    (revoked, old), (_, bobs), (_, good) = (
        create_token(home.workspace, person.id, "laptop") for person in (ada, bob, ada)
    )
    if has_backup:
        next_days_backup(home.workspace)
    revoke_token(home.workspace, revoked.id)
    remove_person(home.workspace, bob.id)
    set_preference(home.workspace, HOLD, "all")
    if not has_roster:
        (home.workspace.folder / "roster.json").unlink()
    reopen_after(home, AT_A_GLANCE["zeroed"])
    assert home.workspace.is_team
    let_in = [bool(visitor_for_token(home.workspace, secret)) for secret in (old, bobs, good)]
    assert let_in == [False, False, has_roster]
    assert ("password is void" in recovery_of(home.workspace).story) != has_roster
    if has_roster:
        with home.workspace.reading() as session:
            assert [each.name for each in all_people(session) if not each.removed] == ["Ada"]
            assert get_preference(session, HOLD) == "all"


def test_a_team_never_gets_the_backup_of_whoever_worked_alone_before(home, database):
    shutil.copytree(database.with_name("backups"), home.data / "kept")
    add_person(home.workspace, "Ada", Role.OWNER)
    shutil.copytree(home.data / "kept", database.with_name("backups"), dirs_exist_ok=True)
    reopen_after(home, AT_A_GLANCE["header"])
    assert home.workspace.is_team and home.changes() == []


def test_a_purged_memory_never_comes_back(home, database):
    home.do(create, home.scope().id, Fields("quokka", text="A numbat."))
    next_days_backup(home.workspace)
    reopen_after(home, AT_A_GLANCE["header"])
    shutil.copy(backups_of(database)[0].path, database.parent / "backups/before-upgrade-x.db")
    [id_] = home.ids("quokka")
    home.do(forget, [id_])
    home.do(purge, id_, "quokka")
    assert len(backups_of(database)) == 1 and not database.with_name("damaged").exists()
    reopen_after(home, AT_A_GLANCE["header"])
    assert home.memory("tabs").pinned
    assert not any(b"quokka" in p.read_bytes() for p in home.data.rglob("*") if p.is_file())


def test_a_purge_finds_damage_before_it_deletes_the_backups(home, database):
    reopen_after(home, lambda path: garble_table(path, "tidyrun"))
    with pytest.raises(Mended):
        home.do(purge, home.memory("tabs").id, "tabs")
    assert home.operations("tabs") == ["found", "pin"]


@pytest.mark.parametrize("harm", ["deleted", "header"])
def test_a_console_and_an_agent_follow_when_another_process_replaces_it(
    home, database, console, harm
):
    browser, agent = console.browser, Agent(home)
    agent.save("late")
    script = f"""import pathlib, sqlite3; from tests.harm import AT_A_GLANCE
path = pathlib.Path({str(database)!r})
sqlite3.connect(path).execute("PRAGMA wal_checkpoint(TRUNCATE)").connection.close()
AT_A_GLANCE[{harm!r}](path)
from recollate.curate.workspace import Workspace; Workspace().close()"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert "Here is all the text of late" in agent.read("late")
    agent.save("later")
    eventually(lambda: "later" in console.api.get("/api/v1/memories").text)
    assert "the database was found damaged" in browser.get("/memories").text
    dialog = browser.get(f"/memories/{home.memory('tabs').id}/purge")
    assert "1 damaged database that was set aside will be deleted" in dialog.text
    assert browser.post("/recovery/dismiss").is_success
    assert "found damaged" not in browser.get("/memories").text
    assert len(list(database.parent.glob("damaged/*"))) == 1
    assert execute(database, "PRAGMA integrity_check") == [("ok",)]


def test_a_recovery_that_is_cut_off_is_finished_by_the_next(home, database, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(recovery, "put_in_place", lambda *_: _raise(KeyboardInterrupt()))
        reopen_after(home, AT_A_GLANCE["header"])
    assert not database.exists()
    assert home.memory("tabs").pinned and recovery_of(home.workspace).folder


def test_a_workspace_whose_database_is_gone_is_still_one(home):
    Workspace(home.data, name="acme").close()
    (home.data / "workspaces/acme/recollate.db").unlink()
    assert names_in(home.data) == ["default", "acme"]


def _raise(error):
    raise error


@pytest.mark.parametrize(
    "name", ["SQLITE_FULL", "SQLITE_BUSY", "SQLITE_IOERR_READ", "SQLITE_IOERR"]
)
def test_a_full_disk_a_lock_or_an_io_error_is_not_damage(home, database, monkeypatch, name):
    error = sqlite3.OperationalError("it would not serve")
    error.sqlite_errorcode, error.sqlite_errorname = getattr(sqlite3, name), name
    with pytest.raises(Unavailable) as refusal, home.workspace.reading():
        raise error
    assert not isinstance(refusal.value, Mended)
    home.close()
    monkeypatch.setattr(recovery, "connect_to_look", lambda _: _raise(error))
    with pytest.raises(Unavailable):
        Workspace()
    assert not database.with_name("damaged").exists()


def test_an_io_error_that_names_no_cause_has_the_database_examined(home, database):
    error = sqlite3.OperationalError("vtable constructor failed: search")
    error.sqlite_errorcode, error.sqlite_errorname = sqlite3.SQLITE_IOERR, "SQLITE_IOERR"
    home.close()
    garble_table(database, "tidyrun")
    with pytest.raises(Mended), home.workspace.writing():
        raise error


def test_what_the_drive_cannot_read_is_left_where_it_is(home, database, monkeypatch):
    monkeypatch.setattr(damage, "_READ_THROUGH", f"raise OSError(5, {os.strerror(5)!r})")
    with pytest.raises(Unavailable, match=r"output error\. It was left as it is"):
        reopen_after(home, AT_A_GLANCE["header"])
    assert not database.with_name("damaged").exists()


def test_a_fault_of_ours_is_not_damage(home, database):
    with pytest.raises(KeyError), home.workspace.reading():
        raise KeyError
    assert recovery_of(home.workspace) is None


def test_a_newer_releases_database_is_not_replaced_when_it_is_damaged(home, database):
    execute(database, "UPDATE alembic_version SET version_num = '9999'")
    home.workspace.file.note_roster()
    with pytest.raises(Unavailable, match="newer Recollate"):
        reopen_after(home, AT_A_GLANCE["header"])
    assert not database.with_name("damaged").exists()
