"""Handing on a workspace's labels, with images that match their boxes."""

import shutil
import uuid
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from sqlalchemy import select

from staffroom.core.annotation.formats import coco, label_studio, mung, table, yolo
from staffroom.core.annotation.formats.document import Document
from staffroom.core.annotation.formats.known import COCO, CSV, EXPORT_FORMATS, LABEL_STUDIO, MUNG, YOLO, LabelFormat
from staffroom.core.annotation.labels import PROPOSED, VERIFIED, Label, standing_labels
from staffroom.core.annotation.splitting import TEST, TRAIN, VALIDATION, parse_shares
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath, OnProgress, is_hidden
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.io.images import plain_image_suffix
from staffroom.core.text import counted
from staffroom.core.workspace.exchange import manifest
from staffroom.core.workspace.exchange.carrying import adopt_nodes, carried_graph
from staffroom.core.workspace.exchange.data_sets import (
    Coverage,
    DataSet,
    OutgoingPage,
    Split,
    for_export,
    kinds_named,
    sort_into_sets,
    split_pages,
)
from staffroom.core.workspace.exchange.documents import groupings, thumbnail
from staffroom.core.workspace.library import Library
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import origins
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

_WRITERS: dict[LabelFormat, Callable[[Sequence[Document], Vocabulary], Iterator[tuple[str, bytes]]]] = {
    COCO: coco.write,
    YOLO: yolo.write,
    MUNG: mung.write,
    LABEL_STUDIO: label_studio.write,
    CSV: table.write,
}
_PURPOSES = {TRAIN: "For training", VALIDATION: "For validation", TEST: "For testing"}


@dataclass(frozen=True)
class ExportedSet:
    """One of the data sets in an export, or one part of its split: its folder there, and how much it holds."""

    scope: Coverage
    folder: str
    pages: int
    boxes: int
    """How many verified boxes it has."""
    proposals: int
    """Unchecked boxes: those that were asked for, and the note heads that links need."""
    complete_for: tuple[str, ...] = ()
    """The classes of which its pages have no sign without a box."""
    subset: str | None = None
    """In a split, "train", "val" or "test"."""
    documents: int | None = None
    """In a split, how many documents its pages are from."""
    warnings: tuple[str, ...] = ()
    """What someone who trains on it should know about the split."""

    def summary(self, label_format: LabelFormat, *, proposals: bool) -> str:
        """What the set holds and where it lies. `proposals` says whether unchecked boxes were asked for."""
        extent = {
            Coverage.COMPLETE: "complete",
            Coverage.ACCIDENTALS_ONLY: "complete for accidentals alone",
            Coverage.PARTIAL: "partly reviewed",
        }.get(self.scope, f"complete for {counted(len(self.complete_for), 'class')} alone")
        place = f"in the folder {self.folder.rstrip('/')}" if self.folder else "at the top of the zip"
        pages = counted(self.pages, "page")
        if self.subset:
            pages = f"{_PURPOSES[self.subset]}, {pages} of {counted(self.documents or 0, 'document')}"
        text = f"{pages} with {counted(self.boxes, 'verified box')}: {extent}, {place}."
        if not self.proposals:
            return text
        unchecked = counted(self.proposals, "unchecked box" if proposals else "unchecked note head")
        if label_format.holds_links_and_states:
            return f"{text} Also {unchecked}, marked as proposed."
        return f"{text} Also {unchecked}, which trainers cannot tell from the rest."


