"""An intent names a long text that the history holds, in place of copying it."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("intent", sa.Column("before_version", sa.Integer(), nullable=True))
