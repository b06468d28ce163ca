"""Workspace format 5: a workspace has classes of its own."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    """Add the tables and columns of format 5. Nothing that is stored changes."""
    for table in ("proposals", "events"):
        op.add_column(table, sa.Column("shape", sa.Text))
    op.add_column("marks", sa.Column("covers", sa.JSON))
    op.create_table(
        "vocabulary", sa.Column("revision", sa.Integer, primary_key=True), sa.Column("classes", sa.Text, nullable=False)
    )
    op.create_table("outdated_pages", sa.Column("page", sa.Integer, sa.ForeignKey("pages.id"), primary_key=True))
    op.add_column("pages", sa.Column("sensitivity", sa.Float, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("sensitivity", sa.Float))
    op.add_column("runs", sa.Column("classes", sa.Text))
    op.create_table(
        "visits",
        sa.Column("visitor", sa.Text, primary_key=True),
        sa.Column("page", sa.Integer, sa.ForeignKey("pages.id"), nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("heard", sa.Float, nullable=False),
    )
    op.create_table(
        "graphs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("page", sa.Integer, sa.ForeignKey("pages.id"), nullable=False, index=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("waiting", sa.JSON, nullable=False),
        sa.Column("symbols", sa.JSON, nullable=False),
        sa.Column("xml", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "origins",
        sa.Column("file", sa.Text, sa.ForeignKey("files.hash"), primary_key=True),
        sa.Column("folder", sa.Text, nullable=False),
    )