def export_labels(
    database: Database,
    library: Library,
    target: FilePath,
    format_name: str,
    *,
    proposals: bool = False,
    split: str | Sequence[float] | None = None,
    classes: Iterable[str] | None = None,
    on_progress: OnProgress | None = None,
) -> list[ExportedSet]:
    """Write the verified boxes and their images to a new or empty folder, or to a new file that ends in .zip.

    The export appears whole or not at all. `proposals` adds the model's boxes that nobody has checked. `split` has the
    shares for training, validation and testing, and `classes` those to export, if not all that are in use.
    """
    if format_name not in EXPORT_FORMATS:
        raise StaffroomError(f"There is no format '{format_name}'. Choose from: {', '.join(EXPORT_FORMATS)}.")
    label_format, target = EXPORT_FORMATS[format_name], Path(target).absolute()
    if target.exists() and (not target.is_dir() or any(not is_hidden(entry.name) for entry in target.iterdir())):
        raise UnusableFileError(target, "already exists and is not empty; an export never overwrites")
    shares = None if split is None else parse_shares(split)
    adopt_nodes(database, library)
    export = _Export(database, library, label_format, classes, on_progress)
    sets = sort_into_sets(export.pages(proposals), export.vocabulary)
    if not sets:
        raise StaffroomError("No box has been verified yet, so there is nothing to export.")
    chosen = export.split(sets, shares) if shares else None
    _write(target, export.files(sets, chosen))
    return [each for data_set in sets for each in _described(data_set, chosen, shares or {})]


class _Export:
    """One export's steps: choosing each page's labels, splitting the pages, and making the files."""

    def __init__(
        self,
        database: Database,
        library: Library,
        label_format: LabelFormat,
        classes: Iterable[str] | None,
        on_progress: OnProgress | None,
    ) -> None:
        self._database, self._library, self._format, self._on_progress = database, library, label_format, on_progress
        with database.reading() as connection:
            self._all_classes = read_vocabulary(connection)
            self._origins: dict[str, str] = {row.file: row.folder for row in connection.execute(select(origins))}
        names = [classes] if isinstance(classes, str) else classes
        kinds = self._all_classes.kinds if names is None else kinds_named(names, self._all_classes)
        self.vocabulary = for_export(self._all_classes, kinds)
        self._steps = count(1)

    def pages(self, proposals: bool) -> Iterator[OutgoingPage]:
        """The pages that have something to export, each with its labels."""
        # In YOLO, a page called so would pass for the list of classes.
        stems = {"classes"} if self._format is YOLO else set()
        for stored in self._library.pages():
            with self._database.reading() as connection:
                if read_vocabulary(connection).names != self._all_classes.names:
                    raise StaffroomError("Someone changed the workspace's classes during the export. Export again.")
                log = PageLog(connection, stored.id, self._all_classes)
                labels = log.labels()
                complete = log.complete(labels.values()) & set(self.vocabulary.active.kinds)
                graph = carried_graph(connection, stored.id) if self._format is MUNG else None
                all_labels = log.all_labels() if graph else {}
            chosen = self._choose(list(labels.values()), {*VERIFIED, PROPOSED} if proposals else set(VERIFIED))
            if not (chosen or graph) and Coverage.of(complete, (), self.vocabulary) is Coverage.PARTIAL:
                continue
            suffix = plain_image_suffix(self._library.path_of(stored.file))
            stem = stored.export_stem
            while stem.casefold() in stems:
                stem += f"-{stored.id}"
            stems.add(stem.casefold())
            document = Document(stem + (suffix or ".png"), stored.width, stored.height, chosen, "", graph, all_labels)
            yield OutgoingPage(stored, document, complete, bool(suffix))

    def split(self, sets: Sequence[DataSet], shares: Mapping[str, float]) -> Split:
        """Find the documents among the pages, and deal them out."""
        pages = [page.stored for data_set in sets for page in data_set.pages]
        thumbnails = []
        for page in pages:
            thumbnails.append(thumbnail(self._library.read(page).pixels))
            self._report_step(2 * len(pages))
        ways = groupings(pages, np.stack(thumbnails), self._origins)
        return split_pages(sets, [dict(zip((page.id for page in pages), way, strict=True)) for way in ways], shares)

    def files(self, sets: Sequence[DataSet], split: Split | None) -> Iterator[tuple[str, bytes]]:
        """The name and content of each file of the export."""
        steps = sum(len(data_set.pages) for data_set in sets) * (2 if split else 1)
        for data_set in sets:
            parts = _parts(data_set, split)
            if self._format is YOLO:
                images = {subset or TRAIN: _folder("", subset) + "images" for subset in parts}
                if TRAIN in images:
                    # Trainers insist on something to validate on.
                    images.setdefault(VALIDATION, images[TRAIN])
                for name, content in yolo.class_lists(data_set.vocabulary, images):
                    yield data_set.folder + name, content
            for subset, pages in parts.items():
                yield from self._part_files(_folder(data_set.folder, subset), pages, data_set.vocabulary, steps)

    def _part_files(
        self, folder: str, pages: Sequence[OutgoingPage], vocabulary: Vocabulary, steps: int
    ) -> Iterator[tuple[str, bytes]]:
        entries = {page.document.image: self._entry(page) for page in pages}
        yield folder + manifest.NAME, manifest.manifest_bytes(entries, self.vocabulary)
        documents = [replace(page.document, folder=folder) for page in pages]
        # Imported nodes return whatever their class is.
        for name, content in _WRITERS[self._format](
            documents, self._all_classes if self._format is MUNG else vocabulary
        ):
            yield folder + name, content
        for page in pages:
            if page.as_stored:
                image = self._library.path_of(page.stored.file).read_bytes()
            else:
                image = cv2.imencode(".png", self._library.read(page.stored).pixels)[1].tobytes()
            yield f"{folder}images/{page.document.image}", image
            self._report_step(steps)

    def _choose(self, labels: Sequence[Label], states: set[str]) -> list[Label]:
        """The labels in these states and of the export's classes. A note head comes along where a link needs it."""
        names = set(self.vocabulary.active.names)
        standing = standing_labels([label for label in labels if label.symbol.label in names])
        with_links = self._format.holds_links_and_states
        needed = {label.symbol.note_head for label in standing if label.state in states and with_links}
        return [label for label in standing if label.state in states or label.symbol.id in needed]

    def _entry(self, page: OutgoingPage) -> manifest.ExportedImage:
        """The manifest lists the unchecked boxes only where the format cannot mark them itself."""
        unmarked = () if self._format.holds_links_and_states else page.document.stored_labels
        unchecked = [label.symbol for label in unmarked if label.state not in VERIFIED]
        return manifest.ExportedImage(
            file=page.stored.file,
            page=page.stored.number,
            complete=sorted(page.complete),
            proposals=[manifest.UncheckedBox(label=each.label, box=each.box, score=each.score) for each in unchecked],
            origin=self._origins.get(page.stored.file),
        )

    def _report_step(self, total: int) -> None:
        if self._on_progress:
            self._on_progress(next(self._steps), total)


