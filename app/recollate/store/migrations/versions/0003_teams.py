"""People get roles and passwords, and their programs get tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _people()
    _tokens()


def _people() -> None:
    op.add_column("person", sa.Column("role", sa.String(), nullable=False, server_default="owner"))
    op.add_column("person", sa.Column("joined", sa.Float(), nullable=False, server_default="0"))
    op.add_column("person", sa.Column("name_key", sa.String(), nullable=True))
    op.add_column("person", sa.Column("password", sa.String(), nullable=True))
    op.add_column("person", sa.Column("removed", sa.Float(), nullable=True))
    op.create_index("ix_person_name_key", "person", ["name_key"], unique=True)


def _tokens() -> None:
    op.create_table(
        "token",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("digest", sa.String(), nullable=False, unique=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), sa.ForeignKey("person.id"), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("project_ids", sa.JSON(), nullable=True),
        sa.Column("created", sa.Float(), nullable=False),
        sa.Column("last_used", sa.Float(), nullable=True),
        sa.Column("revoked", sa.Float(), nullable=True),
    )
    op.add_column("change", sa.Column("token_id", sa.String(), nullable=True))
