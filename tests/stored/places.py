"""Moving a stored workspace, which names its files by their full paths."""

import hashlib
import json
import sqlite3
from contextlib import closing

from recollate.agents.slugs import slug

NOWHERE = "/nowhere"


def tables_of(database):
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'search_%'"
    return [name for (name,) in database.execute(query) if not name.startswith("sqlite_")]


def rename_root(folder, old, new):
    """Everything in `folder` that tells of the path `old` then tells of `new`."""

    def moved(text):
        return text.replace(old, new).replace(slug(old), slug(new))

    for path in sorted(folder.rglob("*"), reverse=True):
        if path.suffix == ".db":
            _rewrite_rows(path, moved)
        elif path.name == "roster.json":
            rows = json.loads(moved(path.read_text()))["rows"]
            digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
            path.write_text(json.dumps({"sha256": digest, "rows": rows}))
        elif path.suffix == ".json":
            path.write_text(moved(path.read_text()))
        path.rename(path.with_name(moved(path.name)))


def _rewrite_rows(path, moved):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function("moved", 1, moved)
        database.execute("BEGIN")
        for table in set(tables_of(database)) - {"search", "tally"}:
            for _, column, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
                name = f'"{column}"'
                differs = f"CASE typeof({name}) WHEN 'text' THEN {name} != moved({name}) END"
                database.execute(f"UPDATE {table} SET {name} = moved({name}) WHERE {differs}")
        database.executescript("VACUUM")  # which commits first
