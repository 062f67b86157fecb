"""Random damage to the database, while it is closed and while it is in use."""

import os
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from recollate.curate.edit import edit
from recollate.curate.forget import forget
from recollate.curate.pin import pin
from recollate.curate.purging.purge import purge
from recollate.errors import Conflict, Mended
from recollate.files.document import Fields
from tests.harm import AT_A_GLANCE, PAGE, execute, next_days_backup, overwrite, recovery_of
from tests.home import note, write

NAMES = [f"note{number}" for number in range(30)]


def _pages(database, rng, fill):
    for _ in range(rng.randint(1, 3)):
        overwrite(database, rng.randrange(database.stat().st_size // PAGE) * PAGE, fill(PAGE))


def _index(database, rng):
    [(id_, size)] = rng.sample(execute(database, "SELECT id, length(block) FROM search_data"), 1)
    block = rng.randbytes(size).hex()
    execute(database, f"UPDATE search_data SET block = x'{block}' WHERE id = {id_}")


def _cut(path, rng):
    os.truncate(path, rng.randrange(path.stat().st_size))


def _log(database):
    return database.with_name("recollate.db-wal")


HARMS = {name: lambda path, _, harm=harm: harm(path) for name, harm in AT_A_GLANCE.items()} | {
    "truncated": _cut,
    "garbled pages": lambda path, rng: _pages(path, rng, rng.randbytes),
    "zeroed pages": lambda path, rng: _pages(path, rng, bytes),
    "garbled index": _index,
    "garbled log": lambda path, rng: _pages(_log(path), rng, rng.randbytes),
    "truncated log": lambda path, rng: _cut(_log(path), rng),
    "deleted log": lambda path, _: _log(path).unlink(),
}


def again_if_mended(action):
    try:
        return action()
    except Mended:
        return action()


def copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


@pytest.fixture
def before(home, tmp_path):
    """A purge, a backup and later edits: as a crash leaves them, and with the log merged."""
    folder = home.indexed("quokka", *NAMES)
    write(folder / "long.md", note("long", body=" ".join(f"w{n}x" for n in range(4000))))
    home.catch_up()
    home.do(forget, [purged := home.memory("quokka").id])
    home.do(purge, purged, "quokka")
    home.do(pin, home.ids("note0"))
    next_days_backup(home.workspace)
    backed_up = {change.id for change in home.changes()}
    home.close()
    for number in range(4):
        home.edit("note1", text=f"Edit {number}, of a wombat.\n")
    changes, revision = {change.id for change in home.changes()}, home.memory("note1").revision
    copy(home.data, tmp_path / "with log")
    home.close()
    copy(home.data, tmp_path / "merged")
    copy(home.path, tmp_path / "home")
    return backed_up, changes, revision


def test_after_any_damage_the_memories_are_whole_and_the_history_is_back(
    home, before, effort, figures, tmp_path
):
    backed_up, changes, revision = before
    database, counts = home.data / "workspaces/default/recollate.db", Counter()
    kinds = list(HARMS) + ["garbled pages", "zeroed pages"] * 2
    for turn in range(effort.pick(quick=15, long=200)):
        rng, kind = random.Random(f"{effort.seed} {turn}"), kinds[turn % len(kinds)]
        is_in_use = rng.random() < 0.4
        told = f"seed {effort.seed}, turn {turn}: {kind}, {'in use' if is_in_use else 'closed'}"
        home.close()
        copy(tmp_path / ("with log" if "log" in kind else "merged"), home.data)
        copy(tmp_path / "home", home.path)
        files = home.files()
        if is_in_use:
            home.catch_up()
        HARMS[kind](database, rng)

        again_if_mended(home.catch_up)
        again_if_mended(lambda: home.search("wombat"))
        assert home.files() == files, told
        again_if_mended(lambda: home.edit("note2", text="Saved afterwards.\n"))
        next_days_backup(home.workspace)  # which meets what no query has
        home.close()
        again_if_mended(home.catch_up)

        assert home.names() == sorted([*NAMES, "long"]), told
        found = [home.search(words) for words in ("wombat", "afterwards", "w1999x", "quokka")]
        assert found == [["note1"], ["note2"], ["long"], []], told
        assert home.memory("note0").pinned, told
        now, recovery = {change.id for change in home.changes()}, recovery_of(home.workspace)
        assert now >= (backed_up if recovery else changes), told
        if recovery:
            assert kind == "deleted" or list(database.parent.glob("damaged/*/recollate.db")), told
            assert home.memory("note1").revision > revision, told
        with pytest.raises(Conflict):
            home.do(edit, home.memory("note1").id, revision - 1, Fields(text="Stale.\n"))
        with closing(sqlite3.connect(database)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)], told
        counts[kind, "replaced" if recovery else "nothing lost"] += 1
        figures["Damaged databases"]["replaced" if recovery else "with nothing lost"] += 1
    assert counts["header", "replaced"]
