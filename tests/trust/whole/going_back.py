"""Reverts, checkpoints, purges, and decisions on suggestions and on what agents did."""

from pathlib import Path

from sqlmodel import select

from recollate.curate import checkpoint
from recollate.curate.guard import SecretFound
from recollate.curate.purging import purge
from recollate.curate.revert import Mode, revert
from recollate.errors import Conflict, Invalid, NotFound
from recollate.review import decisions, sweep
from recollate.review.sweep_span import Span
from recollate.store.history import NOT_REVERTIBLE
from recollate.store.review_tables import Review
from recollate.suggest import decide, undo
from recollate.suggest.listing import Tray, fixes_of
from tests.reviewing import run as run_in_review
from tests.trust.whole.model import SCOPES, marks_in
from tests.trust.whole.run import AGENT, NEW


def _a_change(run):
    """More often a recent one, as people do."""
    changes = [change for change, touched in run.model.log.items() if touched]
    return run.pick(changes[-run.pick([1, 3, 100]) :])


def _revert(run, change, mode, wanted, *, may_refuse=(), free=()):
    if next(each for each in run.home.changes() if each.id == change).operation in NOT_REVERTIBLE:
        run.step(run.do(revert, change, mode), wanted, refuses=True)  # a folder came or left
        return
    is_idle = all(run.model.notes[key] == note for key, note in wanted.items())
    if is_idle or run.model.in_the_way(wanted):
        may_refuse = Conflict
    run.step(run.do(revert, change, mode), wanted, may_refuse=(may_refuse, SecretFound), free=free)


def undo_a_change(run):
    change = _a_change(run)
    may_refuse = Conflict if run.model.has_moved_on(change) else ()
    merged = run.model.rewritten_since(change)
    later = {
        key: run.model.notes[key].marks - run.model.log[change][key][1].marks for key in merged
    }
    _revert(run, change, Mode.ALONE, run.model.without(change), may_refuse=may_refuse, free=merged)
    assert all(marks <= run.model.notes[key].marks for key, marks in later.items())


def restore_a_version(run):
    change = _a_change(run)
    _revert(run, change, Mode.RESTORE, run.model.before(change))


def save_a_checkpoint(run):
    saved = run.step(run.do(checkpoint.save_checkpoint, "Here"), {})
    run.model.checkpoints[saved.id] = dict(run.model.notes)


def restore_a_checkpoint(run):
    saved, within = run.pick(run.model.checkpoints), run.pick([None, None, *run.model.in_use()])
    places = [place for place in SCOPES if within is None or SCOPES[place] == SCOPES[within]]
    wanted = run.model.at_checkpoint(saved, places)
    call = run.do(checkpoint.restore_checkpoint, saved, within and run.source(within).scope_id)
    run.step(call, wanted, refuses=run.model.in_the_way(wanted))


def purge_one(run):
    key, note = run.one(run.pick([lambda note: note.present, lambda note: not note.present]))
    model = run.model
    run.home.do(purge.purge, key, note.name)
    model.purge(key)
    gone = model.ever.pop(key).difference(*model.ever.values())
    if note.present:
        model.ever[key] = set(note.marks)
    run.begin_anew()
    gone -= marks_in(b" ".join(run.disk.values()).decode())
    run.check([key], sorted(gone))
    for path in filter(lambda path: path.is_file(), run.home.data.rglob("*")):
        assert gone.isdisjoint(marks_in(path.read_bytes().decode("latin-1"))), path


def _suggestions(run, **wanted):
    """Those about the notes and their indexes."""
    found = run.home.suggestions(doubtful=None, **wanted)
    found = [each for each in found if all(run.place_of(Path(path)) for path in each.paths)]
    return sorted(found, key=lambda each: (each.rule, [path.split("/")[-1] for path in each.paths]))


