"""Joining sightings into staves, along whatever bends the paper has.

Neighbouring strips that see a staff at one height make a run. From the longest run, a staff grows to both sides,
always by the nearest run that lies where the staff is heading. The two leaves of a spread are traced apart.

The tuned numbers here are judgements, not measurements.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.staves.sightings import STRIP, Floats, Sightings, Strips
from staffroom.core.scores.analysis.staves.staff import USUAL_LINES
from staffroom.core.scores.view import Points

MAX_SKEW = 12.0
"""The steepest slope that is looked for, in degrees."""

_STEP = 0.2
"""How far a run may rise or fall from strip to strip. Like the lengths below, it is in staff spaces."""
_OFF_COURSE = (0.5, 0.04, 1.5)
"""How far a run may lie from a staff's course: at once, further for each space of the gap before it, and at most."""
_MEMORY = 16
"""The length of staff from which its heading is judged."""
_ROOM = 5
"""The least distance between the middle lines of two staves."""
_LONGEST_LEDGER_LINES = 20
"""A staff that was seen over a greater length is never taken for ledger lines."""
_NARROWEST_GUTTER = 3
_NARROWEST_LEAF = 24
_MOST_STRAY = 0.2
"""Of a staff's sightings, the share that may belong to the binding or the facing page."""
_WEAK_STAFF = 0.4
"""A staff may be false if it has less than this share of the usual support."""
_SQUEEZED = (0.85, 0.65)
"""The shares of the usual distance between staves within which a short one, and a long one, has no room."""
_BARE = 0.35
"""In a gutter, the lines stand out by less than this share of what they do elsewhere."""


@dataclass(frozen=True, eq=False)
class Trace:
    """The evidence for one staff."""

    points: Points
    """The sightings on its middle line, from left to right."""
    space: float
    slope: float
    """Of the leaf that it is on."""
    ends: tuple[float, float]
    support: int
    """How many strips saw it, counting those that took a ledger line for one of its lines."""
    lines: int = USUAL_LINES


def trace_staves(strips: Strips, seen: Sightings, space: float, shortest: float) -> list[Trace]:
    """Join the sightings at one staff `space` into staves.

    `shortest` is the least length, in staff spaces, over which a staff must have been seen.
    """
    slope = _slope(seen, space)
    whole = _trace_leaf(seen, space, slope, shortest)
    if not (gutters := _gutters(strips, whole, space, slope)):
        return whole
    across = seen.x + slope * seen.y
    leaves = [seen.select((left < across) & (across <= right)) for left, right in pairwise([-np.inf, *gutters, np.inf])]
    return [trace for leaf in leaves for trace in _trace_leaf(leaf, space, _slope(leaf, space), shortest)]


def _slope(seen: Sightings, space: float) -> float:
    """The slope along which the sightings pile up most sharply."""

    def sharpness(slope: float, width: float) -> float:
        rows = (seen.y - slope * seen.x) / width
        piles = np.bincount((rows - rows.min()).astype(np.int64), seen.strength)
        return float((np.convolve(piles, [1, 2, 1]) ** 2).sum())

    def best(slopes: NDArray[np.float64], width: float) -> float:
        return float(max(sorted(slopes, key=abs), key=lambda slope: sharpness(slope, width)))

    steepest = math.tan(math.radians(MAX_SKEW))
    rough = best(np.linspace(-steepest, steepest, 97), space / 2)
    return best(rough + np.linspace(-0.006, 0.006, 49), space / 8)


def _trace_leaf(seen: Sightings, space: float, slope: float, shortest: float) -> list[Trace]:
    runs = _runs(seen.x, seen.y - slope * seen.x, space)
    ends = np.array([run[[0, -1]] for run in runs]).reshape(-1, 2, 2)
    middles, free = ends.mean(1), np.ones(len(runs), bool)
    found: list[tuple[Points, NDArray[np.float64]]] = []
    for seed in range(len(runs)):
        if not free[seed]:
            continue
        course = _grow(runs, ends, free, seed, space)
        apart = np.abs(middles[:, 1] - np.interp(middles[:, 0], *course.T))
        near = np.flatnonzero(free & (apart < _OFF_COURSE[2] * space))
        xs = np.unique(np.concatenate([runs[index][:-1, 0] for index in (seed, *near)]))
        free &= apart >= (_ROOM if (long := len(xs) * STRIP >= shortest * space) else _OFF_COURSE[0]) * space
        if long:
            found.append((course + np.outer(course[:, 0], [0, slope]), xs))
    limits = _ends([xs for _, xs in found], space)
    traces = [Trace(course, space, slope, limit, len(xs)) for (course, xs), limit in zip(found, limits, strict=True)]
    return _without_ledger_lines(traces, space)


def _without_ledger_lines(traces: list[Trace], space: float) -> list[Trace]:
    """Drop the short, weak staves that are squeezed in where the page has no room: ledger lines and beams."""
    if len(traces) < 3:
        return traces
    lengths = np.array([np.ptp(trace.ends) for trace in traces])
    supports = np.array([trace.support for trace in traces])
    weak = (supports < _WEAK_STAFF * np.median(supports)) & (supports * STRIP < _LONGEST_LEDGER_LINES * space)
    middles = np.array([trace.points.mean(0) for trace in traces])
    apart = np.abs(middles[:, 1] - [np.interp(middles[:, 0], *trace.points.T) for trace in traces])
    np.fill_diagonal(apart, np.inf)
    nearest = apart[~weak].min(0)
    squeezed = nearest < np.where(lengths < 0.5 * np.median(lengths), *_SQUEEZED) * np.median(nearest[~weak])
    return [trace for trace, false in zip(traces, weak & squeezed, strict=True) if not false]


