"""Applying today's rules of review to what an earlier release stored.

Labels are worked out from the log whenever they are read, so they need nothing. The stored possible misses and the
tables that sum up each page do, once for each workspace.
"""

from sqlalchemy import delete, select

from staffroom.core.accidentals.finder.doubt import worth_a_look
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.workspace.library import Library
from staffroom.core.workspace.review.comparing import put_up_drawn_heads
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import events, proposals

_RULES = 1
"""Raise this when the same log gives other labels. SQLite keeps the number as the file's `user_version`."""


def catch_up(database: Database, library: Library, vocabulary: Vocabulary) -> None:
    """Bring a workspace up to today's rules, unless that has been done.

    It goes page by page, so that others can go on working. Each step can be repeated, should this be interrupted.
    """
    with database.reading() as connection:
        if connection.exec_driver_sql("PRAGMA user_version").scalar_one() >= _RULES:
            return
    for page in library.all_pages():
        with database.writing() as connection:
            log = PageLog(connection, page.id, vocabulary)
            if run := log.last_run():
                _drop_surplus_hints(log, run.id)
            if run or log.history():
                put_up_drawn_heads(log, page)
                log.refresh_index()
    with database.writing() as connection:
        connection.exec_driver_sql(f"PRAGMA user_version = {_RULES}")


def _drop_surplus_hints(log: PageLog, run: int) -> None:
    """Delete the possible misses that today's finder would not offer, unless a reviewer has used them."""
    offered = log.proposals(run)
    boxed = [each.symbol for each in offered.values() if not each.suspected]
    hints = [each.symbol for each in offered.values() if each.suspected]
    kept = worth_a_look(hints, boxed, {number: each.doubt for number, each in offered.items()})
    decided = log.connection.execute(select(events.c.symbol, events.c.note_head).where(events.c.page == log.page))
    surplus = {hint.id for hint in hints} - {hint.id for hint in kept} - {number for row in decided for number in row}
    log.connection.execute(delete(proposals).where(proposals.c.run == run, proposals.c.symbol.in_(surplus)))
