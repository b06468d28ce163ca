"""Workspace format 4: a page that was added under Writers is no longer stored as a removed one."""

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"

# Earlier formats did not store where a page was added, but the review leaves traces: a model's run, a decision, or a
# page of the same file that is still in it. A removed page without any is taken for a writer's.
_SEPARATE = """
WITH reviewed AS (
    SELECT id, file FROM pages WHERE NOT removed OR id IN (SELECT page FROM runs) OR id IN (SELECT page FROM events)
)
UPDATE pages SET removed = 0, to_review = 0
WHERE id NOT IN (SELECT id FROM reviewed)
    AND (file NOT IN (SELECT file FROM reviewed) OR id IN (SELECT page FROM enrolments))
"""


def upgrade() -> None:
    """Add `pages.to_review`, and clear it for the pages that only the writers' job has used."""
    op.add_column("pages", sa.Column("to_review", sa.Boolean, nullable=False, server_default=sa.true()))
    op.execute(_SEPARATE)
