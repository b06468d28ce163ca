"""Applying today's rules of review to what an earlier release stored, or to pages whose classes have changed.

Labels are worked out from the log whenever they are read, so they need nothing. The stored possible misses and the
tables that sum up each page do, once for each workspace and after some changes of its classes.
"""

from sqlalchemy import Connection, delete, insert, select, union

from staffroom.core.accidentals.finder.doubt import worth_a_look
from staffroom.core.annotation.labels import DISPUTED
from staffroom.core.files import OnProgress
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.workspace.library import Library
from staffroom.core.workspace.review.comparing import put_up_drawn_heads
from staffroom.core.workspace.review.page_log import MAIN, PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import current, events, marks, outdated_pages, proposals
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

_RULES = 1
"""Raise this when the same log gives other labels. SQLite keeps the number as the file's `user_version`."""


def catch_up(database: Database, library: Library) -> None:
    """Bring a workspace up to today's rules, unless that has been done.

    It goes page by page, so that others can go on working. Each step can be repeated, should this be interrupted.
    """
    refresh_outdated_pages(database)
    with database.reading() as connection:
        if connection.exec_driver_sql("PRAGMA user_version").scalar_one() >= _RULES:
            return
    for page in library.all_pages():
        with database.writing() as connection:
            log = PageLog(connection, page.id, read_vocabulary(connection))
            if run := log.last_run():
                _drop_surplus_hints(log, run.id)
            if run or log.history():
                put_up_drawn_heads(log, page)
                log.refresh_index()
    with database.writing() as connection:
        connection.exec_driver_sql(f"PRAGMA user_version = {_RULES}")


def note_outdated_pages(connection: Connection, before: Vocabulary, after: Vocabulary) -> None:
    """Note the pages whose labels may differ after this change of the classes, other than by a class's name.

    A merge can settle a dispute. And where a kind has gained or lost a class, its mark may no longer hold back the
    model's newer proposals, or may now.
    """
    old_groups = {frozenset(map(after.part_of, parts)) for parts in before.parts_in_use.values()}
    regrouped = {
        kind
        for kind, parts in after.parts_in_use.items()
        if frozenset(parts) not in old_groups and any(map(before.part_of, parts))
    }
    if not regrouped and [sign.retired for sign in before] == [sign.retired for sign in after][: len(before.names)]:
        return
    names = [*regrouped, *(name for sign in after if sign.kind in regrouped for name in sign.names)]
    every_name = [name for sign in after for name in sign.names]
    affected = union(
        select(marks.c.page).where(marks.c.review == MAIN, marks.c.kind.in_(names)),
        # Naming the classes lets SQLite use an index.
        select(current.c.page).where(current.c.label.in_(every_name), current.c.state == DISPUTED),
    )
    connection.execute(insert(outdated_pages).prefix_with("OR IGNORE").from_select(["page"], affected))


def refresh_outdated_pages(database: Database, on_progress: OnProgress | None = None) -> None:
    """Sum up the noted pages again, one at a time. What an interruption leaves is done at the next opening."""
    with database.reading() as connection:
        noted = connection.execute(select(outdated_pages.c.page)).scalars().all()
    for done, page in enumerate(noted, 1):
        with database.writing() as connection:
            if connection.execute(delete(outdated_pages).where(outdated_pages.c.page == page)).rowcount:
                PageLog(connection, page, read_vocabulary(connection)).refresh_index()
        if on_progress:
            on_progress(done, len(noted))


def _drop_surplus_hints(log: PageLog, run: int) -> None:
    """Delete the possible misses that today's finder would not offer, unless a reviewer has used them."""
    offered = log.proposals(run)
    boxed = [each.symbol for each in offered.values() if not each.suspected]
    hints = [each.symbol for each in offered.values() if each.suspected]
    kept = worth_a_look(hints, boxed, {number: each.doubt for number, each in offered.items()})
    decided = log.connection.execute(select(events.c.symbol, events.c.note_head).where(events.c.page == log.page))
    surplus = {hint.id for hint in hints} - {hint.id for hint in kept} - {number for row in decided for number in row}
    log.connection.execute(delete(proposals).where(proposals.c.run == run, proposals.c.symbol.in_(surplus)))
