"""Whether two pages hold the same music: the same things must be written in the same order."""

import numpy as np

from staffroom.core.writers.encoder.music import Vectors

OUTLINE = 160
"""Values at the end of a descriptor."""

_WAVES = 5
_FAINT = 1e-3
"""The length of an outline, which so adds nothing to a similarity."""
_SAME_PIECE = (0.3, 0.45)
"""The agreement of two outlines at which they may be of one piece, and at which they are taken to be."""
_COPIES_MAY_SHARE = 0.2
"""Two hands' copies of one piece can be this much more alike than their other pages, even after the usual discount."""
_NO_EVIDENCE = 0.1
_CHANCE_LIKENESS = 0.2
_LEAST_ALIGNMENT = 0.75


def course_of(music: Vectors, amounts: Vectors) -> Vectors:
    """How each patch's music differs from its page's, as unit vectors."""
    if not (music := music / amounts[:, None]).size:
        return np.asarray(music, np.float32)
    music = (music - music.mean(0)) / (music.std(0) + 0.3 * music.std(0).mean() + 1e-9)
    return np.asarray(music / np.linalg.norm(music, axis=1, keepdims=True).clip(1e-9), np.float32)


def outline_of(course: Vectors, amounts: Vectors) -> Vectors:
    """The slowest waves of a course: all that an enrolled page keeps of the order of its music."""
    along = (amounts.cumsum() - amounts / 2) / amounts.sum()
    waves = np.cos(np.pi * np.arange(1, _WAVES + 1)[:, None] * along) * amounts @ course
    outline = (waves / np.linalg.norm(waves, axis=1, keepdims=True).clip(1e-9) ** 0.5).ravel()
    return np.asarray(np.pad(outline, (0, OUTLINE - len(outline))) * _FAINT / (np.linalg.norm(outline) + 1e-9), "f")


def without_copying(similarities: Vectors, descriptor: Vectors, others: Vectors) -> Vectors:
    """What a copy of the same piece could explain speaks for neither one hand nor two."""
    agreement = others[..., -OUTLINE:] @ descriptor[-OUTLINE:] / _FAINT**2
    lowered = similarities - np.interp(agreement, _SAME_PIECE, (0, _COPIES_MAY_SHARE))
    return np.asarray(np.maximum(lowered, np.minimum(similarities, _NO_EVIDENCE)), np.float32)


def is_same_music(first: Vectors, second: Vectors) -> bool:
    """Of two courses. Any two agree somewhat, and as much if one is read backwards. Copies agree far more."""
    likeness = first @ second.T - _CHANCE_LIKENESS
    return bool(_aligned(likeness) - _aligned(likeness[::-1]) >= _LEAST_ALIGNMENT * min(likeness.shape) ** 0.5)


def _aligned(likeness: Vectors) -> float:
    """The greatest sum over pairs of patches that keep their order on both pages."""
    best = np.zeros(likeness.shape[1] + 1)
    for row in likeness:
        best[1:] = np.maximum.accumulate(np.maximum(best[1:], best[:-1] + row))
    return float(best[-1])
