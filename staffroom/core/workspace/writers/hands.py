"""The enrolled hands, and what is noted about each page."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import OnProgress
from staffroom.core.runtime.out_of_memory import within_memory
from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.scores.fingerprint import fingerprint, same_picture
from staffroom.core.text import clean_name
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import catalogue, enrolments
from staffroom.core.workspace.writers.catalogue_entry import MAX_NOTES_LENGTH, CatalogueEntry
from staffroom.core.workspace.writers.enrolment import Enrolment
from staffroom.core.writers.attribution.comparison import Neighbour, closest_patches
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.attribution.references import Reference
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.encoder.patches import Patches

_STORED_AS = np.dtype("<f4")
"""The type of a descriptor's values in the database."""

# These numbers are judgements, not measurements.
_PAGES_REMEMBERED = 320
"""The pages whose patches are kept in memory, so that a manuscript is not described again at each click."""
_PAGES_SEARCHED = 4
"""How many of the most similar enrolled pages are read, to look for a copy or for similar patches."""
_SAME_SHAPE = 0.02
"""Copies of one picture have the same ratio of width to height, within this share."""
_SCALE_TOLERANCE = 1.25
"""A page is flagged if its given staff space differs from the measured one by more than this factor."""


class Hands:
    """The hands that are enrolled in a workspace, each with its pages."""

    def __init__(self, database: Database, library: Library) -> None:
        self._database = database
        self._library = library
        self._described = lru_cache(_PAGES_REMEMBERED)(lambda page, encoder: encoder.describe(library.recall(page)))
        self._fingerprint = lru_cache(_PAGES_REMEMBERED)(lambda page: fingerprint(library.read(page).pixels))

    def describe(self, page: StoredPage, encoder: Encoder | None = None) -> Patches:
        """The handwriting of a stored page, patch by patch. The most recent pages are remembered."""
        encoder = encoder or shipped_encoder()
        with within_memory(page.name, page.number):
            patches: Patches = self._described(page, encoder)
        return patches

    def enrol(self, name: str, page: StoredPage, encoder: Encoder | None = None) -> bool:
        """Add one page to a hand, and say whether the hand lacked it. A page that is refused raises an error."""
        enrolment = self.enrol_all(name, [page], self.gallery(encoder))
        if page in enrolment.refused:
            raise UnusableFileError(page.title, enrolment.refused[page])
        return bool(enrolment.added)

    def enrol_all(
        self,
        name: str,
        pages: Sequence[StoredPage],
        gallery: Gallery | None = None,
        on_progress: OnProgress | None = None,
    ) -> Enrolment:
        """Add pages to a hand, and say what became of each. The dashboard and the command line both enrol by this.

        A page is refused if it has no music, is in two hands, or is enrolled under another name. A copy of an enrolled
        page counts as that page. For many calls, pass this workspace's `gallery` to each: it gains the pages, and need
        not be read again.
        """
        enrolment = Enrolment(clean_name(name))
        gallery = self.gallery() if gallery is None else gallery
        pages, entries = list(dict.fromkeys(pages)), self.entries()
        for done, page in enumerate(pages, 1):
            if on_progress:
                on_progress(done, len(pages))
            try:
                self._offer(page, entries.get(page.id, CatalogueEntry()), gallery, enrolment)
            except UnusableFileError as error:
                enrolment.refused[page] = error.cause
        enrolment.namesakes.extend(
            other
            for other in self._names()
            if other != enrolment.hand and other.casefold() == enrolment.hand.casefold()
        )
        return enrolment

    def _offer(self, page: StoredPage, entry: CatalogueEntry, gallery: Gallery, enrolment: Enrolment) -> None:
        """Enrol one page, or record that the hand has it already. A page that is refused raises an error."""
        patches = self.describe(page, gallery.encoder)
        if not patches:
            if can_be_overruled(patches.reason):
                enrolment.called_empty.append(page)
            raise UnusableFileError(page.title, str(patches.reason))
        gallery.require_one_hand(page.title, patches)
        copies = self._copies_of(page, patches, gallery)
        with self._database.writing() as connection:
            hand = connection.execute(select(enrolments.c.hand).where(enrolments.c.page == page.id)).scalar()
            if hand is None and not copies:
                columns = self._columns(page, gallery.encoder)
                connection.execute(insert(enrolments).values(page=page.id, hand=enrolment.hand, **columns))
                gallery.add([Reference(enrolment.hand, patches.descriptor, page.id, entry.citation(page.title))])
                enrolment.added.append(page)
                return
        if hand is None:
            hand = copies[0].writer
            state = f"the same picture as {copies[0].title}, which is already enrolled as '{hand}'"
        else:
            state = f"already enrolled as '{hand}'"
        if hand != enrolment.hand:
            raise UnusableFileError(page.title, f"{state}; take it out of that hand first")
        enrolment.present[page] = state

    def _copies_of(self, page: StoredPage, patches: Patches, gallery: Gallery) -> list[Reference]:
        """The enrolled pages that are the same picture as this one.

        Compressing or shrinking a page can change how it is read, so the nearest pages' pixels are compared too.
        """
        if (indices := gallery.copies_of(patches)) or not gallery.references:
            return [gallery.references[index] for index in indices]
        nearest = np.argsort(-gallery.similarities(patches))[:_PAGES_SEARCHED].tolist()
        return [
            reference
            for reference in map(gallery.references.__getitem__, nearest)
            if reference.key
            and (other := self._library.find(reference.key))
            and math.isclose(page.width / page.height, other.width / other.height, rel_tol=_SAME_SHAPE)
            and same_picture(self._fingerprint(page), self._fingerprint(other))
        ]

    def _names(self) -> list[str]:
        with self._database.reading() as connection:
            return list(connection.execute(select(enrolments.c.hand).distinct().order_by(enrolments.c.hand)).scalars())

    def pages(self) -> dict[str, list[StoredPage]]:
        """Each hand's enrolled pages, with the hands in alphabetical order."""
        with self._database.reading() as connection:
            hand_of = {row.page: row.hand for row in connection.execute(select(enrolments.c.page, enrolments.c.hand))}
        hands: dict[str, list[StoredPage]] = {name: [] for name in sorted(set(hand_of.values()), key=str.casefold)}
        for page in self._library.all_pages():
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
        """Give a hand another name. If that is another hand's, `merge` must be set, since a merger cannot be undone."""
        name, new_name = clean_name(name), clean_name(new_name)
        with self._database.writing() as connection:
            known = set(connection.execute(select(enrolments.c.hand).distinct()).scalars())
            if missing := ({name, new_name} if merge else {name}) - known:
                raise StaffroomError(f"No hand '{missing.pop()}' is enrolled.")
            if new_name in known - {name} and not merge:
                raise StaffroomError(f"A hand '{new_name}' is already enrolled. Merge the two, or choose another name.")
            connection.execute(update(enrolments).where(enrolments.c.hand == name).values(hand=new_name))

    def move(self, page: StoredPage, name: str) -> None:
        """Give an enrolled page to another hand."""
        with self._database.writing() as connection:
            connection.execute(update(enrolments).where(enrolments.c.page == page.id).values(hand=clean_name(name)))

    def entries(self) -> dict[int, CatalogueEntry]:
        """What the user has noted about each page, by the page's id."""
        with self._database.reading() as connection:
            return {
                row.page: CatalogueEntry(row.shelf_mark, row.folio, row.notes)
                for row in connection.execute(select(catalogue))
            }

    def citations(self) -> dict[str, list[str]]:
        """Each hand's pages, as a report names them."""
        return self.gallery().citations()

    def note(self, page: StoredPage, **fields: str) -> None:
        """Set any of the page's `shelf_mark`, `folio` and `notes`."""
        if any(len(text) > MAX_NOTES_LENGTH for text in fields.values()):
            raise StaffroomError(f"A note can have at most {MAX_NOTES_LENGTH:,} characters.")
        with self._database.writing() as connection:
            added = insert(catalogue).values(page=page.id, **CatalogueEntry(**fields)._asdict())
            connection.execute(added.on_conflict_do_update(set_=fields) if fields else added.on_conflict_do_nothing())

    def gallery(self, encoder: Encoder | None = None, on_progress: OnProgress | None = None) -> Gallery:
        """The hands, ready to identify pages. Pages that another model described are described again."""
        encoder = encoder or shipped_encoder()
        with self._database.reading() as connection:
            rows = connection.execute(select(enrolments).order_by(enrolments.c.page)).all()
        descriptors = {row.page: row.descriptor for row in rows}
        pages, entries = {page.id: page for page in self._library.all_pages()}, self.entries()
        stale = [pages[row.page] for row in rows if row.model != encoder.name]
        for done, page in enumerate(stale, 1):
            columns = self._columns(page, encoder)
            with self._database.writing() as connection:
                connection.execute(update(enrolments).where(enrolments.c.page == page.id).values(**columns))
            descriptors[page.id] = columns["descriptor"]
            if on_progress:
                on_progress(done, len(stale))
        references = (
            Reference(
                row.hand,
                np.frombuffer(descriptors[row.page], _STORED_AS),
                row.page,
                entries.get(row.page, CatalogueEntry()).citation(pages[row.page].title),
            )
            for row in rows
            if descriptors[row.page]
        )
        return Gallery(encoder, references)

    def unreadable(self, gallery: Gallery) -> set[int]:
        """The ids of the enrolled pages that count for nothing, since no writing is found on them any more."""
        with self._database.reading() as connection:
            enrolled = set(connection.execute(select(enrolments.c.page)).scalars())
        return enrolled - {reference.key for reference in gallery.references}

    def faults(self, gallery: Gallery) -> dict[int, str]:
        """For the id of each enrolled page that is unreadable or may be misread, a phrase to follow its title."""
        unreadable, faults = self.unreadable(gallery), {}
        for page in (page for pages in self.pages().values() for page in pages):
            given = page.given_staff_space
            if page.id in unreadable:
                scale = f" at the given staff space of {given:g} px" if given else ""
                faults[page.id] = f"counts for nothing: no writing is found on it{scale}"
            elif given and (found := self._ruled_space(page)) and max(given / found, found / given) > _SCALE_TOLERANCE:
                faults[page.id] = f"may be misread: its staff space is given as {given:g} px, and measures {found:.0f}"
        return faults

    def _ruled_space(self, page: StoredPage) -> float | None:
        measure = self._library.measure(page)
        return measure.staff_space if measure.staves else None

    def misfits(self, gallery: Gallery) -> dict[int | None, str]:
        """For the id of each enrolled page that looks like another hand, that hand."""
        return {gallery.references[index].key: other for index, other in gallery.misfits().items()}

    def closest(self, gallery: Gallery, patches: Patches, index: int, hand: str, count: int) -> list[Neighbour]:
        """The `count` patches that are most like the one at `index`, from those pages of a hand that are most alike."""
        itself = gallery.copies_of(patches)
        nearest = np.argsort(-gallery.similarities(patches)).tolist()
        others = (gallery.references[each] for each in nearest if each not in itself)
        keys = [reference.key for reference in others if reference.writer == hand and reference.key]
        pages: Iterable[StoredPage] = filter(None, map(self._library.find, keys[:_PAGES_SEARCHED]))
        return closest_patches(
            patches, index, ((page.id, self.describe(page, gallery.encoder)) for page in pages), count
        )

    def _columns(self, page: StoredPage, encoder: Encoder) -> dict[str, str | bytes | None]:
        """What the database keeps of an enrolled page: the model that described it, and its descriptor.

        A page in which a later model finds no writing has no descriptor. It stays enrolled, and counts for nothing.
        """
        patches = self.describe(page, encoder)
        return {
            "model": encoder.name,
            "descriptor": patches.descriptor.astype(_STORED_AS).tobytes() if patches else None,
        }
