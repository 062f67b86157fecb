"""An intent leaves out what its new text shares with the old."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("intent", sa.Column("shared", sa.Integer(), nullable=True))
