"""Finding five-line staves, their spacing and their skew.

The page is cut into narrow vertical strips. In a strip, a staff is five evenly spaced peaks of ink however faint,
skewed or bent it is. Such sightings that line up across many strips are a staff.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import lift_ink, rescale
from staffroom.core.scores.symbols import Box

Floats = NDArray[np.float32]

MAX_SKEW = 12.0

_WORKING_PIXELS = 5_000_000
_STRIP = 16
_SPACES = (5, 130)
_FAINTEST_LINE = 0.012
_SHORTEST_STAFF = 7
"""In staff spaces. Ledger lines and beams make shorter ones."""
_SHORTEST_DOUBTFUL_STAFF = 16
_MOST_STRAY = 0.2
_TINY_SPACE = 4.0
"""In pixels. Lines that are closer only come apart on a larger picture."""
_MOSTLY_SEEN = 0.2
"""Of the sightings that a page full of staves would give."""


@dataclass(frozen=True)
class Ruling:
    """The staves of a page, top to bottom. `skew` is in degrees, positive where they fall to the right."""

    staff_space: float
    skew: float
    staves: tuple[Box, ...]


class _Fit(NamedTuple):
    space: float
    slope: float
    staves: list[tuple[float, float, float, float]]
    support: float


def find_ruling(grey: Grey, dotted: bool = True) -> Ruling | None:
    """The ruling of a page of dark ink, in its own pixels, or None where it has no staves.

    `dotted` allows a page on which all the lines have broken into dots.
    """
    largest = (_WORKING_PIXELS / grey.size) ** 0.5
    small = largest > 2.4
    ruling = _find_at(grey, min(2.0, largest), dotted and not small)
    if small and (not ruling or ruling.staff_space < _TINY_SPACE):
        return _find_at(grey, min(4.0, largest), dotted and not ruling) or ruling
    return ruling


def _find_at(grey: Grey, scale: float, dotted: bool) -> Ruling | None:
    ink = lift_ink(rescale(grey, scale), widest_stroke=31)
    strips = ink.shape[1] // _STRIP
    if strips < 3 or len(ink) < 6 * _SPACES[0]:
        return None
    sums = cv2.reduce(ink[:, : strips * _STRIP].reshape(-1, _STRIP), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    profiles = np.divide(sums.reshape(-1, strips), 255 * _STRIP, dtype=np.float32)
    unbroken = _unbroken(ink, strips)
    spaces = _likely_spaces(profiles)
    best = _best_fit(profiles, unbroken, spaces[:3])
    if not best:
        # Around a music example in a book, the lines of text have the strongest periods.
        others = _distinct(_likely_spaces(np.minimum(profiles, _long_and_thin(unbroken))))
        best = _best_fit(profiles, unbroken, others, doubtful=True)
    if best and best.support * _STRIP < _MOSTLY_SEEN * ink.size / (10 * best.space):
        best = _with_dotted_lines(profiles, best, [best.space])
    elif dotted and not best:
        best = _with_dotted_lines(profiles, None, spaces[:1])
    if not best:
        return None
    boxes = tuple(Box(*(round(value / scale) for value in staff)) for staff in best.staves)
    return Ruling(best.space / scale, math.degrees(math.atan(best.slope)), boxes)


def _best_fit(profiles: Floats, unbroken: Floats, spaces: list[float], doubtful: bool = False) -> _Fit | None:
    """A doubtful staff must be longer, and stand more clearly apart than five lines of a text do."""
    shortest, sixth = (_SHORTEST_DOUBTFUL_STAFF, 1.0) if doubtful else (_SHORTEST_STAFF, 0.7)
    best, best_support = None, 0.0
    for space in spaces:
        x, y, strength = _sightings(profiles, unbroken, space, sixth)
        # The support is a count of sightings, so with too few this space cannot win.
        if len(x) < max(3, best_support):
            continue
        slope = _slope(x, y, strength, space)
        staves, support = _line_up(x, y - slope * x, strength, space, slope, shortest)
        if support > best_support:
            best, best_support = _Fit(space, slope, staves, support), support
    return best


def _with_dotted_lines(profiles: Floats, known: _Fit | None, spaces: list[float]) -> _Fit | None:
    """A black and white copy leaves dots of faint lines. They add up over several strips, but so might other things."""
    wide = np.asarray(cv2.blur(profiles, (5, 1)), np.float32)
    fit = _best_fit(wide, wide, spaces, doubtful=True)
    return fit if fit and len(fit.staves) > (max(2, 1.2 * len(known.staves)) if known else 4) else known


def _unbroken(ink: Grey, strips: int) -> Floats:
    """The faintest point of what crosses each strip at each height. Lines of text have gaps, staff lines do not."""
    thickened = cv2.dilate(ink[:, : strips * _STRIP], np.ones((5, 2), np.uint8))
    faintest = cv2.erode(thickened, np.ones((1, _STRIP), np.uint8))[:, _STRIP // 2 :: _STRIP]
    return np.asarray(faintest / 255, np.float32)


def _long_and_thin(unbroken: Floats) -> Floats:
    """What runs through three strips, as no letter does, and is no band of text."""
    thin = cv2.morphologyEx(unbroken, cv2.MORPH_TOPHAT, np.ones((15, 1), np.uint8))
    return np.asarray(cv2.erode(thin, np.ones((1, 3), np.uint8)), np.float32)


def _likely_spaces(profiles: Floats) -> list[float]:
    """The periods down the strips, strongest first."""
    ridges = np.sqrt(profiles[:, ::2])
    ridges = (ridges - cv2.blur(ridges, (1, 15))).clip(0, 0.15)
    ridges = cv2.blur(ridges - ridges.mean(0), (1, 2))
    length = cv2.getOptimalDFTSize(len(ridges) + 4 * _SPACES[1])
    power = (np.abs(np.fft.rfft(ridges, length, axis=0)) ** 2).sum(1)
    fine = 8
    correlation = np.fft.irfft(power, fine * length)
    lags = np.arange(fine * _SPACES[0], fine * min(_SPACES[1], len(profiles) // 5))
    # A staff repeats at one to four spaces, and has gaps halfway between.
    fit = sum((5 - k) * (correlation[k * lags] - correlation[k * lags - lags // 2]) for k in range(1, 5))
    fit = np.asarray(fit)
    peaks = np.flatnonzero((fit[1:-1] > fit[:-2]) & (fit[1:-1] >= fit[2:])) + 1
    return [float(lags[peak] / fine) for peak in peaks[np.argsort(-fit[peaks])]]


def _distinct(spaces: list[float]) -> list[float]:
    """The first few that are not ripples on the same peak."""
    kept: list[float] = []
    for space in spaces:
        if all(abs(space / other - 1) > 0.1 for other in kept):
            kept.append(space)
    return kept[:3]


def _shifted(values: Floats, rows: float) -> Floats:
    """`result[y] = values[y + rows]`, zero outside."""
    shift, shifted = round(rows), np.empty_like(values)
    kept = values[shift:] if shift >= 0 else values[:shift]
    start = min(max(0, -shift), len(values))
    shifted[:start], shifted[start : start + len(kept)], shifted[start + len(kept) :] = 0, kept, 0
    return shifted


def _sightings(profiles: Floats, unbroken: Floats, space: float, sixth: float) -> tuple[Floats, Floats, Floats]:
    """Where a strip shows five thin lines and no sixth: x, the middle line's y, and the strength.

    `sixth` is how much a sixth line counts against them.
    """
    gaps = np.maximum(_shifted(profiles, -0.4 * space), _shifted(profiles, 0.4 * space))
    slack = np.ones((max(1, round(space / 12)) * 2 + 1, 1), np.uint8)
    lines = np.asarray(cv2.dilate(np.minimum(profiles - gaps, 2 * unbroken).clip(0), slack), np.float32)
    five = reduce(np.minimum, (_shifted(lines, k * space) for k in range(-2, 3)))
    five -= sixth * np.maximum(_shifted(lines, -3 * space), _shifted(lines, 3 * space))
    five = np.asarray(cv2.blur(five.clip(0), (1, 3)), np.float32)
    # The tiny ramp leaves one peak on each plateau.
    ranked = five + np.arange(len(five), dtype=np.float32)[:, None] % 1024 * 1e-7
    peaks = ranked == cv2.dilate(ranked, np.ones((round(4 * space) | 1, 1), np.uint8))
    y, strip = np.divmod(np.flatnonzero(peaks & (five > _FAINTEST_LINE)), five.shape[1])
    return ((strip + 0.5) * _STRIP).astype(np.float32), y.astype(np.float32), np.sqrt(five[y, strip])


def _slope(x: Floats, y: Floats, strength: Floats, space: float) -> float:
    """The slope along which the sightings pile up most sharply."""

    def sharpness(slope: float, width: float) -> float:
        rows = (y - slope * x) / width
        piles = np.bincount((rows - rows.min()).astype(np.int64), strength)
        return float((np.convolve(piles, [1, 2, 1]) ** 2).sum())

    def best(slopes: NDArray[np.float64], width: float) -> float:
        return float(max(sorted(slopes, key=abs), key=lambda slope: sharpness(slope, width)))

    steepest = math.tan(math.radians(MAX_SKEW))
    rough = best(np.linspace(-steepest, steepest, 97), space / 2)
    return best(rough + np.linspace(-0.006, 0.006, 49), space / 8)


def _line_up(
    x: Floats, level: Floats, strength: Floats, space: float, slope: float, shortest: float
) -> tuple[list[tuple[float, float, float, float]], float]:
    """Boxes of the staves, and how much evidence they hold. `level` is y with the skew taken out."""
    top = float(level.min())
    counts = np.bincount((level - top).astype(np.int64), strength).astype(np.float32)
    piles = cv2.GaussianBlur(counts[:, None], (0, 0), space / 3, borderType=cv2.BORDER_CONSTANT)[:, 0]
    seen: dict[float, Floats] = {}
    while piles[row := int(piles.argmax())] > 0:
        piles[max(0, round(row - 5 * space)) : round(row + 5 * space)] = 0
        near = np.abs(level - top - row) < 1.5 * space
        order = np.argsort(x[near])
        xs, levels = x[near][order], level[near][order]
        # A sighting counts when the next strip sees the same staff.
        steady = (np.diff(xs) <= _STRIP) & (np.abs(np.diff(levels)) < 0.2 * space)
        if steady.sum() * _STRIP >= shortest * space:
            seen[top + row] = xs[:-1][steady]
    staves = []
    for middle, (left, right) in zip(seen, _ends(list(seen.values()), space), strict=True):
        highest = middle + min(slope * left, slope * right) - 2 * space
        staves.append((left, max(0, highest), right - left, 4 * space + abs(slope) * (right - left)))
    return sorted(staves, key=lambda staff: staff[1] + staff[3] / 2), sum(map(len, seen.values()))


def _ends(staves: list[Floats], space: float) -> Iterator[tuple[float, float]]:
    """Where each staff starts and stops, from the x of its sightings.

    A few sightings that lie apart, and beyond the ends of most staves, belong to the binding or the facing page.
    """
    for xs in staves:
        left, right = np.median([(each[0], each[-1]) for each in staves], axis=0)
        runs = np.split(xs, np.flatnonzero(np.diff(xs) > _STRIP + 2 * space) + 1)
        strays = [run for run in runs if run[-1] < left - space or run[0] > right + space]
        if strays and sum(map(len, strays)) < _MOST_STRAY * len(xs):
            kept = np.where(np.isin(xs, np.concatenate(strays)), xs.clip(left, right), xs)
        else:
            kept = xs
        yield float(kept.min() - _STRIP / 2), float(kept.max() + 1.5 * _STRIP)