def apply_a_suggestion(run):
    """It may change only the memories that it names, and an undo gives back every byte."""
    suggestion, at = run.pick(
        (each, at)
        for each in _suggestions(run)
        for at, fix in enumerate(fixes_of(each))
        if fix.is_approvable
    )
    notes, disk = dict(run.model.notes), run.disk
    named = [key for key, note in notes.items() if str(run.path(note)) in suggestion.paths]
    run.trail.append(suggestion.message)
    call = run.do(decide.approve, [decide.Choice(suggestion.id, at)])
    # A correction that supersedes makes a successor again.
    free = [*named, NEW] if suggestion.rule == "correction-undone" else named
    is_applied = run.step(call, {}, free=free, may_refuse=(Conflict, Invalid))
    if is_applied and run.pick([True, False]):
        made = {k: n.but(status="forgotten") for k, n in run.model.notes.items() if k not in notes}
        run.step(run.do(undo.undo, [suggestion.id]), made | {key: notes[key] for key in named})
        assert run.disk == disk


def reject_a_suggestion(run):
    suggestion = run.pick(_suggestions(run))
    named = run.model.where(lambda note: str(run.path(note)) in suggestion.paths)
    disk = run.disk
    run.step(run.do(run.pick([decide.reject, decide.snooze]), [suggestion.id]), {}, free=named)
    assert run.disk == disk


def undo_a_decision(run):
    suggestion = run.pick(_suggestions(run, tray=Tray.DECIDED))
    wanted = (
        run.model.without(suggestion.change_id) if suggestion.change_id in run.model.log else {}
    )
    is_reverted = any(change.reverts == suggestion.change_id for change in run.home.changes())
    call = run.do(undo.undo, [suggestion.id])
    run.step(call, {} if is_reverted else wanted, may_refuse=Conflict)


def _a_run(run):
    key = run.pick(run.waiting())
    return key, run_in_review(run.home, key)


def accept_in_review(run):
    key, waiting = _a_run(run)
    seen = waiting.waiting.last_change
    calls = [run.do(decisions.accept, key, seen), run.do(decisions.accept_low_risk, {key: seen})]
    run.step(run.pick(calls), {})


def revert_in_review(run):
    """With no person's work in between, it is as it was before the agents' first change."""
    key, waiting = _a_run(run)
    call = run.do(decisions.revert_run, key, waiting.waiting.last_change)
    first = waiting.changes[0].id if waiting.changes else None
    if waiting.changes == waiting.unreviewed and key in run.model.log.get(first, ()):
        run.step(call, {key: run.model.before(first)[key]}, may_refuse=(Conflict, SecretFound))
    else:
        run.step(call, {}, free=[key], may_refuse=(Conflict, SecretFound))


def undo_a_review(run):
    with run.home.workspace.reading() as session:
        review = run.pick(session.exec(select(Review).order_by(Review.id)).all())
    wanted = run.model.without(review.made_change) if review.made_change in run.model.log else {}
    run.step(run.do(decisions.undo_reviews, [review.id]), wanted, may_refuse=(Conflict, NotFound))


def revert_all_of_an_agent(run):
    """A memory that only this agent has touched is as it was, and those it never touched stay."""
    log, authors = run.model.log, {change.id: change.author for change in run.home.changes()}
    wanted, shared = {}, []
    for key in run.model.notes:
        changes = [change for change in log if key in log[change]]
        by_it = [authors[change] == AGENT for change in changes]
        if any(by_it) and all(by_it):
            wanted[key] = run.model.before(changes[0])[key]
        elif any(by_it):
            shared.append(key)
    run.pick([*wanted, *shared])
    call = run.do(sweep.revert_agent, Span(AGENT, 0))
    run.step(call, wanted, free=shared, may_refuse=Conflict)


ACTIONS = [
    *(undo_a_change, restore_a_version, save_a_checkpoint, restore_a_checkpoint, purge_one),
    *(apply_a_suggestion, reject_a_suggestion, undo_a_decision),
    *(accept_in_review, revert_in_review, undo_a_review, revert_all_of_an_agent),
]
