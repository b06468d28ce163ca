"""Changing many pages at once, all or nothing, while other people go on working.

SQLite has one writer at a time. So each page is copied to a scratch database and changed there, which takes most of the
time and holds nobody up. One transaction then moves the new rows over. A page that someone has changed meanwhile is
prepared again, so the result is as if all the work had been done at that last moment.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, Table, create_engine, exc

from staffroom.core.errors import UnusableFileError
from staffroom.core.workspace.exchange.new_classes import ClassPlan
from staffroom.core.workspace.library import Arrival, Library, StoredPage
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import (
    current,
    events,
    files,
    graphs,
    marks,
    metadata,
    origins,
    progress,
    proposals,
    runs,
)
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary, write_vocabulary

PageKey = tuple[str, int]
"""The hash of a page's file, and its number there. A new page has no id yet."""

_NEW = 2**40
"""Rows that are made in the scratch database have ids above this, and copied ones below."""
_LOGS = (runs, events, marks, graphs)
_TABLES = (proposals, *_LOGS, current, progress)
_ROUNDS = 10
"""How often publishing is tried before the changed pages are prepared while others wait, however many they are."""
_FEW = 2
"""Up to so many changed pages are prepared again while others wait, since a busy workspace never stands still."""
_CACHE_KILOBYTES = 400_000
"""SQLite's cache while the rows move over. This and the two counts above are judgements."""

# Every change to a page's labels appends to one of the logs.
_VERSIONS = "SELECT file, number, {} FROM pages".format(
    ", ".join(f"(SELECT max(id) FROM {table.name} WHERE page = pages.id)" for table in _LOGS)
)
_UNTOUCHED = (None,) * len(_LOGS)


@contextmanager
def staging(
    database: Database, library: Library, plan: ClassPlan, arrivals: Iterable[Arrival]
) -> Iterator[ImportStage]:
    """Open a stage for the pages of these files, whose content must be in the library's folder already.

    The work is done with the classes of the `plan`, and its new ones are added when the work is published.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stage.sqlite")
        try:
            with create_engine(URL.create("sqlite", database=str(path)), poolclass=NullPool).connect() as scratch:
                scratch.exec_driver_sql("PRAGMA synchronous=OFF")
                metadata.create_all(scratch)
                yield ImportStage(database, plan, path, scratch, _register(library, scratch, arrivals))
        except exc.OperationalError as error:
            raise UnusableFileError(folder, f"the import cannot be prepared here: {error.orig}") from error


class ImportStage:
    """Changes to many pages, which nobody sees until they are published."""

    def __init__(
        self,
        database: Database,
        plan: ClassPlan,
        path: Path,
        scratch: Connection,
        pages: dict[PageKey, StoredPage],
    ) -> None:
        self._database, self._path, self._scratch, self._pages = database, path, scratch, pages
        self._plan, self._vocabulary = plan, plan.vocabulary
        self._work: dict[PageKey, Callable[[PageLog, StoredPage], Counter[str]]] = {}
        self._versions: dict[PageKey, tuple[int | None, ...]] = {}
        self._counts: dict[PageKey, Counter[str]] = {}
        # `gone` lists the rows of `current` that publishing must delete.
        scratch.exec_driver_sql("CREATE TABLE gone (page INTEGER, symbol INTEGER, PRIMARY KEY (page, symbol))")
        for table in _LOGS:
            # SQLite numbers on from the highest id. This row belongs to no page, and goes nowhere.
            _insert(scratch, table, [tuple(_NEW if column.name == "id" else 0 for column in table.c)])

    def prepare(self, key: PageKey, work: Callable[[PageLog, StoredPage], Counter[str]]) -> None:
        """Do the work on a copy of the page. It may be done again, so it must change nothing but the log."""
        self._work[key] = work
        with self._database.reading() as connection:
            before = self._copy(connection, key)
        self._rehearse(key, before)

    def note_origins(self, folders: Mapping[str, str]) -> None:
        """Note the name of the folder that each of these files came from, by the file's hash."""
        _insert(self._scratch, origins, list(folders.items()))

    def publish(self) -> Counter[str]:
        """Make all of it part of the workspace, and return the sum of what the work on each page counted."""
        for rounds_left in reversed(range(_ROUNDS)):
            self._scratch.commit()
            with self._database.writing() as connection:
                changed = self._changed(connection)
                if len(changed) <= _FEW or not rounds_left:
                    for key in changed:
                        self._rehearse(key, self._copy(connection, key))
                    self._scratch.commit()
                    now = read_vocabulary(connection)
                    if (extended := self._plan.applied_to(now)) != now:
                        write_vocabulary(connection, extended)
                    _move_over(connection, self._path)
                    break
            for key in changed:
                self.prepare(key, self._work[key])
        return sum(self._counts.values(), Counter[str]())

    def _changed(self, connection: Connection) -> list[PageKey]:
        now = {(file, number): tuple(ids) for file, number, *ids in connection.exec_driver_sql(_VERSIONS)}
        return [key for key, version in self._versions.items() if now.get(key, _UNTOUCHED) != version]

    def _copy(self, connection: Connection, key: PageKey) -> dict[Table, list[tuple[Any, ...]]]:
        """The page's rows as they are now, under its id in the scratch database."""
        # The page may have boxes of a class that someone has added meanwhile.
        self._vocabulary = self._plan.applied_to(read_vocabulary(connection))
        version = connection.exec_driver_sql(f"{_VERSIONS} WHERE file = ? AND number = ?", key).first()
        self._versions[key] = tuple(version[2:]) if version else _UNTOUCHED
        page = connection.exec_driver_sql("SELECT id FROM pages WHERE file = ? AND number = ?", key).scalar()
        return {table: _rows(connection, table, page, self._pages[key].id) for table in _TABLES} if page else {}

    def _rehearse(self, key: PageKey, before: dict[Table, list[tuple[Any, ...]]]) -> None:
        """Do a page's work on a fresh copy of its rows, and keep only what the work has changed."""
        scratch, page = self._scratch, self._pages[key]
        for table in _TABLES:
            scratch.exec_driver_sql(f"DELETE FROM {table.name} WHERE {_of_page(table)}", (page.id,))
        scratch.exec_driver_sql("DELETE FROM gone WHERE page = ?", (page.id,))
        for table, rows in before.items():
            _insert(scratch, table, rows)

        self._counts[key] = self._work[key](PageLog(scratch, page.id, self._vocabulary), page)

        if not before:
            return
        scratch.exec_driver_sql(f"DELETE FROM proposals WHERE {_of_page(proposals)} AND run < {_NEW}", (page.id,))
        for table in _LOGS:
            scratch.exec_driver_sql(f"DELETE FROM {table.name} WHERE page = ? AND id < {_NEW}", (page.id,))
        # This table is no log: its rows change and go.
        old, new = set(before[current]), set(_rows(scratch, current, page.id, page.id))
        if unchanged := [row[:2] for row in old & new]:
            scratch.exec_driver_sql("DELETE FROM current WHERE page = ? AND symbol = ?", unchanged)
        if outdated := [row[:2] for row in old - new]:
            scratch.exec_driver_sql("INSERT INTO gone VALUES (?, ?)", outdated)


