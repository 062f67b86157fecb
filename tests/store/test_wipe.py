import random
import sqlite3
from contextlib import closing, contextmanager

import pytest

from recollate.store.database import connect
from recollate.store.wiping import index_merge, wipe
from recollate.store.wiping.index_merge import merge_steps
from recollate.store.wiping.wipe import finish_wipe, request_wipe


@pytest.fixture
def churned(home):
    """A table whose rows have been moved between pages, and then half of them deleted."""
    rng = random.Random(1)
    with closing(connect(home.workspace.file.path)) as database:
        database.executescript(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, a); CREATE INDEX i ON t (a)"
        )
        database.execute("BEGIN")
        for _ in range(6000):
            id_ = rng.randrange(3000)
            text = f"{rng.random()} " + ("quokka " if id_ % 2 else "staying ") * rng.randrange(40)
            database.execute("REPLACE INTO t VALUES (?, ?)", (id_, text))
        database.executescript("DELETE FROM t WHERE id % 2; PRAGMA wal_checkpoint(TRUNCATE)")
        with home.workspace.writing() as session:
            request_wipe(session)
        yield database


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.workspace.folder.glob("recollate.db*"))


def test_secure_delete_alone_leaves_copies_behind(home, churned):
    assert b"quokka" in on_disk(home)


@pytest.mark.parametrize("by_another_program", [False, True])
def test_a_large_database_is_wiped_in_steps_between_which_others_write(
    home, churned, monkeypatch, by_another_program
):
    monkeypatch.setattr(wipe, "_MOST_PAGES_VACUUMED", 0)
    monkeypatch.setattr(wipe, "_PAGES_ZEROED_A_STEP", 1)
    if by_another_program:
        churned.executescript("""PRAGMA secure_delete=OFF;
            INSERT INTO t SELECT id + 1, 'quokka' || printf('%.*c', id * 3, 'q') || 'quokka' FROM t;
            DELETE FROM t WHERE id % 2; PRAGMA secure_delete=ON""")
    rows = dict(churned.execute("SELECT * FROM t"))  # which also fills its cache

    @contextmanager
    def after_a_write():
        for id_ in random.Random(len(rows)).sample(sorted(rows), 20):
            rows[id_] += " and more" * 20
            churned.execute("UPDATE t SET a = ? WHERE id = ?", (rows[id_], id_))
        rows[-len(rows)] = "new"
        churned.execute("INSERT INTO t VALUES (?, 'new')", [1 - len(rows)])
        with home.workspace.locked():
            yield

    finish_wipe(home.workspace.engine, after_a_write)
    assert dict(churned.execute("SELECT * FROM t")) == rows
    churned.execute("UPDATE t SET a = upper(a)")  # writes back whatever it has cached
    assert churned.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert b"quokka" not in on_disk(home)


@pytest.mark.parametrize("seed", range(20))
def test_merging_leaves_no_deleted_term_whatever_the_indexs_shape(seed, monkeypatch):
    monkeypatch.setattr(index_merge, "_PAGES_A_STEP", 2)
    rng = random.Random(seed)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.execute("CREATE VIRTUAL TABLE search USING fts5(body)")

        def add(*words):
            many = (f"w{rng.randrange(9999)}" for _ in range(rng.choice([1, 1, 30, 1500])))
            body = " ".join([*words, *many])
            return database.execute("INSERT INTO search VALUES (?)", [body]).lastrowid

        for _ in range(6):
            doomed = add("quokka")
            for _ in range(rng.randrange(3)):
                add()
            database.execute("DELETE FROM search WHERE rowid = ?", [doomed])
            for _ in merge_steps(database):
                add()
            blocks = database.execute("SELECT block FROM search_data")
            assert not any(b"uokka" in block for (block,) in blocks)
        database.execute("INSERT INTO search (search) VALUES ('integrity-check')")


def test_the_index_outlasts_any_number_of_merges():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.execute("CREATE VIRTUAL TABLE search USING fts5(body)")
        for _ in range(1500):
            database.execute("INSERT INTO search VALUES ('some more words')")
            database.execute("INSERT INTO search VALUES ('wombat')")
            list(merge_steps(database))
        assert database.execute("SELECT count(*) FROM search('wombat')").fetchone() == (1500,)
