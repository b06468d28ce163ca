"""Running a batch on a Dask cluster."""

import logging
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import cached_property
from typing import Any
from uuid import uuid4

from staffroom.core.batches.work import PageAddress, PageWork, Result
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.runtime.out_of_memory import OutOfMemoryError

_AHEAD_PER_THREAD = 4
"""Pages that are sent ahead for each of the workers' threads. A judgement: enough that none waits."""


def on_cluster(address: str, work: PageWork, pages: Iterable[PageAddress]) -> Generator[Result | UnusableFileError]:
    """Send the pages to the scheduler at `address`, and yield a result or an error for each, in order.

    A page that loses its worker or runs out of memory may have suffered from a neighbour. It fails only if the same
    happens again while no other page of the batch is running.
    """
    try:
        from distributed import Client
    except ImportError as error:
        raise StaffroomError("--scheduler needs Dask: pip install 'staffroom[cluster]'") from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StaffroomError(f"No Dask scheduler answers at {address}.") from error

    work = replace(work, loaded=None)

    def next_outcome() -> Result | UnusableFileError:
        attempt = waiting.popleft()
        if attempt.outcome is None or isinstance(attempt.outcome, OutOfMemoryError):
            # Fetching the others' outcomes waits for them, and saves them from another worker's death.
            _ = [other.outcome for other in waiting]
            attempt = _SentPage(client, client.submit(_itself, work, pure=False), attempt.where)
        if attempt.outcome is None:
            cause = f"page {attempt.where.number} stopped the workers that tried it; it probably needs more memory"
            return UnusableFileError(attempt.where.file, cause)
        return attempt.outcome

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        # As a task's result the work travels once to each worker, and unlike scattered data it outlives any of them.
        shared, waiting = client.submit(_itself, work, pure=False), deque[_SentPage]()
        ahead = _AHEAD_PER_THREAD * max(2, sum(client.nthreads().values()))
        try:
            for where in pages:
                waiting.append(_SentPage(client, shared, where))
                while waiting and (len(waiting) > ahead or waiting[0].future.done()):
                    yield next_outcome()
            while waiting:
                yield next_outcome()
        except CancelledError as error:
            raise StaffroomError(f"The scheduler at {address} went away. With --resume, a rerun goes on.") from error


class _SentPage:
    """A page that has been sent to the cluster."""

    def __init__(self, client: Any, work: Any, where: PageAddress) -> None:
        self.where = where
        self.future = client.submit(_once, work, where, f"staffroom-{uuid4().hex}", pure=False)

    @cached_property
    def outcome(self) -> Result | UnusableFileError | None:
        """Wait for the page's result or error. None if the page lost its worker."""
        from distributed import KilledWorker

        try:
            outcome: Result | UnusableFileError | None = self.future.result()
        except KilledWorker:
            outcome = None
        # Dask would otherwise do the page again if the worker that holds the result dies.
        self.future.release()
        return outcome


def _once(work: PageWork, where: PageAddress, name: str) -> Result | UnusableFileError | None:
    """Do a page on a worker, unless an earlier worker died while doing it.

    Dask hands a dead worker's task to the next, so without this flag at the scheduler one page could kill them all.
    """
    from distributed import Event

    under_way = Event(name)
    try:
        if under_way.is_set():
            return None
        under_way.set()
        return work.at(where)
    finally:
        under_way.clear()


def _itself(work: PageWork) -> PageWork:
    return work
