"""Taking in other tools' labels with their images: all of them, or nothing."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath

from staffroom.core.annotation.formats.class_lists import YAML_SUFFIXES
from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.discovery import no_labels, read_labels
from staffroom.core.annotation.formats.document import Draft
from staffroom.core.annotation.formats.known import NAMED, YOLO
from staffroom.core.annotation.marking import kind_now
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, OnProgress, is_hidden
from staffroom.core.text import counted, listed
from staffroom.core.workspace.exchange.archives import unpack
from staffroom.core.workspace.exchange.carrying import adopt_nodes, carry
from staffroom.core.workspace.exchange.documents import origins_of
from staffroom.core.workspace.exchange.image_search import ImageSearch
from staffroom.core.workspace.exchange.manifest import declared_classes
from staffroom.core.workspace.exchange.merging import merge
from staffroom.core.workspace.exchange.new_classes import ClassPlan, is_usable, plan_new_classes
from staffroom.core.workspace.exchange.placing import PlacedLabels, Placer
from staffroom.core.workspace.exchange.staging import PageKey, staging
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

_LISTED = 12
"""How many kinds of skipped things a summary names."""
_PADDING = "_/_/_"
"""Empty folders around a temporary one, so that a search for a list of classes above it finds nobody else's."""
_UPLOAD, _UNPACKED = _OWN_FOLDERS = ("upload", "unpacked")
"""The names of the temporary folders, which say nothing about the images in them."""


@dataclass(frozen=True)
class ImportReport:
    """What an import did, in counts of pages and of boxes."""

    pages: int
    new_pages: int
    complete_pages: int
    """Of the pages, those that came in as complete for some kind."""
    removed_pages: int
    """Of the pages, those that someone had removed from the review. They stay removed."""
    added: int
    """Verified boxes that are new here, or that gained a link."""
    known: int
    """Boxes that were here already."""
    disputed: int
    """Boxes that differ from what a person decided here. Both are kept for a decision."""
    proposed: int
    """Boxes that nobody had verified, and that came in as proposals."""
    skipped: dict[str, int]
    """How much was left out, by the reason for it."""
    unlinked: int = 0
    """Accidentals that came with no note head or key signature."""
    new_classes: list[str] = field(default_factory=list)
    """The classes that were added to the workspace."""
    unknown_classes: list[str] = field(default_factory=list)
    """The names whose boxes were skipped, and that `new_classes=True` would make classes of."""
    carried: int = 0
    """MuNG nodes of the skipped classes. They are kept, and an export in MuNG has them again."""

    def summary(self) -> list[str]:
        """The report in sentences: what was added, and then whatever else the user should know."""
        new = f", {self.new_pages:,} of them new here" if self.new_pages else ""
        lines = [f"Added or linked {counted(self.added, 'verified box')} on {counted(self.pages, 'page')}{new}."]
        if self.new_classes:
            lines.append(f"Added {counted(len(self.new_classes), 'class')}: {listed(self.new_classes)}.")
        if self.known:
            lines.append(f"Already here: {counted(self.known, 'box')}.")
        if self.proposed:
            lines.append(f"Added as proposals, since nobody had verified them: {self.proposed}.")
        if self.disputed:
            lines.append(f"Differ from decisions made here, and wait in the review: {self.disputed}.")
        if self.unlinked:
            lines.append(
                f"The files tie {counted(self.unlinked, 'accidental')} to no note head or key signature. "
                "In the review, T and K set that."
            )
        if partial := self.pages - self.complete_pages:
            lines.append(
                f"Not known to be complete: {counted(partial, 'page')}. Places without a box count as unreviewed."
            )
        if self.removed_pages:
            lines.append(f"Removed from the review, and still so: {counted(self.removed_pages, 'page')}.")
        if self.skipped:
            kinds = [f"{what} ({number:,})" for what, number in self.skipped.items()]
            rest = f", and {counted(len(kinds) - _LISTED, 'other kind')}" if len(kinds) > _LISTED else ""
            lines.append(f"Skipped: {', '.join(kinds[:_LISTED])}{rest}.")
        if self.carried:
            lines.append(
                f"Kept for exports in MuNG, though not shown: {counted(self.carried, 'node')} of those classes."
            )
        return lines


def import_labels(
    database: Database,
    library: Library,
    paths: Iterable[FilePath],
    images: FilePath | None = None,
    complete: str | Sequence[str] = (),
    on_progress: OnProgress | None = None,
    *,
    new_classes: bool = False,
) -> ImportReport:
    """Read label files, find the page of each image, and merge the labels into those pages' logs.

    `complete` names the kinds of which the files list every symbol, or is a word of `COMPLETE_SCOPES`. `new_classes`
    makes classes of unknown names. `on_progress` hears of each page twice: when its image is found, and when its labels
    are merged.
    """
    paths = [each for path in map(Path, paths) for each in (path, *sorted(path.glob("[!.]*.[zZ][iI][pP]")))]
    if len(paths) == 1 and paths[0].suffix.lower() in YAML_SUFFIXES and paths[0].is_file():
        paths = [paths[0].parent]  # To Ultralytics, this file is the data set.
    by_page: dict[PageKey, list[PlacedLabels]] = defaultdict(list)
    with _unpacked([*paths, *([images] if images else [])]) as sources:
        chosen = sources.pop() if images else None
        drafts, plan = _read_with_classes(database, sources, new_classes)
        kinds = _kinds_meant(complete, drafts, plan)
        named = [draft for draft in drafts if draft.image]
        placer = Placer(library, ImageSearch(named, sources, chosen), named)
        for done, draft in enumerate(named, 1):
            placed = placer.place(draft)
            by_page[placed.arrival.hash, placed.number].append(placed)
            if on_progress:
                on_progress(done, 2 * len(named))
        arrivals = {each[0].arrival.hash: each[0].arrival for each in by_page.values()}
        for arrival in arrivals.values():
            library.copy_in(arrival)
    with staging(database, library, plan, arrivals.values()) as stage:
        stage.note_origins(origins_of([placed for own in by_page.values() for placed in own], _OWN_FOLDERS))
        done = len(named)
        for key, own in by_page.items():
            stage.prepare(key, partial(_merge_all, own, kinds))
            done += len(own)
            if on_progress:
                on_progress(done, 2 * len(named))
        tally = stage.publish()
    adopt_nodes(database, library)
    skipped = sum(
        (draft.skipped for draft in drafts), Counter({"unverified, on a page that has proposals": tally["unused"]})
    )
    return ImportReport(
        pages=len(by_page),
        new_pages=sum(bool(arrivals[file].pages) for file, _ in by_page),
        complete_pages=sum(any(kinds or placed.complete for placed in own) for own in by_page.values()),
        removed_pages=sum((page.file, page.number) in by_page for page in library.removed_pages()),
        **{outcome: tally[outcome] for outcome in ("added", "known", "disputed", "proposed", "unlinked")},
        skipped=dict((+skipped).most_common()),
        new_classes=plan.added,
        unknown_classes=list(filter(is_usable, dict.fromkeys(name for draft in drafts for name in draft.unknown))),
        carried=sum(draft.unknown.total() for draft in drafts if draft.graph),
    )


