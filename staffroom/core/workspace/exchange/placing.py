"""Finding the page that each imported image's labels belong to, and where on it they lie."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import SHARES, Draft, same_shape
from staffroom.core.annotation.formats.known import LabelFormat
from staffroom.core.annotation.images.folders import top_folder
from staffroom.core.annotation.images.image_names import ImageName, NameIndex, folded
from staffroom.core.annotation.labels import PROPOSED, Label
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.io.reader import read_page
from staffroom.core.scores.symbols import Box, Symbol, match_boxes
from staffroom.core.text import counted
from staffroom.core.workspace.exchange.image_search import ImageSearch, stated_folders, subset_of
from staffroom.core.workspace.exchange.manifest import ExportedImage, Manifest, folders_for, read_manifest
from staffroom.core.workspace.library import Arrival, Library, StoredPage

_UNMOVED = 0.8
"""The least intersection over union of a box with itself after another tool has rounded it. A judgement."""


@dataclass(frozen=True)
class PlacedLabels:
    """What one label file says about one page, which is in the workspace already or arrives with it."""

    arrival: Arrival
    number: int
    """The page's number in its file, from 1."""
    draft: Draft
    labels: Sequence[Label]
    """In whole pixels of the page."""
    nodes: Mapping[int, int]
    """The id of the label that each MuNG node became, by the node's place in its file."""
    complete: Sequence[str]
    """The kinds that the labels are known to list in full."""
    exported: ExportedImage | None = None
    """What the manifest says, if the labels are from an export."""


class Placer:
    """Finds the page for each of an import's drafts: by a manifest, by its image, or else by its name."""

    def __init__(self, library: Library, images: ImageSearch, drafts: Sequence[Draft]) -> None:
        self._library, self._images = library, images
        self._files: dict[str, list[StoredPage]] = defaultdict(list)
        for page in (pages := library.all_pages()):
            self._files[page.file].append(page)
        self._by_name = NameIndex((ImageName.from_path(own[0].name), own[0]) for own in self._files.values())
        self._by_export = NameIndex((ImageName.from_stem(page.export_stem), page) for page in pages)
        self._examine = cache(library.examine)
        self._manifest = cache(_manifest_in)
        self._claims: dict[tuple[LabelFormat, Path | str], Draft] = {}
        self._with_own_images = {_data_set(draft) for draft in drafts if images.is_in_folder_of_images(draft)}

    def place(self, draft: Draft) -> PlacedLabels:
        """Find a draft's page, and bring its boxes into that page's pixels. Raises if there is no such page."""
        assert draft.image
        manifest, entry = self._entry(draft.file, draft.image) or (None, None)
        if entry and 0 < entry.page <= len(self._files[entry.file]):
            arrival, number = self._here(self._files[entry.file][entry.page - 1])
        elif file := self._images.find(draft):
            arrival, number = self._by_image(draft, draft.image, file)
        elif entry or _data_set(draft) in self._with_own_images:
            # A page of that name here would be another one.
            raise _missing(draft, "was not found")
        else:
            arrival, number = self._by_its_name(draft, draft.image)
        sizes = [(page["width"], page["height"]) for page in arrival.pages[number - 1 : number]]
        sizes += [(page.width, page.height) for page in self._files[arrival.hash][number - 1 : number]]
        labels, nodes = fitted(draft, sizes[0], arrival.name)
        if manifest is None or entry is None:
            return PlacedLabels(arrival, number, draft, labels, nodes, draft.complete)
        complete = manifest.kinds_here(entry, draft.classes)
        labels = _still_unchecked(labels, entry, draft.classes)
        return PlacedLabels(arrival, number, draft, labels, nodes, complete, entry)

    def _entry(self, file: Path, name: ImageName) -> tuple[Manifest, ExportedImage] | None:
        """The manifest that lists an image, and what it says of it."""
        entries = next((found for folder in folders_for(file) if (found := self._manifest(folder).get(name))), [])
        return entries[0] if len(entries) == 1 else None

    def _by_image(self, draft: Draft, name: ImageName, file: Path) -> tuple[Arrival, int]:
        self._claim(draft, file)
        arrival = self._examine(file, _title(draft, name, file))
        # An exported picture of a PDF page or a turned photo is that page, and no new one.
        for page in self._by_export.get(name) if arrival.pages and not draft.page else ():
            if np.array_equal(self._library.read(page).pixels, read_page(file).pixels):
                return self._here(page)
        return arrival, self._number(draft, arrival)

    def _by_its_name(self, draft: Draft, name: ImageName) -> tuple[Arrival, int]:
        files = self._by_name.get(name)
        named = files or ([] if draft.page else self._by_export.get(name))
        named = [page for page in named if page.in_review] or named
        if len(named) != 1:
            raise _missing(draft, "is the name of several pages here" if named else "was not found")
        self._claim(draft, named[0].file if files else f"page {named[0].id}")
        arrival, number = self._here(named[0])
        return arrival, self._number(draft, arrival) if files else number

    def _claim(self, draft: Draft, image: Path | str) -> None:
        """Note that a draft uses an image, and refuse a second draft that means another image by its name.

        Drafts in different formats may share one, since they may be two exports of the same labels.
        """
        first = self._claims.setdefault((draft.format, image), draft)
        if _same_image(first, draft) or (self._images.at_own_place(first) and self._images.at_own_place(draft)):
            return
        other = f"'{first.image}'" if first.file == draft.file else f"'{first.image}' of {first.file}"
        advice = "" if first.file == draft.file else ", or if they are the same, import one file after the other"
        raise UnusableFileError(
            draft.file, f"{other} and '{draft.image}' are two images, but only one was found; add the other{advice}"
        )

    def _number(self, draft: Draft, arrival: Arrival) -> int:
        total = len(arrival.pages or self._files[arrival.hash])
        if not (1 <= (draft.page or 1) <= total and (draft.page or total == 1)):
            cause = f"{arrival.name} has {counted(total, 'page')}, and the labels name none of them"
            raise UnusableFileError(draft.file, cause)
        return draft.page or 1

    def _here(self, page: StoredPage) -> tuple[Arrival, int]:
        return Arrival(self._library.path_of(page.file), page.name, page.file, []), page.number


