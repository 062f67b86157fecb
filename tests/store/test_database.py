import importlib
import pkgutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, SQLModel, select

from recollate import store
from recollate.curate.revert import revert
from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.store import history
from recollate.store.database import (
    FORMAT,
    MIGRATIONS,
    insert_row,
    migrate,
    open_database,
    plain_write,
    stored_format,
)
from recollate.store.held_tables import HeldSave
from recollate.store.origins import Origin
from recollate.store.reviews import count_waiting
from recollate.store.suggestion_tables import Suggestion
from recollate.store.tables import Alias, Change, Scope, StaleScope
from tests.home import append, read


def test_the_migrations_give_the_tables(home):
    def is_modelled(name, kind, _parents):
        return not (kind == "table" and name.startswith("search"))

    for module in pkgutil.iter_modules(store.__path__, "recollate.store."):
        importlib.import_module(module.name)
    with home.workspace.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_modelled})
        assert compare_metadata(context, SQLModel.metadata) == []
    assert {HeldSave.__tablename__, Origin.__tablename__} <= SQLModel.metadata.tables.keys()
    assert stored_format(home.workspace.engine) == FORMAT
    script = "from recollate.store.all_tables import MODELS; print(len(MODELS))"
    assert int(subprocess.check_output([sys.executable, "-c", script])) == len(
        SQLModel.metadata.tables
    )


@pytest.mark.parametrize(("table", "column"), [("suggestion", "message"), ("waiting", "risks")])
def test_doctor_finds_a_garbled_column_of_a_table_that_it_does_not_use(home, table, column):
    with home.workspace.writing() as session:
        plain_write(session, f"ALTER TABLE {table} RENAME COLUMN {column} TO garbled")
    command = [sys.executable, "-m", "recollate", "doctor"]
    assert (
        "is damaged" in subprocess.run(command, capture_output=True, text=True, check=False).stdout
    )


def test_processes_that_start_together_share_one_private_workspace(home):
    script = "from recollate.curate.workspace import Workspace; print(Workspace().owner_id)"
    arguments = [sys.executable, "-c", script]
    starts = [subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert {start.communicate()[0].strip() for start in starts} == {home.workspace.owner_id}
    assert sys.platform == "win32" or home.workspace.folder.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("has_log", [False, True])
def test_a_newer_database_is_left_untouched_byte_for_byte(home, has_log):
    folder = home.workspace.folder
    home.close()
    ending = "os._exit(0)" if has_log else "database.close()"
    script = f"""import os, sqlite3; database = sqlite3.connect({str(folder / "recollate.db")!r})
database.executescript("UPDATE alembic_version SET version_num = '9999'; DROP TABLE setting")
{ending}"""
    subprocess.run([sys.executable, "-c", script], check=True)

    def files():
        return {p.name: p.read_bytes() for p in folder.iterdir() if not p.name.endswith("-shm")}

    before = files()
    assert ("recollate.db-wal" in before) == has_log
    with pytest.raises(Unavailable, match="newer Recollate"):
        Workspace()
    assert files() == before


def test_the_first_format_keeps_its_dismissals_as_rejections(tmp_path):
    engine, config = open_database(tmp_path / "old.db"), Config()
    config.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        for row in (
            "scope (id, kind, name) VALUES ('s', 'user', 'user')",
            "suggestion VALUES ('open', 'no-pointer', 's', 1, '[]', 'Why', NULL, '{}')",
            "suggestion VALUES ('kept', 'no-pointer', 's', 2, '[\"/a\"]', 'Why', 'Add', '{}')",
            "dismissal (suggestion_id, time) VALUES ('kept', 5)",
            "dismissal (suggestion_id, time) VALUES ('mended', 6)",
        ):
            connection.exec_driver_sql(f"INSERT INTO {row}")
    migrate(engine)
    with Session(engine) as session:
        [kept] = session.exec(select(Suggestion))
        assert (kept.id, kept.state, kept.since, kept.paths) == ("kept", "rejected", 5, ["/a"])
        assert session.exec(select(StaleScope.scope_id)).all() == ["s"]
    assert stored_format(engine) == FORMAT
    engine.dispose()


def test_the_second_format_keeps_its_memories_and_history_and_nothing_waits(home):
    folder = home.indexed("tabs", "spaces")
    first = read(folder / "tabs.md")
    append(folder / "tabs.md", "An outside edit.\n")
    home.catch_up()
    changes, newer = home.changes(), home.workspace.folder / "recollate.db"
    engine, config = (
        open_database(older := home.data.parent / "old/workspaces/default/recollate.db"),
        Config(),
    )
    older.parent.mkdir(parents=True)
    config.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0002")
    engine.dispose()
    with closing(sqlite3.connect(older)) as old, old:
        old.execute("ATTACH ? AS newer", [str(newer)])
        for table in (
            "setting",
            "person",
            "scope",
            "alias",
            "source",
            "memory",
            "version",
            "change",
            "touch",
        ):
            names = ", ".join(
                f'"{row[1]}"' for row in old.execute(f"PRAGMA main.table_info({table})")
            )
            old.execute(f"INSERT INTO {table} ({names}) SELECT {names} FROM newer.{table}")
    with closing(Workspace(older.parents[2])) as workspace:
        with workspace.reading() as session:
            assert history.list_changes(session, history.ChangeFilter()) == changes
            assert count_waiting(session) == 0
        revert(workspace, home.author, changes[0].id)
    assert read(folder / "tabs.md") == first
    [backup] = older.parent.glob("backups/before-upgrade-*.db")
    with closing(sqlite3.connect(backup)) as kept:
        assert kept.execute("SELECT * FROM alembic_version").fetchall() == [("0002",)]
        assert kept.execute("SELECT count(*) FROM change").fetchone() == (len(changes),)


def test_a_migration_that_cuts_rows_off_is_undone(home, monkeypatch):
    home.indexed("tabs")

    def faulty(config, _):
        config.attributes["connection"].exec_driver_sql("DELETE FROM change")

    monkeypatch.setattr(command, "upgrade", faulty)
    with pytest.raises(Unavailable, match="left as it was"):
        migrate(home.workspace.engine)
    assert home.operations("tabs") == ["found"]


def test_an_sqlite_that_is_too_old_is_named(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 32, 3))
    with pytest.raises(Unavailable, match=r"too old.*3\.33 or later"):
        Workspace()


