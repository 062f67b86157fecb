import threading
import time

import pytest

from recollate.curate.catching_up import bursts, catch_up, taking_in
from recollate.curate.catching_up.watcher import Watcher
from recollate.curate.pin import pin
from recollate.curate.revert import revert
from recollate.errors import Conflict
from recollate.review.decisions import accept_batch, undo_reviews
from tests.home import append, git, note, read, wait_until, write
from tests.reviewing import queue

NAMES = [f"n{number}" for number in range(60)]


@pytest.fixture
def shop(home):
    """A project whose branch `other` edits, deletes, renames and adds memories."""
    project = home.project()
    folder = project / ".claude" / "memory"

    def commit(text, *names):
        for name in names:
            write(folder / f"{name}.md", note(name, body=f"{text} of {name}.\n"))
        write(folder / "MEMORY.md", "".join(f"- [{name}]({name}.md)\n" for name in names))
        git(project, "add", "-A")
        git(project, "commit", "-m", text)

    git(project, "init", "-b", "main")
    write(folder / "old-name.md", note("moved"))
    commit("First", *NAMES, "gone")
    git(project, "checkout", "-b", "other")
    (folder / "gone.md").unlink()
    (folder / "old-name.md").rename(folder / "new-name.md")
    commit("Second", *NAMES, "added")
    git(project, "checkout", "main")
    home.catch_up()
    return project


def switch(home, shop, branch):
    git(shop, "checkout", branch)
    home.catch_up()
    return home.changes()[0]


def test_a_checkout_is_one_change_however_many_batches_it_takes(home, shop, monkeypatch):
    monkeypatch.setattr(taking_in, "_BATCH_FILES", 7)
    moved = home.memory("moved").id
    change = switch(home, shop, "other")
    assert (home.operations(), change.author) == (["found", "batch"], "Outside edit (Claude Code)")
    assert home.names() == sorted([*NAMES, "added", "moved"])
    assert home.memory(moved).path.endswith("new-name.md")


def test_reverting_a_checkout_puts_every_byte_back_and_can_be_reverted(home, shop):
    before = home.files()
    change = switch(home, shop, "other")
    after = home.files()
    undone = home.do(revert, change.id)
    assert (home.files(), queue(home)) == (before, [])
    home.do(revert, undone.change_id)
    home.catch_up()
    assert (home.files(), home.operations()) == (after, ["found", "batch", "revert", "revert"])


def test_reverting_a_checkout_keeps_later_work(home, shop):
    change, folder = switch(home, shop, "other"), shop / ".claude" / "memory"
    append(folder / "MEMORY.md", "\n## Mine\n\n- [moved](new-name.md)\n")
    home.do(revert, change.id)
    index = read(folder / "MEMORY.md")
    assert "## Mine" in index and index.count("gone.md") == 1 and "added.md" not in index
    assert "First of n7" in read(folder / "n7.md")


def test_switching_straight_back_is_a_second_change_and_leaves_nothing_to_review(home, shop):
    switch(home, shop, "other")
    switch(home, shop, "main")
    assert (home.operations(), queue(home)) == (["found", "batch", "batch"], [])


def test_another_process_finishes_the_same_change(home, shop, monkeypatch):
    monkeypatch.setattr(taking_in, "_BATCH_FILES", 40)
    git(shop, "checkout", "other")

    def stop_halfway(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        catch_up.catch_up(home.workspace, stop_halfway)
    home.catch_up()
    assert home.operations() == ["found", "batch"]
    assert len(home.search("second", limit=100)) == 61


def test_the_console_waits_for_a_slow_checkout_to_end(home):
    folder, rested = home.indexed(*NAMES, *(f"{name}b" for name in NAMES)), threading.Event()
    watcher = Watcher(home.workspace, when_idle=rested.set)
    watcher.start()
    try:
        rested.wait()
        for name in NAMES:
            append(folder / f"{name}.md", "Zebra\n")
        for name in NAMES:
            append(folder / f"{name}b.md", "Zebra\n")
            time.sleep(0.01)
        wait_until(lambda: len(home.search("zebra", limit=200)) == 120)
    finally:
        watcher.stop()
    assert home.operations() == ["found", "batch"]


def test_edits_that_piled_up_over_time_stay_apart(home, monkeypatch):
    folder = home.indexed(*NAMES)
    monkeypatch.setattr(bursts, "_GAP_SECONDS", 0.02)
    for number, name in enumerate(NAMES):
        append(folder / f"{name}.md", "More.\n")
        time.sleep(0.05 * (number == 30))
    home.catch_up()
    assert home.operations() == ["found"] + ["edit"] * 60


def test_files_that_we_wrote_or_that_were_only_touched_make_no_batch(home):
    folder = home.indexed(*NAMES)
    home.do(pin, home.ids(*NAMES))
    for name in NAMES:
        (folder / f"{name}.md").touch()
    append(folder / "n1.md", "More.\n")
    home.catch_up()
    assert home.operations() == ["found", "pin", "edit"]


def test_a_checkout_is_accepted_at_once_but_for_what_has_changed_again(home, shop):
    change = switch(home, shop, "other")
    waiting = queue(home)
    append(shop / ".claude" / "memory" / "n1.md", "More.\n")
    home.catch_up()
    with pytest.raises(Conflict, match="no longer as shown"):
        home.do(accept_batch, change.id, 10)
    decided = home.do(accept_batch, change.id, len(waiting))
    assert queue(home) == ["n1"]
    home.do(undo_reviews, [review.id for review, _ in decided.reviews])
    assert sorted(queue(home)) == sorted(waiting)


def test_the_pages_show_a_checkout_as_one_group(home, shop, console):
    change = switch(home, shop, "other")
    browser = console.browser
    assert browser.get("/changes").text.count('class="operation batch"') == 1
    assert "63 files changed at once" in browser.get("/review").text
    browser.post("/review/accept-batch", data={"change": change.id, "files": 63})
    assert queue(home) == []
