"""The workspace's tables. A change here needs a new file in `migrations/versions`."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()


def _symbol_columns() -> list[Column[Any]]:
    return [
        Column("label", Text, nullable=False),
        Column("box", JSON, nullable=False),
        Column("score", Float, nullable=False),
        Column("note_head", BigInteger),
        Column("key_signature", Boolean, nullable=False),
    ]


files = Table(
    "files",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("added", Text, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("file", Text, ForeignKey("files.hash"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("dpi", Float),
    Column("given_staff_space", Float),
    UniqueConstraint("file", "number"),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("page", Integer, ForeignKey("pages.id"), nullable=False, index=True),
    Column("model", Text, nullable=False),
    Column("given_staff_space", Float),
    Column("staff_space", Float),
    Column("staves", JSON, nullable=False),
    Column("reason", Text),
    Column("created", Text, nullable=False),
)

proposals = Table(
    "proposals",
    metadata,
    Column("run", Integer, ForeignKey("runs.id"), primary_key=True),
    Column("symbol", BigInteger, primary_key=True),
    *_symbol_columns(),
)

# Append-only. Each row holds the whole symbol as its author left it.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("page", Integer, ForeignKey("pages.id"), nullable=False, index=True),
    Column("symbol", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("created", Text, nullable=False),
    Column("builds_on", Text),
    Column("judged_run", Integer, ForeignKey("runs.id")),
    *_symbol_columns(),
)

enrolments = Table(
    "enrolments",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("hand", Text, nullable=False),
    Column("model", Text),
    Column("descriptor", LargeBinary),
)

drawings = Table(
    "drawings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("strokes", JSON, nullable=False),
)
