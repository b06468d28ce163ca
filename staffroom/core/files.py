"""Listing and writing files."""

import os
import re
import uuid
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from pathlib import Path

FilePath = str | os.PathLike[str]
OnProgress = Callable[[int, int], object]
"""Hears how many pages are done, and of how many."""

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir"}


def now() -> str:
    """The present moment in UTC, in the form in which all times are stored."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def natural_order(path: FilePath) -> list[str | int]:
    """A sort key that puts "page 2" before "page 10"."""
    parts = re.split(r"(\d+)", os.fspath(path).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name belongs to the system, and should be passed over."""
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def files_under(folder: FilePath, suffixes: Collection[str]) -> list[str]:
    """Files at any depth whose suffix, in any letter case, is one of `suffixes`. Each starts with `folder` as given."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        found += [
            os.path.join(parent, name)  # noqa: PTH118 - Path would rewrite "./scans"
            for name in names
            if not is_hidden(name) and Path(name).suffix.lower() in suffixes
        ]
    return sorted(found, key=natural_order)


def subfolders(folder: FilePath) -> list[Path]:
    """The visible folders directly inside `folder`: one per class or per writer."""
    return sorted(
        (sub for sub in Path(folder).iterdir() if sub.is_dir() and not is_hidden(sub.name)), key=natural_order
    )


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Leave either the old file or the whole new one, even after a crash. Only its owner can read a `private` one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.touch(0o600 if private else 0o666)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
