"""Beamed notes and ledger lines, which the stroke recogniser picks out before the other strokes are grouped."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from staffroom.core.notes.ink.geometry import bounds, centre, evenly
from staffroom.core.notes.ink.stroke_groups import Group
from staffroom.core.notes.ink.strokes import Stroke
from staffroom.core.notes.melody.heads import head_of, stem_of, straight_runs
from staffroom.core.notes.melody.primitives import HEADS, LEVEL_LINES

# These numbers are judgements, not measurements. Lengths are in staff spaces.
_BEND = 0.4
"""How far a stem or a beam may stray from a straight line."""
_REACH = 0.8
"""How far a hand may miss where it aims."""
_HEAD_TO_STEM, _STEM_TO_BEAM_END, _TIP_TO_BEAM = 1.6 * _REACH, 1.5 * _REACH, 1.3 * _REACH
"""How far apart these may be and still be joined."""

_BEYOND_THE_STAFF = 2.55
"""A ledger line is farther than this from the middle line."""
_SHORTEST_LEDGER, _LONGEST_LEDGER = 1, 4
_LEDGER_OVERHANG = 0.35
"""How far a ledger line reaches beyond its head's centre on both sides, at least."""
_HEAD_INSIDE_LEDGER, _HEAD_OUTSIDE_LEDGER = 0.5, 3.5
"""How much nearer to the staff than a ledger line its head may be, and how much farther."""

_SHORTEST_STEM = 1.7
_STEEP = 2.5
"""A beamed stem is at least so many times as tall as it is wide."""
_CLOSEST_STEMS = 1
_LARGEST_HEAD, _ANY_SHAPE_OF_HEAD = 2, 1.4
"""A head is smaller than the first. Below the second size, a stroke need not look like one."""
_NARROWEST_NOTE, _WIDEST_NOTE = 0.6, 2.2
"""The width of a stem and its head that are drawn in one stroke."""
_FILLED_RADIUS, _FILLED_POINTS = 0.7, 25
"""A head is filled if more than so many of its evenly spaced points lie this near its centre."""

_SHORTEST_BEAM = 1.4
_SHORTEST_LEVEL_RUN = 0.5
_THIN, _LONG = 0.6, 2
"""A wavering stroke is a beam if it stays this near the line between its ends, and is wider than this."""
_FURTHER_BEAM_OVERHANG, _FURTHER_BEAM_DISTANCE = 1.5, 2.2
"""How far a second or third beam may stick out beside the main one, and how far from it it may run."""
_FURTHER_BEAM_TO_STEM = 0.6
"""Such a beam counts for a stem if it comes this near."""
_ONE_BEAM = 0.25
"""Strokes this near each other thicken one beam."""


class Primitive(NamedTuple):
    """One stroke, with the name that the stroke recogniser gave it."""

    name: str
    stroke: Stroke


class BeamedNote(NamedTuple):
    """A note under a beam: its own strokes, where its head is, and how many beams it has."""

    group: Group
    across: float
    """The x of its head."""
    head: float
    """The y of its head."""
    beams: int


class _Stem(NamedTuple):
    group: Group
    tip: Stroke
    head: Stroke


def ledger_lines(strokes: Mapping[int, Primitive]) -> set[int]:
    """The indices of the ledger lines.

    They are short level strokes beyond the staff that run through a head, or between it and the staff.
    """
    heads = [centre([stroke]) for name, stroke in strokes.values() if name in (*HEADS, "dot")]
    found = set()
    for index, (name, stroke) in strokes.items():
        left, top, right, bottom = bounds([stroke])
        level = (top + bottom) / 2
        beyond_the_staff = name == "level line" and abs(level) > _BEYOND_THE_STAFF
        if beyond_the_staff and _SHORTEST_LEDGER < right - left < _LONGEST_LEDGER:
            in_line = (y for x, y in heads if left + _LEDGER_OVERHANG < x < right - _LEDGER_OVERHANG)
            if any(-_HEAD_INSIDE_LEDGER < np.sign(level) * (y - level) < _HEAD_OUTSIDE_LEDGER for y in in_line):
                found.add(index)
    return found


def beamed_notes(strokes: Mapping[int, Primitive]) -> Iterator[tuple[list[BeamedNote], set[int]]]:
    """Find each run of notes under one beam, and give its notes and the indices of all its strokes, beams included."""
    stems, used = list(_stems(strokes)), set[int]()
    beams = {index: beam for index, each in strokes.items() if (beam := _level_part(each)) is not None}
    for index, beam in sorted(beams.items(), key=lambda entry: -np.ptp(entry[1][:, 0])):
        joined = sorted(
            (stem for stem in stems if used.isdisjoint(stem.group) and _meets(beam, stem)), key=lambda stem: stem.tip[0]
        )
        if index in used or len(joined) < 2 or np.diff([stem.tip[0] for stem in joined]).min() < _CLOSEST_STEMS:
            continue
        if max(abs(joined[0].tip[0] - beam[0, 0]), abs(joined[-1].tip[0] - beam[-1, 0])) > _STEM_TO_BEAM_END:
            continue
        own = {number for stem in joined for number in stem.group}
        taken = own | used
        further = {number: other for number, other in beams.items() if number not in taken and _runs_along(other, beam)}
        all_strokes = own | {index, *further}
        used |= all_strokes
        notes = [
            BeamedNote(
                group=tuple(number for number in stem.group if number != index),
                across=float(stem.head[0]),
                head=float(stem.head[1]),
                beams=_count_beams(stem, beam, list(further.values())),
            )
            for stem in joined
        ]
        yield notes, all_strokes


