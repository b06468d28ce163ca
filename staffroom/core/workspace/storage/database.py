"""The workspace's SQLite database.

It uses a rollback journal. SQLite's write-ahead log (WAL) needs memory that all users of the file share, so it is
unsafe in a folder that another computer can reach, and no program can tell that none does. The price is that a commit
waits for those who are reading: keep each `reading` short, and begin no `writing` inside one.
"""

import random
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, event, exc

from staffroom.core.errors import UnusableFileError
from staffroom.core.workspace.storage.mounts import require_shared_locks

FORMAT_VERSION = 5
"""The newest revision in `migrations/versions`."""
PATIENCE_SECONDS = 30.0
"""How long to wait for others to finish with the database."""

# Alembic keeps its context in a module.
_MIGRATING = threading.Lock()


class Database:
    """A workspace's SQLite file, and the transactions on it.

    Opening it makes it, or brings it up to the present format.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._in_thread = threading.local()
        # Without a pool no file stays open, so the folder can be copied or moved whenever nothing is being written.
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": PATIENCE_SECONDS})
        event.listen(self._engine, "connect", _configure)
        require_shared_locks(path.parent)
        version = leave_write_ahead_log(path)
        if version > FORMAT_VERSION:
            raise UnusableFileError(path, "made by a newer release of Staffroom; upgrade to open it")
        if version < FORMAT_VERSION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that sees one consistent state. Nobody can commit a change until the block ends."""
        if outer := getattr(self._in_thread, "reading", None):
            # A second connection would wait for any writer, which in turn waits for the first.
            yield outer
            return
        with self._transaction("BEGIN") as connection:
            self._in_thread.reading = connection
            try:
                yield connection
            finally:
                self._in_thread.reading = None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is stored whole or not at all. Until the block ends, others read what was there before."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except exc.DatabaseError as error:
            raise UnusableFileError(self._path, _cause(error.orig)) from error

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        with _MIGRATING, self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def leave_write_ahead_log(path: Path) -> int:
    """Move what an earlier release left in its log into the file itself, for good. Returns the file's format version.

    The file of a newer release is left as it is.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with closing(sqlite3.connect(path, timeout=0)) as connection:
                # In this mode SQLite reads a log without shared memory.
                connection.execute("PRAGMA locking_mode=EXCLUSIVE")
                if (version := _version(connection)) <= FORMAT_VERSION:
                    connection.execute("PRAGMA journal_mode=DELETE")
                return version
        except sqlite3.DatabaseError as error:
            if not _code(error).startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise UnusableFileError(path, _cause(error)) from error
        # Only closing gives up such a connection's lock, so two that waited inside SQLite would wait for each other.
        time.sleep(random.uniform(0.005, 0.05))


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # Transactions begin where this module says, not where the driver guesses.
    connection.execute("PRAGMA foreign_keys=ON")
    # With FULL, a power cut could bring back the deleted journal, and so undo the last commit.
    connection.execute("PRAGMA synchronous=EXTRA")
    # A large change would otherwise lock readers out from the moment that it outgrows the cache.
    connection.execute("PRAGMA cache_spill=OFF")


def _version(connection: sqlite3.Connection) -> int:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchall():
        return 0
    [(version,)] = connection.execute("SELECT version_num FROM alembic_version").fetchall()
    return int(version)


def _code(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", "")


def _cause(error: BaseException | None) -> str:
    if _code(error).startswith("SQLITE_BUSY"):
        return "another program keeps it locked, or its network folder grants no locks; close the program and try again"
    if _code(error).endswith("LOCK"):
        return "its file system cannot lock files, which a workspace needs; move the workspace to a local disk"
    return str(error)
