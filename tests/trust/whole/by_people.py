"""A person's actions, each with what the model expects of it."""

from recollate.curate import edit, forget, move, new, pin, rate, status, unforget
from recollate.curate.safekeeping.reindex import reindex
from recollate.errors import Conflict
from recollate.files.document import Fields
from recollate.review.comments import add_comment
from recollate.standing import Standing, Verdict
from tests.correcting import RIGHT, WRONG, corrected
from tests.trust.whole.agreement import pointers_in, text_of
from tests.trust.whole.by_others import outside_creates
from tests.trust.whole.model import OWN, RETIRED, SCOPES, WITH_INDEX
from tests.trust.whole.run import NEW

_NAMES = "abcdefgh"  # few, so that names and files collide


def _each(notes, **changes):
    return {key: note.but(**changes) for key, note in notes.items()}


def _editing(run, key, revision=None, **fields):
    return run.do(edit.edit, key, revision or run.home.memory(key).revision, Fields(**fields))


def make(run):
    note = run.made_up(run.pick(run.model.in_use()), run.pick(_NAMES)).but(file="")
    fields = Fields(note.name, note.description, "project", note.body + "\n")
    source = run.source(note.place)
    call = run.do(new.create, source.scope_id, fields, source.id)
    run.step(call, {NEW: note}, refuses=run.model.is_taken(note.place, note.name))


def edit_text(run):
    (key, note), body = run.one(lambda note: note.status != "missing"), run.sentence()
    call = _editing(run, key, text=body + "\n")
    run.step(call, {key: note.rewritten(body=body)}, refuses=not note.present)


def edit_description(run):
    (key, note), words = run.one(), run.sentence()
    run.step(_editing(run, key, description=words), {key: note.rewritten(description=words)})


def edit_a_stale_revision(run):
    key, _ = run.one()
    call = _editing(run, key, run.home.memory(key).revision + 1, text="Lost")
    run.step(call, {}, refuses=True)


def rename(run):
    key, note = run.one()
    name = run.pick(_NAMES.replace(note.name, ""))
    wanted = {key: note.but(name=name, file="")}
    run.step(_editing(run, key, name=name), wanted, refuses=run.model.is_taken(note.place, name))


def move_elsewhere(run):
    notes, place = run.some(), run.pick(run.model.in_use())
    moving = {key: note for key, note in notes.items() if note.place != place}
    names = [note.name for note in moving.values()]
    collide = len(set(names)) < len(names) or any(run.model.is_taken(place, n) for n in names)
    source = run.source(place)
    call = run.do(move.move, list(notes), source.scope_id, source.id)
    run.step(call, _each(moving, place=place, file=""), refuses=collide)


def pin_some(run):
    notes = run.some()
    run.step(run.do(pin.pin, list(notes)), _each(notes, pinned=True))


def pin_from_below(run):
    """Its pointer stands under one that is not pinned, so it has to move."""
    model, below = run.model, []
    for place in WITH_INDEX:
        unpinned = {
            note.file: key
            for key, note in model.notes.items()
            if note.present and note.place == place and not note.pinned
            if note.file not in run.loose_files(place)
        }
        index = text_of(run.disk.get(run.folders[place] / "MEMORY.md", b""))
        below += [unpinned[file] for file, _ in pointers_in(index) if file in unpinned][1:]
    key = run.pick(below)
    run.step(run.do(pin.pin, [key]), {key: model.notes[key].but(pinned=True)})


def unpin_some(run):
    notes = run.some(lambda note: note.present and note.pinned)
    run.step(run.do(pin.unpin, list(notes)), _each(notes, pinned=False))


def forget_some(run):
    notes = run.some(lambda note: note.status != "forgotten")
    run.step(run.do(forget.forget, list(notes), confirmed=True), _each(notes, status="forgotten"))


def unforget_some(run):
    wanted = _each(run.some(lambda note: not note.present), status="normal")
    run.step(run.do(unforget.unforget, list(wanted)), wanted, refuses=run.model.in_the_way(wanted))


def _set(run, standing, wanted, *more):
    call = run.do(status.set_status, list(wanted), standing, *more)
    run.step(call, wanted, refuses=run.model.in_the_way(wanted))


def _has_standing(note):
    return note.present or note.status in RETIRED


def make_quiet(run):
    _set(run, Standing.QUIET, _each(run.some(_has_standing), status="normal", quiet=True))


def make_normal(run):
    notes = run.some(lambda n: n.status in RETIRED or (n.present and (n.quiet or n.doubts)))
    cleared = {"doubts": frozenset(), "reports": frozenset()}
    _set(run, Standing.NORMAL, _each(notes, status="normal", quiet=False, **cleared))


def make_suspect(run):
    notes, why = run.some(lambda note: _has_standing(note) and len(note.doubts) < 4), run.mark()
    wanted = {k: n.but(status="normal", doubts=n.doubts | {why}) for k, n in notes.items()}
    _set(run, Standing.SUSPECT, wanted, why)


def clear_a_reason(run):
    key, note = run.one(lambda note: note.present and note.doubts)
    why = run.pick(sorted(note.doubts))
    [reason] = (each for each in run.home.memory(key).reasons if each["note"] == why)
    call = run.do(status.clear_reason, key, reason["id"])
    run.step(call, {key: note.but(doubts=note.doubts - {why})})


def archive(run):
    _set(run, Standing.ARCHIVED, _each(run.some(), status="archived"), "Done with")


def supersede(run):
    key, note = run.one()
    scopes = (SCOPES[note.place], "user")
    successor, _ = run.one(lambda n: n.present and n is not note and SCOPES[n.place] in scopes)
    _set(run, Standing.SUPERSEDED, {key: note.but(status="superseded")}, "", successor)


def rate_one(run):
    run.step(run.do(rate.rate, run.one()[0], run.pick(Verdict)), {})


def comment(run):
    """It is for people: neither a file nor an agent gets its words."""
    key, _ = run.one()
    run.step(run.do(add_comment, key, words := run.mark()), {})
    run.check([key], [words])


def correct(run):
    def says_it(note):
        return note.in_reach and WRONG in note.body.splitlines()[-1] and RIGHT not in note.body

    if not run.model.where(says_it):
        outside_creates(run, run.made_up(OWN, is_wrong=True))
    before, mode = dict(run.model.notes), run.pick(["in-place", "replace", "supersede"])
    holders = run.model.where(lambda n: n.in_reach and WRONG in n.body)
    call = lambda: corrected(run.home, mode=mode)  # noqa: E731
    if run.step(call, {}, free=[NEW, *holders], may_refuse=Conflict):
        for key in filter(lambda key: says_it(before[key]), holders):
            note = run.model.notes[key]
            assert note.status == "superseded" or RIGHT in note.body
            assert note.marks == before[key].marks


def restart(run):
    run.home.close()
    run.connect_agents()
    run.step(run.home.catch_up, {})
    run.check(run.model.notes, [])


def index_anew(run):
    run.step(lambda: reindex(run.home.workspace), {})
    run.check([], sorted(set().union(*run.model.ever.values())))


ACTIONS = [
    *(make, edit_text, edit_description, edit_a_stale_revision, rename, move_elsewhere),
    *(pin_some, unpin_some, forget_some, unforget_some, make_quiet, make_normal, make_suspect),
    *(pin_from_below, clear_a_reason, archive, supersede, rate_one, comment, correct),
    *(restart, index_anew),
]
