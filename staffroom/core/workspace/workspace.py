"""A workspace: one folder that can be copied or moved."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.annotation.labels import check_symbol
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, OnProgress
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.scores.analysis.page_analysis import can_be_overruled
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.classroom.sketchbook import Sketchbook
from staffroom.core.workspace.exchange.merging import IMPORTED
from staffroom.core.workspace.finders.models import Models
from staffroom.core.workspace.intake import Intake
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.location import DATABASE_FILE, workspace_folder
from staffroom.core.workspace.overruling import outdated_run
from staffroom.core.workspace.review.catching_up import catch_up
from staffroom.core.workspace.review.labels import Labels
from staffroom.core.workspace.review.overview import Overview
from staffroom.core.workspace.review.page_log import ModelRun
from staffroom.core.workspace.review.previews import Previews
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import pages, runs
from staffroom.core.workspace.writers.hands import Hands

if TYPE_CHECKING:
    from staffroom.core.workspace.exchange.exporting import ExportedSet
    from staffroom.core.workspace.exchange.importing import ImportReport

_REACH = 10
"""Staff spaces around a note head that the anchored detector is shown."""
_PIXELS_PER_SPACE = 24


class Workspace:
    """Opens the folder, and makes an empty workspace where there is none."""

    def __init__(self, folder: FilePath | None = None) -> None:
        self.folder = workspace_folder(folder)
        self.vocabulary = STANDARD
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UnusableFileError(self.folder, f"cannot be a workspace ({error.strerror})") from error
        self.database = Database(self.folder / DATABASE_FILE)
        self.library = Library(self.database, self.folder / "files")
        catch_up(self.database, self.library)
        self.previews = Previews(self.library, self.folder / "cache")
        self.labels = Labels(self.database, self.library)
        self.overview = Overview(self.database, self.library)
        self.models = Models(self.folder)
        self.intake = Intake(self)
        self.hands = Hands(self.database, self.library)
        self._finding: dict[int, threading.Lock] = defaultdict(threading.Lock)

    def sketchbook(self, owner: str) -> Sketchbook:
        return Sketchbook(self.database, owner)

    def import_labels(
        self,
        *paths: FilePath,
        images: FilePath | None = None,
        complete: Sequence[str] = (),
        on_progress: OnProgress | None = None,
    ) -> ImportReport:
        """From files, folders or zips in any of the formats. `complete` names the kinds that they list in full."""
        from staffroom.core.workspace.exchange.importing import import_labels

        return import_labels(self.database, self.library, paths, images, complete, on_progress)

    def import_uploads(self, files: Iterable[tuple[str, bytes]], **options: Any) -> ImportReport:
        """`import_labels` for named files that exist only in memory."""
        from staffroom.core.workspace.exchange.importing import uploaded

        with uploaded(files) as folder:
            return self.import_labels(folder, **options)

    def export_labels(
        self, target: FilePath, format: str, *, proposals: bool = False, on_progress: OnProgress | None = None
    ) -> list[ExportedSet]:
        """The verified boxes and their images, to a folder or a zip. `proposals` adds the model's unchecked ones."""
        from staffroom.core.workspace.exchange.exporting import export_labels

        return export_labels(self.library, self.labels, target, format, proposals=proposals, on_progress=on_progress)

    def find_symbols(self, page: StoredPage, finder: Finder | None = None) -> ModelRun:
        """Store the current model's proposals for a page, unless it has already seen the page as it is read now."""
        finder = finder or self.models.finder()
        with self._finding[page.id]:
            run = self.labels.last_run(page)
            seen = run and (run.model, run.given_staff_space) == (finder.name, page.given_staff_space)
            if run is None or not seen or run.rotation is None or self._is_outdated(run):
                # A person may have overruled the page since the caller looked it up.
                has_music = (self.library.find(page.id) or page).has_music
                with within_memory(page.name, page.number):
                    read = self.library.read(replace(page, has_music=has_music))
                    run = self.labels.propose(page, finder.propose(read))
                    self.previews.jpeg(page, run.staff_space, read)
        return run

    def set_has_music(self, page: StoredPage, has_music: bool = True) -> StoredPage:
        """Overrule the verdict that a page is empty, in every job, or with False take that back. Decisions stay."""
        with self._finding[page.id]:
            return self.library.store_has_music(page, has_music)

    def overrule_empty(self, chosen: Iterable[StoredPage]) -> list[StoredPage]:
        """All the pages, after `set_has_music` for those that are called empty."""
        return [
            self.set_has_music(page) if can_be_overruled(self.hands.describe(page).reason) else page for page in chosen
        ]

    def _is_outdated(self, run: ModelRun) -> bool:
        with self.database.reading() as connection:
            query = select(outdated_run()).select_from(pages).where(pages.c.id == run.page)
            return connection.execute(query).scalar() == run.id

    def prepare(self, page: StoredPage) -> ModelRun:
        """A run to review. That of an earlier model will do until the background gets to the page."""
        run = self.labels.last_run(page)
        return run if run and run.model != IMPORTED and not self._is_outdated(run) else self.find_symbols(page)

    def accidental_of(self, page: StoredPage, head: Box) -> Symbol | None:
        """The anchored detector's proposal for a note head. It is not stored."""
        check_symbol(Symbol(0, NOTE_HEAD, head), page.width, page.height)
        run = self.labels.last_run(page)
        upright, measured = Upright.of(run), run.staff_space if run else None
        head = upright.box(head)
        space, (x, y) = measured or head.height, head.centre
        around = Box(x - _REACH * space, y - _REACH * space, 2 * _REACH * space, 2 * _REACH * space)
        pixels = self.previews.part(page, measured, around, 2 * _REACH * _PIXELS_PER_SPACE, upright)
        zoom = _PIXELS_PER_SPACE / space
        head = Box((head.x - around.x) * zoom, (head.y - around.y) * zoom, head.width * zoom, head.height * zoom)
        if (symbol := self.models.finder().accidental_of(pixels, _PIXELS_PER_SPACE, head)) is None:
            return None
        left, top, width, height = (side / zoom for side in symbol.box)
        box = upright.stored_box(Box(around.x + left, around.y + top, width, height))
        return replace(symbol, box=box.within(page.width, page.height))

    def stale_pages(self) -> list[int]:
        """The ids of the pages that the current model has not seen: first those that no model has."""
        last = (
            runs.c.id == select(func.max(runs.c.id)).where(runs.c.page == pages.c.id).correlate(pages).scalar_subquery()
        )
        seen = runs.c.model.is_not_distinct_from(self.models.finder().name)
        same_space = runs.c.given_staff_space.is_not_distinct_from(pages.c.given_staff_space)
        # A run without a rotation took the page as it lay, and may have read it upside down.
        current = seen & same_space & runs.c.rotation.is_not(None) & runs.c.id.is_distinct_from(outdated_run())
        query = select(pages.c.id).outerjoin(runs, last).where(~pages.c.removed, ~current)
        with self.database.reading() as connection:
            return list(connection.execute(query.order_by(runs.c.id.is_not(None), pages.c.id)).scalars())
