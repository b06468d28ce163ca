"""A person's word that a page holds music, though none was found on it.

It is a mark in the log, under a review of its own that no labels belong to. Releases that do not know it pass it over.
"""

import uuid
from typing import Any

from sqlalchemy import ColumnElement, Connection, ScalarSelect, false, func, insert, select

from staffroom.core.files import now
from staffroom.core.workspace.storage.schema import marks, pages, runs

_REVIEW = " page"
"""No reviewer's name starts with a space."""


def record_has_music(connection: Connection, page: int, has_music: bool) -> None:
    last_run = select(func.max(runs.c.id)).where(runs.c.page == page).scalar_subquery()
    origin = {"key": uuid.uuid4().hex, "page": page, "review": _REVIEW, "author": "", "created": now()}
    connection.execute(insert(marks).values(kind="has_music", complete=has_music, judged_run=last_run, **origin))


def has_music() -> ColumnElement[bool]:
    """For a query over `pages`."""
    return func.coalesce(_last(marks.c.complete), false())


def outdated_run() -> ScalarSelect[int]:
    """For a query over `pages`: the last run that was made before the person's word, if any."""
    return _last(marks.c.judged_run)


def _last(column: ColumnElement[Any]) -> ScalarSelect[Any]:
    own = select(column).where(marks.c.page == pages.c.id, marks.c.review == _REVIEW)
    return own.order_by(marks.c.id.desc()).limit(1).correlate(pages).scalar_subquery()
