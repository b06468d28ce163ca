"""What the dashboard's search asks of a workspace. The answers are plain values that can be sent as JSON.

The browser holds the example and the ticks, and sends them each time. So a search outlives a restart of the server.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np

from staffroom.core.accidentals.search.example import Example
from staffroom.core.accidentals.search.pictures import picture_of, square_around
from staffroom.core.accidentals.search.ranking import MOST_TICKS
from staffroom.core.accidentals.search.sign_search import Match, SignSearch
from staffroom.core.annotation.labels import ABSENT
from staffroom.core.errors import StaffroomError
from staffroom.core.scores.symbols import Box, Symbol, box_array, overlaps
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.search.searching import Place
from staffroom.core.workspace.workspace import Workspace

_SEARCHES_KEPT = 8
_SAME_PLACE = 0.45
"""The least intersection over union at which a tick or a verified box is about a match. It is a judgement."""
_TILE_PIXELS = 192


@dataclass(frozen=True)
class Query:
    """What is searched for. Another `name` searches afresh, on the pages and the labels as they are by then."""

    name: str
    page: StoredPage
    box: Box
    tight: bool
    skip_verified: bool


_searches = OrderedDict[tuple[Workspace, Query], tuple[SignSearch[StoredPage], int]]()
_SEARCHING = threading.Lock()


def page_to_draw_on(workspace: Workspace, page: StoredPage) -> dict[str, Any]:
    """The size of the page's `whole_picture`, and its verified boxes as they lie in that picture."""
    features, symbols = workspace.search.prepared.features(page), workspace.search.verified.on([page.id])[page.id]
    shown = features.boxes_in_ink([each.box for each in symbols]).tolist()
    boxes = [{"id": each.id, "label": each.label, "shown": at} for each, at in zip(symbols, shown, strict=True)]
    return {"size": features.ink.shape[::-1], "verified": boxes}


def whole_picture(workspace: Workspace, page: StoredPage) -> bytes:
    """The upright page as a JPEG."""
    return picture_of(workspace.search.prepared.features(page))


def tile_picture(workspace: Workspace, page: StoredPage, box: Box) -> bytes:
    """The square around a stored box as a JPEG."""
    features = workspace.search.prepared.features(page)
    return picture_of(features, square_around(Box(*features.boxes_in_ink([box])[0])), _TILE_PIXELS)


def drawn_example(workspace: Workspace, page: StoredPage, drawn: Box) -> dict[str, Any]:
    """The tile of a box that was drawn on the `whole_picture`. A box that holds no sign is refused."""
    features = workspace.search.prepared.features(page)
    [box] = features.view.page_boxes(np.array([drawn.centre]), np.array([drawn[2:]]))
    Example.of(features, box)
    return _tile(workspace, page, box)


def picked_example(workspace: Workspace, page: StoredPage, symbol: int) -> dict[str, Any]:
    """The tile and the class of one of the page's symbols."""
    for label in workspace.labels.current(page):
        if label.symbol.id == symbol and label.state not in ABSENT:
            Example.of(workspace.search.prepared.features(page), label.symbol.box)
            return {**_tile(workspace, page, label.symbol.box), "label": label.symbol.label}
    raise StaffroomError(f"{page.title} no longer has that box. Draw one, or pick another.")


def sheet(workspace: Workspace, query: Query, ticks: Sequence[tuple[Place, bool]], count: int) -> dict[str, Any]:
    """The tiles of the likeliest matches that are not ticked, and how many pages were searched for them."""
    search, searched = _search(workspace, query, [place for place, _ in ticks[-MOST_TICKS:]])
    ids = _ids(search, [place for place, _ in ticks])
    verdicts = {number: is_right for number, (_, is_right) in zip(ids, ticks, strict=True) if number is not None}
    ticked = SignSearch(search.places, search.ranking, search.excerpt, verdicts)
    in_review = {page.id for page in workspace.library.pages()}
    unticked = (each for each in ticked.matches if each.tick is None and each.page.id in in_review)
    tiles = list[dict[str, Any]]()
    for batch in batched(unticked, count + 1, strict=False):
        verified = workspace.search.verified.on({each.page.id for each in batch})
        labels = [_verified_as(each, verified[each.page.id]) for each in batch]
        tiles += [
            {**_tile(workspace, each.page, each.box), "verified": label}
            for each, label in zip(batch, labels, strict=True)
            if not (label and query.skip_verified)
        ]
        if len(tiles) > count:
            break
    return {"tiles": tiles[:count], "has_more": len(tiles) > count, "searched": searched}


def _search(workspace: Workspace, query: Query, ticked: Sequence[Place]) -> tuple[SignSearch[StoredPage], int]:
    """The search over the pages that are ready, and their number. The last few are remembered."""
    with _SEARCHING:
        if (key := (workspace, query)) not in _searches:
            workspace.search.prepared.features(query.page)
            pages = [page for page in workspace.library.pages() if workspace.search.prepared.kept(page)]
            options = {"tight": query.tight, "skip_verified": query.skip_verified}
            search = workspace.search.find(query.page, query.box, pages=pages, also=ticked, **options)
            _searches[key] = search, len(pages)
        _searches.move_to_end(key)
        if len(_searches) > _SEARCHES_KEPT:
            _searches.popitem(last=False)
        return _searches[key]


def _ids(search: SignSearch[StoredPage], places: Sequence[Place]) -> list[int | None]:
    """The id of the match at each place. A tick from an earlier search may lie a little beside its match."""
    pages, boxes = np.array([page.id for page, _ in search.places]), np.array([box for _, box in search.places], float)
    ids = list[int | None]()
    for page, box in places:
        own = np.flatnonzero(pages == page.id)
        overlap = overlaps(np.array([box], float), boxes[own].reshape(-1, 4))[0]
        ids.append(int(own[overlap.argmax()]) if overlap.max(initial=0) >= _SAME_PLACE else None)
    return ids


def _verified_as(match: Match[StoredPage], verified: Sequence[Symbol]) -> str | None:
    x, y = match.box.centre
    near = [
        each for each in verified if 0 <= x - each.box.x <= each.box.width and 0 <= y - each.box.y <= each.box.height
    ]
    overlap = overlaps(np.array([match.box], float), box_array(near))[0]
    return near[overlap.argmax()].label if overlap.max(initial=0) >= _SAME_PLACE else None


def _tile(workspace: Workspace, page: StoredPage, box: Box) -> dict[str, Any]:
    """A place, with its box also as shares of its `tile_picture`."""
    shown = Box(*workspace.search.prepared.features(page).boxes_in_ink([box])[0])
    side = square_around(shown).width
    return {"page": page.id, "title": page.title, "box": box, "shares": [shown.width / side, shown.height / side]}
