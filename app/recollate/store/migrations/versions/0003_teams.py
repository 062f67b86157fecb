"""People get roles and passwords, and their programs get tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _people()
    _sign_ins_and_invitations()
    _tokens()
    _differences()
    _reviews()
    _held_saves()
    _restored_sources()
    _origins()
    _tallies()
    _indexes_for_pages()
    _index_for_surveys()


def _people() -> None:
    op.add_column("person", sa.Column("role", sa.String(), nullable=False, server_default="owner"))
    op.add_column("person", sa.Column("joined", sa.Float(), nullable=False, server_default="0"))
    op.add_column("person", sa.Column("name_key", sa.String(), nullable=True))
    op.add_column("person", sa.Column("password", sa.String(), nullable=True))
    op.add_column("person", sa.Column("removed", sa.Float(), nullable=True))
    op.create_index("ix_person_name_key", "person", ["name_key"], unique=True)


def _sign_ins_and_invitations() -> None:
    op.add_column("signin", sa.Column("device", sa.String(), nullable=False, server_default=""))
    op.add_column("signin", sa.Column("created", sa.Float(), nullable=True))
    op.add_column("signin", sa.Column("last_used", sa.Float(), nullable=True))
    op.create_table(
        "invitation",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("digest", sa.String(), nullable=False, unique=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), sa.ForeignKey("person.id"), nullable=False),
        sa.Column("expires", sa.Float(), nullable=False),
    )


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


def _reviews() -> None:
    """Nothing waits at first: nobody would go through all that agents did before."""
    op.create_table(
        "waiting",
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memory.key"), primary_key=True),
        sa.Column("first_change", sa.Integer(), nullable=False),
        sa.Column("last_change", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("mark_before", sa.String(), nullable=False),
        sa.Column("mark_now", sa.String(), nullable=False),
        sa.Column("index_key", sa.Integer(), nullable=True),
        sa.Column("pointer_since", sa.Integer(), nullable=True),
        sa.Column("weight", sa.Float(), nullable=True),
        sa.Column("risks", sa.String(), nullable=False),
    )
    op.create_index("ix_waiting_order", "waiting", ["weight", "first_change"])
    op.create_table(
        "review",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memory.key"), nullable=False),
        sa.Column("first_change", sa.Integer(), nullable=False),
        sa.Column("last_change", sa.Integer(), nullable=False),
        sa.Column("decision", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), sa.ForeignKey("person.id"), nullable=True),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("made_change", sa.Integer(), nullable=True),
        sa.Column("waited", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_review_memory_key", "review", ["memory_key"])
    op.create_index("ix_review_made_change", "review", ["made_change"])
    op.create_table(
        "comment",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("memory_key", sa.Integer(), sa.ForeignKey("memory.key"), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), sa.ForeignKey("person.id"), nullable=True),
        sa.Column("time", sa.Float(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_comment_memory_key", "comment", ["memory_key"])


def _held_saves() -> None:
    op.create_table(
        "heldsave",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("operation", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("base_version", sa.Integer(), nullable=True),
        sa.Column("packed", sa.LargeBinary(), nullable=True),
        sa.Column("supersedes", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("token_id", sa.String(), nullable=True),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("weight", sa.Integer(), nullable=False),
        sa.Column("comments", sa.JSON(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("decided", sa.Float(), nullable=True),
        sa.Column("decided_by", sa.String(), nullable=True),
        sa.Column("made_change", sa.Integer(), nullable=True),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_heldsave_memory_key", "heldsave", ["memory_key"])
    op.create_index("ix_heldsave_state", "heldsave", ["state"])


def _differences() -> None:
    op.add_column("version", sa.Column("base_id", sa.Integer(), nullable=True))
    op.add_column("version", sa.Column("depth", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("version", sa.Column("size", sa.Integer(), nullable=True))


def _restored_sources() -> None:
    op.add_column("source", sa.Column("restored_from", sa.String(), nullable=True))


def _origins() -> None:
    op.create_table(
        "origin",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("mark", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("memory_id", sa.String(), nullable=False),
        sa.Column("made_by", sa.Integer(), nullable=True),
        sa.Column("original", sa.String(), nullable=True),
        sa.Column("written", sa.String(), nullable=True),
    )
    op.create_index("ix_origin_memory_id", "origin", ["memory_id"])


def _tallies() -> None:
    sort = {"scope_id": sa.String, "source_id": sa.Integer, "type": sa.String, "status": sa.String}
    flags = ("withheld", "pinned", "quiet")
    op.create_table(
        "tally",
        *(sa.Column(name, kind(), primary_key=True) for name, kind in sort.items()),
        *(sa.Column(name, sa.Boolean(), primary_key=True) for name in (*flags, "has_reasons")),
        sa.Column("memories", sa.Integer(), nullable=False),
        sqlite_with_rowid=False,
    )
    names = ", ".join([*sort, *flags, "has_reasons"])

    def sort_of(row: str) -> str:
        copied = ", ".join(f"{row}.{name}" for name in (*sort, *flags))
        return f"{copied}, json_array_length({row}.reasons) > 0"

    add = f"""INSERT INTO tally VALUES ({sort_of("new")}, 1)
        ON CONFLICT ({names}) DO UPDATE SET memories = memories + 1;"""
    # An empty row goes, since its type is a word from a memory that may have been purged.
    take = f"""UPDATE tally SET memories = memories - 1 WHERE ({names}) = ({sort_of("old")});
        DELETE FROM tally WHERE ({names}) = ({sort_of("old")}) AND memories = 0;"""
    differs = f"({sort_of('old')}) != ({sort_of('new')})"
    for event, when, steps in (
        ("insert", "NOT new.is_index", add),
        ("delete", "NOT old.is_index", take),
        ("update", f"NOT old.is_index AND {differs}", take + add),
    ):
        op.execute(
            f"CREATE TRIGGER tally_{event} AFTER {event} ON memory WHEN {when} BEGIN {steps} END"
        )
    op.execute(
        f"INSERT INTO tally SELECT {sort_of('memory')}, count(*) FROM memory "
        f"WHERE NOT is_index GROUP BY {sort_of('memory')}"
    )


def _indexes_for_pages() -> None:
    shown = ["is_index", "withheld"]
    op.create_index("ix_memory_scope_list", "memory", ["scope_id", *shown, "pinned", "updated"])
    op.create_index("ix_memory_updated", "memory", [*shown, "updated"])
    op.create_index("ix_memory_uses", "memory", [*shown, "uses", "updated"])
    op.create_index("ix_memory_name", "memory", [*shown, sa.text("name COLLATE NOCASE")])
    is_away = sa.text("status != 'normal'")
    op.create_index("ix_memory_away", "memory", ["is_index", "changed"], sqlite_where=is_away)
    is_lifted = sa.text("liked > 0 OR pinned OR valid_from IS NOT NULL OR confirmed IS NOT NULL")
    op.create_index("ix_memory_lifted", "memory", ["key"], sqlite_where=is_lifted)
    op.create_index("ix_memory_born", "memory", ["born"])
    op.drop_index("ix_change_time")
    op.create_index("ix_change_time", "change", ["time", "operation"])


def _index_for_surveys() -> None:
    op.drop_index("ix_memory_source_id")
    op.create_index("ix_memory_survey", "memory", ["source_id", "status", "path", "signature"])
