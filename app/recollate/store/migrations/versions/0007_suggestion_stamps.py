"""A suggestion gets a new stamp at each write, by which the rules know it without reading it."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_STAMP = "UPDATE suggestion SET stamp = random()"


def upgrade() -> None:
    op.add_column("suggestion", sa.Column("stamp", sa.Integer(), nullable=True))
    op.execute(_STAMP)
    op.create_index("ix_suggestion_stamps", "suggestion", ["scope_id", "id", "stamp"])
    for event, when in (("insert", "true"), ("update", "new.stamp IS old.stamp")):
        op.execute(
            f"CREATE TRIGGER stamp_{event} AFTER {event} ON suggestion WHEN {when} "
            f"BEGIN {_STAMP} WHERE id = new.id; END"
        )
