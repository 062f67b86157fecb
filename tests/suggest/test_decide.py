import time

import pytest

from recollate.curate.forget import forget
from recollate.curate.purging.purge import purge
from recollate.curate.revert import Mode, revert
from recollate.errors import Conflict
from recollate.shapes.suggestions import SuggestionList
from recollate.store.ranking import DAY
from recollate.suggest import fixes
from recollate.suggest.decide import reject, snooze
from recollate.suggest.findings import look_at_everything_again
from recollate.suggest.listing import SuggestionFilter, Tray
from recollate.suggest.undo import undo
from tests.home import append, note, read, write
from tests.suggest.made_up import offer


@pytest.fixture
def folder(home, monkeypatch):
    offer(monkeypatch, lambda memories: [fixes.patch(memories["a"], "text", "gist", "Patch")])
    return home.indexed("a", "b")


def states(home, tray):
    return [each.state for each in home.suggestions(tray=tray)]


def test_a_rejection_holds_until_the_evidence_changes(home, folder):
    home.do(reject, [home.suggestions()[0].id])
    home.edit("a", description="Another summary")
    original = read(folder / "a.md")
    assert home.suggestions() == [] and states(home, Tray.DECIDED) == ["rejected"]
    home.edit("a", text="Another text.\n")
    assert len(home.suggestions()) == 1
    write(folder / "a.md", original)  # as a branch switch would
    home.catch_up()
    assert home.suggestions() == []


def test_a_snooze_ends_by_itself(home, folder, monkeypatch):
    home.do(snooze, [home.suggestions()[0].id], days=3)
    look_at_everything_again(home.workspace)
    assert home.suggestions() == [] and states(home, Tray.DECIDED) == ["snoozed"]
    later = time.time() + 4 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert states(home, Tray.DECIDED) == []
    assert home.approve(*home.suggestions()).change_id


def test_a_mended_fault_expires_and_cannot_be_decided(home, folder):
    [found] = home.suggestions()
    home.edit("a", text="Sound.\n")
    assert home.suggestions() == [] and states(home, Tray.EXPIRED) == ["expired"]
    for decide in (reject, snooze, undo):
        with pytest.raises(Conflict):
            home.do(decide, [found.id])


def test_an_approval_is_recorded_and_not_applied_twice(home, folder):
    [found] = home.suggestions()
    outcome = home.approve(found)
    [decided] = home.suggestions(tray=Tray.DECIDED)
    assert (decided.change_id, decided.decided_by) == (outcome.change_id, home.author.name)
    with pytest.raises(Conflict, match="approved already"):
        home.approve(found)


def test_an_approval_whose_change_was_reverted_can_still_be_reopened(home, folder):
    [found] = home.suggestions()
    home.do(revert, home.approve(found).change_id)
    home.do(undo, [found.id])
    assert home.approve(found).change_id


@pytest.mark.parametrize("decide", [None, reject, snooze])
def test_a_purge_leaves_no_quoted_word_in_the_database(home, folder, decide):
    for word in ("zanzibarite", "quokkaberry"):  # the first suggestion expires
        write(folder / "a.md", note("a", body=f"The text says {word}.\n"))
        home.catch_up()
        [found] = home.suggestions()
    if decide:
        home.do(decide, [found.id])
    [memory_id] = home.ids("a")
    home.do(forget, [memory_id])
    home.do(purge, memory_id, "a")
    stored = b"".join(path.read_bytes() for path in home.workspace.folder.glob("recollate.db*"))
    assert b"zanzibarite" not in stored and b"quokkaberry" not in stored


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_value_that_turns_out_secret_is_masked_where_it_was_quoted(home, folder, is_mended):
    value = "Zx81" + "kQw7Lp29Vb"
    append(folder / "a.md", f"Type {value} there.\n")
    home.catch_up()
    [found] = home.suggestions()
    assert value in found.quotes[0]["text"]
    if is_mended:
        home.edit("a", text="Sound.\n")
    append(folder / "b.md", f"DB_PASSWORD={value}\n")
    home.catch_up()
    assert states(home, Tray.EXPIRED) == ["expired"]
    listed = SuggestionList.of(home.workspace, SuggestionFilter(Tray.EXPIRED)).model_dump_json()
    assert "••••" in listed and value not in listed


def test_restoring_what_a_fix_took_away_leaves_later_pointers_of_others(home, monkeypatch):
    offer(monkeypatch, lambda memories: [fixes.forget(memories["a"])])
    index = home.indexed("a", "b") / "MEMORY.md"
    change = home.approve(*home.suggestions()).change_id
    home.edit("b", name="c")
    home.do(revert, change, Mode.RESTORE)
    assert [link in read(index) for link in ("(a.md)", "(b.md)", "(c.md)")] == [True, False, True]
