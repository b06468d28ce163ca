"""Dealing documents out into sets for training, validation and testing."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from staffroom.core.errors import StaffroomError

TRAIN, VALIDATION, TEST = SUBSETS = ("train", "val", "test")
"""What the sets are called, as their folders and YOLO's data.yaml have it."""

_ROUNDING = 0.015
"""How far the shares may be from a whole, so that 33,33,33 will do."""


def parse_shares(split: str | Sequence[float]) -> dict[str, float]:
    """The share of the pages for each set that is to have any, from "80,10,10", "80,20" or (0.8, 0.1, 0.1)."""
    try:
        words = re.split(r"\s*[,;/:]\s*|\s+", split.replace("%", "").strip()) if isinstance(split, str) else split
        numbers = [float(word) for word in words]
    except ValueError, TypeError:
        numbers = []
    total = sum(numbers)
    is_whole = any(math.isclose(total, whole, rel_tol=_ROUNDING) for whole in (1, 100))
    if not (is_whole and 2 <= len(numbers) <= len(SUBSETS) and min(numbers) >= 0 and numbers[0] > 0):
        raise StaffroomError(
            "Give the split as shares for training, validation and testing that add up to 100, such as 80,10,10."
        )
    return {subset: number / total for subset, number in zip(SUBSETS, numbers, strict=False) if number}


def deal(sizes: Mapping[int, int], shares: Mapping[str, float], settled: Mapping[int, str]) -> dict[int, str]:
    """The set for each document, given how many pages each has. Those in `settled` keep the set that they have.

    The largest document goes first, each to the set that lacks most, and the last ones to sets that have none yet. Of
    equally large documents, the one that is named first in `sizes` goes first.
    """
    dealt = {document: settled[document] for document in sizes if document in settled}
    pages = Counter[str]()
    for document, subset in dealt.items():
        pages[subset] += sizes[document]
    total = sum(sizes.values())
    waiting = sorted((document for document in sizes if document not in dealt), key=lambda each: -sizes[each])
    for done, document in enumerate(waiting):
        empty = [subset for subset in shares if not pages[subset]]
        choices = empty if len(empty) >= len(waiting) - done else list(shares)
        dealt[document] = max(choices, key=lambda subset: shares[subset] * total - pages[subset])
        pages[dealt[document]] += sizes[document]
    return dealt
