import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel

from recollate.curate.workspace import Workspace
from recollate.errors import Unavailable
from recollate.store.database import FORMAT, stored_format
from tests.home import write


def test_the_migrations_give_the_tables(home):
    def is_modelled(name, kind, _parents):
        return not (kind == "table" and name.startswith("search"))

    with home.workspace.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_modelled})
        assert compare_metadata(context, SQLModel.metadata) == []
    assert stored_format(home.workspace.engine) == FORMAT


def test_processes_that_start_together_share_one_private_workspace(home):
    script = "from recollate.curate.workspace import Workspace; print(Workspace().owner_id)"
    command = [sys.executable, "-c", script]
    starts = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert {start.communicate()[0].strip() for start in starts} == {home.workspace.owner_id}
    assert sys.platform == "win32" or home.workspace.folder.stat().st_mode & 0o077 == 0


def test_a_newer_database_is_left_untouched(home):
    with home.workspace.writing() as session:
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="newer Recollate"):
        Workspace()


def test_a_damaged_database_is_named(home):
    write(home.data / "workspaces/default/recollate.db", "Not a database. " * 99)
    with pytest.raises(Unavailable, match="cannot be used"):
        Workspace()
