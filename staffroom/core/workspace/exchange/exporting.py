"""Handing on a workspace's labels, with images that match their boxes."""

import shutil
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import cv2

from staffroom.core.annotation.formats import coco, label_studio, mung, table, yolo
from staffroom.core.annotation.formats.document import Document
from staffroom.core.annotation.labels import PROPOSED, VERIFIED, Label, standing_labels
from staffroom.core.annotation.matching import renumber
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath, OnProgress, is_hidden
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND
from staffroom.core.scores.io.images import plain_image_suffix
from staffroom.core.workspace.exchange import manifest
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.review.labels import Labels

FORMATS: dict[str, Callable[[Sequence[Document]], Iterator[tuple[str, bytes]]]] = {
    "coco": coco.write,
    "yolo": yolo.write,
    "mung": mung.write,
    "label-studio": label_studio.write,
    "csv": table.write,
}
FOLDERS = {"complete": "", "accidentals-only": "accidentals-only/", "partial": "partial/"}
"""No format can say that a page is only partly labelled, so such pages make data sets of their own."""


@dataclass(frozen=True)
class ExportedSet:
    scope: str
    folder: str
    pages: int
    boxes: int
    """Verified ones."""
    proposals: int
    """Unchecked boxes: those that were asked for, and the note heads that links need."""


@dataclass(frozen=True)
class _Page:
    stored: StoredPage
    document: Document
    complete: list[str]
    as_stored: bool


def export_labels(
    library: Library,
    labels: Labels,
    target: FilePath,
    format_name: str,
    *,
    proposals: bool = False,
    on_progress: OnProgress | None = None,
) -> list[ExportedSet]:
    """To a new or empty folder, or to a new file whose name ends in .zip. It appears whole or not at all."""
    if format_name not in FORMATS:
        raise StaffroomError(f"There is no format '{format_name}'. Choose from: {', '.join(FORMATS)}.")
    target = Path(target).absolute()
    if target.exists() and (not target.is_dir() or any(not is_hidden(entry.name) for entry in target.iterdir())):
        raise UnusableFileError(target, "already exists and is not empty; an export never overwrites")
    sets = _collect(library, labels, proposals, with_links=format_name != "yolo")
    if not sets:
        raise StaffroomError("No box has been verified yet, so there is nothing to export.")
    _write(target, _files(library, sets, format_name, on_progress))
    verified = {
        scope: [label.state in VERIFIED for page in sets[scope] for label in page.document.labels]
        for scope in FOLDERS
        if scope in sets
    }
    return [
        ExportedSet(scope, FOLDERS[scope], len(sets[scope]), sum(each), each.count(False))
        for scope, each in verified.items()
    ]


def _collect(library: Library, labels: Labels, proposals: bool, with_links: bool) -> dict[str, list[_Page]]:
    sets, names = defaultdict(list), set[str]()
    for stored in library.pages():
        review = labels.review(stored)
        chosen = _choose(review.labels, {*VERIFIED, PROPOSED} if proposals else VERIFIED, with_links)
        if not chosen and ACCIDENTAL_KIND not in review.complete:
            continue
        suffix = plain_image_suffix(library.path_of(stored.file))
        stem = stored.export_stem
        while stem.casefold() in names:
            stem += f"-{stored.id}"
        names.add(stem.casefold())
        scope = (
            "partial"
            if ACCIDENTAL_KIND not in review.complete
            else "complete"
            if HEAD_KIND in review.complete
            else "accidentals-only"
        )
        document = Document(stem + (suffix or ".png"), stored.width, stored.height, chosen, FOLDERS[scope])
        sets[scope].append(_Page(stored, document, sorted(review.complete), bool(suffix)))
    return sets


def _choose(labels: Sequence[Label], states: set[str] | frozenset[str], with_links: bool) -> list[Label]:
    """A note head that nobody checked comes along, as a proposal, where a link needs it."""
    standing = standing_labels(labels)
    needed = {label.symbol.note_head for label in standing if label.state in states and with_links}
    chosen = [label for label in standing if label.state in states or label.symbol.id in needed]
    symbols = renumber([label.symbol for label in chosen], {}, count())
    return [replace(label, symbol=symbol) for label, symbol in zip(chosen, symbols, strict=True)]


def _files(
    library: Library, sets: dict[str, list[_Page]], format_name: str, on_progress: OnProgress | None
) -> Iterator[tuple[str, bytes]]:
    done, total = count(1), sum(map(len, sets.values()))
    for scope, pages in sets.items():
        folder = FOLDERS[scope]
        entries = {page.document.image: _entry(page, format_name) for page in pages}
        yield folder + manifest.NAME, manifest.manifest_bytes(entries)
        for name, content in FORMATS[format_name]([page.document for page in pages]):
            yield folder + name, content
        for page in pages:
            if page.as_stored:
                image = library.path_of(page.stored.file).read_bytes()
            else:
                image = cv2.imencode(".png", library.read(page.stored).pixels)[1].tobytes()
            yield f"{folder}images/{page.document.image}", image
            if on_progress:
                on_progress(next(done), total)


def _entry(page: _Page, format_name: str) -> manifest.Entry:
    """The other formats say themselves which boxes nobody has checked."""
    unchecked = [
        label.symbol for label in page.document.labels if label.state not in VERIFIED and format_name == "yolo"
    ]
    proposals = [manifest.Proposal(label=each.label, box=each.box, score=each.score) for each in unchecked]
    return manifest.Entry(file=page.stored.file, page=page.stored.number, complete=page.complete, proposals=proposals)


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
