"""Image files as a viewer shows them, in grey."""

import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.scores.ink import Grey

MAX_PIXELS = 200_000_000
IMAGE_SUFFIXES = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".jfif",
        ".tif",
        ".tiff",
        ".webp",
        ".bmp",
        ".jp2",
        ".j2k",
        ".jpf",
        ".jpx",
        ".heic",
        ".heif",
    }
)
TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels a page"
DAMAGED = "the file is cut off or damaged"

IMAGE_FORMAT_TITLES = "PNG, JPEG, TIFF, WebP, BMP, JPEG 2000 or HEIC"
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "JPEG2000", "HEIF")
_LEAST_ASPECT, _MOST_ASPECT = 1.02, 4.5
"""A stated pixel shape is believed only between these ratios of its sides. Both are judgements."""
_SIDEWAYS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""
_NEW_SUBFILE_TYPE = 254
_THUMBNAIL_OR_MASK = 0b101

_CHANGING_LIMIT = threading.Lock()
_earlier_limits: list[int | None] = []
"""One for each read that is under way. The first is the program's own."""

# This only adds a format to those that Pillow knows.
pi_heif.register_heif_opener()


class Raster(NamedTuple):
    """One page of a file, decoded."""

    pixels: Grey
    dpi: float | None = None
    """The resolution at which a PDF page was drawn."""
    pixel_aspect: float = 1.0
    """A pixel's height over its width."""


@contextmanager
def _allowing_large_pages() -> Iterator[None]:
    """Lift Pillow's limit to `MAX_PIXELS` while any thread reads a page. Pillow has no limit for one call alone."""
    with _CHANGING_LIMIT:
        _earlier_limits.append(limit := Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = None if limit is None else max(limit, MAX_PIXELS)
    try:
        yield
    finally:
        with _CHANGING_LIMIT:
            Image.MAX_IMAGE_PIXELS = _earlier_limits.pop()


def file_start(path: FilePath) -> bytes:
    """The first bytes of a file, which tell its format whatever its name."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(1024)
    except OSError as error:
        raise UnusableFileError(path, (error.strerror or "cannot be opened").lower()) from error
    if not start:
        raise UnusableFileError(path, "the file is empty")
    return start


def is_pdf(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a PDF."""
    return b"%PDF-" in start


def read_image(path: FilePath) -> Grey:
    """The first picture in an image file, in grey."""
    with ImageFile(path) as file:
        return file.read(0).pixels


def plain_image_suffix(path: FilePath) -> str | None:
    """The usual suffix of a PNG or JPEG that every program shows as Staffroom does, or else None.

    Such a file is unturned, opaque and in eight bits, and so an export can copy it as it is.
    """
    try:
        with _allowing_large_pages(), Image.open(path, formats=("PNG", "JPEG")) as image:
            plain = image.mode in ("1", "L", "RGB") and not image.has_transparency_data
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            return {"PNG": ".png", "JPEG": ".jpg"}.get(image.format or "") if plain and upright else None
    except UnidentifiedImageError:
        return None


class ImageFile:
    """An open image file. Only a TIFF has several pages: other formats' extra frames are previews or depth maps."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._start = file_start(path)
        if is_pdf(self._start):
            raise UnusableFileError(path, "a PDF, where an image is needed")
        with ExitStack() as stack, self._named_errors():
            # Given a path, Pillow maps an uncompressed TIFF into memory and garbles it if it is also turned.
            self._image = Image.open(stack.enter_context(Path(path).open("rb")), formats=_FORMATS)
            self._frames = self._page_frames()
            self._resources = stack.pop_all()

    def __enter__(self) -> ImageFile:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __len__(self) -> int:
        return len(self._frames)

    def read(self, index: int) -> Raster:
        """Decode the page with this index, from 0."""
        with self._named_errors():
            self._image.seek(self._frames[index])
            aspect = _pixel_aspect(self._image)
            return Raster(to_grey(self._upright(index)), pixel_aspect=aspect)

    def colours(self) -> NDArray[np.uint8]:
        """The first picture in colour, as `(height, width, 3)`."""
        with self._named_errors():
            return np.asarray(self._upright(0).convert("RGB"))

    def measure(self, index: int) -> tuple[int, int, None]:
        """A page's width and height, and None for its dpi. Only decoding it shows whether it is whole."""
        height, width = self.read(index).pixels.shape
        return width, height, None

    def _upright(self, index: int) -> Image.Image:
        self._image.seek(self._frames[index])
        if self._image.width * self._image.height > MAX_PIXELS:
            raise UnusableFileError(self._path, f"{self._image.width} × {self._image.height} pixels is {TOO_LARGE}")
        ImageOps.exif_transpose(self._image, in_place=True)
        return self._image

    def _page_frames(self) -> list[int]:
        image = self._image
        if not isinstance(image, TiffImagePlugin.TiffImageFile):
            return [image.tell()]
        frames = []
        size = Path(self._path).stat().st_size
        for frame in range(image.n_frames):
            image.seek(frame)
            tags = image.tag_v2
            strips = zip(
                tags.get(TiffImagePlugin.STRIPOFFSETS, ()), tags.get(TiffImagePlugin.STRIPBYTECOUNTS, ()), strict=False
            )
            if any(offset + length > size for offset, length in strips):
                raise UnusableFileError(self._path, DAMAGED)
            if not tags.get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                frames.append(frame)
        return frames or [0]

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            with _allowing_large_pages(), warnings.catch_warnings(action="ignore"):
                yield
        except Image.DecompressionBombError as error:
            raise UnusableFileError(self._path, f"the image is {TOO_LARGE}") from error
        except UnidentifiedImageError as error:
            known = any(accept and accept(self._start) for _, accept in (Image.OPEN[name] for name in _FORMATS))
            cause = DAMAGED if known else f"not an image or PDF (an image can be {IMAGE_FORMAT_TITLES})"
            raise UnusableFileError(self._path, cause) from error
        except (OSError, ValueError, TypeError, KeyError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
            raise UnusableFileError(self._path, DAMAGED) from error


def _pixel_aspect(image: Image.Image) -> float:
    """From the resolutions across and down, as the picture is shown. A ratio that no device has is a wrong tag."""
    info = image.info
    across, down = next(filter(None, map(info.get, ("dpi", "resolution", "jfif_density", "aspect"))), (1, 1))
    aspect = float(across) / float(down) if across and down else 1.0
    if not _LEAST_ASPECT < max(aspect, 1 / aspect) < _MOST_ASPECT:
        return 1.0
    return 1 / aspect if image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS else aspect


def to_grey(image: Image.Image) -> Grey:
    """Eight-bit grey from any mode, with transparent parts as paper."""
    if image.mode.startswith(("I", "F")):
        return _to_eight_bits(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if not image.has_transparency_data:
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    grey, alpha = image.convert("RGBA").convert("LA").split()
    visible = np.asarray(grey)[np.asarray(alpha) > 127]
    only_light_ink = 0 < visible.size < grey.width * grey.height / 2 and visible.min() > 200
    return np.asarray(Image.composite(grey, Image.new("L", grey.size, 0 if only_light_ink else 255), alpha))


def _to_eight_bits(values: NDArray[np.integer | np.floating]) -> Grey:
    brightest = float(values.max())
    if values.dtype.kind == "f" and brightest <= 1:
        return np.asarray(np.rint(values.clip(0, 1) * 255), np.uint8)
    # Scanners also put 10, 12 or 14 bits into a 16-bit file.
    surplus_bits = max(0, int(brightest).bit_length() - 8)
    return np.asarray(values.clip(0) // 2**surplus_bits, np.uint8)
