"""Workspace format 2: uploaded examples, handing in, corrections and melodies."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    """Give drawings a picture and a shelf, and add the tables of melodies and students."""
    op.add_column("drawings", sa.Column("picture", sa.LargeBinary))
    op.add_column("drawings", sa.Column("shelf", sa.Text, nullable=False, server_default="lesson"))
    op.create_table(
        "melodies",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("sheet", sa.JSON, nullable=False),
    )
    op.create_table(
        "students",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
