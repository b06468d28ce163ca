"""Reading strokes on a staff as music symbols."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.signs import FLAGGED, NOTES, SIGN_NAMES
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.ink.geometry import bounds, centre
from staffroom.core.notes.ink.stroke_groups import Group, best_cover, stroke_runs
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, MIDDLE_LINE, Stroke
from staffroom.core.notes.melody.bars import Sign
from staffroom.core.notes.melody.beams import Primitive, beamed_notes, ledger_lines
from staffroom.core.notes.melody.heads import head_of
from staffroom.core.notes.melody.melody import Melody
from staffroom.core.notes.melody.primitives import primitive_recogniser
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.recogniser import Recogniser, shipped_recogniser
from staffroom.core.notes.models.sign_reader import NO_SIGN, READER_VIEWS

Fixes = Mapping[Group, tuple[str | None, int | None]]
"""A user's corrections: for a group of strokes, its sign's name, its step above the middle line, or both."""

MAX_STROKES = 2_000

_REMEMBERED = 4_000

# These numbers are judgements, not measurements. Lengths are in staff spaces.
_LEAST_LIKENESS = 0.5
"""A user's own drawing of a sign counts only for strokes with at least this cosine to it."""
_PROBABLY_A_SIGN, _NEARLY_THE_SAME = 0.5, 0.97
"""It also needs the strokes to have this probability of being any sign, or else this cosine."""
_PLAUSIBLE = 0.2
"""Strokes with this probability of being any sign lose no confidence for perhaps being none."""
_SLUR_WIDTH = 3.5
"""A wider arc is a slur, and is passed over."""
_HALF_HEAD = 0.7
"""Half the width of a beamed note."""
_HALF_BOWL = 0.6
"""A flat's pitch is this far above its bottom."""


class MelodyReader:
    """Reads pen strokes on staves as a melody, and can be taught a user's own way of writing signs.

    `taught` are the user's drawings of each sign. They win wherever they are nearer than the built-in ones.
    """

    def __init__(
        self, taught: Mapping[str, Sequence[Drawing]] | None = None, recogniser: Recogniser | None = None
    ) -> None:
        self._recogniser = recogniser or shipped_recogniser()
        if not (reader := self._recogniser.reader):
            raise StaffroomError(f"The model {self._recogniser.name} cannot read music: train it with --homus.")
        self._reader = reader
        if unknown := set(taught or ()) - set(SIGN_NAMES):
            raise StaffroomError(f"'{unknown.pop()}' is no sign. Choose from: {', '.join(SIGN_NAMES)}.")
        own = [(name, drawing) for name, drawings in (taught or {}).items() for drawing in drawings]
        self._taught_names = [name for name, _ in own]
        self._taught = torch.cat([reader.centres[:0], *(self._describe(drawing) for _, drawing in own)])

    def read(
        self,
        strokes: Iterable[ArrayLike],
        middle_lines: Sequence[float] = (MIDDLE_LINE,),
        staff_space: float = CANVAS_SPACE,
        fixed: Fixes | None = None,
    ) -> Melody:
        """Read strokes of (x, y) points on staves whose middle lines are at these heights.

        `staff_space` is the distance between two lines, in the same unit. `fixed` holds corrections.
        """
        lines = [np.asarray(stroke, np.float32).reshape(-1, 2) / np.float32(staff_space) for stroke in strokes]
        if len(lines) > MAX_STROKES:
            raise StaffroomError(f"A melody can have at most {MAX_STROKES:,} strokes.")
        levels = np.sort(np.asarray(middle_lines, np.float32)) / np.float32(staff_space)
        staves: list[dict[int, Stroke]] = [{} for _ in levels]
        for index, line in enumerate(lines):
            if len(line):
                staff = int(np.abs(levels - centre([line])[1]).argmin())
                staves[staff][index] = line - np.array([0, levels[staff]], np.float32)
        signs = []
        for number, staff_strokes in enumerate(staves):
            read = sorted(self._read_staff(staff_strokes), key=lambda sign: sign.left + sign.right)
            signs += [replace(_corrected(sign, staff_strokes, fixed or {}), staff=number) for sign in read]
        return Melody(tuple(signs), self._recogniser.name)

    def _read_staff(self, strokes: dict[int, Stroke]) -> Iterator[Sign]:
        free = {index: Primitive(_primitive(stroke.tobytes()), stroke) for index, stroke in strokes.items()}
        marks = ledger_lines(free)
        marks |= {
            index for index, each in free.items() if each.name == "slur" and np.ptp(each.stroke[:, 0]) > _SLUR_WIDTH
        }
        for run, used in list(beamed_notes({index: each for index, each in free.items() if index not in marks})):
            marks |= used
            for note in run:
                name = f"{FLAGGED[min(note.beams, len(FLAGGED)) - 1]} note"
                left, right = note.across - _HALF_HEAD, note.across + _HALF_HEAD
                yield Sign(name, tuple(sorted(note.group)), left, right, note.head, beam=min(used))
        if rest := [index for index in strokes if index not in marks]:
            for group, name, confidence in self._name_groups([strokes[index] for index in rest]):
                yield replace(_sign(name, {rest[at]: strokes[rest[at]] for at in group}), confidence=confidence)

    def _name_groups(self, strokes: Sequence[Stroke]) -> Iterator[tuple[Group, str, float]]:
        """Divide strokes into signs, and give each one's strokes, name and confidence."""
        found = stroke_runs(strokes)
        features = torch.cat(
            [
                self._describe(Drawing.from_strokes(strokes[index] * CANVAS_SPACE for index in each.group))
                for each in found
            ]
        )
        chances = self._reader(features, torch.tensor([each.measures for each in found])).softmax(1)
        confidences, numbers = chances[:, :NO_SIGN].max(1)
        names, any_sign = [SIGN_NAMES[number] for number in numbers], chances[:, :NO_SIGN].sum(1)
        # A bar line could always be a stem, which is no reason to doubt it once nothing else claims it.
        confidences = confidences / any_sign.clamp_min(_PLAUSIBLE)
        if len(self._taught):
            likeness, nearest = (features @ self._taught.T).max(1)
            wins = likeness > (features @ self._reader.centres.T).amax(1).clamp_min(_LEAST_LIKENESS)
            # A stem is like a taught bar line, and still no sign.
            for index in torch.nonzero(wins & ((any_sign > _PROBABLY_A_SIGN) | (likeness > _NEARLY_THE_SAME)))[
                :, 0
            ].tolist():
                names[index], confidences[index] = self._taught_names[nearest[index]], likeness[index]
        for index in best_cover(found, any_sign.clamp_min(1e-6).log().tolist()):
            yield found[index].group, names[index], round(float(confidences[index]), 3)

    def _describe(self, drawing: Drawing) -> Tensor:
        return _features(self._recogniser, drawing.ink.tobytes(), drawing.ink.shape)


