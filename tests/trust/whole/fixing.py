"""Each kind of fix that a suggestion can offer, since a short run meets few of the rules."""

from recollate.curate.writing.commit import perform
from recollate.store.history import Operation
from recollate.suggest import fixes
from recollate.suggest.remedies import carry_out


def _carry_out(run, fix, wanted):
    """No fix takes a pinned memory away."""

    def action(workspace, author):
        return perform(workspace, author, Operation.FIX, lambda plan: carry_out(plan, author, fix))

    refuses = any(run.model.notes[key].pinned for key in wanted if not wanted[key].present)
    run.step(run.do(action), wanted, refuses=refuses)


def fix_the_words(run):
    key, note = run.one(lambda note: note.present and note.body.startswith("zq"))
    memory, old, new = run.home.memory(key), note.body[:7], run.sentence()
    choices = [
        (fixes.summary(memory, new), {"description": new}),
        (fixes.patch(memory, old, new, "Patch"), {"body": note.body.replace(old, new)}),
    ]
    fix, texts = run.pick(choices)
    _carry_out(run, fix, {key: note.rewritten(**texts)})


def fix_the_standing(run):
    key, note = run.one(lambda note: note.present and len(note.doubts) < 4)
    memory, why = run.home.memory(key), run.mark()
    choices = [
        (fixes.forget(memory), {"status": "forgotten"}),
        (fixes.archive(memory, "Done with"), {"status": "archived"}),
        (fixes.suspect(memory, why), {"doubts": note.doubts | {why}}),
        (fixes.quiet(memory), {"quiet": True}),
        (fixes.confirm(memory), {}),
    ]
    fix, changes = run.pick(choices)
    _carry_out(run, fix, {key: note.but(**changes)})


def fix_a_pair(run):
    key, note = run.one(lambda note: note.present)
    heir_key, heir = run.one(lambda n: n.present and n is not note and n.place == note.place)
    going, staying, body = run.home.memory(key), run.home.memory(heir_key), run.sentence()
    choices = [
        (fixes.supersede(going, staying, "Supersede"), heir),
        (fixes.merge(staying, [going], "Merge", body), heir.rewritten(body=body)),
    ]
    fix, survivor = run.pick(choices)
    _carry_out(run, fix, {key: note.but(status="superseded"), heir_key: survivor})


ACTIONS = [fix_the_words, fix_the_standing, fix_a_pair]
