"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "addedfolder",
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("is_project", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_table(
        "agentcall",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("kind"),
    )
    op.create_table(
        "dismissal",
        sa.Column("suggestion_id", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("suggestion_id"),
    )
    op.create_table(
        "falsealarm",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint"),
    )
    op.create_table(
        "intent",
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("before", sa.LargeBinary(), nullable=True),
        sa.Column("after", sa.LargeBinary(), nullable=True),
        sa.Column("mode", sa.Integer(), nullable=True),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        sa.Column("temporary_name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_table(
        "person",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "setting",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "stalescope",
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("scope_id"),
    )
    op.create_table(
        "change",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("operation", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), nullable=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("reverts", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_change_author"), "change", ["author"], unique=False)
    op.create_index(op.f("ix_change_operation"), "change", ["operation"], unique=False)
    op.create_index(op.f("ix_change_reverts"), "change", ["reverts"], unique=False)
    op.create_index(op.f("ix_change_time"), "change", ["time"], unique=False)
    op.create_table(
        "scope",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=True),
        sa.Column("person_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"]),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "signin",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("person_id", sa.String(), nullable=False),
        sa.Column("expires", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"]),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "alias",
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.PrimaryKeyConstraint("value"),
    )
    op.create_table(
        "checkpoint",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "source",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("real_path", sa.String(), nullable=False),
        sa.Column("boundary", sa.String(), nullable=True),
        sa.Column("dialect", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("audience", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("preference", sa.Integer(), nullable=True),
        sa.Column("tracked", sa.Boolean(), nullable=False),
        sa.Column("is_shared", sa.Boolean(), nullable=False),
        sa.Column("baseline", sa.Float(), nullable=True),
        sa.Column("problem", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("path"),
    )
    op.create_index(op.f("ix_source_scope_id"), "source", ["scope_id"], unique=False)
    op.create_table(
        "suggestion",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("paths", sa.JSON(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("fix", sa.String(), nullable=True),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_suggestion_memory_key"), "suggestion", ["memory_key"], unique=False)
    op.create_index(op.f("ix_suggestion_scope_id"), "suggestion", ["scope_id"], unique=False)
    op.create_table(
        "memory",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("is_index", sa.Boolean(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("real_path", sa.String(), nullable=False),
        sa.Column("signature", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("quiet", sa.Boolean(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("retirement", sa.JSON(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("digest", sa.String(), nullable=True),
        sa.Column("remains", sa.JSON(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("kinds", sa.String(), nullable=False),
        sa.Column("valid_from", sa.Float(), nullable=True),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("stem_key", sa.String(), nullable=False),
        sa.Column("withheld", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("yaml_fault", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("updated", sa.Float(), nullable=False),
        sa.Column("updated_from", sa.String(), nullable=False),
        sa.Column("stated_date", sa.Float(), nullable=True),
        sa.Column("changed", sa.Float(), nullable=False),
        sa.Column("born", sa.Float(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("ranked_uses", sa.Integer(), nullable=False),
        sa.Column("last_used", sa.Float(), nullable=True),
        sa.Column("liked", sa.Integer(), nullable=False),
        sa.Column("disliked", sa.Integer(), nullable=False),
        sa.Column("confirmed", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"]),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_memory_digest"), "memory", ["digest"], unique=False)
    op.create_index(
        "ix_memory_list",
        "memory",
        ["is_index", "withheld", "pinned", "updated", "status"],
        unique=False,
    )
    op.create_index(op.f("ix_memory_name_key"), "memory", ["name_key"], unique=False)
    op.create_index(op.f("ix_memory_path"), "memory", ["path"], unique=False)
    op.create_index(op.f("ix_memory_real_path"), "memory", ["real_path"], unique=False)
    op.create_index(
        "ix_memory_scope", "memory", ["scope_id", "status", "is_index", "withheld"], unique=False
    )
    op.create_index(op.f("ix_memory_source_id"), "memory", ["source_id"], unique=False)
    op.create_index(op.f("ix_memory_stem_key"), "memory", ["stem_key"], unique=False)
    op.create_table(
        "secondpath",
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("real_path", sa.String(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["source_id"], ["source.id"]),
        sa.PrimaryKeyConstraint("path"),
    )
    op.create_index(op.f("ix_secondpath_real_path"), "secondpath", ["real_path"], unique=False)
    op.create_index(op.f("ix_secondpath_source_id"), "secondpath", ["source_id"], unique=False)
    op.create_table(
        "link",
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("is_wiki", sa.Boolean(), nullable=False),
        sa.Column("target_key", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.PrimaryKeyConstraint("memory_key", "target", "is_wiki"),
    )
    op.create_index(op.f("ix_link_target_key"), "link", ["target_key"], unique=False)
    op.create_table(
        "pointertarget",
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("folded", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.PrimaryKeyConstraint("memory_key", "path"),
    )
    op.create_index(op.f("ix_pointertarget_folded"), "pointertarget", ["folded"], unique=False)
    op.create_table(
        "rating",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_rating_memory_key"), "rating", ["memory_key"], unique=False)
    op.create_table(
        "touch",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.String(), nullable=False),
        sa.Column("is_subject", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=True),
        sa.Column("after", sa.JSON(), nullable=False),
        sa.Column("before_version", sa.Integer(), nullable=True),
        sa.Column("after_version", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["change_id"], ["change.id"]),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.ForeignKeyConstraint(["scope_id"], ["scope.id"]),
        sa.PrimaryKeyConstraint("change_id", "memory_key"),
    )
    op.create_index("ix_touch_memory", "touch", ["memory_key", "change_id"], unique=False)
    op.create_index("ix_touch_scope", "touch", ["scope_id", "change_id"], unique=False)
    op.create_table(
        "use",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("reader", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("last_used_before", sa.Float(), nullable=True),
        sa.Column("is_ranked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_use_memory_key"), "use", ["memory_key"], unique=False)
    op.create_index(op.f("ix_use_time"), "use", ["time"], unique=False)
    op.create_table(
        "version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("memory_key", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.Column("secret", sa.Boolean(), nullable=False),
        sa.Column("marks", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["memory_key"], ["memory.key"]),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_version_memory_key"), "version", ["memory_key"], unique=False)
    op.create_index(
        "ix_version_secret", "version", ["secret"], unique=False, sqlite_where=sa.text("secret = 1")
    )
    op.execute(
        "CREATE VIRTUAL TABLE search USING fts5("
        "name, description, type, author, body, tokenize = 'unicode61 remove_diacritics 2')"
    )
