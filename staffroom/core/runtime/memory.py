"""Giving freed memory back to the system."""

import ctypes
import sys
from itertools import count

_EVERY = 3
"""Pages between two trims. A judgement: memory that was given back is slow to get again."""
_PAGES = count(1)
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def before_a_page() -> None:
    """Now and then, give freed memory back to the system. Call it before each page is decoded.

    Pages of many sizes leave holes in glibc's heap, which would otherwise grow by gigabytes over a book.
    """
    if _TRIM and next(_PAGES) % _EVERY == 0:
        _TRIM(0)
