"""A few music symbols as pen strokes, for the samples and the tests."""

import numpy as np

from staffroom.core.notes.datasets.scribe import trace
from staffroom.core.notes.datasets.shapes import SIGN_SHAPES
from staffroom.core.notes.ink.strokes import Stroke

NAMES = ("sharp", "flat", "natural", "treble clef", "quarter rest", "half note")

_SHAPES = {"half note": (".6,-.2 .1,-.55 -.7,0 -.5,.55 .3,.4 .6,-.2 | .6,-.2 .6,-3.3",), **SIGN_SHAPES}


def draw_symbol(name: str, random: np.random.Generator) -> list[Stroke]:
    """One of `NAMES` in a slightly unsteady hand, in staff spaces around the point that sits on the staff."""
    return trace(_SHAPES[name][0], random)


def on_canvas(name: str, random: np.random.Generator) -> list[Stroke]:
    """One of `NAMES`, drawn large in the middle of a canvas of 300 pixels."""
    strokes = draw_symbol(name, random)
    points = np.concatenate(strokes)
    middle, extent = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max()
    return [(stroke - middle) * (200 / extent) + 150 for stroke in strokes]


def sample_query() -> list[Stroke]:
    """The flat that the teaching page names while its canvas is empty."""
    return on_canvas("flat", np.random.default_rng(99))
