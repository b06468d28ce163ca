"""Taking in other tools' labels with their images: all of them, or nothing."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PureWindowsPath

from staffroom.core.accidentals.formats.discovery import (
    LABEL_SUFFIXES,
    Images,
    images_near,
    name_key,
    read_labels,
    unpack,
)
from staffroom.core.accidentals.formats.document import Draft
from staffroom.core.accidentals.review.labels import Label
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, OnProgress, files_under
from staffroom.core.scores.reader import SCORE_SUFFIXES
from staffroom.core.scores.symbols import Box
from staffroom.core.text import MAX_NAME_LENGTH, clean_name, counted
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.library import Arrival, Library, StoredPage
from staffroom.core.workspace.manifest import Entry, read_manifest
from staffroom.core.workspace.merging import merge
from staffroom.core.workspace.page_log import PageLog

_SHAPE_TOLERANCE = 0.01
_LISTED = 12


@dataclass(frozen=True)
class ImportReport:
    pages: int
    new_pages: int
    complete_pages: int
    """Of the pages, those that came in as complete for some kind."""
    added: int
    known: int
    disputed: int
    """Boxes that differ from what a person decided here. Both are kept for a decision."""
    proposed: int
    skipped: dict[str, int]

    def summary(self) -> list[str]:
        lines = [
            f"Added {counted(self.added, 'verified box')} on {counted(self.pages, 'page')} ({self.new_pages} new)."
        ]
        lines += [f"Already here: {counted(self.known, 'box')}."] if self.known else []
        lines += [f"Added as proposals, since nobody had verified them: {self.proposed}."] if self.proposed else []
        lines += [f"Differ from decisions made here, and wait in the review: {self.disputed}."] if self.disputed else []
        if partial := self.pages - self.complete_pages:
            lines.append(
                f"Not known to be complete: {counted(partial, 'page')}. Places without a box count as unreviewed."
            )
        if self.skipped:
            kinds = [f"{what} ({number:,})" for what, number in self.skipped.items()]
            rest = f", and {counted(len(kinds) - _LISTED, 'other kind')}" if len(kinds) > _LISTED else ""
            lines.append(f"Skipped: {', '.join(kinds[:_LISTED])}{rest}.")
        return lines


@dataclass(frozen=True)
class _Match:
    draft: Draft
    arrival: Arrival
    number: int
    complete: Sequence[str]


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
        found = Images([*map(Path, extra), *(file for path in near for file in images_near(path))])
        named = [draft for draft in drafts if draft.image]
        matches = []
        for match in _match(library, named, found, complete):
            matches.append(match)
            if on_progress:
                on_progress(len(matches), len(named))
        placed = [(match, _placed(match, _size(library, match))) for match in matches]
        for match in matches:
            library.copy_in(match.arrival)
    tally, pages = Counter[str](), dict[StoredPage, bool]()
    new = {match.arrival.hash: bool(match.arrival.pages) for match in matches}
    with database.writing() as connection:
        stored = {
            hash_: library.register(connection, match.arrival)
            for hash_, match in {m.arrival.hash: m for m in matches}.items()
        }
        for match, labels in placed:
            page = stored[match.arrival.hash][match.number - 1]
            author = clean_name(
                f"import of {match.draft.file.name}".encode(errors="replace").decode()[:MAX_NAME_LENGTH]
            )
            tally += merge(PageLog(connection, page.id), page, labels, match.complete, author)
            pages[page] = pages.get(page, False) or bool(match.complete)
    skipped = dict(sum((draft.skipped for draft in drafts), Counter[str]()).most_common())
    counts = {outcome: tally[outcome] for outcome in ("added", "known", "disputed", "proposed")}
    return ImportReport(
        len(pages), sum(new[page.file] for page in pages), sum(pages.values()), **counts, skipped=skipped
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


def _match(library: Library, drafts: Sequence[Draft], images: Images, complete: Sequence[str]) -> Iterator[_Match]:
    examine, manifest_in = (
        cache(library.examine),
        cache(lambda folder: {name_key(name): entry for name, entry in read_manifest(folder).items()}),
    )
    by_name = defaultdict(list)
    for page in library.pages(removed=None):
        by_name[name_key(page.name)].append(page)
    for draft in drafts:
        key = name_key(draft.image)
        entry: Entry | None = manifest_in(draft.file.parent).get(key) or manifest_in(draft.file.parent.parent).get(key)
        kinds = complete or (entry.complete if entry else draft.complete)
        if entry and len(origin := library.pages_of(entry.file)) >= entry.page > 0:
            yield _Match(draft, _already_here(library, origin[0]), entry.page, kinds)
            continue
        if file := images.find(draft):
            # CVC-MUSCIMA calls fifty different pages p001.png.
            arrival = examine(file, None if name_key(file.name) == key else draft.file.stem + file.suffix)
        elif len({page.file for page in by_name[key]}) == 1:
            arrival = _already_here(library, by_name[key][0])
        else:
            cause = "several pages here have that name" if by_name[key] else "give the folder of images too"
            raise UnusableFileError(draft.file, f"its image '{draft.image.rpartition('/')[2]}' was not found; {cause}")
        total = len(arrival.pages or library.pages_of(arrival.hash))
        if not (1 <= (draft.page or 1) <= total and (draft.page or total == 1)):
            raise UnusableFileError(
                draft.file, f"{arrival.name} has {counted(total, 'page')}, and the labels name none of them"
            )
        yield _Match(draft, arrival, draft.page or 1, kinds)


def _already_here(library: Library, page: StoredPage) -> Arrival:
    return Arrival(library.path_of(page.file), page.name, page.file, [])


def _size(library: Library, match: _Match) -> tuple[int, int]:
    page = (match.arrival.pages or list(map(vars, library.pages_of(match.arrival.hash))))[match.number - 1]
    return page["width"], page["height"]


def _placed(match: _Match, size: tuple[int, int]) -> list[Label]:
    """The labels in whole pixels of the page. Boxes drawn on a smaller or larger copy are scaled."""
    draft, (width, height) = match.draft, size
    given = draft.size or size
    if not min(given) > 0 or (given != (1, 1) and abs(given[0] * height / (given[1] * width) - 1) > _SHAPE_TOLERANCE):
        shown = f"{match.arrival.name} shows as {width} × {height}"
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
