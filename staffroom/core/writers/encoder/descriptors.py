"""Arithmetic on descriptors: the vectors that stand for the handwriting of a page.

A descriptor holds the style of the writing, and after it what else could make two pages alike, such as their music.
The similarity of two pages is the product of their styles less the product of the rest.
"""

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.encoder.content import FAMILIES

Vectors = NDArray[np.float32]

_STYLE_BLOCK = 32 * len(FAMILIES)
"""The style fills whole blocks of this length, and the rest is shorter than one. That shows where the style ends."""


def opposed(descriptors: Vectors) -> Vectors:
    """The descriptors, `(..., length)`, with all after the style negated, so that `opposed(a) @ b` is a similarity."""
    length = descriptors.shape[-1]
    signs = np.where(np.arange(length) < length - length % _STYLE_BLOCK, 1, -1)
    return np.asarray(descriptors * signs.astype(np.float32))


def similarity_to_itself(descriptors: Vectors) -> Vectors:
    """Each descriptor's similarity to itself, `(...)`. It is 1 for a page's, and more for a sum of pages'."""
    return np.asarray((opposed(descriptors) * descriptors).sum(-1))
