"""The workspace's tables. A change here needs a new file in `migrations/versions`."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    true,
)

metadata = MetaData()


def _symbol_columns() -> list[Column[Any]]:
    return [
        Column("label", Text, nullable=False),
        Column("box", JSON, nullable=False),
        Column("score", Float, nullable=False),
        Column("note_head", BigInteger),
        Column("key_signature", Boolean, nullable=False),
        Column("shape", Text),
    ]


def _log_columns() -> list[Column[Any]]:
    return [
        Column("id", Integer, primary_key=True),
        Column("key", Text, nullable=False, unique=True),
        Column("page", Integer, ForeignKey("pages.id"), nullable=False, index=True),
        Column("review", Text, nullable=False),
        Column("author", Text, nullable=False),
        Column("created", Text, nullable=False),
        Column("judged_run", Integer, ForeignKey("runs.id")),
    ]


# Each file that was added, by the hash of its content.
files = Table(
    "files",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("added", Text, nullable=False),
)

# `to_review` is false for a page that was added only under Writers, and `removed` true for one taken out of the review.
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
    Column("removed", Boolean, nullable=False),
    Column("to_review", Boolean, nullable=False, server_default=true()),
    Column("sensitivity", Float, nullable=False, server_default="0"),
    UniqueConstraint("file", "number"),
)

# Each look of a model at a page.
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
    Column("rotation", Float),
    Column("pixel_aspect", Float),
    Column("sensitivity", Float),
    Column("classes", Text),
)

# The boxes and possible misses of each run.
proposals = Table(
    "proposals",
    metadata,
    Column("run", Integer, ForeignKey("runs.id"), primary_key=True),
    Column("symbol", BigInteger, primary_key=True),
    Column("doubt", Float, nullable=False),
    Column("suspected", Boolean, nullable=False),
    *_symbol_columns(),
    sqlite_with_rowid=False,
)

# People's decisions, which are never changed or deleted. Each row holds the whole symbol as its author left it.
events = Table(
    "events",
    metadata,
    *_log_columns(),
    Column("symbol", BigInteger, nullable=False),
    Column("state", Text, nullable=False),
    Column("builds_on", JSON, nullable=False),
    Column("comment", Text, nullable=False),
    *_symbol_columns(),
    Index("events_by_symbol", "review", "page", "symbol"),
)

# People's word that a page is complete for a kind, which is append-only too. `covers` names the classes that the kind
# had then, and the last mark of a class counts. It is null up to format 4, where the kinds could not change.
marks = Table(
    "marks",
    metadata,
    *_log_columns(),
    Column("kind", Text, nullable=False),
    Column("complete", Boolean, nullable=False),
    Column("covers", JSON),
)

# The workspace's classes, in one row. Without it they are the standard ones. Other tables keep a class under the name
# that it had when the row was written.
vocabulary = Table(
    "vocabulary",
    metadata,
    Column("revision", Integer, primary_key=True),
    Column("classes", Text, nullable=False),
)

# These two follow from the tables above. They answer questions across pages without replaying the log.
current = Table(
    "current",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("symbol", BigInteger, primary_key=True),
    Column("label", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("doubt", Float, nullable=False),
    Index("current_by_doubt", "label", "state", "doubt"),
    Index("current_by_page", "label", "state", "page", "symbol"),
    sqlite_with_rowid=False,
)

# `complete` names the classes that are marked complete, even those with boxes that are still open.
progress = Table(
    "progress",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("counts", JSON, nullable=False),
    Column("complete", JSON, nullable=False),
)

# The pages whose rows in those two must be worked out again, because classes have changed.
outdated_pages = Table(
    "outdated_pages",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
)

# The page that each browser tab has open, and when the tab was last heard from, in seconds since 1970.
visits = Table(
    "visits",
    metadata,
    Column("visitor", Text, primary_key=True),
    Column("page", Integer, ForeignKey("pages.id"), nullable=False),
    Column("author", Text, nullable=False),
    Column("heard", Float, nullable=False),
)

# The MuNG nodes that were imported for a page. `symbols` has the box that each became, and `waiting` the class names of
# those that became none. `xml` is compressed. A change is a new row, and the page's earlier one is then deleted.
graphs = Table(
    "graphs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("page", Integer, ForeignKey("pages.id"), nullable=False, index=True),
    Column("source", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("waiting", JSON, nullable=False),
    Column("symbols", JSON, nullable=False),
    Column("xml", LargeBinary, nullable=False),
)

# The name of the folder that an imported image lay in, which may tell what document it is a page of.
origins = Table(
    "origins",
    metadata,
    Column("file", Text, ForeignKey("files.hash"), primary_key=True),
    Column("folder", Text, nullable=False),
)

# The hand that each enrolled page belongs to, and its handwriting as `model` described it.
enrolments = Table(
    "enrolments",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("hand", Text, nullable=False),
    Column("model", Text),
    Column("descriptor", LargeBinary),
)

# What the user has noted about a page.
catalogue = Table(
    "catalogue",
    metadata,
    Column("page", Integer, ForeignKey("pages.id"), primary_key=True),
    Column("shelf_mark", Text, nullable=False),
    Column("folio", Text, nullable=False),
    Column("notes", Text, nullable=False),
)

# The classroom: each user's examples and melody, and the names under which they hand in.
drawings = Table(
    "drawings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("strokes", JSON, nullable=False),
    Column("picture", LargeBinary),
    Column("shelf", Text, nullable=False, server_default="lesson"),
)

melodies = Table(
    "melodies",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("sheet", JSON, nullable=False),
)

students = Table(
    "students",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, nullable=False),
)
