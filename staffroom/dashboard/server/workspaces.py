"""The workspaces of a running server: the user's, and a temporary one for each job's samples."""

import hashlib
import shutil
import tempfile
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from staffroom.core.workspace.job import Job
from staffroom.dashboard.server.serving import serving

if TYPE_CHECKING:
    from staffroom.core.workspace.workspace import Workspace

_sample_folders: list[Path] = []
_OPENING = threading.Lock()


@cache
def sample_folder(job: str) -> Path:
    """The temporary workspace in which a job's samples live until the server stops."""
    folder = tempfile.mkdtemp(prefix=f"staffroom-{job.lower()}-samples-")
    _sample_folders.append(Path(folder))
    return Path(folder)


@asynccontextmanager
async def samples_lifespan(_: object) -> AsyncIterator[None]:
    """Delete the samples when the server stops."""
    yield
    for folder in _sample_folders:
        for job in ("retraining", "hattori"):
            Job(folder, job).cancel()
        shutil.rmtree(folder, ignore_errors=True)


def open_workspace(folder: Path) -> Workspace:
    """The workspace in a folder. It is opened only once, however many threads ask at the same time."""
    with _OPENING:
        return _open(folder)


@cache
def _open(folder: Path) -> Workspace:
    # Imported late, so that the home page does not wait for torch.
    from staffroom.core.workspace.workspace import Workspace

    return Workspace(folder)


def base_url(folder: Path) -> str:
    """The address under which a workspace's routes lie, relative to the dashboard's own.

    It differs from folder to folder, so that edits that wait in a browser never reach another workspace on that port.
    """
    return f"staffroom/{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"


def workspace_at(address: str) -> Workspace | None:
    """The workspace whose `base_url` ends in `address`, if this server has it."""
    for folder in (serving().folder, *_sample_folders):
        if base_url(folder) == f"staffroom/{address}":
            return open_workspace(folder)
    return None
