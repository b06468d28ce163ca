"""Music symbols as pen strokes, in staff spaces around the point that sits on the staff."""

import numpy as np

from staffroom.core.notes.strokes import Stroke

# Strokes are separated by "|". A point that stands twice is a sharp corner.
_SHAPES = {
    "sharp": "-.2,-1.2 -.25,1.3 | .25,-1.35 .2,1.15 | -.6,-.3 .6,-.55 | -.6,.55 .6,.3",
    "flat": "-.3,-1.9 -.3,.5 | -.3,-.2 .2,-.6 .55,-.2 .2,.25 -.3,.5",
    "natural": "-.3,-1.4 -.3,.55 | -.3,.55 .3,.3 | -.3,-.3 .3,-.55 | .3,-.55 .3,1.4",
    "treble clef": ".1,1.3 -.5,.9 .1,.1 1.1,.8 .6,2 -1.1,2 -1.3,.2 .6,-1.7 .6,-3.3 -.2,-3.2 -.2,-1 .5,3 0,3.6 -.6,3",
    "quarter rest": "-.3,-1.5 .4,-.7 .4,-.7 -.3,0 -.3,0 .4,.7 .4,.7 -.5,.6 0,1.5",
    "half note": ".6,-.2 .1,-.55 -.7,0 -.5,.55 .3,.4 .6,-.2 | .6,-.2 .6,-3.3",
}

NAMES = tuple(_SHAPES)


def draw_symbol(name: str, random: np.random.Generator, unsteadiness: float = 0.06) -> list[Stroke]:
    lines = [np.array([point.split(",") for point in line.split()], float) for line in _SHAPES[name].split("|")]
    return [_rounded(line + random.normal(0, unsteadiness, line.shape)) for line in lines]


def on_canvas(name: str, random: np.random.Generator) -> list[Stroke]:
    """The symbol in the middle of a canvas of 300 pixels."""
    strokes = draw_symbol(name, random)
    points = np.concatenate(strokes)
    middle, extent = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max()
    return [(stroke - middle) * (200 / extent) + 150 for stroke in strokes]


def sample_query() -> list[Stroke]:
    return on_canvas("flat", np.random.default_rng(99))


def _rounded(line: np.typing.NDArray[np.float64]) -> Stroke:
    """Chaikin's corner cutting."""
    for _ in range(3):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[0], cuts.reshape(-1, 2), line[-1]])
    return line.astype(np.float32)
