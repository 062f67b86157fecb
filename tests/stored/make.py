"""Stores a made-up data folder in today's format: `python -m tests.stored.make`.

Run it once for each new format. Never make anew, or delete, the zip of one that was released.
"""

import json
import os
import secrets
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from recollate.curate.forget import forget
from recollate.curate.line_checks import check_line, line_digest
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.curate.secrecy import mark_false_alarm
from recollate.curate.sources import add_folder
from recollate.curate.workspaces import add_workspace
from recollate.files.document import Fields
from recollate.review.comments import add_comment
from recollate.review.held_decisions import approve
from recollate.store.database import FORMAT
from recollate.store.scopes import team_scope
from recollate.store.suggestion_tables import TidyRun, TidyTopic
from recollate.store.tables import Intent, Role
from recollate.team.invitations import invite
from recollate.team.people import remove_person
from recollate.team.sign_in import new_link_code
from recollate.team.tokens import create_token, revoke_token
from tests.agent import Agent
from tests.correcting import corrected, plant
from tests.holding import held, hold
from tests.home import Home, append, note, write
from tests.member import Member
from tests.stored.places import NOWHERE, rename_root, tables_of


def work_alone(home):
    folder = plant(home)
    home.indexed("tabs", "gone", "mistake")
    write(folder / "naïve-项目.md", b"\xef\xbb\xbf" + b"See [[tabs]] and [[nothing]].\r\n")
    write(folder / "status.md", "---\nname: status\nkind: state\n---\n\nThe shop is open.\n")
    write(folder / "log.md", note("log", body="".join(f"Parcel {n} left.\n" for n in range(400))))
    write(home.project() / "AGENTS.md", "Run the tests first.\n")
    (home.project() / "CLAUDE.md").symlink_to("AGENTS.md")
    write(home.path / "notes" / "tea.md", "Green, not black.\n")
    add_folder(home.workspace, str(home.path / "notes"))
    home.catch_up()
    home.do(forget, [mistake := home.memory("mistake").id])
    home.do(purge, mistake, "mistake")
    for day in range(3):
        append(folder / "log.md", f"Day {day} ended.\n")
        home.catch_up()
    home.do(pin, home.ids("tabs"))
    home.do(forget, home.ids("gone"))
    home.do(add_comment, home.memory("tabs").id, "Is this still so?")
    home.do(check_line, home.memory("status").id, line_digest("The shop is open."))
    home.do(mark_false_alarm, "0" * 32, "Hex string")
    corrected(home)
    agent = Agent(home)
    agent.save("coffee", scope="user")
    agent.read("coffee")
    agent.feedback("coffee", "useful")
    agent.checkpoint("Before the sale")
    hold(home)
    agent.save("approved")
    home.do(approve, held(home)[0])
    agent.save("waiting")
    home.suggestions()
    home.edit("tabs", text="Indent with tabs.\n")
    with home.workspace.writing() as session:  # as a model, and then a crash, would leave them
        session.add(TidyRun(reader="m", state="done", started=1, heartbeat=2, topics=1, dropped={}))
        session.add(TidyTopic(id="t", scope_id=home.scope().id, place=0, passages={}, subjects=[]))
        half = str(write(folder / "half.md", "Half."))
        session.add(
            Intent(position=0, path=half, after=b"Half.", is_link=False, temporary_name=".t")
        )


def work_as_a_team(home):
    """Returns the secrets of a token that holds and of one that is revoked."""
    with closing(add_workspace(home.data, "crew")) as crew:
        ada = Member(home, "Ada", Role.OWNER, crew).with_password()
        remove_person(crew, Member(home, "Bob", workspace=crew).person.id)
        with crew.reading() as session:
            scope = team_scope(session)
        ada.do(create, scope.id, Fields("standup", "When we meet", text="At ten.\n"))
        invite(crew, ada.person.id, Role.VIEWER)
        new_link_code(crew, ada.person.id)
        token, revoked = create_token(crew, ada.person.id, "lost laptop")
        revoke_token(crew, token.id)
        return {"good": ada.token(), "revoked": revoked}


def row_counts(path):
    with closing(sqlite3.connect(path)) as database:
        count = "SELECT count(*) FROM {}".format
        return {name: database.execute(count(name)).fetchone()[0] for name in tables_of(database)}


def make(root):
    home = Home(root)
    os.environ.update(home.environment)
    work_alone(home)
    facts = {"names": home.names(), "changes": [[c.id, c.operation] for c in home.changes()]}
    home.close()
    facts["tokens"] = work_as_a_team(home)
    facts["rows"] = {db.parent.name: row_counts(db) for db in home.data.glob("*/*/recollate.db")}
    alone, crew = facts["rows"]["default"], facts["rows"]["crew"]
    assert not [table for table in alone if not alone[table] + crew[table]], "Fill every table."
    rename_root(root, str(root), NOWHERE)
    facts["links"] = {
        path.relative_to(root).as_posix(): os.readlink(path)
        for path in root.rglob("*")
        if path.is_symlink()
    }
    write(root / "facts.json", json.dumps(facts, indent=1))
    target = Path(__file__).with_name(f"format-{FORMAT}.zip")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(root.rglob("*")):
            if path.is_file() and not path.is_symlink() and path.suffix != ".lock":
                assert root.name.encode() not in path.read_bytes(), path
                packed.write(path, path.relative_to(root))


if __name__ == "__main__":
    (scratch := Path(tempfile.gettempdir()).resolve() / secrets.token_hex(8)).mkdir()
    try:
        make(scratch)
    finally:
        shutil.rmtree(scratch)
