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


def upgrade() -> None:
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
        *_symbol(),
    )
    op.create_table(
        "events",
        _required("id", sa.Integer, primary_key=True),
        _required("key", sa.Text, unique=True),
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), index=True),
        _required("symbol", sa.BigInteger),
        _required("state", sa.Text),
        _required("author", sa.Text),
        _required("created", sa.Text),
        sa.Column("builds_on", sa.Text),
        sa.Column("judged_run", sa.Integer, sa.ForeignKey("runs.id")),
        *_symbol(),
    )
    op.create_table(
        "enrolments",
        _required("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True),
        _required("hand", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("descriptor", sa.LargeBinary),
    )
    op.create_table(
        "drawings",
        _required("id", sa.Integer, primary_key=True),
        _required("owner", sa.Text, index=True),
        _required("label", sa.Text),
        _required("strokes", sa.JSON),
    )
