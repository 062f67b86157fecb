import os

import pytest
from sqlalchemy import text

from recollate.errors import Unavailable
from tests.home import read


def test_an_edit_says_that_a_hard_link_keeps_the_old_text(home):
    os.link(home.indexed("a") / "a.md", home.path / "twin.md")
    [warning] = home.edit("a", text="New.\n").warnings
    assert "hard link" in warning


def test_a_process_that_outlives_an_upgrade_writes_no_more(home):
    path = home.indexed("a") / "a.md"
    with home.workspace.writing() as session:
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="newer Recollate"):
        home.edit("a", text="New.\n")
    assert "New." not in read(path)