def _runs(x: Floats, level: Floats, space: float) -> list[Points]:
    """Chains of sightings at one height in neighbouring strips, the longest first. `level` is y without the skew."""
    # One number for each sighting, such that its neighbour in the next strip is a fixed distance away.
    stride = float(np.ptp(level)) + 10 * space
    order = np.argsort(keys := x.astype(np.float64) / STRIP * stride + level)
    keys, points = keys[order], np.column_stack([x, level])[order].astype(np.float64)
    reach = _STEP * space
    following = np.searchsorted(keys, keys + stride - reach).clip(max=len(keys) - 1)
    linked = np.abs(keys[following] - keys - stride) < reach
    next_of = dict(zip(np.flatnonzero(linked).tolist(), following[linked].tolist(), strict=True))
    runs = []
    for start in sorted(next_of.keys() - next_of.values()):
        run = [start]
        while run[-1] in next_of:
            run.append(next_of[run[-1]])
        runs.append(points[run])
    return sorted(runs, key=len, reverse=True)


def _grow(runs: list[Points], ends: NDArray[np.float64], free: NDArray[np.bool_], seed: int, space: float) -> Points:
    """The points of the runs that continue the seed. `ends` is `(n_runs, 2, 2)`: each run's first and last point."""
    at_once, by_gap, at_most = _OFF_COURSE
    course = runs[seed]
    for side in (1, -1):
        facing = ends[:, 0 if side > 0 else 1]
        while True:
            tip = course[-1 if side > 0 else 0, 0]
            gaps = side * (facing[:, 0] - tip)
            expected = _heading(course[np.abs(course[:, 0] - tip) < _MEMORY * space], facing[:, 0], space)
            off = np.abs(facing[:, 1] - expected)
            fits = free & (gaps > 0) & (off < np.minimum(at_once * space + by_gap * gaps, at_most * space))
            if not fits.any():
                break
            # A run that is a line too high or too low gives way to a right one that comes a little later.
            chosen = runs[int(np.where(fits, gaps + off / by_gap, np.inf).argmin())]
            course = np.vstack([course, chosen][::side])
    return course


def _heading(recent: Points, x: NDArray[np.float64], space: float) -> NDArray[np.float64]:
    """The level at `x` of a line through the points. A few points leave it level, and far away it levels off."""
    centre = recent.mean(0)
    along, rise = (recent - centre).T
    slope = along @ rise / (along @ along + 10 * space**2)
    return np.asarray(centre[1] + slope * (x - centre[0]).clip(-1.5 * _MEMORY * space, 1.5 * _MEMORY * space))


def _gutters(strips: Strips, traces: list[Trace], space: float, slope: float) -> list[float]:
    """Where all staves break off, and go on again on another leaf. Each is given as x + slope * y."""
    if len(traces) < 2:
        return []
    across = np.sort(np.concatenate([trace.points @ [1, slope] for trace in traces]))
    # Stray sightings in the fold do not close it.
    skipped = len(traces) // 4
    widths = across[1 + skipped :] - across[: -1 - skipped]
    gutters: list[float] = []
    for index in np.argsort(-widths)[: (widths > _NARROWEST_GUTTER * space + STRIP).sum()]:
        left, right = across[index], across[index + 1 + skipped]
        middle = float(left + right) / 2
        roomy = min(left - across[skipped], across[-1 - skipped] - right, *(abs(middle - each) for each in gutters))
        if roomy > _NARROWEST_LEAF * space and _is_bare(strips, traces, left, right, slope):
            gutters.append(middle)
    return sorted(gutters)


def _is_bare(strips: Strips, traces: list[Trace], left: float, right: float, slope: float) -> bool:
    """Whether the lines are gone somewhere between the two, and not just hidden by notes."""
    height, count = strips.profiles.shape
    across = np.arange(left, right, STRIP)

    def lines_at(trace: Trace, x: NDArray[np.float64]) -> Floats:
        middle = np.interp(x, *trace.points.T)
        rows = (middle[:, None] + np.arange(-2.5 * trace.space, 2.5 * trace.space)).astype(int).clip(0, height - 1)
        profiles = strips.profiles[rows, (x[:, None] // STRIP).astype(int).clip(0, count - 1)]
        return np.asarray(profiles.std(1), np.float32)

    between = np.median([lines_at(each, across - slope * each.points[:, 1].mean()) for each in traces], axis=0)
    usual = np.median([np.median(lines_at(each, each.points[:, 0])) for each in traces])
    return bool(between.min() < _BARE * usual)


def _ends(staves: list[NDArray[np.float64]], space: float) -> Iterator[tuple[float, float]]:
    """Where each staff starts and stops, from the x of its sightings.

    A few sightings that lie apart, and beyond the ends of most staves, belong to the binding or the facing page.
    """
    for xs in staves:
        left, right = np.median([(each[0], each[-1]) for each in staves], axis=0)
        runs = np.split(xs, np.flatnonzero(np.diff(xs) > STRIP + 2 * space) + 1)
        strays = [run for run in runs if run[-1] < left - space or run[0] > right + space]
        if strays and sum(map(len, strays)) < _MOST_STRAY * len(xs):
            kept = np.where(np.isin(xs, np.concatenate(strays)), xs.clip(left, right), xs)
        else:
            kept = xs
        yield float(kept.min() - STRIP / 2), float(kept.max() + 1.5 * STRIP)
