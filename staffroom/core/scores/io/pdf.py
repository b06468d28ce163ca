"""PDF pages as pixels, one at a time.

The tuned numbers here are judgements, not measurements.
"""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.io.images import DAMAGED, MAX_PIXELS, TOO_LARGE, Raster

_POINTS_PER_INCH = 72
_VECTOR_DPI = 300
"""The resolution at which a page without a scan is drawn, unless it would exceed `_LONGEST_VECTOR_SIDE` pixels."""
_LONGEST_VECTOR_SIDE = 7000
_RENDER_FLAGS = raw.FPDF_ANNOT | raw.FPDF_RENDER_LIMITEDIMAGECACHE
_LEAST_SEGMENTS = 50
"""So many drawn lines and curves over a picture are music, and not a frame or a stamp."""
_INSET = 0.05
"""Pixels by which the drawing stays inside its bitmap."""
_SCAN_COVER = 0.1
"""Pictures that cover less of the page than this are logos or stamps."""
_PAGES_PER_OPENING = 8
_FINE_ENOUGH = 0.95
"""A scan with this share of the resolution of drawn pages keeps its own, whatever else is on the page."""
_ONE_LAYER = (0.5, 1.9)
"""How much of the page the pictures cover, taken together, if they are one scan."""
_SHORTEST_SCAN = 700
"""Pixels along the page's longer side."""

# PDFium must not run in two threads at once, even on different files.
_PDFIUM = threading.Lock()


class PdfFile:
    """An open PDF. A page's size in pixels depends on the file alone."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        if _is_cut_off(Path(path)):
            raise UnusableFileError(path, DAMAGED)
        with self._pdfium():
            self._document = pdfium.PdfDocument(Path(path))
            self._length = len(self._document)

    def __enter__(self) -> PdfFile:
        return self

    def __exit__(self, *_: object) -> None:
        with self._pdfium():
            self._document.close()

    def __len__(self) -> int:
        return self._length

    def read(self, index: int) -> Raster:
        """Draw the page with this index, from 0."""
        with self._page(index) as page:
            width, height, dpi = self._size(page, index)
            return Raster(_render(page, width, height), dpi)

    def measure(self, index: int) -> tuple[int, int, float]:
        """Width, height and dpi, without drawing the page."""
        with self._page(index) as page:
            return self._size(page, index)

    @contextmanager
    def _page(self, index: int) -> Iterator[pdfium.PdfPage]:
        with self._pdfium():
            with closing(self._document[index]) as page:
                yield page
            if (index + 1) % _PAGES_PER_OPENING == 0:
                # PDFium keeps every picture that it has parsed until the document closes.
                self._document.close()
                self._document = pdfium.PdfDocument(Path(self._path))

    def _size(self, page: pdfium.PdfPage, index: int) -> tuple[int, int, float]:
        pictures = [_measure(picture) for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        self._check_size(index, max((pixels for pixels, _ in pictures), default=0))
        scale = _pixels_per_point(page, pictures)
        width, height = (max(1, round(side * scale)) for side in page.get_size())
        self._check_size(index, width * height)
        return width, height, round(scale * _POINTS_PER_INCH, 1)

    def _check_size(self, index: int, pixels: int) -> None:
        if pixels > MAX_PIXELS:
            raise UnusableFileError(self._path, f"page {index + 1} is {TOO_LARGE}")

    @contextmanager
    def _pdfium(self) -> Iterator[None]:
        try:
            with _PDFIUM:
                yield
        except pdfium.PdfiumError as error:
            locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            cause = "the PDF is encrypted; save a copy without its password" if locked else DAMAGED
            raise UnusableFileError(self._path, cause) from error


def _render(page: pdfium.PdfPage, width: int, height: int) -> Grey:
    # PDFium rounds a picture's edges outward, so the least excess would resample a scan by one pixel.
    across, down = (
        (pixels - 2 * _INSET) / points for pixels, points in zip((width, height), page.get_size(), strict=True)
    )
    matrix, clip = raw.FS_MATRIX(across, 0, 0, down, _INSET, _INSET), raw.FS_RECTF(0, 0, width, height)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, _RENDER_FLAGS)
        return np.array(bitmap.to_numpy()).reshape(height, width)


def _is_cut_off(path: Path) -> bool:
    """Whether the file lacks its end. PDFium opens some such files, and shows their missing pages as blank."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 2**16))
        _, marker, after = file.read().rpartition(b"%%EOF")
    return not marker or b" obj" in after


def _measure(picture: pdfium.PdfImage) -> tuple[int, float]:
    """A picture's number of pixels, and its area on the page in square points."""
    area = 1.0
    placed = picture
    while placed is not None:
        a, b, c, d, _, _ = placed.get_matrix().get()
        area *= abs(a * d - b * c)
        placed = placed.container
    return math.prod(picture.get_px_size()), area


def _pixels_per_point(page: pdfium.PdfPage, pictures: list[tuple[int, float]]) -> float:
    """The resolution of the page's scan, which may be stored in strips or layers; without a scan, 300 dpi."""
    size: tuple[float, float] = page.get_size()
    vector = min(_VECTOR_DPI / _POINTS_PER_INCH, _LONGEST_VECTOR_SIDE / max(size))
    covers: dict[float, float] = {}
    for pixels, area in pictures:
        if area > 0:
            scale = math.sqrt(pixels / area)
            scale = next((known for known in covers if math.isclose(known, scale, rel_tol=0.02)), scale)
            covers[scale] = covers.get(scale, 0) + area / math.prod(size)
    scans = [scale for scale, cover in covers.items() if cover >= _SCAN_COVER]
    scan = max(scans, default=0)
    if scan >= _FINE_ENOUGH * vector:
        return scan
    fills_the_page = _ONE_LAYER[0] <= sum(covers.values()) < _ONE_LAYER[1] and scan * max(size) >= _SHORTEST_SCAN
    return scan if fills_the_page and not _has_finer_layer(page) else vector


def _has_finer_layer(page: pdfium.PdfPage) -> bool:
    """Whether drawn lines lie over the picture, or a mask, as in a layered scan, carries its detail."""
    if sum(raw.FPDFPath_CountSegments(path) for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH])) >= _LEAST_SEGMENTS:
        return True
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        # PDFium shows a mask only through its effect.
        bitmap = picture.get_bitmap(render=True, scale_to_original=False)
        if bitmap.n_channels == 4 and (bitmap.to_numpy()[..., 3] < 128).mean() > 0.1:
            return True
    return False
