"""Taking in other tools' labels with their images: all of them, or nothing."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from staffroom.core.accidentals.formats.discovery import read_labels, unpack
from staffroom.core.accidentals.formats.document import Draft
from staffroom.core.accidentals.formats.image_names import Images, images_near
from staffroom.core.accidentals.review.labels import Label
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, OnProgress, files_under
from staffroom.core.scores.reader import SCORE_SUFFIXES
from staffroom.core.scores.symbols import Box
from staffroom.core.text import MAX_NAME_LENGTH, clean_name, counted
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.import_targets import Target, Targets
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.merging import IMPORT_OF, merge
from staffroom.core.workspace.page_log import PageLog

_SHAPE_TOLERANCE = 0.01
_LISTED = 12


@dataclass(frozen=True)
class ImportReport:
    pages: int
    new_pages: int
    complete_pages: int
    """Of the pages, those that came in as complete for some kind."""
    removed_pages: int
    added: int
    known: int
    disputed: int
    """Boxes that differ from what a person decided here. Both are kept for a decision."""
    proposed: int
    skipped: dict[str, int]
    unlinked: int = 0

    def summary(self) -> list[str]:
        new = f", {self.new_pages:,} of them new here" * bool(self.new_pages)
        lines = [f"Added or linked {counted(self.added, 'verified box')} on {counted(self.pages, 'page')}{new}."]
        lines += [f"Already here: {counted(self.known, 'box')}."] if self.known else []
        lines += [f"Added as proposals, since nobody had verified them: {self.proposed}."] if self.proposed else []
        lines += [f"Differ from decisions made here, and wait in the review: {self.disputed}."] if self.disputed else []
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
        return lines


def import_labels(
    database: Database,
    library: Library,
    paths: Iterable[FilePath],
    images: FilePath | None = None,
    complete: Sequence[str] = (),
    on_progress: OnProgress | None = None,
) -> ImportReport:
    """`complete` names the kinds of which the files list every symbol."""
    paths = [each for path in map(Path, paths) for each in (path, *sorted(path.glob("[!.]*.[zZ][iI][pP]")))]
    with _unpacked([*paths, *([images] if images else [])]) as sources:
        extra = (files_under(last := sources.pop(), SCORE_SUFFIXES) or [str(last)]) if images else []
        drafts = [draft for path in sources for draft in read_labels(path)]
        if not drafts:
            raise UnusableFileError(sources[0], "no labels in COCO, YOLO, MuNG, Label Studio JSON or CSV were found")
        near = {path if path.is_dir() else path.parent / "file" for path in sources}
        targets = Targets(library, Images([*map(Path, extra), *(file for path in near for file in images_near(path))]))
        placed, named = [], [draft for draft in drafts if draft.image]
        for done, draft in enumerate(named, 1):
            placed.append((draft, target := targets.of(draft), _placed(draft, target)))
            if on_progress:
                on_progress(done, len(named))
        arrivals = {target.arrival.hash: target.arrival for _, target, _ in placed}
        for arrival in arrivals.values():
            library.copy_in(arrival)
    tally, pages = Counter[str](), dict[StoredPage, bool]()
    with database.writing() as connection:
        stored = {digest: library.register(connection, arrival) for digest, arrival in arrivals.items()}
        for draft, target, labels in placed:
            page, kinds = stored[target.arrival.hash][target.number - 1], complete or target.complete
            author = f"{IMPORT_OF} {draft.file.name}".encode(errors="replace").decode()[:MAX_NAME_LENGTH]
            tally += merge(PageLog(connection, page.id), page, labels, kinds, clean_name(author))
            pages[page] = pages.get(page, False) or bool(kinds)
    skipped = sum(
        (draft.skipped for draft in drafts), Counter({"unverified, on a page that has proposals": tally["unused"]})
    )
    return ImportReport(
        pages=len(pages),
        new_pages=sum(bool(arrivals[page.file].pages) for page in pages),
        complete_pages=sum(pages.values()),
        removed_pages=sum(page.removed for page in pages),
        **{outcome: tally[outcome] for outcome in ("added", "known", "disputed", "proposed", "unlinked")},
        skipped=dict((+skipped).most_common()),
    )


@contextmanager
def uploaded(files: Iterable[tuple[str, bytes]]) -> Iterator[Path]:
    """The files in a temporary folder. A name chooses no other folder."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "a", "b", "upload")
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
    """Each archive as a folder. Errors name its files by the archive."""
    with tempfile.TemporaryDirectory() as temporary:
        sources, archives = list(map(Path, paths)), {}
        try:
            for index, path in enumerate(sources):
                if not path.exists():
                    raise UnusableFileError(path, "no such file or directory")
                if path.suffix.lower() == ".zip" and path.is_file():
                    sources[index] = Path(temporary, str(index), "a", "unpacked")
                    sources[index].mkdir(parents=True)
                    archives[str(sources[index])] = str(path)
                    unpack(path, sources[index])
            yield sources
        except UnusableFileError as error:
            raise error.renamed(archives) from error


def _placed(draft: Draft, target: Target) -> list[Label]:
    """The labels in whole pixels of the page. Boxes drawn on a smaller or larger copy are scaled."""
    size = width, height = target.size
    given = draft.size or size
    if not min(given) > 0 or (given != (1, 1) and abs(given[0] * height / (given[1] * width) - 1) > _SHAPE_TOLERANCE):
        shown = f"{target.arrival.name} shows as {width} × {height}"
        raise UnusableFileError(draft.file, f"its boxes are for {given[0]:g} × {given[1]:g} pixels, but {shown}")
    placed = {}
    for label in draft.labels():
        sides = zip(label.symbol.box, size * 2, given * 2, strict=True)
        box = Box(*(side * whole / theirs for side, whole, theirs in sides)).within(width, height)
        if min(box[2:]) <= 0:
            draft.skipped["empty or outside the page"] += 1
        elif (label.symbol.label, box) in placed:
            draft.skipped["listed twice"] += 1
        else:
            placed[label.symbol.label, box] = replace(label, symbol=replace(label.symbol, box=box))
    return list(placed.values())
