"""The workspace's SQLite database."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, event, exc, inspect

from staffroom.core.errors import UnusableFileError

FORMAT_VERSION = 3
"""The newest revision in `migrations/versions`."""

# Alembic keeps its context in a module.
_MIGRATING = threading.Lock()


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        # Without a pool no file stays open, so the folder can be copied or moved whenever nothing is being written.
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(url, poolclass=NullPool, connect_args={"timeout": 30})
        event.listen(self._engine, "connect", _configure)
        with self.reading() as connection:
            version = _version(connection)
        if version > FORMAT_VERSION:
            raise UnusableFileError(path, "made by a newer release of Staffroom; upgrade to open it")
        if version < FORMAT_VERSION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All or nothing, and on disk when the block ends."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except exc.DatabaseError as error:
            raise UnusableFileError(self._path, str(error.orig)) from error

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
        with _MIGRATING:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # Transactions begin where this module says, not where the driver guesses.
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA synchronous=FULL")


def _version(connection: Connection) -> int:
    if not inspect(connection).has_table("alembic_version"):
        return 0
    return int(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())
