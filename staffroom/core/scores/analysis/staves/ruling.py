"""Finding a page's staves, whichever way they run.

The tuned numbers here are judgements, not measurements.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from staffroom.core.scores.analysis.staves.fitting import curves, fit_staves, is_mostly_seen, support, with_other_sizes
from staffroom.core.scores.analysis.staves.sightings import Strips
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.analysis.staves.tracing import Trace
from staffroom.core.scores.ink import Grey, rescale
from staffroom.core.scores.view import View

_WORKING_PIXELS = 5_000_000
"""The most pixels of the picture on which staves are looked for."""
_WIDEST_STROKE = 31
"""In pixels of the working picture."""
_TINY_SPACE = 4.0
"""In pixels. Lines that are closer only come apart on a larger picture."""
_EASY_SKEW = 6.0
"""Degrees up to which lines stay sharp in a strip. A page that is turned further is first turned back."""
_CLEARLY_MORE = 1.5
"""Another direction or size wins only if it shows so many times as much staff."""
_SPECTRUM_SIDE = 1024
_SMALL_PAGE = 2.4
"""A page is small if it could be enlarged so many times and stay within the working pixels."""
_RIVAL_DIRECTION = 0.6
"""A second direction is tried if it stands out by this share of what the first does."""


@dataclass(frozen=True)
class Ruling:
    """The staves of a page in the order of reading. They do not show which way up it is."""

    staff_space: float
    """Of most of the staves, in widths of the page's pixels."""
    rotation: float
    """Degrees by which the staves are turned clockwise from level."""
    staves: tuple[Staff, ...]


@dataclass(frozen=True, eq=False)
class _Attempt:
    """The staves on one working picture: the page at `scale` times its size, turned back by `rotation`."""

    view: View
    scale: float
    rotation: float
    strips: Strips | None
    traces: list[Trace]

    @classmethod
    def on(cls, view: View, scale: float, rotation: float = 0.0, *, dotted: bool, doubtful: bool = False) -> _Attempt:
        strips = Strips.of((view := view.levelled(rotation)).ink)
        return cls(view, scale, rotation, strips, fit_staves(strips, dotted, doubtful) if strips else [])

    @property
    def length(self) -> float:
        """Of all the staff that was seen, in the page's pixels."""
        return support(self.traces) / self.scale

    @property
    def skew(self) -> float:
        slope = np.average([each.slope for each in self.traces], weights=[each.support for each in self.traces])
        return math.degrees(math.atan(slope))

    @property
    def is_convincing(self) -> bool:
        return bool(self.strips and is_mostly_seen(self.strips, self.traces))


def find_ruling(grey: Grey, pixel_aspect: float = 1.0, *, dotted: bool = True) -> Ruling | None:
    """The ruling of a page of dark ink, in its own pixels, or None where it has no staves.

    `dotted` allows a page on which all the lines have broken into dots.
    """
    largest = (_WORKING_PIXELS / (grey.size * pixel_aspect)) ** 0.5
    small = largest > _SMALL_PAGE
    best = _in_any_direction(grey, min(2.0, largest), pixel_aspect, dotted and not small)
    if small and (not best.traces or best.traces[0].space / best.scale < _TINY_SPACE):
        larger = _in_any_direction(grey, min(4.0, largest), pixel_aspect, dotted and not best.traces)
        best = larger if larger.traces else best
    if not (best.strips and best.traces):
        return None
    staves = [curves(best.strips, trace) for trace in with_other_sizes(best.strips, best.traces)]
    on_page = tuple(staff.on_page(best.view) for staff in _in_reading_order(staves))
    return Ruling(best.traces[0].space / best.scale, best.rotation + best.skew, on_page)


def _in_any_direction(grey: Grey, scale: float, pixel_aspect: float, dotted: bool) -> _Attempt:
    view = View.scaled(grey, scale, _WIDEST_STROKE, pixel_aspect)
    best = _Attempt.on(view, scale, dotted=dotted)
    if not best.is_convincing:
        # Letters that stand below each other can pass for short or dotted lines.
        for direction in (each for each in _directions(view.ink) if abs(each) > _EASY_SKEW):
            best = _better(best, _Attempt.on(view, scale, direction, dotted=False, doubtful=True))
    if not best.is_convincing:
        # Blurred lines are too broad to be seen as lines, until the picture is smaller.
        half = View.scaled(grey, scale / 2, _WIDEST_STROKE, pixel_aspect)
        best = _better(best, _Attempt.on(half, scale / 2, best.rotation, dotted=False, doubtful=True))
    if best.traces and best.scale == scale and abs(best.skew) > _EASY_SKEW:
        again = _Attempt.on(view, scale, best.rotation + best.skew, dotted=dotted)
        best = max(best, again, key=lambda attempt: attempt.length)
    return best


def _better(first: _Attempt, second: _Attempt) -> _Attempt:
    return second if second.length > _CLEARLY_MORE * first.length else first


def _directions(ink: Grey) -> list[float]:
    """The one or two directions that long lines favour most, in degrees clockwise from level."""
    small = rescale(ink, min(1.0, _SPECTRUM_SIDE / max(ink.shape))).astype(np.float32)
    padded = np.zeros((_SPECTRUM_SIDE,) * 2, np.float32)
    # Without the window, the picture's own edges would be its strongest lines.
    padded[: len(small), : small.shape[1]] = small * np.outer(*(np.hanning(side) ** 0.5 for side in small.shape))
    spectrum = np.fft.fftshift(cv2.magnitude(*cv2.split(cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT))))
    radius, steps = _SPECTRUM_SIDE // 2, 4
    rays = cv2.warpPolar(spectrum, (radius, 360 * steps), (radius, radius), radius, cv2.INTER_LINEAR)[: 180 * steps]
    rays = rays[:, radius // 8 : -1]
    strengths = (rays / (rays.mean(0) + 1e-9)).mean(1)
    # Lines show in the spectrum as a ray at right angles to them.
    degrees = np.arange(180 * steps) / steps - 90
    first = int(strengths.argmax())
    apart = np.abs((degrees - degrees[first] + 90) % 180 - 90) > 2 * _EASY_SKEW
    second = int(np.where(apart, strengths, 0).argmax())
    chosen = [first, second] if strengths[second] - 1 > _RIVAL_DIRECTION * (strengths[first] - 1) else [first]
    return [90.0 * round(each / 90) if abs(each) > 87 else float(each) for each in degrees[chosen]]


def _in_reading_order(staves: list[Staff]) -> list[Staff]:
    """Leaf by leaf, and on each from the top down. A leaf's staves overlap from side to side."""
    leaves: list[list[Staff]] = []
    right = -np.inf
    for staff in sorted(staves, key=lambda staff: staff.middle[0, 0]):
        if staff.middle[:, 0].mean() > right:
            leaves.append([])
        leaves[-1].append(staff)
        right = float(np.median([each.middle[-1, 0] for each in leaves[-1]]))
    return [staff for leaf in leaves for staff in sorted(leaf, key=lambda staff: staff.middle[:, 1].mean())]
