"""Generated handwriting: each music symbol in a made-up hand.

Lengths are in staff spaces. The numbers here are drawing coordinates and how far they vary. They were adjusted with
HOMUS's writers 1 to 70 in view.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from staffroom.core.notes.datasets.shapes import DIGITS, FLAGS, HOOKS, OUTER_FLAGS, SIGN_SHAPES
from staffroom.core.notes.datasets.signs import BLOCK_REST, FLAGGED
from staffroom.core.notes.ink.strokes import Stroke

Curve = NDArray[np.floating]


def trace(shape: str, random: np.random.Generator, unsteadiness: float = 0.06) -> list[Stroke]:
    """Draw a shape in the notation of `shapes.py` as smooth strokes, with each point off by about `unsteadiness`."""
    lines = [np.array([point.split(",") for point in line.split()], float) for line in shape.split("|")]
    return [_rounded(line + random.normal(0, unsteadiness, line.shape)) for line in lines]


class Scribe:
    """Writes music symbols as pen strokes, in another hand each time. A `tidy` one keeps to a schoolbook's forms."""

    def __init__(self, random: np.random.Generator, *, tidy: bool = False) -> None:
        self._random, self._tidy = random, tidy

    def write(self, name: str, *, stem_up: bool | None = None) -> list[Stroke]:
        """The strokes of any of `SIGN_NAMES`, or of a "scribble". A note has its head at the origin."""
        value, _, kind = name.rpartition(" ")
        if name in SIGN_SHAPES:
            strokes = self._trace(SIGN_SHAPES[name])
        elif name == "dot":
            strokes = [self.blob(*self._random.uniform(0.02, 0.15 if self._tidy else 0.5) * np.array([1, 0.9]))]
        elif name == BLOCK_REST:
            strokes = self._block()
        elif name == "scribble":
            turns = self._random.integers(12, 40)
            strokes = [_rounded(self._random.uniform(-1, 1, (turns, 2)) * self._random.uniform(2, 4, 2))]
        elif kind == "time":
            strokes = self._metre(*value.split("/"))
        elif kind == "rest":
            strokes = self._rest(FLAGGED.index(value) + 1)
        else:
            strokes = self._note(value, self._random.random() < 0.5 if stem_up is None else stem_up)
        strokes = strokes if self._tidy else self._hurried(strokes)
        slant, stretch = self._random.normal(0, (0.03, 0.03) if self._tidy else (0.09, 0.13))
        return [np.asarray(stroke @ [[np.exp(stretch), 0], [slant, 1]], np.float32) for stroke in strokes]

    def blob(self, across: float, down: float) -> Curve:
        """One stroke that fills an ellipse with these half-axes, by a spiral or by hatching."""
        along = np.linspace(0, 1, 60)
        if self._tidy or self._random.random() < 0.65:
            turns = along * 2 * np.pi * self._between(2.5, 6) + self._random.uniform(0, 7)
            points = np.column_stack([np.cos(turns), np.sin(turns)]) * (1 - 0.9 * along[:, None])
        else:
            level = 1.8 * along - 0.9
            points = np.column_stack([np.sin(along * self._between(15, 35)) * np.sqrt(1 - level**2), level])
        return self._tilted(points * (across, down))

    def _hurried(self, strokes: Sequence[Curve]) -> list[Curve]:
        """Each stroke a little out of place and shape, with a hook where the pen slips, and the whole bent."""
        random, haste = self._random, self._random.uniform(0.2, 1.2)
        waves, phases = random.normal(0, 0.7, (2, 2)), random.uniform(0, 7, 2)
        hurried = []
        for stroke in strokes:
            middle = stroke.mean(0)
            moved = (
                middle + (stroke - middle) @ random.normal(np.eye(2), 0.07 * haste) + random.normal(0, 0.07 * haste, 2)
            )
            if np.ptp(stroke, axis=0).max() > 1 and random.random() < 0.2:
                moved = np.vstack([moved, moved[-1] + random.normal(0, 0.2, 2)])
            hurried.append(moved + 0.2 * haste * np.sin(moved @ waves + phases))
        return hurried

    def _note(self, value: str, up: bool) -> list[Curve]:
        across, down = self._between(0.35, 0.85), self._between(0.3, 0.55)
        if value == "whole":
            return [self._ring(1.3 * across, 1.15 * down)]
        style = self._pick(("blob", "blob", "blob", "slash"))
        if value == "half":
            head = self._ring(across + 0.1, down + 0.08)
        elif style == "slash":
            head = np.array([[-across, down * self._between(0.2, 1)], [across, -down * self._between(0, 1)]])
        else:
            across, down = np.multiply((across, down), 1 if self._tidy else self._random.uniform(0.55, 1))
            head = self.blob(across, down)
        flags = FLAGGED.index(value) + 1 if value in FLAGGED else 0
        way, spacing = -1 if up else 1, self._between(0.5, 1)
        side = self._pick((1, 1, 1, 0.2) if up else (-1, -1, 1, 0)) * across
        gap = self._pick((0, 0, 0, self._between(0.4, 0.9)))
        tip = np.array([side, way * (self._between(2.3, 4.2) + spacing * max(0, flags - 2))])
        stem = _rounded(np.linspace([side, way * gap], tip, 3) + self._random.normal(0, 0.04, (3, 2)))
        shape, size = self._pick(FLAGS), self._between(0.75, 1.35) * np.array([1, -way])
        outermost = self._pick((shape, self._pick(OUTER_FLAGS)))
        shapes = [outermost if flag == 0 else shape for flag in range(flags)]
        root, shrink = tip - (self._pick((0, 0, 0.3)), way * self._pick((0, 0, 0.3))), self._pick((1, 1, 0.85))
        hung = [
            trace(each, self._random)[0] * size * shrink**flag + root - (0, way * spacing * flag)
            for flag, each in enumerate(shapes)
        ]
        return [head, stem, *hung]

    def _rest(self, hooks: int) -> list[Curve]:
        spacing, lean = self._between(0.65, 1.15), self._between(0.1, 0.55)
        length = spacing * (hooks - 1) + self._between(1.5, 2.8)
        top, shape, size = np.array([lean, -1]) * length / 2, self._pick(HOOKS), self._between(0.8, 1.4)
        strokes: list[Curve] = [_rounded(np.array([top, [self._pick((0, 0, 0.5, -0.2)), 0], -top]))]
        with_blobs, over = self._pick((False, False, True)), self._pick((0, 0, 0.2, 0.45))
        for number in range(hooks):
            hook = trace(shape, self._random)[0] * size + top + np.array([-lean, 1]) * spacing * number + (over, 0)
            strokes += [hook, self.blob(0.25, 0.25) + hook[0]] if with_blobs else [hook]
        return strokes

    def _block(self) -> list[Curve]:
        """The block of a whole or half rest, hatched one way or the other, and sometimes with its ledge."""
        across, down = self._between(0.7, 1.3), self._pick((0.3, 0.2, 0.4, 0.03))
        rows = np.linspace(-down, down, self._random.integers(5, 16))
        block = np.column_stack([across * (-1) ** np.arange(len(rows)), rows])
        if self._pick((False, False, True)):
            block = np.column_stack([np.linspace(-across, across, 24), down * (-1) ** np.arange(24)])
        ledge = np.array([[-1.5 * across, down], [1.5 * across, down]]) * (1, self._pick((1, -1)))
        lines: list[Curve] = [block + self._random.normal(0, 0.05, block.shape), ledge]
        return lines[: self._pick((1, 1, 1, 2))]

    def _metre(self, upper: str, lower: str) -> list[Curve]:
        strokes: list[Curve] = []
        for digits, level in ((upper, -1), (lower, 1)):
            centre = np.array([self._between(-0.3, 0.3), level * self._between(1.05, 1.6)])
            for place, digit in enumerate(digits):
                shift = centre + np.array([1.4 * (place - (len(digits) - 1) / 2), 0])
                size = np.array([self._between(0.65, 1.4), self._between(0.75, 1.2)])
                strokes += [stroke * size + shift for stroke in self._trace(DIGITS[digit])]
        return strokes

    def _ring(self, across: float, down: float) -> Curve:
        turns = np.linspace(0, self._between(5.7, 7.2), 12) + self._random.uniform(0, 7)
        points = np.column_stack([across * np.cos(turns), down * np.sin(turns)])
        return self._tilted(_rounded(points + self._random.normal(0, 0.03, points.shape)))

    def _tilted(self, points: Curve) -> Curve:
        angle = self._between(-0.7, 0.1)
        return np.asarray(points @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    def _trace(self, shapes: Sequence[str]) -> list[Curve]:
        return list(trace(self._pick(shapes), self._random, 0.05 if self._tidy else self._random.uniform(0.04, 0.13)))

    def _pick[Choice](self, choices: Sequence[Choice]) -> Choice:
        """One of the choices at random, or the first if tidy. A choice that is listed twice is twice as likely."""
        return choices[0 if self._tidy else int(self._random.integers(len(choices)))]

    def _between(self, low: float, high: float) -> float:
        """A random number in the range, which stays near its middle if tidy."""
        return float(low + (high - low) * self._random.uniform(*((0.35, 0.65) if self._tidy else (0, 1))))


def _rounded(line: Curve) -> Stroke:
    """Smooth a line by Chaikin's corner cutting."""
    for _ in range(3):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[0], cuts.reshape(-1, 2), line[-1]])
    return line.astype(np.float32)
