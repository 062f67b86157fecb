import shutil

import pytest

from recollate.curate.forget import forget
from recollate.curate.new import create
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.curate.sources import add_folder, remove_folder
from recollate.curate.unforget import unforget
from recollate.errors import Invalid, NotFound
from recollate.files.document import Fields
from tests.home import git, note, read, write


def test_every_kind_of_source_is_found_with_no_set_up(home):
    home.remember("auto")
    for place in (".claude/memory", ".claude/agent-memory/x", "docs/project_notes", "memory-bank"):
        write(home.project() / place / "sub" / "n.md", note(place))
    write(home.path / ".claude/agent-memory/x/n.md", note("mine"))
    write(home.project() / "docs" / "guide.md", "No memory.")
    home.catch_up()
    assert len(home.names(scope_id=home.scope().id)) == 5
    assert home.names(scope_id=home.scope("user").id) == ["mine"]


def test_all_worktrees_of_a_repository_are_one_project(home):
    shop = home.project()
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "../shop-fix")
    write(home.project("shop-fix") / "memory-bank" / "branch.md", "Text")
    home.indexed("a")
    assert home.names(scope_id=home.scope(shop.with_name("shop-fix")).id) == ["a", "branch"]


def test_projects_that_share_a_folder_name_are_not_guessed_apart(home):
    home.project("a/b")
    home.indexed("n", project="a-b")
    assert home.scope(home.memory("n").scope_id).path is None


def test_an_unknown_project_is_shown_as_unknown_until_it_is_known(home):
    home.remember("a")
    (home.path / ".claude.json").unlink()
    home.catch_up()
    assert home.scope(home.memory("a").scope_id).name.startswith("Unknown project")
    home.project()
    home.catch_up()
    assert home.names(scope_id=home.scope().id) == ["a"]


def test_memory_of_a_project_that_is_gone_is_still_listed(home):
    home.remember("a")
    shutil.rmtree(home.project())
    home.catch_up()
    assert home.names(scope_id=home.scope().id) == ["a"]


def test_a_moved_project_keeps_its_scope_and_its_memories_their_ids(home):
    shop = home.project()
    git(shop, "init")
    git(shop, "remote", "add", "origin", "https://example.com/us/shop.git")
    write(shop / "memory-bank" / "facts.md", "Text")
    home.catch_up()
    scope, ids = home.scope(), home.ids("facts")
    shop.rename(moved := shop.with_name("store"))
    home.project("store")
    home.catch_up()
    assert (home.scope(moved).id, home.scope(moved).path) == (scope.id, str(moved))
    assert home.ids(moved / "memory-bank" / "facts.md") == ids
    assert not any(source.problem for source in home.sources().values())


def test_a_moved_data_folder_keeps_the_shared_store_and_its_history(home):
    home.catch_up()
    home.do(create, home.scope("user").id, Fields("a", text="First"))
    change = home.edit("a", text="Second").change_id
    home.close()
    home.data = home.data.rename(home.data.with_name("elsewhere"))
    home.catch_up()
    home.do(revert, change)
    [path] = home.data.rglob("a.md")
    assert home.operations(path) == ["create", "edit", "revert"]
    assert "First" in read(path)


def test_a_broken_registry_hides_no_known_project(home):
    home.indexed("a")
    write(home.path / ".claude.json", "{")
    home.catch_up()
    assert home.names(scope_id=home.scope().id) == ["a"]


def test_an_added_folder_can_be_removed_and_added_again_with_its_pins(home):
    folder = write(home.path / "notes" / "a.md", note("a")).parent
    add_folder(home.workspace, str(folder))
    home.catch_up()
    home.do(pin, home.ids("a"))
    home.do(remove_folder, str(folder))
    home.catch_up()
    assert home.names() == []
    add_folder(home.workspace, str(folder))
    home.catch_up()
    assert home.names() == ["a"]
    assert home.memory("a").pinned


def test_only_a_folder_of_the_users_can_be_added(home):
    with pytest.raises(NotFound):
        add_folder(home.workspace, str(home.path / "nowhere"))
    for path in ("", "a\0", write(home.path / "file", "")):
        with pytest.raises(Invalid):
            add_folder(home.workspace, str(path))


def test_two_paths_to_one_file_are_one_memory_through_edit_forget_and_unforget(home):
    folder = home.remember("a")
    (link := folder / "also.md").symlink_to("a.md")
    home.catch_up()
    assert home.names() == ["a"]
    home.edit(link, text="New\n")
    assert link.is_symlink() and read(link).endswith("New\n")
    home.do(forget, home.ids("a"))
    assert [path.name for path in folder.iterdir()] == ["MEMORY.md"]
    home.do(unforget, home.ids("a"))
    home.catch_up()
    assert link.is_symlink() and read(link).endswith("New\n")
    assert home.operations() == ["found", "edit", "forget", "unforget"]


def test_a_link_in_an_agents_home_is_followed_and_its_target_is_never_deleted(home):
    target = write(home.path / "dotfiles" / "style.md", note("style"))
    (link := home.remember("a") / "style.md").symlink_to(target)
    home.catch_up()
    home.edit("style", text="New\n")
    home.do(forget, home.ids("style"), confirmed=True)
    assert read(target).endswith("New\n") and not link.is_symlink()
    home.do(unforget, home.ids("style"))
    assert link.resolve() == target


def test_a_link_out_of_a_repository_is_reported_and_not_followed(home):
    private = write(home.path / "private" / "diary.md", "Zebra")
    bank = write(home.project() / "memory-bank" / "a.md", "Text").parent
    (bank / "out.md").symlink_to(private)
    (bank / "folder").symlink_to(private.parent)
    home.catch_up()
    assert home.search("zebra") == []
    assert "out of its repository" in home.memory("out").problem
    assert "out of its repository" in home.sources()[bank].problem
