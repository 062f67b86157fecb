"""Suggestions keep their quotes and their decision. Corrections and tidy-ups get tables."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("source", sa.Column("patterns", sa.JSON(), nullable=True))
    op.add_column("version", sa.Column("dated", sa.JSON(), nullable=True))
    op.execute(
        "UPDATE version SET dated = json_array(updated, updated_from) "
        "FROM memory WHERE version_id = version.id"
    )
    _widen_suggestions()
    op.drop_table("stalescope")
    op.create_table(
        "stalescope",
        sa.Column("scope_id", sa.String(), primary_key=True),
        sa.Column("mark", sa.Integer(), nullable=False),
    )
    op.execute("INSERT INTO stalescope SELECT id, random() FROM scope")
    op.create_table(
        "correction",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("change_id", sa.Integer(), nullable=False, index=True),
        sa.Column("wrong", sa.String(), nullable=False),
        sa.Column("right", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "linecheck",
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memory.key"), primary_key=True),
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
    )
    op.create_table(
        "tidyrun",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("reader", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("started", sa.Float(), nullable=False),
        sa.Column("heartbeat", sa.Float(), nullable=False),
        sa.Column("topics", sa.Integer(), nullable=False),
        sa.Column("topics_read", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("drafts", sa.Integer(), nullable=False),
        sa.Column("dropped", sa.JSON(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
    )
    op.create_table(
        "tidytopic",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("scope_id", sa.String(), nullable=False, index=True),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("passages", sa.JSON(), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
        sa.Column("is_read", sa.Boolean(), nullable=False),
    )


def _widen_suggestions() -> None:
    """A dismissal becomes a rejection. The rules fill in the rest, and keep their ids."""
    op.rename_table("suggestion", "earlier")
    op.drop_index("ix_suggestion_memory_key")
    op.drop_index("ix_suggestion_scope_id")
    op.create_table(
        "suggestion",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), sa.ForeignKey("scope.id"), nullable=False, index=True),
        sa.Column("memory_key", sa.Integer(), nullable=False, index=True),
        sa.Column("paths", sa.JSON(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("quotes", sa.JSON(), nullable=False),
        sa.Column("fixes", sa.JSON(), nullable=False),
        sa.Column("revisions", sa.JSON(), nullable=False),
        sa.Column("is_doubtful", sa.Boolean(), nullable=False),
        sa.Column("weight", sa.Float(), nullable=False),
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False, index=True),
        sa.Column("since", sa.Float(), nullable=False),
        sa.Column("until", sa.Float(), nullable=True),
        sa.Column("decided_by", sa.String(), nullable=True),
        sa.Column("change_id", sa.Integer(), nullable=True),
    )
    op.execute(
        "INSERT INTO suggestion SELECT id, rule, scope_id, memory_key, paths, message, evidence, "
        "'[]', '[]', '{}', 0, 0, '', 'rejected', time, NULL, NULL, NULL "
        "FROM earlier JOIN dismissal ON suggestion_id = id"
    )
    op.drop_table("earlier")
    op.drop_table("dismissal")
