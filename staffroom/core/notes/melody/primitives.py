"""Wang's stroke recogniser: four kinds of features, and eight-direction chain codes matched against templates."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.datasets.scribe import Scribe, trace
from staffroom.core.notes.datasets.shapes import PRIMITIVES
from staffroom.core.notes.datasets.signs import BLOCK_REST
from staffroom.core.notes.ink.geometry import evenly, headings, length, turning
from staffroom.core.notes.ink.strokes import Stroke
from staffroom.core.runtime.caching import once

LEVEL_LINES = ("level line", "rising line", "falling line")
HEADS = ("filled head", "hollow head")

# The paper publishes neither templates nor thresholds. These numbers are judgements, not measurements.
_LINKS = 24
"""Steps in a chain code."""
_STRAIGHT = 0.92
"""A stroke is linear if its ends are more than this share of its length apart."""
_OTHER_KIND = 0.5
"""What it costs to match a linear stroke with a template that is not, or the other way."""
_FEATURE_WEIGHTS = np.array([0.5, 0.6, 0.5, 0.5, 0.25, 0.25])
"""What a difference in each of the `stroke_features` costs."""
_SKIP = 0.3
"""What it costs to repeat or skip a link when two chain codes are matched."""
_DOT_SIZE = 0.4
"""The chain code of a stroke up to this size counts for nothing."""
_HANDS = 3
"""How often each template is drawn, with other chance."""


def stroke_features(stroke: Stroke) -> NDArray[np.float64]:
    """Six numbers for a stroke: its curvature, its density, its width and height, and its direction in x and y."""
    size = np.ptp(stroke, axis=0)
    diagonal = float(np.hypot(*size)) + 0.1
    chord = (stroke[-1] - stroke[0]) / diagonal
    return np.array(
        [np.log1p(2 * turning(stroke)), np.log((length(stroke) + 0.1) / diagonal), *np.log(size + 0.5), *chord]
    )


def chain_code(stroke: Stroke) -> NDArray[np.int64]:
    """Freeman's code of equal steps along the stroke: 0 is to the right, 2 upward."""
    eighths = np.rint(-headings(evenly(stroke, _LINKS + 1)) / (np.pi / 4))
    return np.asarray(eighths % 8, np.int64)


def chain_distances(code: NDArray[np.int64], templates: NDArray[np.int64]) -> NDArray[np.float64]:
    """The distance from a chain code to each of `(n, links)` templates, in eighths of a turn for each link."""
    costs = np.abs((code[:, None, None] - templates.T + 4) % 8 - 4).astype(float)
    # Row 2 + i has the cheapest match so far that ends on a template's link i. Rows 0 and 1 pad the start.
    best = np.full((_LINKS + 2, len(templates)), np.inf)
    best[1] = 0
    for cost in costs:
        best[2:] = cost + np.minimum(best[1:-1], np.minimum(best[2:], best[:-2]) + _SKIP)
        best[1] = np.inf
    return np.asarray(best[-1] / _LINKS)


def in_both_directions(templates: Iterable[tuple[str, Stroke]]) -> list[tuple[str, Stroke]]:
    """Each named stroke as it is, and drawn from its other end."""
    return [(name, np.ascontiguousarray(stroke[::way])) for name, stroke in templates for way in (1, -1)]


def _is_linear(stroke: Stroke) -> bool:
    return bool(np.hypot(*(stroke[-1] - stroke[0])) > _STRAIGHT * length(evenly(stroke, 12)))


class StrokeRecogniser:
    """Names one stroke, such as a dot, a line or a note head, after the nearest of some named templates."""

    def __init__(self, templates: Iterable[tuple[str, Stroke]]) -> None:
        both_ways = in_both_directions(templates)
        self._names = [name for name, _ in both_ways]
        self._linear, self._features, self._codes = (
            np.array([measure(stroke) for _, stroke in both_ways])
            for measure in (_is_linear, stroke_features, chain_code)
        )

    def name(self, stroke: Stroke) -> str:
        """The name of the template nearest to a stroke in staff spaces, in whichever direction it was drawn."""
        rough = _OTHER_KIND * (self._linear != _is_linear(stroke))
        features = np.abs(self._features - stroke_features(stroke)) @ _FEATURE_WEIGHTS
        # The directions of a dot or of filling-in are chance.
        trust = np.clip(np.ptp(stroke, axis=0).max() - _DOT_SIZE, 0, 1) / max(1, turning(stroke) - 1)
        return self._names[int(np.argmin(rough + features + trust * chain_distances(chain_code(stroke), self._codes)))]


def own_templates(seed: int = 0) -> Iterator[tuple[str, Stroke]]:
    """The project's named templates of single strokes, in generated hands."""
    random = np.random.default_rng(seed)
    scribe = Scribe(random)
    for _ in range(_HANDS):
        for name, shapes in PRIMITIVES.items():
            for shape in (each for each in shapes if "|" not in each):
                yield name, trace(shape, random, 0.03)[0] * np.float32(random.uniform(0.9, 1.25))
        for _ in range(3):
            yield "dot", scribe.write("dot")[0]
            yield "filled head", scribe.write("quarter note")[0]
            yield "hollow head", scribe.write("whole note")[0]
            yield "hollow head", scribe.write("half note")[0]
            yield BLOCK_REST, scribe.write(BLOCK_REST)[0]


@once
def primitive_recogniser() -> StrokeRecogniser:
    """The stroke recogniser with the project's own templates, made once."""
    return StrokeRecogniser(own_templates())
