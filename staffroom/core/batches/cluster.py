"""Pages on a Dask cluster."""

import logging
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any

from staffroom.core.batches.work import PageWork, Place, Result
from staffroom.core.errors import StaffroomError, UnusableFileError

_AHEAD_PER_THREAD = 4


def on_cluster(address: str, work: PageWork, places: Iterable[Place]) -> Generator[Result | UnusableFileError]:
    """One outcome for each place, in order. Dask gives a lost worker's pages to another."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise StaffroomError("--scheduler needs Dask: pip install 'staffroom[cluster]'") from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StaffroomError(f"No Dask scheduler answers at {address}.") from error

    def outcome(place: Place, future: Any) -> Result | UnusableFileError:
        try:
            result: Result | UnusableFileError = future.result()
        except KilledWorker:
            return UnusableFileError(place.file, f"page {place.number} stopped every worker that tried it")
        except CancelledError as error:
            raise StaffroomError(f"The scheduler at {address} went away. With --resume, a rerun goes on.") from error
        return result

    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        # As a task's result the work travels once to each worker, and unlike scattered data it outlives any of them.
        shared, waiting = client.submit(_itself, work, pure=False), deque[tuple[Place, Any]]()
        ahead = _AHEAD_PER_THREAD * max(2, sum(client.nthreads().values()))
        for place in places:
            waiting.append((place, client.submit(PageWork.at, shared, place, pure=False)))
            while waiting and (len(waiting) > ahead or waiting[0][1].done()):
                yield outcome(*waiting.popleft())
        while waiting:
            yield outcome(*waiting.popleft())


def _itself(work: PageWork) -> PageWork:
    return work
