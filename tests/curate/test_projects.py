import shutil

import pytest

from recollate.curate.pin import pin
from tests.home import git, note, write


def clone_of(home, name, remote):
    folder = home.project(name)
    git(folder, "init", "-q")
    git(folder, "remote", "add", "origin", f"https://example.com/{remote}.git")
    return folder


def test_two_clones_of_a_starter_part_when_their_origins_do(home):
    first, second = (clone_of(home, name, "starter") for name in ("shop", "blog"))
    home.remember("a")
    home.indexed("b", project="blog")
    assert home.memory("a").scope_id == home.memory("b").scope_id
    git(second, "remote", "set-url", "origin", "https://example.com/blog.git")
    git(first, "remote", "set-url", "origin", "https://example.com/shop.git")
    third = clone_of(home, "wiki", "starter")
    for _ in range(2):
        home.catch_up()
        assert home.names(scope_id=home.scope(first).id) == ["a"]
        assert home.names(scope_id=home.scope(second).id) == ["b"]
        assert home.names(scope_id=home.scope(third).id) == []


def test_a_template_in_another_project_does_not_take_an_absent_files_history(home):
    folder = write(home.project() / "memory-bank" / "progress.md", note("progress")).parent
    home.catch_up()
    pinned = home.do(pin, home.ids("progress")).memory
    away = folder.rename(home.path / "unmounted")
    home.catch_up()
    copy = shutil.copytree(away, home.project("blog") / "memory-bank")
    home.catch_up()
    away.rename(folder)
    home.catch_up()
    assert home.memory(folder / "progress.md").id == pinned.id
    assert not home.memory(copy / "progress.md").pinned


@pytest.mark.parametrize("name", ["Team", "User-wide", "GLOBAL"])
def test_a_project_never_takes_the_name_of_a_wider_scope(home, name):
    folder = home.project(name)
    home.catch_up()
    assert home.scope(folder).name == f"{folder.parent.name}/{name}"
