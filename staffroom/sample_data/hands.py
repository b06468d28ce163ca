"""Pages of random music in synthetic hands."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from staffroom.core.scores.ink import Grey
from staffroom.sample_data.symbols import draw_symbol

SAMPLE_HAND_SPACE = 22
"""The staff space of these pages, in pixels."""

_WIDTH, _STAVES, _STAFF_PITCH = 96, 5, 12
"""A page's width, its number of staves, and the distance between them. Lengths here are in staff spaces."""
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class HandStyle:
    """The habits of a synthetic writer. Lengths are in staff spaces."""

    slant: float
    """How far an upright stroke leans to the right, for each unit of its height."""
    pen: float
    """The width of a stroke."""
    head: tuple[float, float]
    """The half-axes of a note head."""
    head_tilt: float
    """The angle of a note head, in degrees."""
    stem: float
    """The length of a stem."""
    stem_gap: float
    """How far from its head a stem starts."""
    down_stem_side: int
    """Where a downward stem meets its head: -1 on the left, 0 in the middle, 1 on the right."""
    symbol_size: float
    """The size of clefs, rests and accidentals, as a factor."""


HANDS = {
    "Synthetic hand A (round)": HandStyle(0.0, 0.13, (0.55, 0.44), -15, 3.2, 0.0, -1, 1.0),
    "Synthetic hand B (slanted)": HandStyle(0.24, 0.12, (0.6, 0.2), -42, 3.8, 0.0, 1, 1.1),
    "Synthetic hand C (small)": HandStyle(-0.1, 0.16, (0.32, 0.28), 0, 2.5, 0.55, 0, 0.8),
}


def write_page(hand: HandStyle, seed: int) -> Grey:
    """A page of five staves in that hand. The `seed` decides the music."""
    scribe = _Scribe(hand, np.random.default_rng(seed))
    for staff in range(_STAVES):
        scribe.write_staff(middle=8 + staff * _STAFF_PITCH)
    return np.asarray(cv2.GaussianBlur(scribe.page, (0, 0), 0.7), np.uint8)


class _Scribe:
    """Writes random music in one hand onto its `page`."""

    def __init__(self, hand: HandStyle, random: np.random.Generator) -> None:
        self._hand = hand
        self._random = random
        self.page = np.full(
            ((4 + _STAVES * _STAFF_PITCH) * SAMPLE_HAND_SPACE, _WIDTH * SAMPLE_HAND_SPACE), 246, np.uint8
        )

    def write_staff(self, middle: float) -> None:
        for line in range(-2, 3):
            self._stroke([(3, middle + line), (_WIDTH - 3, middle + line)], pen=0.07, shade=90)
        self._symbol("treble clef", 5.5, middle)
        x, pitch = 10.0, 0
        while x < _WIDTH - 17:
            if self._random.random() < 0.15:
                self._symbol("quarter rest", x, middle)
                x += 3
            count = self._random.choice([1, 1, 2, 3])
            intervals = self._random.integers(-2, 3, count)
            steps = (pitch + intervals.cumsum()).clip(-5, 5)
            x, pitch = self._notes(x, middle + steps / 2, up=bool(steps.mean() > 0)), int(steps[-1])
            if self._random.random() < 0.3:
                self._stroke(self._slanted([(0, -2.1), (0, 2.1)], x, middle))
                x += 2

    def _notes(self, x: float, heights: Iterable[float], up: bool) -> float:
        """One note, or several under a beam. Returns where the next symbol goes."""
        hand, direction, feet = self._hand, -1 if up else 1, []
        for y in heights:
            if self._random.random() < 0.18:
                self._symbol(str(self._random.choice(["sharp", "flat", "natural"])), x, y)
                x += 1.7
            axes = np.multiply(hand.head, self._random.uniform(0.9, 1.1, 2))
            centre, size = (_fixed_point(values).tolist() for values in ((x, y), axes))
            cv2.ellipse(self.page, centre, size, hand.head_tilt, 0, 360, 30, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
            side = (1 if up else hand.down_stem_side) * 0.8 * axes[0] * (not hand.stem_gap)
            feet.append((x + side, y + direction * hand.stem_gap))
            x += self._random.uniform(2.6, 3.4)
        beam = direction * (max(direction * y for _, y in feet) + hand.stem - hand.stem_gap)
        tips = []
        for foot_x, foot_y in feet:
            stem = self._slanted(self._random.normal([(0, 0), (0, beam - foot_y)], 0.05), foot_x, foot_y)
            self._stroke(stem)
            tips.append(stem[-1])
        self._stroke(tips, pen=1.6 * hand.pen)
        return x

    def _symbol(self, name: str, x: float, y: float) -> None:
        for stroke in draw_symbol(name, self._random):
            self._stroke(self._slanted(stroke * self._hand.symbol_size, x, y))

    def _slanted(self, points: ArrayLike, x: float, y: float) -> np.typing.NDArray[np.float64]:
        shear = np.array([[1.0, 0.0], [-self._hand.slant, 1.0]])
        slanted = np.dot(points, shear) + np.array([x, y])
        return np.asarray(slanted, np.float64)

    def _stroke(self, points: ArrayLike, pen: float | None = None, shade: int = 30) -> None:
        width = max(1, round((pen or self._hand.pen) * SAMPLE_HAND_SPACE) - 1)
        cv2.polylines(self.page, [_fixed_point(points)], False, shade, width, cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed_point(lengths: ArrayLike) -> np.typing.NDArray[np.int32]:
    subpixels = np.multiply(lengths, SAMPLE_HAND_SPACE * 2**_SUBPIXEL_BITS)
    return np.asarray(subpixels.round(), np.int32)
