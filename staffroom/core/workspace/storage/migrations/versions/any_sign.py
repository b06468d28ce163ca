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
