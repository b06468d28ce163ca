"""A consistent copy of a workspace that may be in use."""

import os
import shutil
import sqlite3
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

from staffroom.core.errors import UnusableFileError
from staffroom.core.workspace.location import DATABASE_FILE
from staffroom.core.workspace.storage.database import PATIENCE_SECONDS, leave_write_ahead_log

_PARTIAL = "*.partial"


def back_up(workspace: Path, target: Path) -> None:
    """Copy a workspace to a new or empty folder, even while people are working in it.

    The database appears there last, so half a copy never opens as a workspace. Previews, running trainings and the
    shared links are left out.
    """
    if not (workspace / DATABASE_FILE).is_file():
        raise UnusableFileError(workspace, "not a workspace")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UnusableFileError(target, "already exists; choose a new folder")
    if target.resolve().is_relative_to(workspace.resolve()):
        raise UnusableFileError(target, "lies inside the workspace; choose a folder outside it")
    partial = target / f".{uuid.uuid4().hex}.partial"
    partial.mkdir(parents=True)
    try:
        # An upload moves from the queue to the files and then into the database, so none slips through in this order.
        _copy_uploads(workspace / "incoming", partial / "incoming")
        _copy_database(workspace / DATABASE_FILE, partial / DATABASE_FILE)
        _copy_models(workspace / "models", partial / "models")
        if (workspace / "files").is_dir():
            shutil.copytree(workspace / "files", partial / "files", ignore=shutil.ignore_patterns(_PARTIAL))
        for entry in sorted(partial.iterdir(), key=lambda entry: entry.name == DATABASE_FILE):
            entry.rename(target / entry.name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _copy_database(source: Path, target: Path) -> None:
    """Copy by way of a local file, since nobody can save while the database is read, and the target may be slow."""
    leave_write_ahead_log(source)
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder, DATABASE_FILE)
        try:
            with (
                closing(sqlite3.connect(source, timeout=PATIENCE_SECONDS)) as live,
                closing(sqlite3.connect(local)) as copy,
            ):
                copy.execute("PRAGMA synchronous=OFF")
                live.backup(copy)
        except sqlite3.Error as error:
            raise UnusableFileError(source, f"cannot be copied ({error})") from error
        with local.open("rb") as whole, target.open("wb") as file:
            shutil.copyfileobj(whole, file)
            file.flush()
            os.fsync(file.fileno())


def _copy_uploads(source: Path, target: Path) -> None:
    for note in source.glob("*.json"):
        target.mkdir(exist_ok=True)
        try:
            for file in (note.with_suffix(""), note):
                shutil.copy(file, target)
        except FileNotFoundError:
            (target / note.stem).unlink(missing_ok=True)


def _copy_models(source: Path, target: Path) -> None:
    """Copy the files that name a model before the models themselves, so that none names a model that is missing."""
    for pattern in ("current", "*.json", "*.safetensors"):
        for file in source.glob(pattern):
            target.mkdir(exist_ok=True)
            shutil.copy(file, target)
