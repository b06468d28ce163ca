"""Workspace format 3: how each page lies in its picture, so that it can be shown upright."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    """Give each run the rotation and the shape of the pixels that it found."""
    op.add_column("runs", sa.Column("rotation", sa.Float))
    op.add_column("runs", sa.Column("pixel_aspect", sa.Float))
