"""Handing on a workspace's labels, with images that match their boxes."""

import shutil
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from pathlib import Path

import cv2

from staffroom.core.annotation.formats import coco, label_studio, mung, table, yolo
from staffroom.core.annotation.formats.document import Document
from staffroom.core.annotation.formats.known import COCO, CSV, EXPORT_FORMATS, LABEL_STUDIO, MUNG, YOLO, LabelFormat
from staffroom.core.annotation.labels import PROPOSED, VERIFIED, Label, standing_labels
from staffroom.core.annotation.matching import renumber
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath, OnProgress, is_hidden
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, Vocabulary
from staffroom.core.scores.io.images import plain_image_suffix
from staffroom.core.text import counted
from staffroom.core.workspace.exchange import manifest
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.review.label_store import Labels

_WRITERS: dict[LabelFormat, Callable[[Sequence[Document], Vocabulary], Iterator[tuple[str, bytes]]]] = {
    COCO: coco.write,
    YOLO: yolo.write,
    MUNG: mung.write,
    LABEL_STUDIO: label_studio.write,
    CSV: table.write,
}


class Coverage(StrEnum):
    """How fully a page is labelled. No format can say that, so an export has a data set for each of these."""

    COMPLETE = "complete"
    ACCIDENTALS_ONLY = "accidentals-only"
    PARTIAL = "partial"

    @classmethod
    def of(cls, complete: Collection[str], vocabulary: Vocabulary) -> Coverage:
        """That of a page which is complete for these kinds."""
        if ACCIDENTAL_KIND not in complete:
            return cls.PARTIAL
        return cls.COMPLETE if set(vocabulary.kinds) <= set(complete) else cls.ACCIDENTALS_ONLY

    @property
    def folder(self) -> str:
        """Where its data set lies in an export: at the top, or in a folder of its name."""
        return "" if self is Coverage.COMPLETE else f"{self}/"


@dataclass(frozen=True)
class ExportedSet:
    """One of the data sets in an export: its folder there, and how much it holds."""

    scope: Coverage
    folder: str
    pages: int
    boxes: int
    """How many verified boxes it has."""
    proposals: int
    """Unchecked boxes: those that were asked for, and the note heads that links need."""

    def summary(self, label_format: LabelFormat, *, proposals: bool) -> str:
        """What the set holds and where it lies. `proposals` says whether unchecked boxes were asked for."""
        place = {
            Coverage.COMPLETE: "complete, at the top of the zip",
            Coverage.ACCIDENTALS_ONLY: f"complete for accidentals alone, in the folder {self.scope}",
            Coverage.PARTIAL: f"partly reviewed, in the folder {self.scope}",
        }[self.scope]
        text = f"{counted(self.pages, 'page')} with {counted(self.boxes, 'verified box')}: {place}."
        if not self.proposals:
            return text
        unchecked = counted(self.proposals, "unchecked box" if proposals else "unchecked note head")
        if label_format.holds_links_and_states:
            return f"{text} Also {unchecked}, marked as proposed."
        return f"{text} Also {unchecked}, which trainers cannot tell from the rest."


@dataclass(frozen=True)
class _OutgoingPage:
    stored: StoredPage
    document: Document
    complete: list[str]
    as_stored: bool
    """Whether the workspace's file can be copied as it is. Otherwise the page is written as a PNG."""


def export_labels(
    library: Library,
    labels: Labels,
    target: FilePath,
    format_name: str,
    *,
    proposals: bool = False,
    on_progress: OnProgress | None = None,
) -> list[ExportedSet]:
    """Write the verified boxes and their images to a new or empty folder, or to a new file that ends in .zip.

    The export appears whole or not at all. `proposals` adds the model's boxes that nobody has checked.
    """
    if format_name not in EXPORT_FORMATS:
        raise StaffroomError(f"There is no format '{format_name}'. Choose from: {', '.join(EXPORT_FORMATS)}.")
    label_format, target = EXPORT_FORMATS[format_name], Path(target).absolute()
    if target.exists() and (not target.is_dir() or any(not is_hidden(entry.name) for entry in target.iterdir())):
        raise UnusableFileError(target, "already exists and is not empty; an export never overwrites")
    sets = _collect(library, labels, proposals, with_links=label_format.holds_links_and_states)
    if not sets:
        raise StaffroomError("No box has been verified yet, so there is nothing to export.")
    _write(target, _files(library, sets, label_format, labels.vocabulary, on_progress))
    return [_described(scope, sets[scope]) for scope in Coverage if scope in sets]