def _parts(data_set: DataSet, split: Split | None) -> dict[str | None, list[OutgoingPage]]:
    """A data set's pages by their subset, or without a split all of them under None."""
    if split is None:
        return {None: data_set.pages}
    parts = {name: [page for page in data_set.pages if split.subsets[page.stored.id] == name] for name in _PURPOSES}
    return {name: pages for name, pages in parts.items() if pages}


def _folder(parent: str, subset: str | None) -> str:
    return f"{parent}{subset}/" if subset else parent


def _described(data_set: DataSet, split: Split | None, shares: Mapping[str, float]) -> Iterator[ExportedSet]:
    classes = tuple(sign.name for sign in data_set.vocabulary.active if sign.kind in data_set.complete)
    parts, warnings = _parts(data_set, split), []
    if split and not split.is_cautious:
        warnings.append("Images from one folder or series count as separate documents, or there would be too few.")
    if missing := [subset for subset in shares if subset not in parts]:
        where = f"The folder {data_set.folder.rstrip('/')}" if data_set.folder else "The top of the export"
        warnings.append(f"{where} has too few documents of its own for a set '{"' or '".join(missing)}'.")
    for subset, pages in parts.items():
        labels = [label for page in pages for label in page.document.stored_labels]
        verified = sum(label.state in VERIFIED for label in labels)
        documents = len({split.documents[page.stored.id] for page in pages}) if split else None
        counts = len(pages), verified, len(labels) - verified
        yield ExportedSet(
            data_set.scope, _folder(data_set.folder, subset), *counts, classes, subset, documents, (*warnings,)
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
