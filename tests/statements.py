"""The statements that reach SQLite, whether or not they pass through SQLAlchemy."""

import re
from contextlib import contextmanager

from sqlalchemy import event
from sqlalchemy.pool import Pool

_VALUE = re.compile(r"(, ?)?(x?'(?:[^']|'')*'|-?\b\d[\d.e+-]*|NULL)")
_OF_FTS5 = re.compile(r"--|.*'main'\.'search_|PRAGMA 'main'")


@contextmanager
def statements_made():
    """Without their values."""
    made, traced = [], set()

    def note(statement):
        if not _OF_FTS5.match(statement):
            made.append(_VALUE.sub("", statement))

    def trace(connection, *_):
        traced.add(connection)
        connection.set_trace_callback(note)

    def untrace(connection, *_):
        if connection in traced:
            connection.set_trace_callback(None)

    event.listen(Pool, "checkout", trace)
    event.listen(Pool, "checkin", untrace)
    try:
        yield made
    finally:
        event.remove(Pool, "checkout", trace)
        event.remove(Pool, "checkin", untrace)
