"""The enrolled hands."""

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.text import clean_name
from staffroom.core.workspace.database import Database
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.schema import enrolments
from staffroom.core.writers.gallery import Gallery
from staffroom.core.writers.patches import Encoder, shipped_encoder

_STORED_AS = np.dtype("<f4")


class Hands:
    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library

    def enrol(self, name: str, page: StoredPage, encoder: Encoder | None = None) -> None:
        """Make a page a reference for the named hand. A page without music, or of another hand, is refused."""
        name = clean_name(name)
        described = self._describe(page, encoder or shipped_encoder())
        with self._database.writing() as connection:
            hand = connection.execute(select(enrolments.c.hand).where(enrolments.c.page == page.id)).scalar()
            if hand not in (None, name):
                raise UnusableFileError(page.title, f"already enrolled as '{hand}'; take it out of that hand first")
            connection.execute(insert(enrolments).values(page=page.id, hand=name, **described).on_conflict_do_nothing())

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
        """Take a hand, or one of its pages, out of the gallery. The files stay in the workspace."""
        query = delete(enrolments).where(enrolments.c.hand == clean_name(name))
        with self._database.writing() as connection:
            if not connection.execute(query.where(enrolments.c.page == page.id) if page else query).rowcount:
                raise StaffroomError(f"No hand '{name}' is enrolled{' with that page' if page else ''}.")

    def gallery(self, encoder: Encoder | None = None) -> Gallery:
        """The hands, ready to identify pages. Pages that another model described are described again."""
        gallery = Gallery(encoder)
        with self._database.reading() as connection:
            rows = connection.execute(select(enrolments).order_by(enrolments.c.page)).all()
        for row in rows:
            descriptor = row.descriptor
            if row.model != gallery.encoder.name and (page := self._library.find(row.page)):
                described = self._describe(page, gallery.encoder)
                with self._database.writing() as connection:
                    connection.execute(update(enrolments).where(enrolments.c.page == row.page).values(**described))
                descriptor = described["descriptor"]
            gallery.add(row.hand, np.frombuffer(descriptor, _STORED_AS))
        return gallery

    def _describe(self, page: StoredPage, encoder: Encoder) -> dict[str, str | bytes]:
        patches = encoder.describe(self._library.read(page))
        if patches.reason:
            raise UnusableFileError(page.title, patches.reason)
        return {"model": encoder.name, "descriptor": patches.descriptor.astype(_STORED_AS).tobytes()}
