from tests.home import note, write


def test_an_added_folder_is_listed_until_it_is_removed(home, ask):
    path = write(home.path / "notes" / "a.md", note("a"))
    scope = ask("add", path.parent)
    assert (scope["name"], scope["memories"]) == ("notes", 1)
    assert [memory["path"] for memory in ask("list")["memories"]] == [str(path)]
    assert ask("remove", path.parent) == {"removed": str(path.parent)}
    assert ask("list")["memories"] == [] and path.exists()


def test_as_overrules_the_guess_of_what_a_folder_is(home, ask):
    write(home.path / "site" / "page.md", "Not a memory.\n")
    write(home.path / "site" / "memory-bank" / "a.md", note("a"))
    assert ask("add", home.path / "site", "--as", "project")["memories"] == 1
    write(home.path / "notes" / "package.json", "{}")
    write(home.path / "notes" / "b.md", note("b"))
    assert ask("add", home.path / "notes", "--as", "folder")["memories"] == 1


def test_a_folder_that_is_not_there_is_refused(home, run):
    assert run("add", home.path / "absent", "--json").refusal == "not_found"
    assert run("remove", home.path, "--json").refusal == "not_found"


def test_relocate_takes_a_moved_projects_memory_along(home, run, ask):
    home.indexed("a")
    old = home.project()
    new = old.rename(home.path / "moved")
    [moved] = ask("relocate", old, new)["memories"]
    assert (moved["name"], moved["scope"]) == ("a", "moved")
    assert run("relocate", old, new, "--json").refusal == "not_found"
