"""Indexes that keep pages quick in a large workspace."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _open_suggestions()


def _open_suggestions() -> None:
    op.create_index(
        "ix_suggestion_open",
        "suggestion",
        ["is_doubtful", "rule", sa.text("weight DESC"), "scope_id", "state", "until"],
        sqlite_where=sa.text("state IN ('pending', 'snoozed') AND message != ''"),
    )
