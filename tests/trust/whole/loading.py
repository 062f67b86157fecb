"""Getting an agent to load something: Next session's remedies, and a correction's addition."""

from recollate.agents.loading.context import Remedy
from recollate.curate.correct.choices import Choices
from recollate.curate.revert import revert
from recollate.next_session.remedies import apply_remedy
from tests.correcting import corrected
from tests.home import append, write
from tests.trust.whole.agreement import loaded_by, pointers_in, text_of
from tests.trust.whole.model import OWN, marks_in
from tests.trust.whole.run import NEW, OUTSIDE


def _mending(run, agent, folder, remedy, path):
    return run.do(apply_remedy, agent, str(folder), remedy, [str(path)])


def _loaded_pointers(run):
    return [file for file, _ in pointers_in(loaded_by(run, "claude", run.project))]


def _mend_a_pointer(run, note, remedy):
    """Of the newest note."""
    assert note.file not in _loaded_pointers(run)
    key, call = (
        list(run.model.notes)[-1],
        _mending(run, "claude", run.project, remedy, run.path(note)),
    )
    run.step(call, {key: note.but(pinned=True)} if remedy == Remedy.PIN else {})
    assert _loaded_pointers(run).count(note.file) == 1


def point_to_a_stray(run):
    note = run.made_up(OWN)
    run.step(lambda: run.write(note), {NEW: note}, by=OUTSIDE)
    _mend_a_pointer(run, note, Remedy.POINT)


def lift_a_pointer_past_the_cut(run):
    note, index, filler = (
        run.made_up(OWN),
        run.folders[OWN] / "MEMORY.md",
        "- filler" + run.line_end,
    )

    def bury():
        append(index, run.line_end + filler * 200)
        run.write_with_pointer(note)

    run.step(bury, {NEW: note}, by=OUTSIDE)
    _mend_a_pointer(run, note, run.pick([Remedy.LIFT, Remedy.PIN]))
    run.step(lambda: write(index, index.read_bytes().replace(filler.encode(), b"")), {}, by=OUTSIDE)


def _loads_until_reverted(run, call, agent, folder, marks):
    """No note changes, the agent loses nothing, and a revert gives back every byte."""
    disk, loaded = run.disk, marks_in(loaded_by(run, agent, folder))
    assert not marks <= loaded
    change = run.step(call, {}).change_id
    assert marks_in(loaded_by(run, agent, folder)) == loaded | marks
    run.step(run.do(revert, change), {})
    assert (run.disk, marks_in(loaded_by(run, agent, folder))) == (disk, loaded)


def carry_over_what_is_passed_over(run):
    [older] = (path for path in run.other_files if path.match("memory/GEMINI.md"))
    for agent, folder, remedy, path in [
        (run.pick(["claude", "gemini"]), run.project, Remedy.IMPORT, run.project / "AGENTS.md"),
        ("codex", run.project, Remedy.COPY_TEXT, run.project / "AGENTS.md"),
        ("gemini", run.project.with_name("wiki"), Remedy.MOVE_TEXT, older),
    ]:
        call = _mending(run, agent, folder, remedy, path)
        _loads_until_reverted(run, call, agent, folder, marks_in(text_of(run.disk[path])))


def add_a_correction_to_instructions(run):
    agent = run.pick(["claude", "codex", "gemini", "qwen", "opencode", "copilot"])
    wrong, right = run.sentence(), run.sentence()

    def call():
        outcome = corrected(run.home, wrong, right, choices=Choices(add_to=[agent]))
        assert len(run.home.search(right[:7])) == 1
        return outcome

    _loads_until_reverted(run, call, agent, run.project, marks_in(right))
    assert run.home.search(right[:7]) == []


ACTIONS = [
    *(point_to_a_stray, lift_a_pointer_past_the_cut),
    *(carry_over_what_is_passed_over, add_a_correction_to_instructions),
]
