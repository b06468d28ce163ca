"""A person's word that a page holds music, though none was found on it.

It is a mark in the log, under a review of its own that no labels belong to. Releases that do not know it pass it over.
"""

import uuid
from typing import Any

from sqlalchemy import ColumnElement, Connection, ScalarSelect, false, func, insert, select

from staffroom.core.files import now
from staffroom.core.workspace.storage.schema import marks, pages, runs

_REVIEW = " page"
"""The review under which these marks are stored. No reviewer's name starts with a space."""


def record_has_music(connection: Connection, page: int, has_music: bool) -> None:
    """Store that a page has music, or take that back, together with its last run, which is outdated by this."""
    last_run = select(func.max(runs.c.id)).where(runs.c.page == page).scalar_subquery()
    origin = {"key": uuid.uuid4().hex, "page": page, "review": _REVIEW, "author": "", "created": now()}
    connection.execute(insert(marks).values(kind="has_music", complete=has_music, judged_run=last_run, **origin))


def has_music() -> ColumnElement[bool]:
    """A column for a query over `pages`: whether a person's last word is that the page has music."""
    return func.coalesce(_last(marks.c.complete), false())


def outdated_run() -> ScalarSelect[int]:
    """A column for a query over `pages`: the id of the last run before a person's last word on it, if any."""
    return _last(marks.c.judged_run)


def _last(column: ColumnElement[Any]) -> ScalarSelect[Any]:
    own = select(column).where(marks.c.page == pages.c.id, marks.c.review == _REVIEW)
    return own.order_by(marks.c.id.desc()).limit(1).correlate(pages).scalar_subquery()
