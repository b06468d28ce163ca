"""The staves in a picture on which they are roughly level, whatever their sizes.

The tuned numbers here are judgements, not measurements.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.staves.sightings import STRIP, Strips, distinct, likely_spaces
from staffroom.core.scores.analysis.staves.staff import USUAL_LINES, Staff, line_offsets
from staffroom.core.scores.analysis.staves.tracing import Trace, trace_staves

_SHORTEST_STAFF = 7
"""In staff spaces. Ledger lines and beams make shorter ones."""
_SHORTEST_DOUBTFUL_STAFF = 16
"""The same for a staff that was found by a second try, which text or grain could also pass."""
_MOSTLY_SEEN = 0.2
"""The share of the sightings that a page full of staves would give, from which the search is satisfied."""
_MOST_SIZES = 4
"""How many sizes of staff one page can have."""
_LEAST_SEEN_OF_ANOTHER_SIZE = 0.3
"""The share of its length over which a staff of another size must have been seen."""
_MURKY = 0.6
"""The most ink between such a staff's lines, as a share of the ink on them."""
_KNOT = 4
"""Staff spaces from one point of a curve to the next."""
_CLEARLY_MORE_STAVES = 1.2
"""Reading the lines as dotted must give so many times as many staves."""
_LEAST_DOTTED_STAVES = 5
"""How many staves a page must show if all of its lines are dots."""
_SIXTH_LINE, _DOUBTFUL_SIXTH_LINE = 0.7, 1.0
"""How much a sixth line counts against a staff, and against a doubtful one."""
_OTHER_LINES = (4, 6)
"""Plainchant has four lines to a staff. Tablatures and early keyboard music have six."""
_CLEAR = 0.5
"""By this share of their faintest, a staff's lines must stand out more than any line next to them."""
_CLEARLY_BETTER = 2
"""Another number of lines needs so many times the evidence that five have."""


def fit_staves(strips: Strips, dotted: bool, doubtful: bool = False) -> list[Trace]:
    """Find the staves of the commonest size. `dotted` allows a page on which all lines have broken into dots.

    With `doubtful`, a staff must be longer and clearer to count.
    """
    spaces = likely_spaces(strips.profiles)
    usual = _of_five_lines(strips, spaces, dotted, doubtful)
    evidence, is_clear = _evidence(strips, usual)
    if is_clear and is_mostly_seen(strips, usual) and usual[0].space == spaces[0]:
        return usual
    for lines in _OTHER_LINES:
        other = _best(strips, spaces[:1], doubtful=True, lines=lines)
        if is_mostly_seen(strips, other):
            other_evidence, is_clear = _evidence(strips, other)
            if is_clear and other_evidence > _CLEARLY_BETTER * evidence:
                return other
    return usual


