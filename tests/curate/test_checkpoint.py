import pytest

from recollate.curate.checkpoint import restore_checkpoint, save_checkpoint
from recollate.curate.forget import forget
from recollate.curate.move import move
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.curate.revert import revert
from recollate.curate.sources import add_folder, remove_folder
from recollate.errors import Conflict
from recollate.shapes.checkpoints import CheckpointList, Restoration
from recollate.store.checkpoints import present_as_of
from tests.home import append, note, read, write


@pytest.fixture
def mark(home):
    home.remember("x", project="blog")
    home.indexed("a", "b", "c")
    return home.do(save_checkpoint, "start")


def test_a_restore_is_previewed_and_is_one_revertible_change(home, mark):
    original = home.files()
    home.edit("b", name="d")
    home.do(forget, home.ids("a"))
    write(home.auto_memory() / "a.md", note("heir", body="Takes over the path"))
    home.catch_up()
    later, preview = home.files(), Restoration.preview(home.workspace, "start", None)
    actions = {each.name: each.action for each in preview.differences}
    assert actions == {"a": "bring back", "heir": "remove", "d": "change", "MEMORY.md": "change"}
    done = preview.carried_out(home.workspace, home.author, accept_secrets=False)
    assert home.files() == original
    home.do(revert, done.change)
    assert home.files() == later
    with home.workspace.reading() as session:
        assert [c.automatic for c in CheckpointList.of(session, None).checkpoints] == [True, False]
        assert present_as_of(session, mark.change_id, home.scope().id, 10, 0)[1] == 3


def test_reverting_a_restore_mends_no_pointer_that_was_dead_before(home, mark):
    (home.auto_memory() / "a.md").rename(home.auto_memory() / "z.md")
    later = home.files()
    home.do(revert, home.do(restore_checkpoint, mark.id).change_id)
    assert home.files() == later


def test_restoring_one_scope_leaves_the_others_but_for_what_moved(home, mark):
    original = home.files()
    home.do(move, home.ids("a"), home.scope("blog").id)
    home.do(move, home.ids("x"), home.scope().id)
    home.indexed("y", project="blog")
    home.do(restore_checkpoint, mark.id, home.scope().id)
    changed = [path for path, data in home.files().items() if original.get(path) != data]
    assert len(changed) == 2 and all("blog" in path for path in changed)
    index = read(home.auto_memory("blog") / "MEMORY.md")
    assert sorted(line[3] for line in index.splitlines()) == ["x", "y"]


@pytest.mark.parametrize("is_pinned", [False, True])
def test_what_a_restore_sends_back_to_another_scope_has_its_pointer_as_then(home, mark, is_pinned):
    if is_pinned:
        home.do(pin, home.ids("b"))
    original, checkpoint = home.files(), home.do(save_checkpoint, "before the move")
    home.do(move, home.ids("b"), home.scope("blog").id)
    home.do(restore_checkpoint, checkpoint.id, home.scope("blog").id)
    assert home.files() == original


def test_a_change_since_the_preview_is_not_dropped_unseen(home, mark):
    home.do(pin, home.ids("a"))
    preview = Restoration.preview(home.workspace, "start", None)
    append(home.auto_memory() / "b.md", "Unseen")
    with pytest.raises(Conflict, match="since this preview"):
        preview.carried_out(home.workspace, home.author, accept_secrets=False)


def test_a_checkpoint_holds_outside_edits_that_were_not_yet_recorded(home, mark):
    append(home.auto_memory() / "b.md", "Before the checkpoint")
    assert home.do(restore_checkpoint, home.do(save_checkpoint, "later").id).change_id is None


def test_a_restore_brings_back_nothing_purged_and_keeps_a_purged_memorys_pointer(home, mark):
    folder = home.indexed("late")
    home.do(forget, home.ids("a"))
    for name in ("a", "late"):
        home.do(purge, home.memory(name).id, name)
    home.edit("b", description="Changed")
    home.do(restore_checkpoint, mark.id)
    names = ["b", "c", "late"]
    assert sorted(path.stem for path in folder.iterdir()) == ["MEMORY", *names]
    assert read(folder / "MEMORY.md") == "".join(f"- [{n}]({n}.md) — About {n}\n" for n in names)


def test_a_restore_leaves_a_folder_that_was_out_of_recollate_at_the_checkpoint(home):
    path = write(home.path / "notes" / "a.md", note("a"))
    add_folder(home.workspace, str(path.parent))
    home.catch_up()
    home.do(remove_folder, str(path.parent))
    checkpoint = home.do(save_checkpoint, "without it")
    append(path, "Later.\n")
    add_folder(home.workspace, str(path.parent))
    home.catch_up()
    assert home.do(restore_checkpoint, checkpoint.id).change_id is None
    assert read(path).endswith("Later.\n")
