"""A year of history, put in by SQL: through the write path, a million changes would take hours.

Each memory goes back and forth between its text and two others, and ends as it is on disk.
"""

import itertools
import json
import random
import sqlite3
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from bench.filler import Writer
from bench.rows import require
from recollate.curate.writing.waiting import mark_of
from recollate.files.disk import digest
from recollate.store.history import Snapshot
from recollate.store.versions import pack

_YEAR = 365 * 86_400
_PEOPLE = ("You (Console)", "Command line")
_AUTHORS = (*_PEOPLE, "codex", "gemini-cli", "opencode", *["Outside edit (Claude Code)"] * 5)
_ONE_WAITS_IN = 20

_ENTER = """
INSERT INTO change (id, time, operation, author, person_id, reason)
    SELECT id, time, 'edit', author, person, '' FROM edit;
INSERT INTO version (id, memory_key, digest, packed, depth, size, secret, dated)
    SELECT version, edit.key, digest, packed, 0, size, 0, json_array(time, 'history')
    FROM edit CROSS JOIN wording USING (key, turn) ORDER BY edit.id;
INSERT INTO touch (
    change_id, memory_key, scope_id, is_subject, revision,
    "before", "after", before_version, after_version
) SELECT id, key, scope_id, 1, revision, state, state, earlier, version
    FROM edit CROSS JOIN standing USING (key) ORDER BY edit.id;
UPDATE memory SET version_id = version, revision = edit.revision, author = edit.author,
    changed = time, updated = time, updated_from = 'history'
    FROM edit WHERE edit.key = memory.key AND turn = 0;
INSERT OR REPLACE INTO waiting (
    memory_key, first_change, last_change, time, author, mark_before, mark_now, risks
) SELECT edit.key, id, id, time, author, old.mark, new.mark, '' FROM edit
    JOIN wording old ON old.key = edit.key AND old.turn = 1
    JOIN wording new ON new.key = edit.key AND new.turn = 0
    WHERE edit.turn = 0 AND person IS NULL AND edit.key % {one_in} = 0;
"""


def add_history(path: Path, changes: int) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("""
            PRAGMA journal_mode = DELETE; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
            CREATE TEMP TABLE standing (key INTEGER PRIMARY KEY, scope_id, state);
            CREATE TEMP TABLE wording (
                key INTEGER, turn INTEGER, packed, digest, size, mark, PRIMARY KEY (key, turn));
            CREATE TEMP TABLE edit (id INTEGER PRIMARY KEY, key INTEGER, turn INTEGER,
                time, author, person, revision, earlier, version);
            INSERT INTO standing SELECT key, memory.scope_id, "after" FROM memory
                JOIN touch ON memory_key = key AND touch.revision = memory.revision
                WHERE NOT is_index GROUP BY key;
            BEGIN;
        """)
        database.executemany("INSERT INTO wording VALUES (?,?,?,?,?,?)", _wordings(database))
        database.executemany(
            "INSERT INTO edit VALUES (?,?,?,?,?,?,?,?,?)", _edits(database, changes)
        )
        database.executescript(f"""
            BEGIN;
            UPDATE change SET time = time - {_YEAR};
            UPDATE waiting SET time = time - {_YEAR};
            UPDATE memory SET born = born - {_YEAR};
            {_ENTER.format(one_in=_ONE_WAITS_IN)}
            COMMIT;
            PRAGMA journal_mode = WAL;
        """)
        [held] = database.execute("SELECT count(*) FROM change").fetchone()
    require(held >= changes, f"The history has only {held:,} changes.")


def _wordings(database: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    writer = Writer(seed=3)
    query = """SELECT key, state, packed FROM standing JOIN memory USING (key)
        JOIN version ON version.id = version_id"""
    for key, state, packed in database.execute(query).fetchall():
        today = zlib.decompress(packed)
        texts = [today, *(today + f"\n{writer.sentence()}\n".encode() for _ in range(2))]
        for turn, text in enumerate(texts):
            waits = key % _ONE_WAITS_IN == 0
            mark = mark_of(Snapshot(data=text, **json.loads(state))) if waits else None
            yield key, turn, pack(text) if turn else packed, digest(text), len(text), mark


def _edits(database: sqlite3.Connection, count: int) -> Iterator[tuple[Any, ...]]:
    """Two for every memory, and the rest unevenly: a few memories get hundreds."""
    rng, start = random.Random(4), time.time() - _YEAR
    query = "SELECT key, revision, version_id FROM memory JOIN standing USING (key)"
    latest = {key: (revision, version) for key, revision, version in database.execute(query)}
    person, last_change, last_version = database.execute("""SELECT (SELECT id FROM person),
        (SELECT max(id) FROM change), (SELECT max(id) FROM version)""").fetchone()
    weights = list(itertools.accumulate(min(rng.paretovariate(1.5), 100) for _ in latest))
    keys = [*latest, *latest]
    keys += rng.choices(list(latest), cum_weights=weights, k=count - len(keys))
    rng.shuffle(keys)
    left = Counter(keys)
    for number, key in enumerate(keys, 1):
        left[key] -= 1
        turn = 2 - left[key] % 2 if left[key] else 0  # the last edit leads back to today's text
        author, (revision, earlier) = rng.choice(_AUTHORS), latest[key]
        latest[key] = revision + 1, last_version + number
        when, who = start + _YEAR * number / count, person if author in _PEOPLE else None
        yield (
            last_change + number,
            key,
            turn,
            when,
            author,
            who,
            revision + 1,
            earlier,
            latest[key][1],
        )
