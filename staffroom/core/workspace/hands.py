"""The enrolled hands, and what is noted about each page."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import OnProgress
from staffroom.core.text import clean_name
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.schema import catalogue, enrolments
from staffroom.core.writers.comparison import Neighbour, closest_patches
from staffroom.core.writers.gallery import SAME_PAGE, Gallery, Reference
from staffroom.core.writers.model import Encoder, shipped_encoder
from staffroom.core.writers.patches import Patches

MAX_NOTES_LENGTH = 10_000

_STORED_AS = np.dtype("<f4")
_PAGES_REMEMBERED = 320
_PAGES_SEARCHED = 4


class Entry(NamedTuple):
    shelf_mark: str = ""
    folio: str = ""
    notes: str = ""


class Hands:
    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library
        self._described = lru_cache(_PAGES_REMEMBERED)(lambda page, encoder: encoder.describe(library.read(page)))

    def describe(self, page: StoredPage, encoder: Encoder | None = None) -> Patches:
        patches: Patches = self._described(page, encoder or shipped_encoder())
        return patches

    def enrol(self, name: str, page: StoredPage, encoder: Encoder | None = None) -> None:
        """Make a page a reference for the named hand. A page without music, or of another hand, is refused."""
        name, encoder = clean_name(name), encoder or shipped_encoder()
        if reason := self.describe(page, encoder).reason:
            raise UnusableFileError(page.title, reason)
        encoder.require_one_hand(page.title, self.describe(page, encoder))
        with self._database.writing() as connection:
            hand = connection.execute(select(enrolments.c.hand).where(enrolments.c.page == page.id)).scalar()
            if hand not in (None, name):
                raise UnusableFileError(page.title, f"already enrolled as '{hand}'; take it out of that hand first")
            added = insert(enrolments).values(page=page.id, hand=name, **self._columns(page, encoder))
            connection.execute(added.on_conflict_do_nothing())

    def pages(self) -> dict[str, list[StoredPage]]:
        """Each hand's pages, by name."""
        with self._database.reading() as connection:
            hand_of = {row.page: row.hand for row in connection.execute(select(enrolments.c.page, enrolments.c.hand))}
        hands: dict[str, list[StoredPage]] = {name: [] for name in sorted(set(hand_of.values()), key=str.casefold)}
        for page in self._library.pages(removed=None):
            if page.id in hand_of:
                hands[hand_of[page.id]].append(page)
        return hands

    def remove(self, name: str, page: StoredPage | None = None) -> None:
        """Take a hand, or one of its pages, out of the gallery. The files and notes stay in the workspace."""
        query = delete(enrolments).where(enrolments.c.hand == clean_name(name))
        with self._database.writing() as connection:
            if not connection.execute(query.where(enrolments.c.page == page.id) if page else query).rowcount:
                raise StaffroomError(f"No hand '{name}' is enrolled{' with that page' if page else ''}.")

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Two hands become one only with `merge`, since that cannot be undone."""
        name, new_name = clean_name(name), clean_name(new_name)
        with self._database.writing() as connection:
            known = set(connection.execute(select(enrolments.c.hand).distinct()).scalars())
            if missing := {name, *[new_name] * merge} - known:
                raise StaffroomError(f"No hand '{missing.pop()}' is enrolled.")
            if new_name in known - {name} and not merge:
                raise StaffroomError(f"A hand '{new_name}' is already enrolled. Merge the two, or choose another name.")
            connection.execute(update(enrolments).where(enrolments.c.hand == name).values(hand=new_name))

    def move(self, page: StoredPage, name: str) -> None:
        """Give an enrolled page to another hand."""
        with self._database.writing() as connection:
            connection.execute(update(enrolments).where(enrolments.c.page == page.id).values(hand=clean_name(name)))

    def entries(self) -> dict[int, Entry]:
        """By the page's id."""
        with self._database.reading() as connection:
            return {
                row.page: Entry(row.shelf_mark, row.folio, row.notes) for row in connection.execute(select(catalogue))
            }

    def citations(self) -> dict[str, list[str]]:
        """Each hand's pages, as a report names them."""
        entries = self.entries()
        return {
            name: [" · ".join(filter(None, (page.title, *entries.get(page.id, Entry())[:2]))) for page in pages]
            for name, pages in self.pages().items()
        }

    def note(self, page: StoredPage, **fields: str) -> None:
        """Set any of the page's `shelf_mark`, `folio` and `notes`."""
        if any(len(text) > MAX_NOTES_LENGTH for text in fields.values()):
            raise StaffroomError(f"A note can have at most {MAX_NOTES_LENGTH:,} characters.")
        with self._database.writing() as connection:
            added = insert(catalogue).values(page=page.id, **Entry(**fields)._asdict())
            connection.execute(added.on_conflict_do_update(set_=fields) if fields else added.on_conflict_do_nothing())

    def gallery(self, encoder: Encoder | None = None, on_progress: OnProgress | None = None) -> Gallery:
        """The hands, ready to identify pages. Pages that another model described are described again."""
        encoder = encoder or shipped_encoder()
        with self._database.reading() as connection:
            rows = connection.execute(select(enrolments).order_by(enrolments.c.page)).all()
        descriptors = {row.page: row.descriptor for row in rows}
        stale = [page for row in rows if row.model != encoder.name and (page := self._library.find(row.page))]
        for done, page in enumerate(stale, 1):
            columns = self._columns(page, encoder)
            with self._database.writing() as connection:
                connection.execute(update(enrolments).where(enrolments.c.page == page.id).values(**columns))
            descriptors[page.id] = columns["descriptor"]
            if on_progress:
                on_progress(done, len(stale))
        usable = (row for row in rows if descriptors[row.page])
        return Gallery(
            encoder, (Reference(row.hand, np.frombuffer(descriptors[row.page], _STORED_AS), row.page) for row in usable)
        )

    def misfits(self, gallery: Gallery) -> dict[int | None, str]:
        """For the id of each enrolled page that looks like another hand, that hand."""
        return {gallery.references[index].key: other for index, other in gallery.misfits().items()}

    def closest(self, gallery: Gallery, patches: Patches, index: int, hand: str, count: int) -> list[Neighbour]:
        """The patches of a hand's nearest pages that are most like one patch."""
        similar = sorted(
            zip(
                gallery.similarities(patches).tolist(),
                (each.key or 0 for each in gallery.references),
                (each.writer for each in gallery.references),
                strict=True,
            ),
            reverse=True,
        )
        keys = [key for similarity, key, writer in similar if writer == hand and similarity < SAME_PAGE]
        pages: Iterable[StoredPage] = filter(None, map(self._library.find, keys[:_PAGES_SEARCHED]))
        return closest_patches(
            patches, index, ((page.id, self.describe(page, gallery.encoder)) for page in pages), count
        )

    def _columns(self, page: StoredPage, encoder: Encoder) -> dict[str, str | bytes | None]:
        """A page in which a later model finds no writing stays enrolled, and counts for nothing."""
        patches = self.describe(page, encoder)
        return {
            "model": encoder.name,
            "descriptor": patches.descriptor.astype(_STORED_AS).tobytes() if patches else None,
        }
