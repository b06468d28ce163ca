"""Pages as the review shows them, kept on disk so that opening one decodes no scan."""

import math
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from staffroom.core.files import write_atomically
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.library import Library, StoredPage

PREVIEW_STAFF_SPACE = 24
"""The staff space in pixels that a preview aims at. A judgement of what is enough to check a box."""
_SIDES = (2000, 8000)
"""The least and the most pixels that a preview's longer side is asked to have."""
_MOST_SHRINKING = 8
"""A crop is cut at most so many times larger than it is shown, which bounds its memory."""
_AS_STORED = Upright()
_DECODING = threading.Lock()


class Previews:
    """Makes and keeps the pictures of pages that the review shows, and cuts parts out of them."""

    def __init__(self, library: Library, folder: Path) -> None:
        self._library = library
        self._folder = folder

    def jpeg(self, stored: StoredPage, staff_space: float | None, page: Page | None = None) -> bytes:
        """A page's preview as a JPEG, made if it is not on disk yet. Passing `page` spares reading its file again."""
        wanted = max(stored.width, stored.height) * PREVIEW_STAFF_SPACE / staff_space if staff_space else 0
        side = round(np.clip(wanted, *_SIDES))
        file = self._folder / f"{stored.file}-{stored.number}-{side}-clear.jpg"
        with suppress(FileNotFoundError):
            return file.read_bytes()
        jpeg = (page or self._library.read(stored)).preview(side)
        # A full disk should not stop anyone from looking.
        with suppress(OSError):
            write_atomically(file, jpeg)
        return jpeg

    def pixels(self, stored: StoredPage, staff_space: float | None) -> Grey:
        """A page's preview as grey pixels `(height, width)`. The last few are kept decoded."""
        # A sheet asks for many crops of one page at once, and only the first should decode it.
        with _DECODING:
            return _decoded(self, stored, staff_space)

    def crop(
        self, stored: StoredPage, staff_space: float | None, box: Box, width: int, upright: Upright = _AS_STORED
    ) -> bytes:
        """A part of the upright page as a JPEG of that width."""
        # Cutting a large sign straight to a small size would skip thin lines, so it is cut larger and then shrunk.
        in_preview = box.width * self.pixels(stored, staff_space).shape[1] / stored.width
        factor = min(math.ceil(in_preview / width), _MOST_SHRINKING)
        large = self.part(stored, staff_space, box, width * factor, upright)
        size = width, max(1, round(len(large) / factor))
        return cv2.imencode(".jpg", cv2.resize(large, size, interpolation=cv2.INTER_AREA))[1].tobytes()

    def part(self, stored: StoredPage, staff_space: float | None, box: Box, width: int, upright: Upright) -> Grey:
        """A part of the upright page, that many pixels wide. What lies beyond the page is white."""
        pixels = self.pixels(stored, staff_space)
        return upright.part(pixels, pixels.shape[1] / stored.width, box, width)


@lru_cache(maxsize=6)
def _decoded(previews: Previews, stored: StoredPage, staff_space: float | None) -> Grey:
    jpeg = np.frombuffer(previews.jpeg(stored, staff_space), np.uint8)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
