"""Running a workspace's current finder over its pages, so that the review has boxes to check."""

import json
import threading
from collections import defaultdict
from dataclasses import replace

from sqlalchemy import func, select, update

from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.annotation.labels import check_symbol
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD, Vocabulary
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.finders.models import Models
from staffroom.core.workspace.library import IN_REVIEW, Library, StoredPage
from staffroom.core.workspace.overruling import outdated_run
from staffroom.core.workspace.review.label_store import Labels
from staffroom.core.workspace.review.page_log import IMPORTED, ModelRun
from staffroom.core.workspace.review.previews import PREVIEW_STAFF_SPACE, Previews
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import pages, runs, visits

_REACH = 10
"""Staff spaces to each side of a note head that the anchored detector is shown. A generous judgement."""
_STANDARD_SIX = json.dumps(sorted(STANDARD.names))
"""What a run looked for that does not say."""


class Proposer:
    """Keeps each page's proposals up to date with the current finder, the classes, and how the page is to be read."""

    def __init__(
        self, database: Database, library: Library, labels: Labels, previews: Previews, models: Models
    ) -> None:
        self._database = database
        self._library = library
        self._labels = labels
        self._previews = previews
        self._models = models
        # A request and the background thread may ask for the same page at once. The second then waits for the first.
        self._page_locks: dict[int, threading.Lock] = defaultdict(threading.Lock)

    def find_symbols(self, page: StoredPage, finder: Finder | None = None) -> ModelRun:
        """Store a finder's proposals for a page, unless it has already seen the page as it is read now."""
        finder = finder or self._models.finder()
        with self._page_locks[page.id]:
            # A person may have changed these since the caller looked the page up.
            latest = self._library.find(page.id) or page
            page = replace(page, has_music=latest.has_music, sensitivity=latest.sensitivity)
            run, classes = self._labels.last_run(page), self._labels.vocabulary.active
            if run and self._is_up_to_date(run, page, finder, classes):
                return run
            with within_memory(page.name, page.number):
                read = self._library.read(page)
                found = finder.propose(read, classes, page.sensitivity)
                run = self._labels.propose(
                    page, found, classes=_asked_of(finder, classes), sensitivity=page.sensitivity
                )
                self._previews.jpeg(page, run.staff_space, read)
            return run

    def prepare(self, page: StoredPage) -> ModelRun:
        """A run to show in the review, made now only if there is none that will do.

        That of an earlier model, or for other classes, will do until the background work gets to the page.
        """
        run = self._labels.last_run(page)
        if run and run.model != IMPORTED and not self._was_overruled(run):
            return run
        return self.find_symbols(page)

    def is_behind(self, run: ModelRun, page: StoredPage) -> bool:
        """Whether the run lacks a class that the model could give, or had another sensitivity than the page has."""
        classes, looked_for = self._labels.vocabulary.active, json.loads(run.classes or _STANDARD_SIX)
        if (run.sensitivity or 0) != page.sensitivity:
            return True
        # The answer is mostly plain without the finder, which takes a while to load.
        if set(map(classes.current_name, looked_for)).issuperset(classes.names):
            return False
        return not set(looked_for).issuperset(json.loads(_asked_of(self._models.finder(), classes)))

    def set_sensitivity(self, page: StoredPage, sensitivity: float, *, whole_file: bool = False) -> StoredPage:
        """Store how readily the finder is to draw a box on a page, or on every page of its file."""
        if not -1 <= sensitivity <= 1:
            raise StaffroomError("The sensitivity runs from -1, for fewer false boxes, to 1, for fewer misses.")
        chosen = pages.c.file == page.file if whole_file else pages.c.id == page.id
        with self._database.writing() as connection:
            connection.execute(update(pages).where(chosen).values(sensitivity=sensitivity))
        return replace(page, sensitivity=sensitivity)

    def set_has_music(self, page: StoredPage, has_music: bool) -> StoredPage:
        """Store a person's word on whether a page has music, at a moment when no finder is looking at it."""
        with self._page_locks[page.id]:
            return self._library.store_has_music(page, has_music)

    def stale_pages(self) -> list[int]:
        """The ids of the pages in the review that need a new run: first the open ones, then those without any."""
        finder = self._models.finder()
        last_run = select(func.max(runs.c.id)).where(runs.c.page == pages.c.id).correlate(pages).scalar_subquery()
        # The rule of `_is_up_to_date`, for all pages in one query.
        up_to_date = (
            runs.c.model.is_not_distinct_from(finder.name)
            & (func.coalesce(runs.c.classes, _STANDARD_SIX) == _asked_of(finder, self._labels.vocabulary.active))
            & (func.coalesce(runs.c.sensitivity, 0) == pages.c.sensitivity)
            & runs.c.given_staff_space.is_not_distinct_from(pages.c.given_staff_space)
            & runs.c.rotation.is_not(None)
            & runs.c.id.is_distinct_from(outdated_run())
        )
        query = select(pages.c.id).outerjoin(runs, runs.c.id == last_run).where(IN_REVIEW, ~up_to_date)
        query = query.order_by(pages.c.id.not_in(select(visits.c.page)), runs.c.id.is_not(None), pages.c.id)
        with self._database.reading() as connection:
            return list(connection.execute(query).scalars())

    def accidental_of(self, page: StoredPage, head: Box) -> Symbol | None:
        """The anchored detector's proposal for the accidental of a note head, if it sees one. It is not stored."""
        check_symbol(Symbol(0, NOTE_HEAD, head), page.width, page.height, self._labels.vocabulary)
        run = self._labels.last_run(page)
        upright, measured = Upright.of(run), run.staff_space if run else None
        head = upright.box(head)
        space, (x, y) = measured or head.height, head.centre
        around = Box(x - _REACH * space, y - _REACH * space, 2 * _REACH * space, 2 * _REACH * space)
        pixels = self._previews.part(page, measured, around, 2 * _REACH * PREVIEW_STAFF_SPACE, upright)
        zoom = PREVIEW_STAFF_SPACE / space
        head = Box((head.x - around.x) * zoom, (head.y - around.y) * zoom, head.width * zoom, head.height * zoom)
        if (symbol := self._models.finder().accidental_of(pixels, PREVIEW_STAFF_SPACE, head)) is None:
            return None
        left, top, width, height = (side / zoom for side in symbol.box)
        box = upright.stored_box(Box(around.x + left, around.y + top, width, height))
        return replace(symbol, box=box.within(page.width, page.height))

    def _is_up_to_date(self, run: ModelRun, page: StoredPage, finder: Finder, classes: Vocabulary) -> bool:
        return (
            run.model == finder.name
            and (run.classes or _STANDARD_SIX) == _asked_of(finder, classes)
            and (run.sensitivity or 0) == page.sensitivity
            and run.given_staff_space == page.given_staff_space
            # A run without a rotation took the page as it lay, and may have read it upside down.
            and run.rotation is not None
            and not self._was_overruled(run)
        )

    def _was_overruled(self, run: ModelRun) -> bool:
        """Whether someone has said since this run that the page has music, or has taken that back."""
        with self._database.reading() as connection:
            query = select(outdated_run()).select_from(pages).where(pages.c.id == run.page)
            return connection.execute(query).scalar() == run.id


def _asked_of(finder: Finder, classes: Vocabulary) -> str:
    """Those of the classes that the finder can give, as a run stores them.

    They go by the finder's own names, so neither a rename nor a class that it does not know calls for a new run.
    """
    return json.dumps(sorted(name for name in finder.vocabulary.names if classes.current_name(name)))
