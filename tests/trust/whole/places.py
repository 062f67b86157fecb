"""Sources that come and go, a project that moves, and a workspace that is lost and restored."""

import shutil

from recollate.agents.loading.context import Remedy
from recollate.curate.pin import pin
from recollate.curate.sources import add_folder, remove_folder
from recollate.curate.stranded import relocate
from recollate.next_session.remedies import apply_remedy
from tests.backups import backed_up, lose_data, restored
from tests.trust.whole.agreement import loaded_by, pointers_in
from tests.trust.whole.model import ADDED, BLOG, MOVED, OWN
from tests.trust.whole.run import NEW


def _present_in(run, place):
    run.one(lambda note: note.present and note.place == place)
    return {k: n for k, n in run.model.notes.items() if n.present and n.place == place}


def remove_a_folder_and_add_it_again(run):
    """In between its files stay, and cannot be changed. They come back with all their marks."""
    notes, folder, disk = _present_in(run, ADDED), str(run.folders[ADDED]), run.disk
    run.step(
        run.do(remove_folder, folder), {k: n.but(status="untracked") for k, n in notes.items()}
    )
    run.step(run.do(pin, [run.pick(notes)]), {}, refuses=True)
    assert run.disk == disk
    late = run.made_up(ADDED)

    def call():
        run.write_with_pointer(late)
        add_folder(run.home.workspace, folder)

    run.step(call, {**notes, NEW: late}, by="")  # by any: they are found, not made


def take_stranded_memory_along(run):
    """From Settings, or as a remedy of Next session."""
    new = run.model.left
    old = BLOG if new == MOVED else MOVED
    notes, folder = _present_in(run, old), run.folder_of(new)
    run.step(lambda: run.folder_of(old).rename(folder), {})
    run.model.left = old
    paths = [str(run.path(note)) for note in notes.values()]
    calls = [
        run.do(relocate, [run.source(old).id], str(folder)),
        run.do(apply_remedy, "claude", str(folder), Remedy.TAKE_ALONG, paths),
    ]
    run.step(run.pick(calls), {key: note.but(place=new, file="") for key, note in notes.items()})
    pointed = {file for file, _ in pointers_in(loaded_by(run, "claude", folder))}
    assert {run.model.notes[key].file for key in notes.keys() - run.model.untidy} <= pointed


def restore_a_backup(run):
    """Into a new workspace, in which the run goes on with the same model."""

    def state():
        files = {(run.place_of(path) or path, path.name): data for path, data in run.disk.items()}
        changes = [(each.id, each.operation, each.author) for each in run.home.changes()]
        return files, changes, run.waiting()

    before, backup = state(), backed_up(run.home)
    lose_data(run.home)
    if run.pick([True, False]):
        shutil.rmtree(run.folders[OWN], ignore_errors=True)
    run.open_workspace()
    restored(run.home, backup)
    run.settle_in()
    assert state() == before
    run.check(run.model.notes, sorted(set().union(*run.model.ever.values())))


ACTIONS = [remove_a_folder_and_add_it_again, take_stranded_memory_along, restore_a_backup]
