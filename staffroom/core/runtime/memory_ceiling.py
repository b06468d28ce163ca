"""Making an allocation fail where Linux would grant it, and later kill the whole process for using it."""

import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PROCESSES, GROUPS = Path("/proc"), Path("/sys/fs/cgroup")

_LEAST_ROOM = 2**30 + 2**25 * (os.process_cpu_count() or 1)
"""Bytes that are always allowed, so that an ordinary page and the stacks of new threads get their chance."""
_SHARE = 0.9
"""How much of the free memory a page may take. This and the least room are judgements."""

_CHANGING = threading.Lock()
_earlier_limits: list[tuple[int, int]] = []
"""One for each block that is under way. The first is the process's own."""


@contextmanager
def memory_ceiling() -> Iterator[None]:
    """Within the block, the process cannot take more memory than is free. Threads may enter it at the same time."""
    if sys.platform != "linux":
        yield
        return
    import resource

    with _CHANGING:
        _earlier_limits.append(resource.getrlimit(resource.RLIMIT_DATA))
        own, hard = _earlier_limits[0]
        # A system that hides these figures gets no ceiling.
        with suppress(OSError, KeyError, ValueError):
            ceiling = _figures(PROCESSES / "self/status")["VmData"] + max(_LEAST_ROOM, int(_SHARE * free_memory()))
            if own == resource.RLIM_INFINITY or ceiling < own:
                resource.setrlimit(resource.RLIMIT_DATA, (ceiling, hard))
    try:
        yield
    finally:
        with _CHANGING:
            earlier = _earlier_limits.pop()
            if not _earlier_limits:
                resource.setrlimit(resource.RLIMIT_DATA, earlier)


def free_memory() -> int:
    """The bytes that are left, with swap: the computer's, or fewer if a container or a job sets a limit."""
    computer = _figures(PROCESSES / "meminfo")
    return min([computer["MemAvailable"], *_room_in_control_groups()]) + computer["SwapFree"]


def _room_in_control_groups() -> Iterator[int]:
    for line in (PROCESSES / "self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers == "memory":  # Version 1.
            limit_file, taken = "memory.limit_in_bytes", ("total_rss", "total_shmem")
        elif not controllers:
            limit_file, taken = "memory.max", ("anon", "shmem")
        else:
            continue
        for each in (Path(group), *Path(group).parents):
            folder = GROUPS / controllers / each.relative_to("/")
            # Without a limit, the file is missing or says "max".
            with suppress(OSError, ValueError):
                limit, use = int((folder / limit_file).read_text()), _figures(folder / "memory.stat")
                yield limit - sum(use.get(name, 0) for name in taken)


def _figures(file: Path) -> dict[str, int]:
    """The bytes on each line like "MemAvailable: 1024 kB" or "anon 4096"."""
    lines = re.findall(r"^(\w+):?\s+(\d+)( kB)?$", file.read_text(errors="replace"), re.MULTILINE)
    return {name: int(number) * (1024 if unit else 1) for name, number, unit in lines}
