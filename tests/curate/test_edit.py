import stat

import pytest

from recollate.curate.edit import StaleRevision, edit
from recollate.curate.merging import merge_draft
from recollate.curate.pin import pin
from recollate.curate.workspace import ReadOnly
from recollate.errors import Conflict, Invalid, TooLarge
from recollate.files.document import Fields
from tests.home import append, note, read, write


def test_a_save_keeps_bom_line_ends_mode_and_every_other_key(home):
    text = "\ufeff---\r\nname: a\r\nkinds: [x]  # mine\r\ndescription: Old\r\n---\r\n\r\nOne\r\n"
    path = write(home.auto_memory() / "a.md", text)
    path.chmod(0o640)
    mode = stat.S_IMODE(path.stat().st_mode)
    home.catch_up()
    home.edit("a", description="New", text="One\nTwo\n")
    assert read(path) == text.replace("Old", "New") + "Two\r\n"
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_save_that_changes_nothing_is_no_change(home):
    home.indexed("a")
    assert home.edit("a", name="a", text="The text of a.\n").change_id is None


def test_a_draft_conflicts_with_an_outside_line_and_both_survive_the_merge(home):
    path = home.indexed("a") / "a.md"
    opened, draft = home.memory("a"), Fields("a", "About a", "project", "Mine.\nThe text of a.\n")
    append(path, "Theirs.\n")
    with pytest.raises(StaleRevision):
        home.do(edit, opened.id, opened.revision, draft)
    with home.workspace.reading() as session:
        guard = home.workspace.guard(session)
        merged, clashes = merge_draft(session, guard, home.memory("a"), opened.revision, draft)
    home.edit("a", text=merged.text)
    assert clashes == 0
    assert read(path).endswith("Mine.\nThe text of a.\nTheirs.\n")


def test_a_pin_is_no_conflict_for_an_open_draft(home):
    home.indexed("a")
    opened = home.memory("a")
    home.do(pin, [opened.id])
    assert home.do(edit, opened.id, opened.revision, Fields(text="New")).memory.pinned


def test_a_hook_follows_the_description_only_while_it_is_a_copy(home):
    index = home.indexed("a") / "MEMORY.md"
    home.edit("a", description="Second")
    assert read(index) == "- [a](a.md) — Second\n"
    home.edit("a", hook="Own words")
    assert "Own words" in home.edit("a", description="Third").warnings[0]
    assert read(index) == "- [a](a.md) — Own words\n"


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"name": " "}, Invalid),
        ({"name": "b"}, Conflict),
        ({"name": "x" * 201}, TooLarge),
        ({"description": "x" * 2001}, TooLarge),
        ({"text": "a\0"}, Invalid),
        ({"text": "é" * 2**21}, TooLarge),
    ],
)
def test_bad_fields_are_refused_whole(home, fields, refusal):
    home.indexed("a", "b")
    before = home.files()
    with pytest.raises(refusal):
        home.edit("a", **fields)
    assert home.files() == before


def test_a_read_only_workspace_changes_nothing(home):
    home.indexed("a")
    home.workspace.read_only = True
    with pytest.raises(ReadOnly):
        home.edit("a", text="New")


def test_a_rename_keeps_id_history_pointer_and_inbound_links(home):
    folder = home.remember("a")
    write(folder / "b.md", note("b", body="[[a]], [[a|label]], [file](a.md), `[[a]]`\n"))
    home.catch_up()
    [was] = home.ids("a")
    assert home.edit("a", name="New name").memory.id == was
    assert home.operations(folder / "new-name.md") == ["found", "rename"]
    assert read(folder / "MEMORY.md") == "- [New name](new-name.md) — About a\n"
    assert read(folder / "b.md").endswith(
        "[[New name]], [[New name|label]], [file](new-name.md), `[[a]]`\n"
    )
    assert not (folder / "a.md").exists()


def test_a_rename_follows_a_link_that_was_written_a_moment_ago(home):
    folder = home.indexed("a", "b")
    append(folder / "b.md", "[[a]]\n")
    home.edit("a", name="c")
    assert read(folder / "b.md").endswith("[[c]]\n")


def test_a_rename_leaves_links_to_a_namesake_in_another_project(home):
    other = home.remember("a", "b", project="blog")
    append(other / "b.md", "[[a]]\n")
    folder = home.indexed("a")
    home.edit(folder / "a.md", name="c")
    assert read(other / "b.md").endswith("[[a]]\n")


def test_a_file_that_is_not_named_after_its_memory_keeps_its_path(home):
    path = write(home.auto_memory() / "2024.md", note("a"))
    home.catch_up()
    assert home.edit("a", name="b").memory.path == str(path)


def test_a_rename_keeps_the_type_in_the_files_name(home):
    folder = home.auto_memory()
    write(folder / "feedback_commits.md", note("feedback-commits", type="feedback"))
    home.catch_up()
    assert home.edit("feedback-commits", name="rules").memory.path == str(
        folder / "feedback_rules.md"
    )


def test_a_stale_draft_past_a_limit_is_refused_for_its_size_and_never_merged(home):
    home.indexed("a")
    with pytest.raises(TooLarge):
        home.do(edit, home.memory("a").id, 9, Fields(description="a" * 2_001))
