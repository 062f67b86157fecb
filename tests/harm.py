"""Ways in which a database gets damaged."""

import os
import sqlite3
import time
from contextlib import closing

from recollate.curate.safekeeping.upkeep import back_up
from recollate.store.safekeeping.backups import DAY_SECONDS, backups_of
from recollate.store.safekeeping.recoveries import last_recovery

PAGE = 4096


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def execute(database, statement):
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def garble_table(database, table):
    [(root,)] = execute(database, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    overwrite(database, (root - 1) * PAGE, b"\xa5" * PAGE)


AT_A_GLANCE = {
    "header": lambda database: overwrite(database, 0, b"Not a database. " * 20),
    "truncated": lambda database: os.truncate(database, database.stat().st_size // 2),
    "emptied": lambda database: os.truncate(database, 0),
    "zeroed": lambda database: overwrite(database, 0, bytes(database.stat().st_size)),
    "deleted": lambda database: database.unlink(),
}


def next_days_backup(workspace):
    for backup in backups_of(workspace.file.path):
        then = min(backup.time, time.time()) - DAY_SECONDS
        os.utime(backup.path, (then, then))
    back_up(workspace.file)


def recovery_of(workspace):
    with workspace.reading() as session:
        return last_recovery(session)
