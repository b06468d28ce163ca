"""Working on two pages at once."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import islice

import torch

_AT_ONCE = 2
"""How many items are worked on together. Each holds a page and its maps in memory."""
_STARTING = threading.Lock()


def map_overlapping[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item]) -> Generator[Outcome]:
    """Like `map`, with two items under way while the next is read, since much of a page's work uses one core."""
    items, waiting = iter(items), deque[Future[Outcome]]()
    # The first item is done alone, with every core: somebody is waiting for it, and it is often the only one.
    yield from map(work, islice(items, 1))
    with _STARTING:
        threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(_AT_ONCE, initializer=_use_share_of, initargs=(threads,))
    try:
        for future in _submitted(pool, work, items):
            waiting.append(future)
            if len(waiting) > _AT_ONCE:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted[Item, Outcome](
    pool: Executor, work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Iterator[Future[Outcome]]:
    """Hand each item to the pool. One that cannot be read fails in its turn, after the results before it."""
    try:
        yield from (pool.submit(work, item) for item in items)
    except Exception as error:
        (failed := Future[Outcome]()).set_exception(error)
        yield failed


def _use_share_of(threads: int) -> None:
    """Give this new thread its share of torch's threads.

    The number is each thread's own, but a new thread starts with the one that was last set anywhere. So another thread
    sets the full number again afterwards.
    """
    with _STARTING, ThreadPoolExecutor(1) as other:
        torch.get_num_threads()  # Torch sets a thread up at its first call, which would undo a number set before.
        torch.set_num_threads(max(1, threads // _AT_ONCE))
        other.submit(torch.set_num_threads, threads).result()
