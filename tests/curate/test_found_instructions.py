"""An instruction file that Recollate only comes to see was not created then."""

import pytest

from recollate.curate.catching_up.catch_up import catch_up
from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.instructions import look_into
from recollate.curate.sources import FolderKind, add_folder
from tests.home import append, write

COMING_TO_SEE = {
    "shop/README.md": lambda home: append(home.project() / "CLAUDE.md", "@README.md\n"),
    "shop/api/AGENTS.md": lambda home: look_into(home.workspace, str(home.project())),
    "shop/STYLE.md": lambda home: write(
        home.project() / "opencode.json", '{"instructions": ["STYLE.md"]}'
    ),
    "blog/CLAUDE.md": lambda home: home.project("blog"),
}


@pytest.mark.parametrize("name", COMING_TO_SEE)
def test_a_restore_removes_no_file_that_was_there_at_the_checkpoint(home, name):
    write(home.project() / "CLAUDE.md", "Orders.\n")
    home.catch_up()
    path = write(home.path / "code" / name, "More orders.\n")
    checkpoint = home.do(save_checkpoint, "Before")
    COMING_TO_SEE[name](home)
    home.catch_up()
    home.do(restore_checkpoint, checkpoint.id)
    assert home.operations(path) == ["found"] and path.exists()


def test_a_file_that_is_new_in_a_known_project_was_created(home):
    home.indexed("a")
    path = write(home.project() / "CLAUDE.md", "Orders.\n")
    home.catch_up()
    assert home.operations(path) == ["create"]


@pytest.mark.parametrize("folder", ["code", "code/shop"])
def test_catching_up_settles_once_a_folder_around_instructions_is_added(home, folder):
    for name in ("AGENTS.md", ".claude/CLAUDE.md"):
        write(home.project() / name, "Orders.\n")
    home.catch_up()
    checkpoint = home.do(save_checkpoint, "Before")
    add_folder(home.workspace, str(home.path / folder), FolderKind.FOLDER)
    home.catch_up()
    assert not catch_up(home.workspace).vanished
    assert home.do(restore_checkpoint, checkpoint.id).change_id is None
