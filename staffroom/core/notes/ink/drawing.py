"""A drawn symbol, freed of its position, size, pen width and ink colour."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from staffroom.core.errors import StaffroomError
from staffroom.core.files import FilePath
from staffroom.core.notes.ink.strokes import Stroke, read_strokes
from staffroom.core.scores.ink import Grey, dark_on_light, rescale
from staffroom.core.scores.io.images import IMAGE_SUFFIXES, ImageFile, read_image

DRAWING_SUFFIXES = IMAGE_SUFFIXES | {".txt"}
SIDE = 80
"""The side of the square, in pixels, in which every drawing is kept."""

# These numbers are judgements, not measurements. The shipped models trained on drawings that were made with them.
_SPAN = 66
"""Pixels that the symbol's longer side takes within the square."""
_PEN = 4
"""The width in pixels with which every drawing is redrawn."""
_TAP = 10
"""Strokes that stay within this many of their own pixels are a dot, and are not enlarged."""
_MIN_CONTRAST = 24
"""A picture is blank if nothing in it is this many grey levels darker than the paper."""
_LARGEST_IMAGE = 800
"""A picture with a longer side is shrunk to this many pixels first."""
_TIGHT_CROP = 0.02
"""A picture is a tight crop if ink comes within this share of its longer side of an edge."""
_SPECK = 0.005
"""A patch with less than this share of all the ink is dust."""
_FILLED_BEYOND_PEN, _LEAST_FILLED_DEPTH = 1.5, 3
"""Ink is a filled area where it lies so many pixels deeper than the pen reaches, and at least so deep."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """One drawn symbol, centred in a small square and redrawn with a standard pen, ready to be compared."""

    ink: Grey
    """`(SIDE, SIDE)`, 255 where the pen was; or `(SIDE, SIDE, 3)` for a photograph."""
    strokes: tuple[Stroke, ...] = ()
    """The pen strokes that it was made from. A drawing from a picture has none."""

    @property
    def is_blank(self) -> bool:
        """Whether nothing was drawn."""
        return not self.ink.any()

    @property
    def size(self) -> float:
        """The longer side of its strokes as they were drawn. NaN for a picture, whose size depends on the camera."""
        return 1 + float(np.ptp(np.concatenate(self.strokes), axis=0).max()) if self.strokes else float("nan")

    @property
    def picture(self) -> Grey:
        """The drawing in black on white, for showing."""
        return 255 - self.ink if self.ink.ndim == 2 else self.ink

    @cached_property
    def png(self) -> bytes:
        """The `picture` as a PNG file's content."""
        file = io.BytesIO()
        Image.fromarray(self.picture).save(file, "PNG")
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png

    @classmethod
    def from_png(cls, png: bytes) -> Drawing:
        """Restore a drawing from its own `png`. For any other picture, use `from_image`."""
        try:
            with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
                if image.size != (SIDE, SIDE) or image.mode not in ("L", "RGB"):
                    raise StaffroomError(f"a stored picture must have {SIDE} × {SIDE} pixels")
                return cls(255 - np.asarray(image) if image.mode == "L" else np.asarray(image))
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise StaffroomError("a stored picture is damaged") from error

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike]) -> Drawing:
        """Make a drawing from pen strokes, each a sequence of (x, y) points."""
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
        """Make a drawing from a grey picture of one symbol, dark on light or light on dark."""
        mask = _ink_mask(grey)
        x, y, width, height = cv2.boundingRect(mask)
        if not width:
            return cls(np.zeros((SIDE, SIDE), np.uint8))
        mask = np.pad(mask[y : y + height, x : x + width], 1)
        # The pen's width is twice the usual depth of the ink along the middle of the strokes.
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        pen = 2 * float(np.median(depth[(depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3))))]))
        scale = min(_SPAN / max(max(width, height) - pen, 2 * pen), (SIDE - 2) / max(mask.shape))
        size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
        scaled = cv2.resize(mask, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        ink = np.zeros((SIDE, SIDE), np.uint8)
        left, top = ((SIDE - side) // 2 for side in size)
        # A pen that has shrunk below two pixels leaves only grey, which must still count as ink.
        ink[top : top + size[1], left : left + size[0]] = scaled > 127 * min(1.0, pen * scale / 2)
        return cls(_with_standard_pen(ink, pen * scale))


def read_drawing(path: FilePath) -> Drawing:
    """Read a drawing from an image file, or from a HOMUS stroke file (`.txt`)."""
    if Path(path).suffix.lower() == ".txt":
        return Drawing.from_strokes(read_strokes(path).strokes)
    return Drawing.from_image(read_image(path))


def read_photo(path: FilePath) -> Drawing:
    """Read a whole picture in colour, for a model that was trained on photographs."""
    with ImageFile(path) as file:
        return Drawing(np.asarray(cv2.resize(file.colours(), (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8))


def stack_inks(inks: Sequence[Grey]) -> Grey:
    """Stack the inks of drawings into one batch, `(n, channels, SIDE, SIDE)`."""
    return np.stack(inks).reshape(len(inks), SIDE, SIDE, -1).transpose(0, 3, 1, 2)


def _ink_mask(grey: Grey) -> Grey:
    grey = dark_on_light(rescale(grey, min(1.0, _LARGEST_IMAGE / max(grey.shape))), sample_pixels=40_000)
    # Continued outward, a frame, a table or a shadow at the edge is too wide to be a stroke.
    mask = _strokes_of(grey, cv2.BORDER_REPLICATE)
    x, y, width, height = cv2.boundingRect(mask)
    if width and min(x, y, grey.shape[1] - x - width, grey.shape[0] - y - height) > _TIGHT_CROP * max(grey.shape):
        return mask
    # In a tight crop, what lies along the edge is the symbol itself.
    return _strokes_of(grey, cv2.BORDER_CONSTANT)


def _strokes_of(grey: Grey, border: int) -> Grey:
    """A mask of what is darker than the paper around it. `border` says how the picture goes on beyond its edge."""
    reach = max(grey.shape) // 2 + 1
    padded = cv2.copyMakeBorder(grey, reach, reach, reach, reach, border, value=int(grey.max()))
    darkness = cv2.morphologyEx(padded, cv2.MORPH_BLACKHAT, np.ones((reach | 1,) * 2))[reach:-reach, reach:-reach]
    if darkness.max() < _MIN_CONTRAST:
        return np.zeros_like(grey)
    mask = cv2.threshold(darkness, 0, 255, cv2.THRESH_OTSU)[1]
    # A speck of dust far from the symbol would shift and shrink it.
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA]
    keep = (areas >= _SPECK * areas[1:].sum()).astype(np.uint8) * 255
    keep[0] = 0
    return np.asarray(keep[np.asarray(parts, np.int32)], np.uint8)


def _with_standard_pen(mask: Grey, pen: float) -> Grey:
    """Redraw the centre lines with the standard pen. What is wider than the pen, like a filled head, stays filled."""
    filled = cv2.distanceTransform(mask, cv2.DIST_L2, 3) > max(pen / 2 + _FILLED_BEYOND_PEN, _LEAST_FILLED_DEPTH)
    centre = _centre_lines(mask) | filled
    if not centre.any():
        centre = mask > 0
    distance = cv2.distanceTransform((~centre).astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray((_PEN / 2 + 0.5 - distance).clip(0, 1) * 255, np.uint8)


def _centre_lines(mask: Grey) -> NDArray[np.bool_]:
    """Thin strokes to a width of one pixel, by Guo and Hall's method."""
    # The import is slow, and only drawings from pictures need it.
    from skimage.morphology import thin

    # Of a stroke's two middle pixels, thinning keeps one. The half turn keeps the one that the shipped models saw.
    thinned: NDArray[np.bool_] = thin(mask[::-1, ::-1])
    return thinned[::-1, ::-1]
