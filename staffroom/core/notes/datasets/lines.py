"""Lines of music put together from single symbols, to train and to measure reading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from staffroom.core.notes.datasets.drawing_sets import PenSymbol
from staffroom.core.notes.ink.geometry import bounds
from staffroom.core.notes.ink.stroke_groups import Group
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, MIDDLE_LINE, Stroke

SYMBOLS_A_LINE = 12
"""The length of a line, in training and in the published figures."""


class SymbolLine(NamedTuple):
    """The strokes of a line of music, and the true name of each group of them that is a symbol."""

    strokes: list[Stroke]
    """In staff spaces, with the middle line at 0."""
    names: dict[Group, str]


def on_staff(symbol: PenSymbol) -> list[Stroke]:
    """A symbol's strokes in staff spaces, with the middle line at 0."""
    return [np.divide(stroke - (0, MIDDLE_LINE), CANVAS_SPACE, dtype=np.float32) for stroke in symbol.strokes]


def random_lines(
    symbols: Sequence[PenSymbol], random: np.random.Generator, gaps: tuple[float, float] = (0.5, 2.0)
) -> Iterator[SymbolLine]:
    """Deal the symbols into lines by one writer each, with random `gaps` between them in staff spaces.

    Each symbol is used once, at its recorded size and height.
    """
    by_writer = defaultdict(list)
    for index in random.permutation(len(symbols)).tolist():
        by_writer[symbols[index].writer].append(symbols[index])
    for own in by_writer.values():
        for first in range(0, len(own), SYMBOLS_A_LINE):
            line, right = SymbolLine([], {}), 0.0
            for symbol in own[first : first + SYMBOLS_A_LINE]:
                strokes = on_staff(symbol)
                shift = np.array([right + random.uniform(*gaps) - bounds(strokes)[0], 0], np.float32)
                line.names[tuple(range(len(line.strokes), len(line.strokes) + len(strokes)))] = symbol.name
                line.strokes.extend(stroke + shift for stroke in strokes)
                right = bounds(strokes)[2] + shift[0]
            yield line
