"""Trying the remedies for blur on a part of a page, and giving the whole page the one that reads best."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from staffroom.core.scores.analysis.focus.deconvolution import deconvolved
from staffroom.core.scores.analysis.focus.sharpener import shipped_sharpener
from staffroom.core.scores.analysis.focus.smears import Bell, Disc, Smear, Streak
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.view import OWN_BLUR, View

type Legibility = Callable[[Grey], float]
"""How much of some ink a reader can make out: 0 for nothing, and more for more."""

_HARMLESS_BLUR = 1.15
_PLAIN_BLUR = 1.5
"""Both are pixels of a view, as the inspector measures them. Validation pages lose little below the first, and
hardly any archive page in focus reaches the second."""
_BELL_SIZES = (0.95, 1.07)
"""Times the inspector's figure, which on validation pages is a little low for handwriting and right for print."""
_GAMMAS = (1.0, 2.2)
"""A program blurs the stored shades. A lens blurs the light, which a camera stores under a gamma of about 2.2."""
_SAMPLE = (384, 768)
"""The height and width of the part on which remedies are tried: about two systems, half a page wide."""
_CLEAR_GAIN = 1.02
"""The factor by which a deconvolution must read better than the usual remedy. It is a judgement."""


@dataclass(frozen=True)
class Remedy:
    """One way to bring ink into focus: undo a smear, run the sharpener, both in that order, or neither."""

    smear: Smear | None = None
    gamma: float = 1.0
    sharpen: bool = False


def in_focus(
    view: View, depth: Callable[[], Grey], blur: float, smear: Streak | Disc | None, legibility: Legibility
) -> View:
    """The view as it reads best, or the very same one if its blur does no harm.

    `depth` gives the view's ink without stretched contrast. `blur` is the inspector's figure, in the view's pixels.
    """
    best = Remedy(sharpen=blur > _HARMLESS_BLUR)
    if not (deconvolutions := _deconvolutions_to_try(blur, smear)):
        return replace(view, ink=_finished(view.ink, best)) if best.sharpen else view
    whole, window = depth(), _busiest_window(view.ink)
    to_beat = _CLEAR_GAIN * legibility(_finished(view.ink[window], best))
    for each, gamma in deconvolutions:
        sample = deconvolved(whole[window], each, gamma)
        for remedy in (Remedy(each, gamma), Remedy(each, gamma, sharpen=True)):
            if (score := legibility(_finished(sample, remedy))) > to_beat:
                best, to_beat = remedy, score
    return replace(view, ink=_finished(deconvolved(whole, best.smear, best.gamma) if best.smear else view.ink, best))


def _deconvolutions_to_try(blur: float, found: Streak | Disc | None) -> list[tuple[Smear, float]]:
    """Each is a smear and a gamma."""
    trials: list[tuple[Smear, float]] = [(found, gamma) for gamma in _GAMMAS] if found else []
    # A bell that sinks into noise leaves a ring in the spectrum, which can pass for a disc's first gap.
    if blur > _PLAIN_BLUR and not isinstance(found, Streak):
        trials += [(Bell(size * math.sqrt(blur**2 - OWN_BLUR**2)), 1.0) for size in _BELL_SIZES]
    return trials


def _finished(ink: Grey, remedy: Remedy) -> Grey:
    return shipped_sharpener().sharpen(ink) if remedy.sharpen else ink


def _busiest_window(ink: Grey) -> tuple[slice, slice]:
    """The rows and columns of the sample that holds the most ink."""
    height, width = np.minimum(_SAMPLE, ink.shape).tolist()
    sums = cv2.integral(ink, sdepth=cv2.CV_64F)
    inside = sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
    top, left = np.unravel_index(inside.argmax(), inside.shape)
    return slice(top, top + height), slice(left, left + width)