def _manifest_in(folder: Path) -> NameIndex[tuple[Manifest, ExportedImage]]:
    manifest = read_manifest(folder)
    return NameIndex((ImageName.from_path(name), (manifest, entry)) for name, entry in manifest.images.items())


def _data_set(draft: Draft) -> tuple[LabelFormat, Path]:
    return draft.format, top_folder(draft.file)


def _missing(draft: Draft, cause: str) -> UnusableFileError:
    return UnusableFileError(draft.file, f"its image '{draft.image}' {cause}; add the images too")


def _same_image(first: Draft, second: Draft) -> bool:
    """Whether two drafts call their image by the same name, from the same folder."""
    assert first.image
    assert second.image
    if first.file == second.file and first.image.folders != second.image.folders:
        return False
    places = [(draft.file.parent, stated_folders(draft), subset_of(draft)) for draft in (first, second)]
    suffixes = {first.image.suffix.lower(), second.image.suffix.lower()} - {""}
    return places[0] == places[1] and folded(first.image.stem) == folded(second.image.stem) and len(suffixes) <= 1


def _title(draft: Draft, name: ImageName, file: Path) -> str | None:
    """The page's name, if the file's own is too common, or was garbled in an archive."""
    if draft.title:
        return None if draft.title in file.stem else draft.title + file.suffix
    is_garbled = not (name.code_page or file.stem.isascii() or folded(file.stem).endswith(folded(name.stem)))
    return name.stem + file.suffix if is_garbled and not name.stem.isascii() else None


def fitted(draft: Draft, size: tuple[int, int], name: str) -> tuple[list[Label], dict[int, int]]:
    """A draft's labels in whole pixels of a page, and its `nodes` for those. `name` is the page's.

    Boxes drawn on a smaller or larger copy are scaled. Of two equal boxes the first stands for both, in links too.
    """
    (width, height), (across, down) = size, draft.size
    # The size that the boxes refer to. A side that the file does not state follows from the page's shape.
    given = (across or down * width / height, down or across * height / width) if across or down else size
    if given != SHARES and not same_shape(given, size):
        cause = f"its boxes are for {given[0]:g} × {given[1]:g} pixels, but {name} shows as {width} × {height}"
        raise UnusableFileError(draft.file, cause)
    placed: dict[tuple[str, Box], Label] = {}
    ids: dict[int | None, int] = {}
    for label in draft.labels():
        sides = zip(label.symbol.box, size * 2, given * 2, strict=True)
        box = Box(*(side * whole / theirs for side, whole, theirs in sides)).within(width, height)
        if min(box[2:]) <= 0:
            draft.skipped["empty or outside the page"] += 1
            continue
        first = placed.setdefault((label.symbol.label, box), label)
        ids[label.symbol.id] = first.symbol.id
        if first is not label:
            draft.skipped["listed twice"] += 1
    labels = [
        replace(label, symbol=replace(label.symbol, box=box, note_head=ids.get(label.symbol.note_head)))
        for (_, box), label in placed.items()
    ]
    return labels, {place: ids[number] for place, number in draft.nodes.items() if number in ids}


def _still_unchecked(labels: list[Label], entry: ExportedImage, classes: ClassNames) -> list[Label]:
    """Turn the boxes that were exported as a model's back into proposals, unless someone has changed them."""
    known = [(label, each) for each in entry.proposals if (label := classes.label(each.label))]
    proposals = [Symbol(0, label, Box(*each.box), each.score) for label, each in known]
    marked = list(labels)
    for ours, theirs in match_boxes([label.symbol for label in labels], proposals, _UNMOVED).items():
        if (symbol := labels[ours].symbol).label == proposals[theirs].label:
            marked[ours] = Label(replace(symbol, score=proposals[theirs].score), PROPOSED)
    return marked