def _register(library: Library, scratch: Connection, arrivals: Iterable[Arrival]) -> dict[PageKey, StoredPage]:
    pages: dict[PageKey, StoredPage] = {}
    for arrival in arrivals:
        rows = arrival.pages or [
            {"number": page.number, "width": page.width, "height": page.height, "dpi": page.dpi}
            for page in library.pages_of(arrival.hash)
        ]
        pages |= {(page.file, page.number): page for page in library.register(scratch, replace(arrival, pages=rows))}
    return pages


def _move_over(connection: Connection, scratch: Path) -> None:
    """Copy the scratch database's new rows into the workspace. It all runs inside SQLite, since others wait for it."""
    run = connection.exec_driver_sql
    run("ATTACH DATABASE ? AS stage", (str(scratch),))
    run(f"PRAGMA main.cache_size = -{_CACHE_KILOBYTES}")
    run(f"INSERT OR IGNORE INTO main.files ({_columns(files)}) SELECT {_columns(files)} FROM stage.files")
    run(f"INSERT OR IGNORE INTO main.origins ({_columns(origins)}) SELECT {_columns(origins)} FROM stage.origins")
    columns = "file, number, width, height, dpi, removed"
    run(f"INSERT OR IGNORE INTO main.pages ({columns}) SELECT {columns} FROM stage.pages ORDER BY id")
    run("CREATE TEMP TABLE page_ids (staged INTEGER PRIMARY KEY, final INTEGER)")
    run("INSERT INTO page_ids SELECT s.id, m.id FROM stage.pages s JOIN main.pages m USING (file, number)")
    # As when the file is added to the review by hand, pages that were here only for their handwriting join it.
    run("UPDATE main.pages SET to_review = 1 WHERE NOT to_review AND id IN (SELECT final FROM page_ids)")
    final_page = "(SELECT final FROM page_ids WHERE staged = page)"
    run(f"DELETE FROM main.current WHERE (page, symbol) IN (SELECT {final_page}, symbol FROM stage.gone)")
    run(f"DELETE FROM main.progress WHERE page IN (SELECT {final_page} FROM stage.progress)")

    # New rows are numbered on from the workspace's last.
    last = {table: run(f"SELECT coalesce(max(id), 0) FROM main.{table.name}").scalar_one() for table in _LOGS}
    for table in (runs, proposals, events, marks, graphs, current, progress):
        values = {column.name: f'"{column.name}"' for column in table.c}
        for name in values.keys() & {"id", "run", "judged_run"}:
            offset = last[table if name == "id" else runs] - _NEW
            values[name] = f"CASE WHEN {name} > {_NEW} THEN {name} + {offset} ELSE {name} END"
        if "page" in values:
            values["page"] = final_page
        new_rows = f"FROM stage.{table.name}" + (f" WHERE id > {_NEW}" if table in _LOGS else "")
        run(f"INSERT INTO main.{table.name} ({_columns(table)}) SELECT {', '.join(values.values())} {new_rows}")
    run("DELETE FROM main.graphs WHERE id NOT IN (SELECT max(id) FROM main.graphs GROUP BY page)")


def _columns(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.c)


def _of_page(table: Table) -> str:
    return "page = ?" if "page" in table.c else "run IN (SELECT id FROM runs WHERE page = ?)"


def _rows(connection: Connection, table: Table, page: int, new_page: int) -> list[tuple[Any, ...]]:
    """A page's rows of one table as SQLite stores them, with `new_page` for the page's id."""
    columns = _columns(table).replace('"page"', str(new_page))
    return list(
        map(tuple, connection.exec_driver_sql(f"SELECT {columns} FROM {table.name} WHERE {_of_page(table)}", (page,)))
    )


def _insert(connection: Connection, table: Table, rows: list[tuple[Any, ...]]) -> None:
    if rows:
        places = ", ".join("?" * len(table.c))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({_columns(table)}) VALUES ({places})", rows)
