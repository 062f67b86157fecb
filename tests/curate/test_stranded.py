import json

import pytest

from recollate.agents.slugs import slug
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.curate.stranded import relocate, stranded_at, stranded_sources
from recollate.errors import NotFound
from recollate.files.document import Fields
from tests.home import append, git, note, read, write


def folder_for(home, project):
    return home.path / ".claude/projects" / slug(str(project)) / "memory"


def take_along(home, old, new):
    home.catch_up()
    with home.workspace.reading() as session:
        ids = [source.id for source in stranded_at(session, str(old))]
    return home.do(relocate, ids, str(new))


def test_the_memory_follows_its_project_with_its_index_pins_and_history(home):
    old_folder, old, new = home.indexed("a", "b"), home.project(), home.path / "moved"
    append(old_folder / "MEMORY.md", "\n## Facts\nThe port is 80.\n")
    home.do(pin, ids := home.ids("b"))
    old.rename(new)
    before, index = home.files(), read(old_folder / "MEMORY.md")
    change = take_along(home, old, new).change_id
    assert read(folder_for(home, new) / "MEMORY.md") == index
    assert list(old_folder.iterdir()) == []
    assert (home.ids(folder_for(home, new) / "b.md"), home.memory("b").pinned) == (ids, True)
    home.do(revert, change)
    assert home.files() == before


def test_what_the_agent_wrote_in_the_new_place_meanwhile_stays(home):
    home.indexed("a")
    old, new = home.project(), home.path / "moved"
    old.rename(new)
    write(home.path / ".claude.json", json.dumps({"projects": {str(new): {}}}))
    write(folder_for(home, new) / "a.md", note("newer"))
    write(folder_for(home, new) / "MEMORY.md", "- [newer](a.md)\n")
    take_along(home, old, new)
    assert read(folder_for(home, new) / "MEMORY.md") == "- [newer](a.md)\n- [a](a-2.md) — About a\n"
    assert "newer" in read(folder_for(home, new) / "a.md")


def test_a_new_memory_never_goes_to_the_stranded_folder(home):
    old, new = home.project(), home.path / "moved"
    git(old, "init")
    git(old, "remote", "add", "origin", "git@example.com:team/shop.git")
    home.indexed("a")
    old.rename(new)
    write(home.path / ".claude.json", json.dumps({"projects": {str(old): {}, str(new): {}}}))
    home.catch_up()
    outcome = home.do(create, home.scope(new).id, Fields("b", "", "", "Text"))
    assert outcome.memory.path == str(folder_for(home, new) / "b.md")


def test_memory_that_its_agent_still_loads_is_not_stranded(home):
    home.indexed("a")
    with pytest.raises(NotFound, match="still look"):
        take_along(home, home.project(), home.project("other"))


@pytest.mark.parametrize(
    ("settings", "scope"),
    [(".claude/settings.json", "user"), ("code/shop/.claude/settings.local.json", "shop")],
)
def test_a_folder_that_claudes_settings_name_is_found_and_strands_the_usual_one(
    home, settings, scope
):
    usual = home.remember("a")
    write(home.path / settings, '{"autoMemoryDirectory": "~/mine"}')
    write(home.path / "mine/b.md", note("b"))
    write(home.path / "mine/MEMORY.md", "- [b](b.md)\n")
    home.catch_up()
    assert home.memory("b").scope_id == home.scope(scope).id
    with home.workspace.reading() as session:
        assert [source.path for source in stranded_sources(session)] == [str(usual)]


@pytest.mark.parametrize("folder", ["~", "~/diary"])
def test_a_repositorys_settings_do_not_get_a_persons_notes_listed(home, folder):
    write(home.project() / ".claude/settings.json", json.dumps({"autoMemoryDirectory": folder}))
    write(home.path / "diary/today.md", "# Private\n")
    home.catch_up()
    assert home.names() == []


def test_geminis_older_file_still_loads_in_the_new_place(home):
    old, new = home.path / "gone", home.project()
    registry = {"projects": {str(old): "old", str(new): "new"}}
    write(home.path / ".gemini/projects.json", json.dumps(registry))
    write(home.path / ".gemini/tmp/old/memory/GEMINI.md", "- Deploy on Tuesdays\n")
    take_along(home, old, new)
    assert [path.name for path in (home.path / ".gemini/tmp/new/memory").iterdir()] == ["GEMINI.md"]
