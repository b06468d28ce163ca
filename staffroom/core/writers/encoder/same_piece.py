"""Whether two pages hold the same music: the same things must be written in the same order."""

import numpy as np

from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.music_signature import SPREAD_FLOOR

_OUTLINE_LENGTH = 160
"""The number of values at the end of a descriptor that hold the outline."""
_WAVES = 5
"""The cosine waves of a course that an outline keeps."""
_FAINT = 1e-3
"""The norm of an outline: so small that it adds nothing to a similarity."""

# These numbers are judgements, made with the archive manuscripts of docs/figures.md in view. They could not be fitted,
# since no data has two copies of one piece by one hand.
_SAME_PIECE = (0.3, 0.45)
"""The agreement of two outlines at which they may be of one piece, and at which they are taken to be."""
_COPIES_MAY_SHARE = 0.2
"""Two hands' copies of one piece can be this much more alike than their other pages, even after the usual discount."""
_NO_EVIDENCE = 0.1
"""A similarity that speaks neither for one hand nor for two. The allowance for copying goes no lower."""
_CHANCE_LIKENESS = 0.2
"""Two patches are only worth aligning if their music is more alike than this."""
_LEAST_ALIGNMENT = 0.75
"""How much better copies align forwards than backwards, per square root of the number of patches."""


def course_of(music: Vectors, amounts: Vectors) -> Vectors:
    """The course of a page's music: how each patch's signature differs from the page's mean, as unit vectors.

    `music` and the result are `(n_patches, n_values)`. `amounts` are the patches' cells of writing.
    """
    if not (music := music / amounts[:, None]).size:
        return np.asarray(music, np.float32)
    music = (music - music.mean(0)) / (music.std(0) + SPREAD_FLOOR * music.std(0).mean() + 1e-9)
    lengths = np.linalg.norm(music, axis=1, keepdims=True).clip(1e-9)
    return np.asarray(music / lengths, np.float32)


def outline_of(course: Vectors, amounts: Vectors) -> Vectors:
    """A short summary of a course, by its slowest waves. It is all that a descriptor keeps of the music's order."""
    along = (amounts.cumsum() - amounts / 2) / amounts.sum()
    phases = np.pi * np.arange(1, _WAVES + 1)[:, None] * along
    waves = np.cos(phases) * amounts @ course
    outline = (waves / np.linalg.norm(waves, axis=1, keepdims=True).clip(1e-9) ** 0.5).ravel()
    padded = np.pad(outline, (0, _OUTLINE_LENGTH - len(outline)))
    faint = padded * _FAINT / (np.linalg.norm(outline) + 1e-9)
    return np.asarray(faint, np.float32)


def without_copying(similarities: Vectors, descriptor: Vectors, others: Vectors) -> Vectors:
    """The `similarities` of a descriptor to `others`, lowered where their outlines show the same piece.

    What copying could explain speaks neither for one hand nor for two.
    """
    agreement = others[..., -_OUTLINE_LENGTH:] @ descriptor[-_OUTLINE_LENGTH:] / _FAINT**2
    lowered = similarities - np.interp(agreement, _SAME_PIECE, (0, _COPIES_MAY_SHARE))
    floor = np.minimum(similarities, _NO_EVIDENCE)
    fair = np.maximum(lowered, floor)
    return np.asarray(fair, np.float32)


def is_same_music(first: Vectors, second: Vectors) -> bool:
    """Whether two pages hold the same music, given their courses.

    Any two courses align somewhat, and as well if one is read backwards. Copies align far better forwards.
    """
    likeness = first @ second.T - _CHANCE_LIKENESS
    return bool(_aligned(likeness) - _aligned(likeness[::-1]) >= _LEAST_ALIGNMENT * min(likeness.shape) ** 0.5)


def _aligned(likeness: Vectors) -> float:
    """The greatest sum over pairs of patches that keep their order on both pages."""
    best = np.zeros(likeness.shape[1] + 1)
    for row in likeness:
        extended = best[:-1] + row
        better = np.maximum(best[1:], extended)
        best[1:] = np.maximum.accumulate(better)
    return float(best[-1])
