"""An image's name as a label file gives it, and the ways in which other tools respell it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from staffroom.core.scores.io.reader import SCORE_SUFFIXES

_UPLOAD_PREFIX = re.compile(r"^(?![12]\d{3}[01]\d[0-3]\d)[0-9a-f]{8}(-|__)")
"""Label Studio puts this before the name of each uploaded file. A date is no such prefix."""
_UPLOAD_FOLDER = re.compile(r"^(.*/)?upload/\d+/")
"""Where Label Studio keeps uploads, which says nothing of where they came from."""
_SPREADSHEET_CODE_PAGES = (
    *(f"cp{number}" for number in (*range(1250, 1259), 850, 852, 866, 874, 932, 936, 949, 950)),
    *("mac_roman", "mac_latin2", "mac_cyrillic"),
)


def folded(text: str) -> str:
    """One spelling, whatever the letter case and however accents and spaces are stored."""
    return unicodedata.normalize("NFC", text).casefold().replace("\xa0", " ")


@dataclass(frozen=True)
class ImageName:
    folders: tuple[str, ...]
    stem: str
    suffix: str
    """Empty if the name has none, or none of an image or a PDF."""
    code_page: str | None = None
    """The guess by which the name was read, if it was not written in Unicode."""

    @staticmethod
    def from_path(path: str, code_page: str | None = None) -> ImageName:
        # In a Japanese or Chinese code page, the second byte of a character may be that of a backslash.
        separator = r"/|(?<![^\0-\x7f])\\" if code_page else r"[/\\]"
        *folders, name = _UPLOAD_FOLDER.sub("", re.sub(separator, "/", path.strip(" "))).split("/")
        stem, dot, suffix = name.rpartition(".")
        if (dot + suffix).lower() in SCORE_SUFFIXES:
            return ImageName(tuple(folders), stem, dot + suffix, code_page)
        return ImageName(tuple(folders), name, "", code_page)

    @staticmethod
    def from_stem(stem: str) -> ImageName:
        """For a name that has lost its suffix already, such as "scan.tif" for scan.tif.jpg."""
        return ImageName((), stem, "")

    def __str__(self) -> str:
        return "/".join([*self.folders, self.stem + self.suffix])

    def readings(
        self, code_page: str | None = None, others: Sequence[str] = _SPREADSHEET_CODE_PAGES
    ) -> list[ImageName]:
        """The name, then what its bytes say in other code pages. Only the images at hand can tell which is meant."""
        if str(self).isascii() or not (guess := code_page or self.code_page):
            return [self]
        try:
            content = str(self).encode(guess)
        except UnicodeEncodeError:
            return [self]
        texts = dict.fromkeys(content.decode(other, errors="replace") for other in others)
        return [self, *(ImageName.from_path(text) for text in texts if "\ufffd" not in text)]


class NameIndex[Item]:
    """Things by the names of their images, without folders."""

    def __init__(self, named: Iterable[tuple[ImageName, Item]]) -> None:
        self._stems, self._whole, self._respelt, self._bare = (defaultdict[str, list[Item]](list) for _ in range(4))
        for name, item in named:
            stem = folded(name.stem)
            self._stems[stem].append(item)
            self._whole[stem + name.suffix.lower()].append(item)
            self._respelt[_as_uploaded(stem)].append(item)
            self._bare[_as_uploaded(_UPLOAD_PREFIX.sub("", stem))].append(item)

    def get(self, name: ImageName) -> list[Item]:
        """Those of the first spelling that fits any."""
        for reading in name.readings():
            stem = folded(reading.stem)
            # One side may have a suffix more, as p.png.txt has for p.png.
            if (
                found := self._stems.get(stem)
                or self._stems.get(stem + reading.suffix.lower())
                or self._whole.get(stem)
            ):
                return found
        # As Label Studio respells it, with the prefix taken off one side only: two prefixes are two images.
        stem = folded(name.stem)
        bare = _as_uploaded(_UPLOAD_PREFIX.sub("", stem))
        return self._respelt.get(bare) or self._bare.get(_as_uploaded(stem), [])


def _as_uploaded(stem: str) -> str:
    return re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))
