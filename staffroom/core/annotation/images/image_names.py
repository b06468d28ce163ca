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
    """A name in a form for comparing, whatever its letter case and however its accents and spaces are stored."""
    return unicodedata.normalize("NFC", text).casefold().replace("\xa0", " ")


@dataclass(frozen=True)
class ImageName:
    """An image's path as a label file gives it, in its parts. It need not exist on this computer."""

    folders: tuple[str, ...]
    stem: str
    suffix: str
    """Empty if the name has none, or none of an image or a PDF."""
    code_page: str | None = None
    """The guess by which the name was read, if it was not written in Unicode."""

    @staticmethod
    def from_path(path: str, code_page: str | None = None) -> ImageName:
        """Split a path from any system, leaving out the folders in which Label Studio keeps uploads."""
        # In a Japanese or Chinese code page, the second byte of a character may be that of a backslash.
        separator = r"/|(?<![^\0-\x7f])\\" if code_page else r"[/\\]"
        *folders, name = _UPLOAD_FOLDER.sub("", re.sub(separator, "/", path.strip(" "))).split("/")
        stem, dot, suffix = name.rpartition(".")
        if (dot + suffix).lower() in SCORE_SUFFIXES:
            return ImageName(tuple(folders), stem, dot + suffix, code_page)
        return ImageName(tuple(folders), name, "", code_page)

    @staticmethod
    def from_stem(stem: str) -> ImageName:
        """The name of an image whose suffix is unknown.

        A dot is part of the stem, as in "scan.tif" for scan.tif.jpg.
        """
        return ImageName((), stem, "")

    def __str__(self) -> str:
        return "/".join([*self.folders, self.stem + self.suffix])

    def readings(
        self, code_page: str | None = None, others: Sequence[str] = _SPREADSHEET_CODE_PAGES
    ) -> list[ImageName]:
        """The name, then what its bytes would say in each of the `others`, if its code page was only a guess.

        Only the images at hand can tell which is meant. `code_page` stands in for the name's own guess.
        """
        if str(self).isascii() or not (guess := code_page or self.code_page):
            return [self]
        try:
            content = str(self).encode(guess)
        except UnicodeEncodeError:
            return [self]
        texts = dict.fromkeys(content.decode(other, errors="replace") for other in others)
        return [self, *(ImageName.from_path(text) for text in texts if "\ufffd" not in text)]


class NameIndex[Item]:
    """Looks things up by the names of their images, however another tool has respelt them. Folders play no part."""

    def __init__(self, named: Iterable[tuple[ImageName, Item]]) -> None:
        self._stems, self._whole, self._respelt, self._bare = (defaultdict[str, list[Item]](list) for _ in range(4))
        for name, item in named:
            stem = folded(name.stem)
            self._stems[stem].append(item)
            self._whole[stem + name.suffix.lower()].append(item)
            self._respelt[_as_uploaded(stem)].append(item)
            self._bare[_as_uploaded(_UPLOAD_PREFIX.sub("", stem))].append(item)

    def get(self, name: ImageName) -> list[Item]:
        """The things under this name. Closer spellings are tried first, and the first that fits any counts."""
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
    """The stem as Label Studio stores an upload: with underscores for spaces, and without other odd characters."""
    return re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))