@contextmanager
def uploaded(files: Iterable[tuple[str, bytes]]) -> Iterator[Path]:
    """Write named files into a temporary folder, and yield that. No name can lead outside it."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, _PADDING, _UPLOAD)
        folder.mkdir(parents=True)
        try:
            for name, content in files:
                file = folder / (PureWindowsPath(name).name.strip(".").replace("\0", "")[-120:] or "upload")
                if file.exists() and file.read_bytes() != content:
                    raise UnusableFileError(name, "two files have this name; put them into a zip with their folders")
                file.write_bytes(content)
            yield folder
        except UnusableFileError as error:
            raise error.renamed({f"{folder}{os.sep}": "", str(folder): "The upload"}) from error


@contextmanager
def _unpacked(paths: Sequence[FilePath]) -> Iterator[list[Path]]:
    """Each path in full, and each archive as a folder. Errors name the files as the user did."""
    with tempfile.TemporaryDirectory() as temporary:
        sources, names = [], {}
        try:
            for index, given in enumerate(paths):
                source = Path(os.path.abspath(given))  # noqa: PTH100 - resolve() would follow links to other names
                if not source.exists():
                    raise UnusableFileError(given, "no such file or directory")
                if source.suffix.lower() == ".zip" and source.is_file():
                    (source := Path(temporary, f"_{index}", _PADDING, _UNPACKED)).mkdir(parents=True)
                    unpack(Path(given), source)
                    names[str(source)] = os.fspath(given)
                    source = _unwrapped(source)
                elif source != source.parent:
                    names[str(source)] = os.fspath(given)
                sources.append(source)
            yield sources
        except UnusableFileError as error:
            raise error.renamed(names) from error


def _unwrapped(folder: Path) -> Path:
    """The one folder that an unpacked archive holds, as many do, or else the archive's own."""
    entries = [entry for entry in folder.iterdir() if not is_hidden(entry.name)]
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _read_with_classes(database: Database, sources: Sequence[Path], new_classes: bool) -> tuple[list[Draft], ClassPlan]:
    """The drafts, and the classes that they use. Which ones are new shows only once the files have been read."""
    with database.reading() as connection:
        vocabulary = read_vocabulary(connection)
    classes = ClassNames(vocabulary, declared_classes(sources))
    drafts = _read(sources, classes)
    plan = plan_new_classes(drafts, classes) if new_classes else ClassPlan(vocabulary)
    return _read(sources, ClassNames(plan.vocabulary, classes.declared)) if plan.added else drafts, plan


def _kinds_meant(complete: str | Sequence[str], drafts: Sequence[Draft], plan: ClassPlan) -> Sequence[str]:
    vocabulary = plan.vocabulary
    if complete == NAMED:
        lists = {tuple(draft.listed) for draft in drafts}
        labels = {drafts[0].classes.label(name) for names in lists for name in names}
        labels |= {label.symbol.label for draft in drafts for label in draft.labels()}
        return list(dict.fromkeys(sign.kind for sign in vocabulary if sign.name in labels))
    if isinstance(complete, str):
        complete = vocabulary.scopes.get(complete, [complete] if complete else [])
    return [kind_now(kind, vocabulary) for kind in complete]


def _read(sources: Sequence[Path], classes: ClassNames) -> list[Draft]:
    """The drafts in all the sources. A file that lies in two of them counts once."""
    drafts, known = list[Draft](), set[Path]()
    for source in sources:
        drafts += (new := [draft for draft in read_labels(source, classes) if draft.file not in known])
        known.update(draft.file for draft in new)
    if not any(draft.image or draft.format != YOLO for draft in drafts):
        raise no_labels(sources[0])
    return drafts


def _merge_all(
    placements: Sequence[PlacedLabels], complete: Sequence[str], log: PageLog, page: StoredPage
) -> Counter[str]:
    tally = Counter[str]()
    for placed in placements:
        draft = placed.draft
        # A graph with links means it where an accidental has none.
        lists_all_links = bool(draft.graph) and any(label.symbol.note_head is not None for label in placed.labels)
        merged = merge(log, page, placed.labels, complete or placed.complete, draft.file.name, lists_all_links)
        tally += merged.tally
        if draft.graph:
            carry(log, placed, merged)
    return tally