def test_an_sqlite_without_fts5_is_named_and_nothing_is_set_aside(home, monkeypatch):
    class Lacking(sqlite3.Connection):
        def executescript(self, script):
            return super().executescript(script.replace("fts5", "fts55"))

    folder = home.workspace.folder
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Lacking))
    with pytest.raises(Unavailable, match="no such module: fts5"):
        Workspace()
    assert not (folder / "damaged").exists()


def test_rows_may_come_in_any_order_but_none_may_dangle_at_the_commit(home):
    with home.workspace.writing() as session:
        session.add(Alias(value="early", scope_id="late"))
        session.flush()
        session.add(Scope(id="late", kind="project", name="late"))
    with pytest.raises(IntegrityError), home.workspace.writing() as session:
        session.add(Alias(value="stray", scope_id="never"))
    with home.workspace.reading() as session:
        assert session.get(Alias, "early") and not session.get(Alias, "stray")


def test_an_early_row_is_stored_once_each_time_that_its_statement_is_used(home):
    statement = "INSERT INTO alias (value, scope_id) VALUES (?, ?)"
    with closing(Workspace(home.data)) as workspace:  # with one connection
        for name in "abc":
            with workspace.writing() as session:
                plain_write(session, statement, name, name)
                session.add(Scope(id=name, kind="project", name=name))
        with workspace.reading() as session:
            assert [session.get(Alias, name).scope_id for name in "abc"] == [*"abc"]


def test_a_plain_write_belongs_to_its_session_and_fails_as_any_other(home):
    made = partial(Change, time=1, operation="edit", author="a private word")
    with home.workspace.reading() as session:
        dropped = insert_row(session, made())
    with home.workspace.writing() as session:
        assert session.get(Change, dropped) is None
        key = insert_row(session, made())
    with home.workspace.reading() as session:
        assert session.get(Change, key).author == "a private word"
    with pytest.raises(IntegrityError) as twice, home.workspace.writing() as session:
        insert_row(session, made(id=key))
    assert "private" not in str(twice.value)
    with pytest.raises(IntegrityError), home.workspace.writing() as session:
        plain_write(session, "UPDATE change SET person_id = ?", "nobody")
