"""Going through the pages for the candidates of one example."""

from collections.abc import Callable, Container, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from staffroom.core.accidentals.search.candidates import Boxes, Candidates, describe
from staffroom.core.accidentals.search.example import Example
from staffroom.core.accidentals.search.features import PageFeatures
from staffroom.core.accidentals.search.shortlist import Places, Shortlister
from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.symbols import overlaps

_LOOKED_AT = (900, 600, 400)
"""How many blots, peaks and sightings get the close look. Its time grows with them."""

_MOST_ON_A_PAGE = 500
"""Of each kind. The densest pages have about as many note heads."""
_PROMISING_PAGES = 20
"""The sliding window is slow. It goes over so many pages with the best blots, and as many with the best sightings."""
_NOWHERE: Places = np.zeros((0, 4)), np.zeros(0)
_TAKEN = 0.3
"""The least intersection over union with a box that is to be skipped."""


def best_of_all_pages(example: Example, pages: Sequence[PageFeatures], skip: Mapping[int, Boxes]) -> Candidates:
    """The likeliest places of all pages together. `skip` has boxes in the ink of pages, by index, to leave out."""
    if not pages:
        raise StaffroomError("There is no page to search.")
    shortlister = Shortlister(example)

    def look(way: Callable[[PageFeatures, int], Places], chosen: Container[int]) -> list[Places]:
        def on_page(index: int) -> Places:
            return _without(way(pages[index], _MOST_ON_A_PAGE), skip.get(index)) if index in chosen else _NOWHERE

        return list(map_overlapping(on_page, range(len(pages))))

    blots, sightings = (look(way, range(len(pages))) for way in (shortlister.blots, shortlister.sightings))
    by_kind = blots, look(shortlister.peaks, _promising(blots) | _promising(sightings)), sightings
    indices, boxes = zip(*map(_best, by_kind, _LOOKED_AT, strict=True), strict=True)
    return describe(example, pages, np.concatenate(indices), np.concatenate(boxes))


def best_of_one_page(example: Example, page: PageFeatures) -> Candidates:
    """The likeliest places of a page, whatever other pages hold."""
    boxes = np.vstack([boxes for boxes, _ in Shortlister(example).places(page, _MOST_ON_A_PAGE)])
    return describe(example, [page], np.zeros(len(boxes), np.int64), boxes)


def _promising(by_page: Sequence[Places]) -> set[int]:
    """The indices of the pages that have the best places."""
    return set(np.argsort([-scores.max(initial=-np.inf) for _, scores in by_page])[:_PROMISING_PAGES].tolist())


def _without(places: Places, taken: Boxes | None) -> Places:
    boxes, scores = places
    if taken is None or not len(taken):
        return places
    is_free = overlaps(boxes.astype(np.float64), taken).max(1) < _TAKEN
    return boxes[is_free], scores[is_free]


def _best(by_page: Sequence[Places], most: int) -> tuple[NDArray[np.int64], Boxes]:
    boxes, scores = map(np.concatenate, zip(*by_page, strict=True))
    pages = np.repeat(np.arange(len(by_page)), [len(each) for each, _ in by_page])
    # In the order of the pages, since neighbours on one page are read from the disk together.
    best = np.sort(np.argsort(-scores)[:most])
    return pages[best], boxes[best]
