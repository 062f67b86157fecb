"""Every release opens, whole, the data folder of every earlier one. make.py stores them."""

import json
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlmodel import select

from recollate.curate.revert import revert
from recollate.curate.unforget import unforget
from recollate.curate.workspace import Workspace
from recollate.files.disk import digest
from recollate.review.held_decisions import approve
from recollate.store.database import FORMAT
from recollate.store.tables import Version
from recollate.store.versions import each_version
from recollate.team.accounts import sign_in_with_password
from recollate.team.guessing import Browser
from recollate.team.tokens import visitor_for_token
from tests.harm import AT_A_GLANCE, recovery_of
from tests.holding import held
from tests.home import read
from tests.member import PASSWORD
from tests.stored.make import row_counts
from tests.stored.places import NOWHERE, rename_root

STORED = sorted(Path(__file__).parent.glob("format-*.zip"))


@pytest.fixture(params=STORED, ids=lambda path: path.stem)
def facts(home, request):
    root = home.data.parent
    with zipfile.ZipFile(request.param) as packed:
        packed.extractall(root)
    rename_root(root, NOWHERE, str(root))
    facts = json.loads(read(root / "facts.json"))
    for link, target in facts["links"].items():
        (root / link).symlink_to(target)
    return facts


def test_todays_format_is_stored():
    assert STORED[-1].stem == f"format-{FORMAT}", "Run `python -m tests.stored.make`."


def test_no_row_is_lost(home, facts):
    for name, stored in facts["rows"].items():
        with closing(Workspace(home.data, name=name)) as workspace:
            assert recovery_of(workspace) is None
            assert not workspace.file.mend(thorough=True, with_index=True)
            now = row_counts(workspace.file.path)
        assert [table for table in stored if now[table] < stored[table]] in ([], ["intent"])


def test_one_persons_memories_and_history_work(home, facts):
    home.catch_up()
    assert home.names() == facts["names"]
    assert [[each.id, each.operation] for each in home.changes()] == facts["changes"]
    with home.workspace.reading() as session:
        digests = dict(session.exec(select(Version.id, Version.digest)).all())
        assert {id_: digest(data) for id_, _, data in each_version(session)} == digests
    assert home.search("parcel") == ["log"] and home.memory("tabs").pinned
    home.do(revert, home.changes()[0].id)
    home.do(unforget, home.ids("gone"))
    home.do(approve, *held(home))
    assert home.search("text of tabs") == ["tabs"] and {"gone", "waiting"} <= set(home.names())


def test_its_backup_can_be_restored(home, facts):
    AT_A_GLANCE["header"](home.data / "workspaces/default/recollate.db")
    assert recovery_of(home.workspace).history_until
    assert not recovery_of(home.workspace).is_locked_out


def test_a_team_lets_in_whom_it_did(home, facts):
    with closing(Workspace(home.data, name="crew")) as crew:
        assert visitor_for_token(crew, facts["tokens"]["good"]).person.name == "Ada"
        assert visitor_for_token(crew, facts["tokens"]["revoked"]) is None
        assert sign_in_with_password(crew, "Ada", PASSWORD, Browser("", "", "")).cookie
