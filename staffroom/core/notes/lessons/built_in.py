"""The lessons that come with Staffroom, in generated handwriting."""

import numpy as np

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.core.notes.datasets.signs import ACCIDENTALS, CLEFS, NOTES, RESTS, TIMES
from staffroom.core.notes.ink.drawing import Drawing

BUILT_IN = {
    "Clefs and accidentals": (*CLEFS, *ACCIDENTALS),
    "Notes and rests": (*NOTES[:5], *RESTS[:4]),
    "Time signatures": TIMES,
}
"""The classes of each built-in lesson."""

_PIXELS_A_SPACE = 30
"""The size at which the examples are drawn, in pixels a staff space."""


def built_in_examples(lesson: str, each: int = 3) -> dict[str, list[Drawing]]:
    """`each` drawings of every class of a built-in lesson. The first is tidy, and the others are in hurried hands."""
    if lesson not in BUILT_IN:
        raise StaffroomError(f"There is no lesson '{lesson}'. Choose from: {', '.join(BUILT_IN)}.")
    random = np.random.default_rng(1)
    scribes = [Scribe(random, tidy=number == 0) for number in range(each)]
    return {
        name: [
            Drawing.from_strokes(stroke * _PIXELS_A_SPACE for stroke in scribe.write(name, stem_up=number % 2 == 0))
            for number, scribe in enumerate(scribes)
        ]
        for name in BUILT_IN[lesson]
    }


def all_built_in_examples(each: int) -> dict[str, list[Drawing]]:
    """The classes of all built-in lessons together, with `each` drawings of each."""
    return {name: own for lesson in BUILT_IN for name, own in built_in_examples(lesson, each).items()}
