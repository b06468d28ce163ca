"""The start of Beethoven's Ode to Joy, in a generated hand."""

import numpy as np

from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.core.notes.ink.strokes import Stroke, strokes_to_json
from staffroom.core.workspace.classroom.manuscript_paper import MIDDLE_LINES

_QUARTER, _BAR = "quarter note", ("bar line", 0)
_TUNE = (
    ("treble clef", 0),
    ("sharp", 4),
    ("4/4 time", 0),
    *((_QUARTER, step) for step in (0, 0, 1, 2)),
    _BAR,
    *((_QUARTER, step) for step in (2, 1, 0, -1)),
    _BAR,
    (_QUARTER, -2),
    (_QUARTER, -2),
    ("half note", -1),
    _BAR,
)
"""Each sign with its steps above the middle line."""


def sample_strokes() -> list[Stroke]:
    """The tune's pen strokes in staff spaces, on the first staff of the writing page."""
    scribe, strokes = Scribe(np.random.default_rng(0), tidy=True), []
    for place, (name, step) in enumerate(_TUNE):
        origin = np.array([3.5 + 3.6 * place, MIDDLE_LINES[0] - step / 2], np.float32)
        strokes += [stroke + origin for stroke in scribe.write(name, stem_up=step < 0)]
    return strokes


def sample_paper() -> list[dict[str, object]]:
    """The tune as the writing page stores it."""
    return [{"points": points} for points in strokes_to_json(sample_strokes())]
