import threading
from contextlib import contextmanager

import pytest

from recollate.curate.purging.purge import purge
from recollate.errors import Unavailable
from recollate.suggest import caches, fixes
from recollate.suggest.background import Checker
from recollate.suggest.failures import rule_failures
from recollate.suggest.findings import is_behind, look_at_everything_again, refresh
from recollate.suggest.listing import count_by_rule, list_suggestions
from recollate.suggest.rule import Fault
from tests.home import note, wait_until, write
from tests.suggest.made_up import add_rule, by_name, offer, only_rule


def stored(home):
    with home.workspace.reading() as session:
        return [each.message for each in list_suggestions(session)], rule_failures(session)


def behind(home):
    with home.workspace.reading() as session:
        return is_behind(session)


@contextmanager
def checking(home):
    checker = Checker(home.workspace)
    checker.start()
    checker.wake()
    try:
        yield checker
    finally:
        checker.stop()


def test_a_rule_that_crashes_is_named_and_costs_nothing_that_was_found(home, monkeypatch):
    def find(scope):
        for memory in by_name(scope).values():
            yield Fault(memory, [memory.path], "Shaky.")

    def crash(_):
        raise KeyError("a memory's words")

    home.indexed("a")
    offer(monkeypatch, lambda _: [])
    for shaky, failures in (find, 0), (crash, 1), (find, 0):
        add_rule(monkeypatch, shaky, "shaky")
        look_at_everything_again(home.workspace)
        refresh(home.workspace)
        said = ["shaky could not run: KeyError, a fault in Recollate."] * failures
        assert stored(home) == (["Odd.", "Shaky."], said) and not behind(home)


def test_a_rules_refusal_is_reported_but_raised_to_whoever_asks_for_models(home, monkeypatch):
    def refuse(_):
        raise Unavailable("Install the extra.")

    add_rule(monkeypatch, refuse)
    only_rule(monkeypatch)
    refresh(home.workspace)
    assert stored(home) == ([], ["made-up could not run: Install the extra."])
    with pytest.raises(Unavailable):
        refresh(home.workspace, models=True)


def test_a_scope_that_never_rests_still_gets_its_findings(home, monkeypatch):
    def fixes_after_a_save(_):
        home.edit("b", text=f"Save {len(home.changes())}.\n")
        return []

    home.indexed("a", "b")
    offer(monkeypatch, fixes_after_a_save)
    with checking(home):
        wait_until(lambda: stored(home)[0] == ["Odd."])
    assert behind(home)


def test_a_look_that_began_before_an_approval_does_not_bring_it_back(home, monkeypatch):
    def patch(memories):
        return [fixes.patch(memories["a"], "text", "gist", "Patch")]

    home.indexed("a")
    offer(monkeypatch, patch)
    [found] = home.suggestions()
    offer(monkeypatch, lambda memories: home.approve(found) and patch(memories))
    look_at_everything_again(home.workspace)
    refresh(home.workspace)
    assert stored(home) == ([], [])


def test_a_long_rule_holds_up_no_save_no_purge_and_no_stop(home, monkeypatch):
    has_begun = threading.Event()

    def endless(scope):
        while scope.notes:
            has_begun.set()
            scope.pulse()
            threading.Event().wait(0.01)
        return []

    home.indexed("a")
    add_rule(monkeypatch, endless)
    with checking(home) as checker:
        assert has_begun.wait(30)
        home.edit("a", text="Saved.\n")
        home.do(purge, home.memory("a").id, "a")
        wait_until(lambda: checker.progress is not None)
    assert home.operations("a") == ["purge"] and stored(home) == ([], [])


def test_a_large_workspace_is_checked_in_another_process_which_ends_with_the_console(
    home, monkeypatch
):
    monkeypatch.setattr("recollate.suggest.background.MOST_IN_A_THREAD", 300)
    folder = home.remember(*(f"note-{number}" for number in range(301)))
    home.catch_up()
    with checking(home) as checker:
        wait_until(lambda: "index-limit" in stored_rules(home), 120)
        worker = checker._worker
        worker.interrupt()  # as the system does when memory runs out
        wait_until(lambda: not worker.is_alive)
        write(folder / "stray.md", "# Stray\n")
        home.catch_up()
        checker.wake()
        wait_until(lambda: "no-pointer" in stored_rules(home), 120)
        worker = checker._worker
        assert worker.is_alive
    assert not worker.is_alive


def stored_rules(home):
    with home.workspace.reading() as session:
        return count_by_rule(session)


def test_the_rules_let_go_of_texts_that_have_been_edited_since(home, monkeypatch):
    monkeypatch.setattr(caches, "_SPARE_CHARACTERS", 1_500)
    caches.versions.let_go()
    read = []
    remembered = caches.text_cache(read.append)

    def find(scope):
        for each in scope.notes:
            remembered(each.document.body)
        return []

    add_rule(monkeypatch, find)
    only_rule(monkeypatch)
    write(home.auto_memory() / "kept.md", note("kept", body="Kept.\n"))
    for version in "abcdefgh":
        write(home.auto_memory() / "log.md", note("log", body=f"{version} " * 500))
        home.catch_up()
        home.suggestions()
    assert 2 < read.count("Kept.\n") < 5 and remembered.cache_info().currsize <= 4
