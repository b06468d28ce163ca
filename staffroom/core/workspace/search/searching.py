"""Searching all the pages of a workspace for one sign, and keeping what was found."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from staffroom.core.accidentals.search.candidates import Candidates, describe, example_vector
from staffroom.core.accidentals.search.example import Example
from staffroom.core.accidentals.search.gathering import best_of_all_pages
from staffroom.core.accidentals.search.pictures import picture_of
from staffroom.core.accidentals.search.ranking import Ranking
from staffroom.core.accidentals.search.sign_search import Match, SignSearch, as_box, placed
from staffroom.core.errors import StaffroomError
from staffroom.core.files import OnProgress
from staffroom.core.scores.symbols import Box
from staffroom.core.text import clean_name
from staffroom.core.workspace.classes.class_store import Classes
from staffroom.core.workspace.library import Library, StoredPage
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.search.accepting import Acceptance, Stored, accept_on, undo_on
from staffroom.core.workspace.search.prepared import PreparedPages
from staffroom.core.workspace.search.verified import VerifiedBoxes
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

type Place = tuple[StoredPage, Box]


class SearchByExample:
    """Finds the like of one box on all pages in the review, and stores the matches that a person accepts."""

    def __init__(self, database: Database, library: Library, classes: Classes, prepared: PreparedPages) -> None:
        self._database = database
        self._library = library
        self._classes = classes
        self.prepared = prepared
        self.verified = VerifiedBoxes(database)

    def prepare(self, on_progress: OnProgress | None = None) -> None:
        """Make the features of each page that has none yet. `find` does this too, without a word of its progress."""
        pages = self._library.pages()
        for done, page in enumerate(pages, 1):
            self.prepared.features(page)
            if on_progress:
                on_progress(done, len(pages))

    def find(
        self,
        page: StoredPage,
        box: Sequence[float],
        *,
        pages: Sequence[StoredPage] | None = None,
        tight: bool = False,
        skip_verified: bool = False,
        also: Sequence[Place] = (),
    ) -> SignSearch[StoredPage]:
        """The likeliest matches of the sign in a box, on `pages` or else on all pages in the review.

        Their boxes leave as much room around the ink as the example's does, or with `tight` none. `skip_verified`
        leaves out the places that have a verified box. The places of `also` are among the matches in any case.
        """
        example = Example.of(self.prepared.features(self._library.find(page.id) or page), as_box(box))
        pages = self._library.pages() if pages is None else pages
        features = [self.prepared.features(each) for each in pages]
        index_of = {each.id: index for index, each in enumerate(pages)}
        verified = self.verified.on(index_of) if skip_verified else {}
        skip = {
            index_of[number]: features[index_of[number]].boxes_in_ink([each.box for each in symbols])
            for number, symbols in verified.items()
        }
        wanted = [(index_of[each.id], where) for each, where in also if each.id in index_of]
        boxes = np.array([features[index].boxes_in_ink([where])[0] for index, where in wanted]).reshape(-1, 4)
        sizes = (boxes[:, 2:] - example.room(tight)).clip(1)
        boxes = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2, sizes])
        fixed = describe(example, features, np.array([index for index, _ in wanted], np.int64), boxes)
        vector = example_vector(example)
        found = Candidates.joined([fixed, best_of_all_pages(example, features, skip)]).distinct(vector, len(fixed))
        stored_boxes = placed(example, found, [each.view for each in features], tight)
        places = [(pages[index], each) for index, each in zip(found.pages.tolist(), stored_boxes, strict=True)]
        return SignSearch(places, Ranking(np.vstack([vector, found.vectors])), self._excerpt)

    def accept(self, matches: Iterable[Match[StoredPage] | Place], label: str, author: str) -> Acceptance:
        """Store matches as verified boxes of a class, which is added if it is new: all of them, or none.

        No sign gets a second box. A model's proposal for it is taken over, and a person's box is left as it is.
        """
        author, label = clean_name(author), clean_name(label)
        places = [(each.page, each.box) if isinstance(each, Match) else each for each in matches]
        if not places:
            raise StaffroomError("There is no match to accept.")
        by_page = defaultdict[StoredPage, list[Box]](list)
        for page, box in places:
            by_page[page].append(box)
        stored = list[Stored]()
        with self._database.writing() as connection:
            vocabulary = self._classes.add_within(connection, [label])
            sign = vocabulary.find(label)
            if sign is None or sign.retired:
                raise StaffroomError(f"The class '{label}' is retired. Restore it under Classes, or choose another.")
            for page, boxes in by_page.items():
                stored += accept_on(PageLog(connection, page.id, vocabulary), page, boxes, sign.name, author)
        return Acceptance(sign.name, tuple(stored), len(places) - len(stored))

    def undo(self, acceptance: Acceptance, author: str) -> int:
        """Take an acceptance back, and say for how many boxes. One that somebody has changed since stays."""
        author, by_page = clean_name(author), defaultdict[int, list[Stored]](list)
        for each in acceptance.stored:
            by_page[each.page].append(each)
        pages = [page for page in map(self._library.find, by_page) if page]
        with self._database.writing() as connection:
            vocabulary = read_vocabulary(connection)
            return sum(
                undo_on(PageLog(connection, page.id, vocabulary), page, by_page[page.id], author) for page in pages
            )

    def _excerpt(self, page: StoredPage, box: Box) -> bytes:
        features = self.prepared.features(page)
        return picture_of(features, Box(*features.boxes_in_ink([box])[0]))
