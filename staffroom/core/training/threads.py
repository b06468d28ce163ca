"""Working on two pages at once."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import torch

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 2
"""Each holds a page and its maps in memory."""


def map_overlapping(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Generator[Outcome]:
    """Like `map`. Much of a page's work uses one core, so meanwhile the next is read and another is in the network."""
    items, threads = iter(items), torch.get_num_threads()
    # The first has every core: it loads the models, somebody waits for it, and it is often the only one.
    yield from map(work, islice(items, 1))
    waiting = deque[Future[Outcome]]()
    pool = ThreadPoolExecutor(_AT_ONCE, initializer=_use_threads, initargs=(max(1, threads // _AT_ONCE),))
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _AT_ONCE:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        # Threads that start later take the number that was last set.
        torch.set_num_threads(threads)


def _use_threads(count: int) -> None:
    # A thread's first use of torch resets its number, so that must come first.
    torch.get_num_threads()
    torch.set_num_threads(count)
