"""Making a thing once: for the whole process, or for as long as the object that it belongs to lives."""

import threading
from collections.abc import Callable, Hashable
from functools import cache, update_wrapper, wraps
from typing import Concatenate
from weakref import WeakKeyDictionary


def once[Made](make: Callable[[], Made]) -> Callable[[], Made]:
    """Call `make` at the first use, and keep what it gives. Threads that ask meanwhile wait for that one call."""
    made, lock = cache(make), threading.Lock()

    @wraps(make)
    def get() -> Made:
        with lock:
            return made()

    return get


def kept_with_owner[Owner, **Arguments, Made](
    make: Callable[Concatenate[Owner, Arguments], Made],
) -> Callable[Concatenate[Owner, Arguments], Made]:
    """Remember a function's answers for as long as its first argument lives.

    `functools.cache` would keep every page alive. An answer must not refer to its owner, for the same reason.
    """
    answers = WeakKeyDictionary[Owner, dict[Hashable, Made]]()

    def get(owner: Owner, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Made:
        own, key = answers.setdefault(owner, {}), (arguments, *named.items())
        if key not in own:
            own[key] = make(owner, *arguments, **named)
        return own[key]

    return update_wrapper(get, make)
