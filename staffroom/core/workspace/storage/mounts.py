"""Recognising network folders in which two computers could write to a workspace at once, and so ruin it."""

import re
from pathlib import Path

from staffroom.core.errors import UnusableFileError

MOUNTS = Path("/proc/self/mounts")
"""Linux's table of file systems. Other systems have none, and are trusted."""

_PRIVATE_LOCKS = {"nolock", "local_lock=all", "local_lock=posix", "nobrl", "fuse.sshfs", "fuse.gvfsd-fuse"}
"""The options of NFS and SMB, and the file systems, with which a lock is granted without the server being asked."""


def require_shared_locks(folder: Path) -> None:
    """Refuse a folder whose file locks are known to hold on this computer alone."""
    if reasons := _PRIVATE_LOCKS.intersection(_kind_and_options(folder.resolve())):
        raise UnusableFileError(
            folder,
            f"this network folder is mounted without shared file locks ({min(reasons)}), so two computers could damage "
            "the workspace; mount it with locks, or move the workspace to a local disk and use --share",
        )


def _kind_and_options(folder: Path) -> list[str]:
    """The type of the file system that a folder is on, and the options that it is mounted with."""
    try:
        rows = [line.split(" ") for line in MOUNTS.read_text(errors="surrogateescape").split("\n") if line]
    except OSError:
        return []
    # A later mount hides an earlier one at the same place.
    mounts = {Path(_unescaped(place)): [kind, *options.split(",")] for _, place, kind, options, *_ in rows}
    return next((mounts[place] for place in (folder, *folder.parents) if place in mounts), [])


def _unescaped(place: str) -> str:
    r"""The table writes a space as \040."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
