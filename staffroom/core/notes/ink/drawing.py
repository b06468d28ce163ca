"""A drawn symbol, freed of its position, size, pen width and ink colour."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from staffroom.core.errors import StaffroomError
from staffroom.core.files import FilePath
from staffroom.core.notes.ink.strokes import Stroke, read_strokes
from staffroom.core.scores.ink import dark_on_light, rescale
from staffroom.core.scores.io.images import IMAGE_SUFFIXES, Grey, ImageFile, read_image

DRAWING_SUFFIXES = IMAGE_SUFFIXES | {".txt"}
SIDE = 80
"""Pixels of a drawing's square."""

_SPAN = 66
_PEN = 4
_TAP = 10
"""Strokes that stay within this many of their own pixels are a dot, and are not enlarged."""
_MIN_CONTRAST = 24
_LARGEST_IMAGE = 800


@dataclass(frozen=True, eq=False)
class Drawing:
    ink: Grey
    """`(SIDE, SIDE)`, 255 where the pen was; or `(SIDE, SIDE, 3)` for a photograph."""
    strokes: tuple[Stroke, ...] = ()
    """Where it was made from any."""

    @property
    def is_blank(self) -> bool:
        return not self.ink.any()

    @property
    def size(self) -> float:
        """The longer side of its strokes. A picture's size says more about the camera, so it is not a number."""
        return 1 + float(np.ptp(np.concatenate(self.strokes), axis=0).max()) if self.strokes else float("nan")

    @property
    def picture(self) -> Grey:
        """Black on white, to show."""
        return 255 - self.ink if self.ink.ndim == 2 else self.ink

    @cached_property
    def png(self) -> bytes:
        """Of the picture."""
        file = io.BytesIO()
        Image.fromarray(self.picture).save(file, "PNG")
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png

    @classmethod
    def from_png(cls, png: bytes) -> Drawing:
        """The drawing whose `png` this is."""
        try:
            with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
                if image.size != (SIDE, SIDE) or image.mode not in ("L", "RGB"):
                    raise StaffroomError(f"a stored picture must have {SIDE} × {SIDE} pixels")
                return cls(255 - np.asarray(image) if image.mode == "L" else np.asarray(image))
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise StaffroomError("a stored picture is damaged") from error

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike]) -> Drawing:
        """From strokes that are each a sequence of (x, y) points."""
        lines = [line for stroke in strokes if len(line := np.asarray(stroke, np.float32).reshape(-1, 2))]
        ink = np.zeros((2 * SIDE, 2 * SIDE), np.uint8)
        if lines:
            points = np.concatenate(lines)
            low, high = points.min(0), points.max(0)
            extent = float((high - low).max())
            scale = 2 * _SPAN / extent if extent > _TAP else 1
            # Repeating the last point makes a tap visible.
            placed = [np.rint((np.vstack([line, line[-1]]) - (low + high) / 2) * scale + SIDE) for line in lines]
            cv2.polylines(ink, [line.astype(np.int32) for line in placed], False, 255, 2 * _PEN - 1)
        return cls(np.asarray(cv2.resize(ink, (SIDE, SIDE), interpolation=cv2.INTER_AREA)), tuple(lines))

    @classmethod
    def from_image(cls, grey: Grey) -> Drawing:
        """From a grey picture of one symbol, dark on light or light on dark."""
        mask = _ink_mask(grey)
        x, y, width, height = cv2.boundingRect(mask)
        if not width:
            return cls(np.zeros((SIDE, SIDE), np.uint8))
        mask = np.pad(mask[y : y + height, x : x + width], 1)
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        pen = 2 * float(np.median(depth[(depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3))))]))
        scale = min(_SPAN / max(max(width, height) - pen, 2 * pen), (SIDE - 2) / max(mask.shape))
        size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
        scaled = cv2.resize(mask, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        ink = np.zeros((SIDE, SIDE), np.uint8)
        left, top = ((SIDE - side) // 2 for side in size)
        ink[top : top + size[1], left : left + size[0]] = scaled > 127 * min(1.0, pen * scale / 2)
        return cls(_with_standard_pen(ink, pen * scale))


def read_drawing(path: FilePath) -> Drawing:
    """An image file, or a HOMUS stroke file (`.txt`)."""
    if Path(path).suffix.lower() == ".txt":
        return Drawing.from_strokes(read_strokes(path).strokes)
    return Drawing.from_image(read_image(path))


def read_photo(path: FilePath) -> Drawing:
    """The whole picture in colour, for a model that was trained on photographs."""
    with ImageFile(path) as file:
        return Drawing(np.asarray(cv2.resize(file.colours(), (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8))


def stack_inks(inks: Sequence[Grey]) -> Grey:
    """`(n, channels, SIDE, SIDE)`."""
    return np.stack(inks).reshape(len(inks), SIDE, SIDE, -1).transpose(0, 3, 1, 2)


def _ink_mask(grey: Grey) -> Grey:
    grey = dark_on_light(rescale(grey, min(1.0, _LARGEST_IMAGE / max(grey.shape))), sample_pixels=40_000)
    # Continued outward, a frame, a table or a shadow at the edge is too wide to be a stroke.
    mask = _strokes_of(grey, cv2.BORDER_REPLICATE)
    x, y, width, height = cv2.boundingRect(mask)
    if width and min(x, y, grey.shape[1] - x - width, grey.shape[0] - y - height) > 0.02 * max(grey.shape):
        return mask
    # In a tight crop, what lies along the edge is the symbol itself.
    return _strokes_of(grey, cv2.BORDER_CONSTANT)


def _strokes_of(grey: Grey, border: int) -> Grey:
    """What is darker than the paper around it."""
    reach = max(grey.shape) // 2 + 1
    padded = cv2.copyMakeBorder(grey, reach, reach, reach, reach, border, value=int(grey.max()))
    darkness = cv2.morphologyEx(padded, cv2.MORPH_BLACKHAT, np.ones((reach | 1,) * 2))[reach:-reach, reach:-reach]
    if darkness.max() < _MIN_CONTRAST:
        return np.zeros_like(grey)
    mask = cv2.threshold(darkness, 0, 255, cv2.THRESH_OTSU)[1]
    # A speck of dust far from the symbol would shift and shrink it.
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA]
    keep = (areas >= 0.005 * areas[1:].sum()).astype(np.uint8) * 255
    keep[0] = 0
    return np.asarray(keep[np.asarray(parts, np.int32)], np.uint8)


def _with_standard_pen(mask: Grey, pen: float) -> Grey:
    """Redraw the centre lines with the standard pen. What is wider than the pen, like a filled head, stays filled."""
    filled = cv2.distanceTransform(mask, cv2.DIST_L2, 3) > max(pen / 2 + 1.5, 3)
    centre = _thin(mask) | filled
    if not centre.any():
        centre = mask > 0
    distance = cv2.distanceTransform((~centre).astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray((_PEN / 2 + 0.5 - distance).clip(0, 1) * 255, np.uint8)


def _removable(second_pass: bool) -> Grey:
    """Guo and Hall's thinning rule for each of the 256 neighbourhoods."""
    n, ne, e, se, s, sw, w, nw = ((np.arange(256) >> bit) & 1 for bit in range(8))
    crossings = ((1 - n) & (ne | e)) + ((1 - e) & (se | s)) + ((1 - s) & (sw | w)) + ((1 - w) & (nw | n))
    pairs = np.minimum((nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw))
    side = (n | ne | (1 - se)) & e if second_pass else (s | sw | (1 - nw)) & w
    return np.asarray((crossings == 1) & (pairs >= 2) & (pairs <= 3) & (side == 0), np.uint8)


_NEIGHBOUR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_KEEP = (1 - _removable(False), 1 - _removable(True))


def _thin(mask: Grey) -> np.typing.NDArray[np.bool_]:
    before = None
    while (count := cv2.countNonZero(mask)) != before:
        before = count
        for keep in _KEEP:
            mask = mask & np.asarray(cv2.LUT(cv2.filter2D(mask, -1, _NEIGHBOUR_BITS), keep), np.uint8)
    return mask > 0
