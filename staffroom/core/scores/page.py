"""One page of a score."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.caching import kept_with_owner
from staffroom.core.scores.analysis.page_analysis import PageAnalysis, analyse_page
from staffroom.core.scores.ink import Grey, dark_on_light, rescale, with_full_contrast
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.upright import Upright
from staffroom.core.scores.view import View

STAFF_SPACE_RANGE = (3.0, 500.0)
"""The least and the most pixels that a user may give as a staff space."""


def check_staff_space(staff_space: float | None) -> None:
    """Refuse a given staff space that no page could have."""
    least, most = STAFF_SPACE_RANGE
    if staff_space is not None and not least <= staff_space <= most:
        raise StaffroomError(f"The staff space must be between {least:g} and {most:g} pixels.")


def _jpeg(grey: Grey) -> bytes:
    return cv2.imencode(".jpg", with_full_contrast(dark_on_light(grey)), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@dataclass(frozen=True, eq=False)
class Page:
    """One page of a score as grey pixels, with where it came from. `read_page` makes one from any file."""

    pixels: Grey = field(repr=False)
    """`(height, width)`, in grey, as a viewer shows the page. All boxes refer to these pixels."""
    file: str = ""
    number: int = 1
    dpi: float | None = None
    """The resolution at which a PDF page was read."""
    given_staff_space: float | None = None
    """Pixels from one staff line to the next, if a person has given that. Otherwise it is measured."""
    has_music: bool = False
    """A person's word that the page holds music. It is then read even if it seems to hold none."""
    pixel_aspect: float = 1.0
    """A pixel's height over its width, as the file states it. It is about 2 in a fax."""

    def __post_init__(self) -> None:
        if not (isinstance(self.pixels, np.ndarray) and self.pixels.dtype == np.uint8 and self.pixels.ndim == 2):
            raise StaffroomError("A page's pixels must be a two-dimensional uint8 array. read_page takes any file.")
        check_staff_space(self.given_staff_space)

    @property
    def width(self) -> int:
        """The number of stored pixels across."""
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        """The number of stored pixels down."""
        return int(self.pixels.shape[0])

    def analyse(self) -> PageAnalysis:
        """Find the staves, the turn and the notes. The first call runs small networks, and its answer is kept."""
        return self._analysis

    @property
    def survey(self) -> PageAnalysis:
        """The same as `analyse()`, under the name that users' programs know."""
        return self.analyse()

    @cached_property
    def _analysis(self) -> PageAnalysis:
        return analyse_page(self.pixels, self.pixel_aspect, self.given_staff_space, self.has_music)

    def view(self, pixels_per_space: int) -> View:
        """The page's ink, upright and at that size. Its staff space must be known."""
        space = self.given_staff_space or self.analyse().staff_space
        assert space
        return self.analyse().view(space, pixels_per_space)

    def upright(self) -> Upright:
        """The way from the stored pixels to the page as people are shown it."""
        return Upright.of(self.analyse())

    def shown_box(self) -> Box:
        """The box that holds the whole page once it is turned upright."""
        return self.upright().box(Box(0, 0, self.width, self.height))

    @kept_with_owner
    def preview(self, longest_side: int) -> bytes:
        """A JPEG of the page as it is stored. A negative is shown as a positive, on which coloured marks stand out."""
        return _jpeg(rescale(self.pixels, min(1.0, longest_side / max(self.pixels.shape))))

    def upright_preview(self, longest_side: int) -> bytes:
        """A JPEG of the page turned upright. It covers the `shown_box`."""
        if self.upright() == Upright():
            return self.preview(longest_side)
        return self._shown(self.shown_box(), min(1.0, longest_side / max(self.shown_box()[2:])))

    def _repr_jpeg_(self) -> bytes:
        return self.upright_preview(1000)

    def excerpt(self, box: Box, side: int = 300) -> bytes:
        """A square, upright JPEG around a box."""
        shown = self.upright().box(box)
        (x, y), half = shown.centre, max(shown[2:]) / 2
        return self._shown(Box(x - half, y - half, 2 * half, 2 * half), side / (2 * half))

    def _shown(self, shown: Box, zoom: float) -> bytes:
        """A part of the upright page as a JPEG."""
        left, top, width, height = map(int, self.upright().stored_box(shown).within(self.width, self.height))
        part = dark_on_light(rescale(self.pixels[top : top + height, left : left + width], zoom))
        x, y = shown[:2] - self.upright().matrix @ (left, top)
        return _jpeg(self.upright().part(part, zoom, shown._replace(x=x, y=y), round(shown.width * zoom)))

    def to_json(self) -> dict[str, Any]:
        """The keys that every result about a page starts with."""
        analysis = self.analyse()
        return {
            "file": self.file,
            "page": self.number,
            "width": self.width,
            "height": self.height,
            **({"dpi": self.dpi} if self.dpi else {}),
            "staff_space": analysis.staff_space and round(analysis.staff_space, 2),
            "rotation": round(analysis.rotation, 2),
            "skew": round(analysis.skew, 2),
            "staves": len(analysis.staves),
        }
