"""A read loads none of the write path, which would add a tenth to its time."""

import subprocess
import sys

import pytest

from recollate.curate.safekeeping.upkeep import back_up
from recollate.store.all_tables import TABLES
from tests.agent import Agent
from tests.home import append, wait_until
from tests.statements import statements_made

WRITE_PATH = {
    *("curate.writing.plan", "curate.writing.record", "curate.catching_up.intake"),
    *("store.review_tables", "store.held_tables", "store.suggestion_tables"),
}
LIST = """
from recollate.cli.main import build_app
build_app("list")(["list"], standalone_mode=False)
"""
TOOL = """
import recollate.mcp.stdio
from recollate.curate.workspace import Workspace
from recollate.recall import look_up
from recollate.recall.caller import Reception
workspace = Workspace()
caller = Reception(workspace).in_folder("codex", None, ".")
"""
SEARCH = TOOL + 'print(look_up.search(workspace, caller, "heron", 1))'
INDEX = TOOL + "print(look_up.index(workspace, caller, None))"
START_HOOK = """
import os
from recollate.cli.hook import _from_here
print(_from_here("start", "codex", os.getcwd(), None, None))
"""
READS = {"list": LIST, "search": SEARCH, "index": INDEX, "start hook": START_HOOK}
NARROWED = """
from sqlmodel import SQLModel, select
from recollate.curate.workspace import Workspace
from recollate.store.sight import Sight
from recollate.store.tables import Memory
workspace = Workspace()
with workspace.seen_with(Sight(workspace.owner_id)).reading() as session:
    session.exec(select(Memory)).all()
print(*SQLModel.metadata.tables)
"""


def loaded_by(script, folder):
    command = [sys.executable, "-c", f"{script}\nimport sys; print(*sys.modules)"]
    *answer, modules = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    assert "heron" in "".join(answer)
    return {name for name in WRITE_PATH if f"recollate.{name}" in modules.split()}


def is_signed(home):
    with statements_made() as made:
        home.catch_up()
    return "COMMIT" not in made


@pytest.mark.parametrize("script", READS.values(), ids=READS)
def test_the_write_path_is_loaded_only_when_a_file_has_changed(home, script):
    home.indexed("heron")
    folder = Agent(home).folder
    back_up(home.workspace.file)  # or the command would, which reads every table
    wait_until(lambda: is_signed(home))
    assert loaded_by(script, folder) == set()
    append(home.auto_memory() / "heron.md", "It stands still.\n")
    assert "curate.writing.record" in loaded_by(script, folder)


def test_a_narrowed_query_leaves_no_table_to_be_defined_beside_another_threads_query(home):
    home.indexed("heron")
    defined = subprocess.check_output([sys.executable, "-c", NARROWED], text=True).split()
    assert set(defined) == set(TABLES)
