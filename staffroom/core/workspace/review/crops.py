"""Which part of its page a sheet shows around each sign, be it a dot or a bar line across a system."""

from collections.abc import Sequence
from statistics import median

from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.review.page_log import ModelRun

# The numbers here are judgements of what can be checked at a glance.
_USUAL, _TALL, _WIDE = (6, 5), (2, 5), (12, 5)
"""A crop's width and height, in units. A unit is a staff space, unless the sign is tiny or does not fit."""
_LONG = 6
"""A sheet gets tall or wide crops if its signs are mostly longer than so many staff spaces, and slender."""
_SLENDER = 3
_MOST_FILLED = 0.88
"""How much of a crop's width or height its sign may fill."""
_TINY, _UNIT_IF_TINY = 0.7, 0.6
"""In staff spaces. A sign that is smaller than the first is shown larger, and still with the note beside it."""
_ROOM_FOR_HEAD = 0.7
"""By so many units an accidental stands left of the middle."""


def crops_around(signs: Sequence[tuple[Symbol, ModelRun | None]]) -> list[Box]:
    """A crop on the upright page for each of a sheet's signs, given with its page's last run. All have one shape."""
    boxes = [Upright.of(run).box(symbol.box) for symbol, run in signs]
    spaces = [
        (run and run.staff_space) or min(box.width, box.height) for (_, run), box in zip(signs, boxes, strict=True)
    ]
    shape = _shape(boxes, spaces) if signs else _USUAL
    return [
        _crop(box, space, shape, _ROOM_FOR_HEAD if symbol.is_accidental else 0)
        for (symbol, _), box, space in zip(signs, boxes, spaces, strict=True)
    ]


def _shape(boxes: Sequence[Box], spaces: Sequence[float]) -> tuple[int, int]:
    width = median(box.width / space for box, space in zip(boxes, spaces, strict=True))
    height = median(box.height / space for box, space in zip(boxes, spaces, strict=True))
    if height > max(_LONG, _SLENDER * width):
        return _TALL
    return _WIDE if width > max(_LONG, _SLENDER * height) else _USUAL


def _crop(box: Box, staff_space: float, shape: tuple[int, int], shift: float) -> Box:
    across, down = shape
    least = staff_space * (_UNIT_IF_TINY if max(box.width, box.height) < _TINY * staff_space else 1)
    fitting = max(box.width / (across - 2 * shift), box.height / down) / _MOST_FILLED
    unit = max(1, round(max(least, fitting)))
    x, y = box.centre
    return Box(round(x - (across / 2 - shift) * unit), round(y - down / 2 * unit), across * unit, down * unit)