def _evidence(strips: Strips, traces: list[Trace]) -> tuple[float, bool]:
    """How much speaks for staves of just this number of lines, and whether they clearly have no further line."""
    if not traces:
        return 0, False
    x, y = np.vstack([trace.points for trace in traces]).T
    space, offsets = traces[0].space, line_offsets(traces[0].lines + 2)
    rows = np.rint(y + offsets[:, None] * space).astype(int).clip(0, len(strips.profiles) - 1)
    lines = strips.thin_lines(space)[rows, (x // STRIP).astype(int)]
    faintest = lines[1:-1].min(0)
    lead = float(np.median(faintest - lines[[0, -1]].max(0)))
    return lead * support(traces), lead > _CLEAR * float(np.median(faintest))


def _of_five_lines(strips: Strips, spaces: list[float], dotted: bool, doubtful: bool) -> list[Trace]:
    # Around a music example in a book, the lines of text have the strongest periods.
    best = _best(strips, spaces[:3], doubtful) or _best(strips, distinct(likely_spaces(strips.long_and_thin())), True)
    if best and not is_mostly_seen(strips, best):
        # Other things than dotted lines might add up too, so it takes clearly more staves.
        wide = _best(strips.widened(), [best[0].space], doubtful=True)
        return wide if len(wide) > max(2, _CLEARLY_MORE_STAVES * len(best)) else best
    if dotted and not best:
        wide = _best(strips.widened(), spaces[:1], doubtful=True)
        return wide if len(wide) >= _LEAST_DOTTED_STAVES else []
    return best


def support(traces: list[Trace]) -> int:
    """The length, in pixels, over which these staves were seen."""
    return STRIP * sum(trace.support for trace in traces)


def is_mostly_seen(strips: Strips, traces: list[Trace]) -> bool:
    """Whether these staves fill enough of the picture that no other direction or size need be tried."""
    return bool(traces) and support(traces) >= _MOSTLY_SEEN * STRIP * strips.profiles.size / (10 * traces[0].space)


def with_other_sizes(strips: Strips, traces: list[Trace]) -> list[Trace]:
    """The traces, joined by staves of other sizes: a part over a smaller score, or the far side of a slanted photo."""
    for _ in range(_MOST_SIZES - 1):
        rest = _without(strips, traces)
        others = _best(rest, distinct(likely_spaces(rest.profiles))[:2], doubtful=True)
        murkiest = max(_MURKY, _murkiness(strips, traces[0]) + 0.1)
        others = [each for each in others if _is_sure(each) and _murkiness(strips, each) < murkiest]
        if not (others := [each for each in others if _is_apart(each, traces)]):
            break
        traces = [*traces, *others]
    return traces


def curves(strips: Strips, trace: Trace) -> Staff:
    """The staff, with its height and its staff space measured all along it."""
    x, y = trace.points[np.abs(trace.points[:, 0] - np.mean(trace.ends)) <= np.ptp(trace.ends) / 2].T
    x, y = (x, y) if len(x) else trace.points.T
    offsets = line_offsets(trace.lines)
    windows = offsets[:, None] * trace.space + np.arange(-0.35 * trace.space, 0.35 * trace.space + 0.5)
    rows = np.rint(y[:, None, None] + windows).astype(int).clip(0, len(strips.profiles) - 1)
    ink = strips.profiles[rows, (x // STRIP).astype(int)[:, None, None]]
    weights = (ink - ink.min(2, keepdims=True) + 1e-4) ** 3
    lines = (weights * (rows + 0.5)).sum(2) / weights.sum(2)
    knots = np.linspace(*trace.ends, 2 + int(np.ptp(trace.ends) / (_KNOT * trace.space)))
    level = _smooth(x, lines.mean(1) - trace.slope * x, knots, _KNOT * trace.space)
    spaces = _smooth(x, lines @ offsets / (offsets @ offsets), knots, 4 * _KNOT * trace.space)
    return Staff.along(np.column_stack([knots, level + trace.slope * knots]), spaces, trace.lines)


def _smooth(
    x: NDArray[np.float64], values: NDArray[np.float64], knots: NDArray[np.float64], reach: float
) -> NDArray[np.float64]:
    """At each knot, a straight line through the values nearby. Across a gap, "nearby" reaches both sides."""
    along = (x - knots.clip(x[0] - reach, x[-1] + reach)[:, None]) / reach
    weights = 1 / (1 + along**2) ** 3
    weights /= weights.sum(1, keepdims=True)
    mean_along, mean = (weights * along).sum(1), weights @ values
    spread = along - mean_along[:, None]
    slopes = (weights * spread) @ values / ((weights * spread**2).sum(1) + 0.05)
    return np.asarray(mean - slopes * mean_along)


def _best(strips: Strips, spaces: list[float], doubtful: bool, lines: int = USUAL_LINES) -> list[Trace]:
    """The staves at whichever of these staff spaces gives the most.

    A doubtful staff must be longer, and stand more clearly apart than five lines of a text do.
    """
    shortest, sixth = (_SHORTEST_DOUBTFUL_STAFF, _DOUBTFUL_SIXTH_LINE) if doubtful else (_SHORTEST_STAFF, _SIXTH_LINE)
    best: list[Trace] = []
    for space in spaces:
        seen = strips.sightings(space, sixth, lines)
        # With too few sightings this space cannot win.
        if len(seen.x) * STRIP >= max(3 * STRIP, support(best), shortest * space):
            best = max(best, trace_staves(strips, seen, space, shortest), key=support)
    return [replace(trace, lines=lines) for trace in best]


def _without(strips: Strips, traces: list[Trace]) -> Strips:
    """With those staves wiped out."""
    height, count = strips.profiles.shape
    kept = np.ones((height, count), np.float32)
    for trace in traces:
        columns = np.arange(max(0, int(trace.ends[0] / STRIP) - 2), min(count, int(trace.ends[1] / STRIP) + 3))
        middle = np.interp((columns + 0.5) * STRIP, *trace.points.T)
        reach = (trace.lines + 1) / 2 * trace.space
        rows = middle + np.arange(-reach, reach)[:, None]
        kept[rows.astype(int).clip(0, height - 1), columns] = 0
    return Strips(strips.profiles * kept, strips.unbroken * kept)


def _is_sure(trace: Trace) -> bool:
    return bool(trace.support * STRIP >= _LEAST_SEEN_OF_ANOTHER_SIZE * np.ptp(trace.ends))


def _murkiness(strips: Strips, trace: Trace) -> float:
    """The ink between the lines over the ink on them. In grain that passes for a staff, the two are alike."""
    x, y = trace.points.T
    rows = (
        np.rint(y + line_offsets(2 * trace.lines - 1)[:, None] / 2 * trace.space)
        .astype(int)
        .clip(1, len(strips.profiles) - 2)
    )
    ink = np.max([strips.profiles[rows + step, (x // STRIP).astype(int)] for step in (-1, 0, 1)], axis=0)
    return float(np.median(ink[1::2]) / (np.median(ink[::2]) + 1e-6))


def _is_apart(trace: Trace, others: list[Trace]) -> bool:
    """Whether it is no part of another staff: it is above or below each, or else beside it and of another size."""
    x, y = trace.points.T
    return all(
        np.median(np.abs(y - np.interp(x, *other.points.T))) > 2.5 * (trace.space + other.space)
        or (abs(np.log(trace.space / other.space)) > 0.2 and (x[0] > other.ends[1] or x[-1] < other.ends[0]))
        for other in others
    )
