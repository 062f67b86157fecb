"""Joining the search index's matches to their memories, in the one order that is quick."""

from typing import Any

from sqlalchemy import Integer
from sqlalchemy.sql.expression import UnaryExpression
from sqlalchemy.sql.operators import custom_op
from sqlmodel import col, select

from recollate.store.database import only_a_filter
from recollate.store.tables import Memory


def unindexed(key: Any) -> Any:
    """So that SQLite never asks the search index anew for each of some keys."""
    return UnaryExpression(key, operator=custom_op("+"), type_=Integer())


def with_memories(*conditions: Any, matches: Any) -> Any:
    """Written so that SQLite never walks the memories, to go through the matches for each."""
    query = select(Memory.key).select_from(matches)
    query = query.join(Memory, col(Memory.key) == unindexed(matches.c.rowid))
    return query.where(only_a_filter(*conditions))
