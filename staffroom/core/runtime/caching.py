"""Things that a process makes once."""

import threading
from collections.abc import Callable
from functools import cache, wraps


def once[Made](make: Callable[[], Made]) -> Callable[[], Made]:
    """Unlike with `cache`, thirty students who arrive together do not load thirty models."""
    made, lock = cache(make), threading.Lock()

    @wraps(make)
    def get() -> Made:
        with lock:
            return made()

    return get