def read_melody(
    strokes: Iterable[ArrayLike], middle_lines: Sequence[float] = (MIDDLE_LINE,), staff_space: float = CANVAS_SPACE
) -> Melody:
    """Read strokes of (x, y) points as a melody, on staves with these middle lines. The defaults are HOMUS's staff."""
    return MelodyReader().read(strokes, middle_lines, staff_space)


def _sign(name: str, strokes: Mapping[int, Stroke]) -> Sign:
    own = list(strokes.values())
    left, _, right, bottom = bounds(own).tolist()
    if name in NOTES and name != "whole note":
        height = head_of(own)[1]
    elif name == "flat":
        height = bottom - _HALF_BOWL
    else:
        height = centre(own)[1]
    return Sign(name, tuple(sorted(strokes)), left, right, float(height))


def _corrected(sign: Sign, strokes: Mapping[int, Stroke], fixed: Fixes) -> Sign:
    """A given step outlasts a new flag or beam, but a given name holds only for the very same strokes."""
    for group, (name, step) in fixed.items():
        if name and set(group) == set(sign.strokes):
            named = sign if sign.beam is not None else _sign(name, {index: strokes[index] for index in group})
            sign = replace(named, name=name, confidence=1.0)
        if step is not None and set(group) <= set(sign.strokes):
            sign = replace(sign, height=-step / 2)
    return sign


# After each new stroke the whole staff is read again, and nearly all of it is as it was.
@lru_cache(_REMEMBERED)
def _primitive(points: bytes) -> str:
    return primitive_recogniser().name(np.frombuffer(points, np.float32).reshape(-1, 2).copy())


@lru_cache(_REMEMBERED)
def _features(recogniser: Recogniser, ink: bytes, shape: tuple[int, ...]) -> Tensor:
    return unit_length(recogniser.describe([Drawing(np.frombuffer(ink, np.uint8).reshape(shape))], READER_VIEWS))