def _stems(strokes: Mapping[int, Primitive]) -> Iterator[_Stem]:
    """Upright runs with a head at one end. Two stems and their beam may be one stroke."""
    small = {index: each.stroke for index, each in strokes.items() if np.ptp(each.stroke, axis=0).max() < _LARGEST_HEAD}
    heads = {
        index: centre([stroke])
        for index, stroke in small.items()
        if strokes[index].name in (*HEADS, "dot") or np.ptp(stroke, axis=0).max() < _ANY_SHAPE_OF_HEAD
    }
    for index, (name, stroke) in strokes.items():
        for run in straight_runs(stroke, _BEND):
            if abs(run[1, 1] - run[0, 1]) < max(_SHORTEST_STEM, _STEEP * abs(run[1, 0] - run[0, 0])):
                continue
            # A filled head beats a short beam at the other end.
            near = [
                (strokes[other].name not in HEADS, np.hypot(*(place - run[end])), end, other)
                for end in (0, 1)
                for other, place in heads.items()
                if other != index and np.hypot(*(place - run[end])) < _HEAD_TO_STEM
            ]
            if near:
                *_, end, nearest = min(near)
                parts = [
                    other
                    for *_, side, other in near
                    if side == end and np.hypot(*(heads[other] - heads[nearest])) < _REACH
                ]
                yield _Stem((index, *parts), run[1 - end], centre(small[part] for part in parts))
            elif name != "upright line" and _may_be_stem_and_head(stroke):
                head = head_of([stroke])
                reaches = np.hypot(*(run - head).T)
                if reaches.min() < _HEAD_TO_STEM and _is_filled(stroke, head):
                    yield _Stem((index,), run[reaches.argmax()], head)


def _may_be_stem_and_head(stroke: Stroke) -> bool:
    return bool(_NARROWEST_NOTE < np.ptp(stroke[:, 0]) < _WIDEST_NOTE) and stem_of([stroke]) is not None


def _is_filled(stroke: Stroke, place: Stroke) -> bool:
    return bool((np.hypot(*(evenly(stroke) - place).T) < _FILLED_RADIUS).sum() > _FILLED_POINTS)


def _level_part(primitive: Primitive) -> Stroke | None:
    """The left and right end of the part of a stroke that could be a beam, if there is one."""
    name, stroke = primitive
    whole = stroke[[stroke[:, 0].argmin(), stroke[:, 0].argmax()]]
    thin = np.abs(stroke[:, 1] - np.interp(stroke[:, 0], *whole.T)).max() < _THIN
    long = np.ptp(whole[:, 0]) > _LONG
    runs = [whole] if name in LEVEL_LINES or ((thin or name in HEADS) and long) else straight_runs(stroke, _BEND)
    level = [
        run[run[:, 0].argsort()] for run in runs if np.ptp(run[:, 0]) > np.ptp(run[:, 1]).clip(_SHORTEST_LEVEL_RUN)
    ]
    return max(level, key=lambda run: np.ptp(run[:, 0]), default=None)


def _height(beam: Stroke, x: float) -> float:
    return float(np.interp(x, *beam.T))


def _covers(beam: Stroke, x: float, reach: float = _REACH) -> bool:
    return bool(beam[0, 0] - reach <= x <= beam[1, 0] + reach)


def _meets(beam: Stroke, stem: _Stem) -> bool:
    level = _height(beam, stem.tip[0])
    near_the_tip = abs(level - stem.tip[1]) <= _TIP_TO_BEAM and abs(level - stem.head[1]) > _SHORTEST_STEM
    return bool(np.ptp(beam[:, 0]) >= _SHORTEST_BEAM and _covers(beam, stem.tip[0]) and near_the_tip)


def _runs_along(other: Stroke, beam: Stroke) -> bool:
    return all(
        _covers(beam, x, _FURTHER_BEAM_OVERHANG) and abs(y - _height(beam, x)) < _FURTHER_BEAM_DISTANCE
        for x, y in other
    )


def _count_beams(stem: _Stem, beam: Stroke, further: list[Stroke]) -> int:
    x = float(stem.tip[0])
    at_the_stem = [beam, *(each for each in further if _covers(each, x, _FURTHER_BEAM_TO_STEM))]
    levels = sorted(_height(each, x) for each in at_the_stem)
    return 1 + int((np.diff(levels) > _ONE_BEAM).sum())