def _described(scope: Coverage, pages: Sequence[_OutgoingPage]) -> ExportedSet:
    labels = [label for page in pages for label in page.document.labels]
    verified = sum(label.state in VERIFIED for label in labels)
    return ExportedSet(scope, scope.folder, len(pages), verified, len(labels) - verified)


def _collect(
    library: Library, labels: Labels, proposals: bool, with_links: bool
) -> dict[Coverage, list[_OutgoingPage]]:
    sets, names = defaultdict(list), set[str]()
    for stored in library.pages():
        review = labels.review(stored)
        chosen = _choose(review.labels, {*VERIFIED, PROPOSED} if proposals else VERIFIED, with_links)
        scope = Coverage.of(review.complete, labels.vocabulary)
        if not chosen and scope is Coverage.PARTIAL:
            continue
        suffix = plain_image_suffix(library.path_of(stored.file))
        stem = stored.export_stem
        while stem.casefold() in names:
            stem += f"-{stored.id}"
        names.add(stem.casefold())
        document = Document(stem + (suffix or ".png"), stored.width, stored.height, chosen, scope.folder)
        sets[scope].append(_OutgoingPage(stored, document, sorted(review.complete), bool(suffix)))
    return sets


def _choose(labels: Sequence[Label], states: set[str] | frozenset[str], with_links: bool) -> list[Label]:
    """The labels in these states, numbered from 0. An unchecked note head comes along where a link needs it."""
    standing = standing_labels(labels)
    needed = {label.symbol.note_head for label in standing if label.state in states and with_links}
    chosen = [label for label in standing if label.state in states or label.symbol.id in needed]
    symbols = renumber([label.symbol for label in chosen], {}, count())
    return [replace(label, symbol=symbol) for label, symbol in zip(chosen, symbols, strict=True)]


def _files(
    library: Library,
    sets: dict[Coverage, list[_OutgoingPage]],
    label_format: LabelFormat,
    vocabulary: Vocabulary,
    on_progress: OnProgress | None,
) -> Iterator[tuple[str, bytes]]:
    done, total = count(1), sum(map(len, sets.values()))
    for scope, pages in sets.items():
        folder = scope.folder
        entries = {page.document.image: _entry(page, label_format) for page in pages}
        yield folder + manifest.NAME, manifest.manifest_bytes(entries)
        for name, content in _WRITERS[label_format]([page.document for page in pages], vocabulary):
            yield folder + name, content
        for page in pages:
            if page.as_stored:
                image = library.path_of(page.stored.file).read_bytes()
            else:
                image = cv2.imencode(".png", library.read(page.stored).pixels)[1].tobytes()
            yield f"{folder}images/{page.document.image}", image
            if on_progress:
                on_progress(next(done), total)


def _entry(page: _OutgoingPage, label_format: LabelFormat) -> manifest.ExportedImage:
    """The manifest lists the unchecked boxes only where the format cannot mark them itself."""
    unmarked = () if label_format.holds_links_and_states else page.document.labels
    unchecked = [label.symbol for label in unmarked if label.state not in VERIFIED]
    proposals = [manifest.UncheckedBox(label=each.label, box=each.box, score=each.score) for each in unchecked]
    return manifest.ExportedImage(
        file=page.stored.file, page=page.stored.number, complete=page.complete, proposals=proposals
    )


def _write(target: Path, files: Iterator[tuple[str, bytes]]) -> None:
    inside = target.is_dir()
    partial = (target if inside else target.parent) / f".{uuid.uuid4().hex}.partial"
    partial.mkdir(parents=True)
    try:
        if target.suffix.lower() == ".zip" and not inside:
            with zipfile.ZipFile(partial / target.name, "w") as archive:
                for name, content in files:
                    archive.writestr(name, content, zipfile.ZIP_STORED if "images/" in name else zipfile.ZIP_DEFLATED)
            (partial / target.name).rename(target)
            return
        for name, content in files:
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).write_bytes(content)
        target.mkdir(exist_ok=True)
        for entry in partial.iterdir():
            entry.rename(target / entry.name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
