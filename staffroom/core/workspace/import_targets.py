"""Which page each imported image's labels belong to: one that is in the workspace, or a new one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from staffroom.core.accidentals.formats.document import Draft
from staffroom.core.accidentals.formats.image_names import Images, NameIndex, name_parts
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.reader import read_page
from staffroom.core.text import counted
from staffroom.core.workspace.library import Arrival, Library, StoredPage
from staffroom.core.workspace.manifest import read_manifest


@dataclass(frozen=True)
class Target:
    arrival: Arrival
    number: int
    size: tuple[int, int]
    complete: Sequence[str]
    """The kinds that the labels are known to list in full."""


class Targets:
    def __init__(self, library: Library, images: Images) -> None:
        self._library, self._images = library, images
        self._files: dict[str, list[StoredPage]] = defaultdict(list)
        for page in (pages := library.pages(removed=None)):
            self._files[page.file].append(page)
        self._by_name = NameIndex((own[0].name, own[0]) for own in self._files.values())
        self._by_export = NameIndex((page.export_stem, page) for page in pages)
        self._examine = cache(library.examine)
        self._manifest = cache(lambda folder: NameIndex(read_manifest(folder).items()))
        self._claims: dict[object, tuple[str, ...]] = {}

    def of(self, draft: Draft) -> Target:
        entries = self._manifest(draft.file.parent).get(draft.image) or self._manifest(draft.file.parent.parent).get(
            draft.image
        )
        entry = entries[0] if len(entries) == 1 else None
        if entry and 0 < entry.page <= len(self._files[entry.file]):
            arrival, number = self._here(self._files[entry.file][entry.page - 1])
        else:
            arrival, number = self._by_image(draft)
        sizes = [(page["width"], page["height"]) for page in arrival.pages[number - 1 : number]]
        sizes += [(page.width, page.height) for page in self._files[arrival.hash][number - 1 : number]]
        return Target(arrival, number, sizes[0], entry.complete if entry else draft.complete)

    def _by_image(self, draft: Draft) -> tuple[Arrival, int]:
        file = self._images.find(draft)
        exported = [] if draft.page else self._by_export.get(draft.image)
        if file:
            # CVC-MUSCIMA calls fifty different pages p001.png.
            arrival = self._examine(
                file, draft.file.stem + file.suffix if draft.complete and draft.file.stem not in file.stem else None
            )
            # An exported picture of a PDF page or a turned photo is that page, and no new one.
            for page in exported if arrival.pages else ():
                if np.array_equal(self._library.read(page).pixels, read_page(file).pixels):
                    return self._here(page)
        else:
            named = self._by_name.get(draft.image) or exported
            named = [page for page in named if not page.removed] or named
            if len(named) != 1:
                cause = "is the name of several pages here" if named else "was not found"
                raise UnusableFileError(
                    draft.file, f"its image '{draft.image.rpartition('/')[2]}' {cause}; add the images too"
                )
            arrival, _ = self._here(named[0])
            if not self._by_name.get(draft.image):
                return self._here(named[0])
        parts = name_parts(draft.image)
        if (other := self._claims.setdefault((draft.file, file or arrival.hash), parts)) != parts:
            raise UnusableFileError(
                draft.file, f"'{'/'.join(other)}' and '{'/'.join(parts)}' are two images, but only one was found"
            )
        total = len(arrival.pages or self._files[arrival.hash])
        if not (1 <= (draft.page or 1) <= total and (draft.page or total == 1)):
            raise UnusableFileError(
                draft.file, f"{arrival.name} has {counted(total, 'page')}, and the labels name none of them"
            )
        return arrival, draft.page or 1

    def _here(self, page: StoredPage) -> tuple[Arrival, int]:
        return Arrival(self._library.path_of(page.file), page.name, page.file, []), page.number
