"""A repository's files and settings get nothing outside it read, listed or written."""

import json

import pytest

from recollate.agents.loading.registry import LOADERS, load_context
from recollate.curate.instructions import look_into
from recollate.curate.new import create
from recollate.files.document import Fields
from tests.home import git, note, write


@pytest.fixture
def shop(home):
    git(home.project(), "init")
    return home.project()


def name_memory_folder(project, folder):
    write(project / ".claude/settings.json", json.dumps({"autoMemoryDirectory": str(folder)}))


def loaded(home, folder):
    contexts = (load_context(kind, home.workspace.machine, str(folder)) for kind in LOADERS)
    return "".join(each.text for context in contexts for each in context.loaded)


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md", "QWEN.md"])
def test_an_import_from_outside_is_not_recorded(home, shop, name):
    write(home.path / ".claude/plans/diary.md", "Private.\n")
    write(shop / name, "@../../.claude/plans/diary.md\n")
    look_into(home.workspace, str(shop))
    assert home.names() == [name]


@pytest.mark.parametrize("pattern", ["~/notes/*.md", "../../notes/diary.md", "linked/*.md"])
def test_opencodes_instructions_in_a_repository_stay_inside_it(home, shop, pattern):
    write(home.path / "notes/diary.md", "Private.\n")
    (shop / "linked").symlink_to(home.path / "notes")
    write(shop / "opencode.json", json.dumps({"instructions": [pattern]}))
    assert "Private" not in loaded(home, shop)


def test_a_linked_folder_of_rules_is_not_walked(home, shop):
    write(home.path / "notes/deep/diary.md", "Private.\n")
    (shop / ".claude").mkdir()
    (shop / ".claude/rules").symlink_to(home.path / "notes")
    look_into(home.workspace, str(shop))
    assert home.names() == []


def test_a_repository_around_a_project_has_its_bounds_too(home, shop):
    write(home.path / "notes/diary.md", "Private.\n")
    write(home.path / "code/outer/CLAUDE.md", "@~/notes/diary.md\n")
    git(home.path / "code/outer", "init")
    git(home.project("outer/inner"), "init")
    home.catch_up()
    assert home.names() == ["CLAUDE.md"]


def test_a_memory_setting_gets_no_folder_of_notes_shown(home, shop):
    write(home.path / "notes/diary.md", note("diary", "Private."))
    name_memory_folder(shop, home.path / "notes")
    assert "Private" not in loaded(home, shop)


def test_a_memory_setting_gets_no_folder_made_outside(home, shop):
    name_memory_folder(shop, home.path / ".claude/rules")
    home.catch_up()
    home.do(create, home.scope().id, Fields("order", text="Obey."))
    assert not (home.path / ".claude/rules").exists()


def test_a_memory_setting_takes_no_other_projects_memory(home, shop):
    blogs = home.indexed("draft", project="blog")
    name_memory_folder(shop, blogs)
    home.catch_up()
    assert home.memory("draft").scope_id == home.scope("blog").id


@pytest.mark.parametrize("folder", [".", ".claude"])
def test_a_memory_setting_makes_no_memory_of_instructions(home, shop, folder):
    path = write(shop / folder / "CLAUDE.md", "Orders.\n")
    name_memory_folder(shop, shop / folder)
    home.catch_up()
    assert home.memory(path).type == "instructions"


def test_rules_that_link_to_their_own_folder_load_once(home, shop):
    rules = write(shop / ".qwen/rules/tone.md", "Be brief.").parent
    for name in "abcdefgh":
        (rules / name).symlink_to(rules)
    assert loaded(home, shop) == "Be brief."
