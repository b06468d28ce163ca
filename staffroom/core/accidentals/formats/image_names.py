"""Finding the image that a label file names, however another tool has respelt the name."""

import filecmp
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from staffroom.core.accidentals.formats.document import Draft
from staffroom.core.accidentals.formats.mung import cvc_muscima_images
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.reader import SCORE_SUFFIXES

_UPLOAD_PREFIX = re.compile(r"^(?![12]\d{3}[01]\d[0-3]\d)[0-9a-f]{8}(-|__)")
"""Label Studio puts this before the name of each uploaded file. A date is no such prefix."""


def name_parts(name: str) -> tuple[str, ...]:
    """The folders and the stem, in one spelling."""
    parts = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").split("/")
    stem, dot, suffix = parts[-1].rpartition(".")
    return *parts[:-1], stem if dot + suffix in SCORE_SUFFIXES else parts[-1]


def _as_uploaded(stem: str) -> str:
    return re.sub(r"[^-\w.]", "", stem.replace(" ", "_"))


class NameIndex[Item]:
    """By stem. Failing that, as Label Studio respells it, with the prefix taken off one side: two prefixes differ."""

    def __init__(self, named: Iterable[tuple[str, Item]]) -> None:
        self._exact, self._respelt, self._bare = (defaultdict[str, list[Item]](list) for _ in range(3))
        for name, item in named:
            stem = name_parts(name)[-1]
            self._exact[stem].append(item)
            self._respelt[_as_uploaded(stem)].append(item)
            self._bare[_as_uploaded(_UPLOAD_PREFIX.sub("", stem))].append(item)

    def get(self, name: str) -> list[Item]:
        stem = name_parts(name)[-1]
        bare = _as_uploaded(_UPLOAD_PREFIX.sub("", stem))
        return self._exact.get(stem) or self._respelt.get(bare) or self._bare.get(_as_uploaded(stem), [])


class Images:
    """The images that came with the labels. A label file can only choose among these, never open a path of its own."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._parts = {file.absolute(): name_parts(str(file.absolute())) for file in files}
        self._index = NameIndex((file.name, file) for file in self._parts)

    def find(self, draft: Draft) -> Path | None:
        """Of several with the right name: the one whose folders fit best, then the nearest to the label file."""
        candidates = self._index.get(draft.image)
        for layout in map(name_parts, cvc_muscima_images(draft.image)):
            candidates = candidates or [
                file for file in self._index.get(layout[-1]) if self._parts[file][-4:] == layout
            ]
        wanted, origin = name_parts(draft.image)[-2::-1], draft.file.absolute().parts
        fits = {
            file: (
                _shared(wanted, self._parts[file][-2::-1]),
                draft.image.casefold().endswith(file.suffix.casefold()),
                _shared(origin, file.parts),
            )
            for file in candidates
        }
        most = max(fits.values(), default=None)
        best = [file for file, fit in fits.items() if fit == most]
        if different := [file for file in best[1:] if not filecmp.cmp(file, best[0], shallow=False)]:
            raise UnusableFileError(draft.file, f"'{draft.image}' could be {best[0]} or {different[0]}")
        return next(iter(best), None)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of their common start."""
    return [*(ours == theirs for ours, theirs in zip(first, second, strict=False)), False].index(False)


def images_near(path: Path) -> Iterator[Path]:
    """Those under a folder, or beside a file; and those in a neighbouring folder named `images`."""
    folder = path if path.is_dir() else path.absolute().parent
    if not path.is_dir():
        yield from (file for file in folder.iterdir() if file.suffix.lower() in SCORE_SUFFIXES)
    beside = [folder.absolute().parent / "images"] if folder.absolute().name in ("labels", "annotations") else []
    for tree in (folder if path.is_dir() else folder / "images", *beside):
        yield from map(Path, files_under(tree, SCORE_SUFFIXES))
