"""Beamed notes and ledger lines, which the stroke recogniser picks out before the other strokes are grouped."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from staffroom.core.notes.ink.geometry import bounds, centre, evenly
from staffroom.core.notes.ink.stroke_groups import Group
from staffroom.core.notes.ink.strokes import Stroke
from staffroom.core.notes.melody.heads import head_of, stem_of, straight_runs
from staffroom.core.notes.melody.primitives import HEADS, LEVEL_LINES

_BEND = 0.4
_SHORTEST_STEM = 1.7
_SHORTEST_BEAM = 1.4
_REACH = 0.8
"""How far a hand may miss where it aims."""
_ONE_BEAM = 0.25
"""Strokes this near each other thicken one beam."""


class Primitive(NamedTuple):
    name: str
    stroke: Stroke


class BeamedNote(NamedTuple):
    group: Group
    across: float
    head: float
    """Where its head is."""
    beams: int


class _Stem(NamedTuple):
    group: Group
    tip: Stroke
    head: Stroke


def ledger_lines(strokes: Mapping[int, Primitive]) -> set[int]:
    """Short level lines beyond the staff that stand out on both sides of a head, or lie between it and the staff."""
    heads = [centre([stroke]) for name, stroke in strokes.values() if name in (*HEADS, "dot")]
    found = set()
    for index, (name, stroke) in strokes.items():
        left, top, right, bottom = bounds([stroke])
        level = (top + bottom) / 2
        if name == "level line" and abs(level) > 2.55 and 1 < right - left < 4:
            under = (y for x, y in heads if left + 0.35 < x < right - 0.35)
            if any(-0.5 < np.sign(level) * (y - level) < 3.5 for y in under):
                found.add(index)
    return found


def beamed_notes(strokes: Mapping[int, Primitive]) -> Iterator[tuple[list[BeamedNote], set[int]]]:
    """Each run of notes under one beam, and all its strokes. A beam's strokes are no single note's."""
    stems, used = list(_stems(strokes)), set[int]()
    beams = {index: beam for index, each in strokes.items() if (beam := _level_part(each)) is not None}
    for index, beam in sorted(beams.items(), key=lambda entry: -np.ptp(entry[1][:, 0])):
        joined = sorted(
            (stem for stem in stems if used.isdisjoint(stem.group) and _meets(beam, stem)), key=lambda stem: stem.tip[0]
        )
        if index in used or len(joined) < 2 or np.diff([stem.tip[0] for stem in joined]).min() < 1:
            continue
        if max(abs(joined[0].tip[0] - beam[0, 0]), abs(joined[-1].tip[0] - beam[-1, 0])) > 1.5 * _REACH:
            continue
        own = {number for stem in joined for number in stem.group}
        further = {number: other for number, other in beams.items() if number not in own | used and _below(other, beam)}
        used |= own | {index, *further}
        yield (
            [
                BeamedNote(
                    tuple(number for number in stem.group if number != index),
                    float(stem.head[0]),
                    float(stem.head[1]),
                    _count_beams(stem, beam, list(further.values())),
                )
                for stem in joined
            ],
            own | {index, *further},
        )


def _stems(strokes: Mapping[int, Primitive]) -> Iterator[_Stem]:
    """Upright runs with a head at one end. Two stems and their beam may be one stroke."""
    small = {index: each.stroke for index, each in strokes.items() if np.ptp(each.stroke, axis=0).max() < 2}
    heads = {
        index: centre([stroke])
        for index, stroke in small.items()
        if strokes[index].name in (*HEADS, "dot") or np.ptp(stroke, axis=0).max() < 1.4
    }
    for index, (_, stroke) in strokes.items():
        for run in straight_runs(stroke, _BEND):
            if abs(run[1, 1] - run[0, 1]) < max(_SHORTEST_STEM, 2.5 * abs(run[1, 0] - run[0, 0])):
                continue
            # A filled head beats a short beam at the other end.
            near = [
                (strokes[other].name not in HEADS, np.hypot(*(place - run[end])), end, other)
                for end in (0, 1)
                for other, place in heads.items()
                if other != index and np.hypot(*(place - run[end])) < 1.6 * _REACH
            ]
            if near:
                *_, end, nearest = min(near)
                parts = [
                    other
                    for *_, side, other in near
                    if side == end and np.hypot(*(heads[other] - heads[nearest])) < _REACH
                ]
                yield _Stem((index, *parts), run[1 - end], centre(small[part] for part in parts))
            elif np.ptp(stroke[:, 0]) > 0.6 and strokes[index].name != "upright line" and stem_of([stroke]) is not None:
                head = head_of([stroke])
                reaches = np.hypot(*(run - head).T)
                if reaches.min() < 1.6 * _REACH and np.ptp(stroke[:, 0]) < 2.2 and _is_filled(stroke, head):
                    yield _Stem((index,), run[reaches.argmax()], head)


def _is_filled(stroke: Stroke, place: Stroke) -> bool:
    return bool((np.hypot(*(evenly(stroke) - place).T) < 0.7).sum() > 25)


def _level_part(primitive: Primitive) -> Stroke | None:
    """Its left and right end, if a stroke could be or hold a beam."""
    name, stroke = primitive
    whole = stroke[[stroke[:, 0].argmin(), stroke[:, 0].argmax()]]
    thin = np.abs(stroke[:, 1] - np.interp(stroke[:, 0], *whole.T)).max() < 0.6 and name not in HEADS
    long = np.ptp(whole[:, 0]) > 2
    runs = [whole] if name in LEVEL_LINES or ((thin or name in HEADS) and long) else straight_runs(stroke, _BEND)
    level = [run[run[:, 0].argsort()] for run in runs if np.ptp(run[:, 0]) > np.ptp(run[:, 1]).clip(0.5)]
    return max(level, key=lambda run: np.ptp(run[:, 0]), default=None)


def _height(beam: Stroke, x: float) -> float:
    return float(np.interp(x, *beam.T))


def _covers(beam: Stroke, x: float, reach: float = _REACH) -> bool:
    return bool(beam[0, 0] - reach <= x <= beam[1, 0] + reach)


def _meets(beam: Stroke, stem: _Stem) -> bool:
    level = _height(beam, stem.tip[0])
    near_the_tip = abs(level - stem.tip[1]) <= 1.3 * _REACH and abs(level - stem.head[1]) > _SHORTEST_STEM
    return bool(np.ptp(beam[:, 0]) >= _SHORTEST_BEAM and _covers(beam, stem.tip[0]) and near_the_tip)


def _below(other: Stroke, beam: Stroke) -> bool:
    """Whether it runs along the main beam."""
    return all(_covers(beam, x, 1.5) and abs(y - _height(beam, x)) < 2.2 for x, y in other)


def _count_beams(stem: _Stem, beam: Stroke, further: list[Stroke]) -> int:
    x = float(stem.tip[0])
    levels = sorted(_height(each, x) for each in (beam, *further) if each is beam or _covers(each, x, 0.6))
    return 1 + int((np.diff(levels) > _ONE_BEAM).sum())
