"""Workspace format 1."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _required(name: str, kind: Any, *references: sa.ForeignKey, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *references, nullable=False, **options)


def _symbol() -> list[sa.Column[Any]]:
    return [
        _required("label", sa.Text),
        _required("box", sa.JSON),
        _required("score", sa.Float),
        sa.Column("note_head", sa.BigInteger),
        _required("key_signature", sa.Boolean),
    ]


def _log() -> list[sa.Column[Any]]:
    return [
        _required("id", sa.Integer, primary_key=True),
        _required("key", sa.Text, unique=True),
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), index=True),
        _required("review", sa.Text),
        _required("author", sa.Text),
        _required("created", sa.Text),
        sa.Column("judged_run", sa.Integer, sa.ForeignKey("runs.id")),
    ]


def upgrade() -> None:
    """Make the tables of an empty workspace."""
    op.create_table(
        "files", _required("hash", sa.Text, primary_key=True), _required("name", sa.Text), _required("added", sa.Text)
    )
    op.create_table(
        "pages",
        _required("id", sa.Integer, primary_key=True),
        _required("file", sa.Text, sa.ForeignKey("files.hash")),
        _required("number", sa.Integer),
        _required("width", sa.Integer),
        _required("height", sa.Integer),
        sa.Column("dpi", sa.Float),
        sa.Column("given_staff_space", sa.Float),
        _required("removed", sa.Boolean),
        sa.UniqueConstraint("file", "number"),
    )
    op.create_table(
        "runs",
        _required("id", sa.Integer, primary_key=True),
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), index=True),
        _required("model", sa.Text),
        sa.Column("given_staff_space", sa.Float),
        sa.Column("staff_space", sa.Float),
        _required("staves", sa.JSON),
        sa.Column("reason", sa.Text),
        _required("created", sa.Text),
    )
    op.create_table(
        "proposals",
        _required("run", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        _required("symbol", sa.BigInteger, primary_key=True),
        _required("doubt", sa.Float),
        _required("suspected", sa.Boolean),
        *_symbol(),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "events",
        *_log(),
        _required("symbol", sa.BigInteger),
        _required("state", sa.Text),
        _required("builds_on", sa.JSON),
        _required("comment", sa.Text),
        *_symbol(),
        sa.Index("events_by_symbol", "review", "page", "symbol"),
    )
    op.create_table("marks", *_log(), _required("kind", sa.Text), _required("complete", sa.Boolean))
    op.create_table(
        "current",
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        _required("symbol", sa.BigInteger, primary_key=True),
        _required("label", sa.Text),
        _required("state", sa.Text),
        _required("doubt", sa.Float),
        sa.Index("current_by_doubt", "label", "state", "doubt"),
        sa.Index("current_by_page", "label", "state", "page", "symbol"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "progress",
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        _required("counts", sa.JSON),
        _required("complete", sa.JSON),
    )
    op.create_table(
        "enrolments",
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        _required("hand", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("descriptor", sa.LargeBinary),
    )
    op.create_table(
        "catalogue",
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        *(_required(name, sa.Text) for name in ("shelf_mark", "folio", "notes")),
    )
    op.create_table(
        "drawings",
        _required("id", sa.Integer, primary_key=True),
        _required("owner", sa.Text, index=True),
        _required("label", sa.Text),
        _required("strokes", sa.JSON),
    )
