"""A search by example: its matches in order, and the ticks that improve the order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from staffroom.core.accidentals.search.candidates import Candidates, example_vector
from staffroom.core.accidentals.search.example import Example
from staffroom.core.accidentals.search.features import PageFeatures, features_name
from staffroom.core.accidentals.search.gathering import best_of_one_page
from staffroom.core.accidentals.search.ranking import Ranking
from staffroom.core.errors import StaffroomError
from staffroom.core.plotting.display import Pictured
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.scores.view import View

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

MATCH = "match"
"""The label of a candidate in JSON."""

_MOST_ON_A_PAGE = 600
_TILE, _TILES_IN_A_ROW = 120, 10


@dataclass(frozen=True)
class Match[AnyPage]:
    """A place that may hold the sign."""

    id: int
    """It stays the same through all ticks of one search."""
    page: AnyPage = field(repr=False)
    box: Box
    score: float
    """From 0 to 1. It orders the matches of one search, and is not a probability."""
    tick: bool | None = None
    """Whether a person has called it right or wrong, if anyone has."""


@dataclass(frozen=True, eq=False)
class SignSearch[AnyPage](Pictured):
    """The places that resemble one example. `with_ticks` gives the same search in a better order."""

    places: Sequence[tuple[AnyPage, Box]] = field(repr=False)
    """The page and the box of each match, by its id."""
    ranking: Ranking = field(repr=False)
    excerpt: Callable[[AnyPage, Box], bytes] = field(repr=False)
    """Gives a square JPEG of a part of a page."""
    ticks: Mapping[int, bool] = field(default_factory=dict)

    @cached_property
    def matches(self) -> list[Match[AnyPage]]:
        """All matches, the likeliest first and weak ones too. Ticked ones stand at the very start or end."""
        scores = self.ranking.scores({number + 1: tick for number, tick in self.ticks.items()})[1:]
        scores[list(self.ticks)] = list(self.ticks.values())
        order = np.argsort(-scores, kind="stable").tolist()
        ranked = ((each, *self.places[each]) for each in order)
        return [Match(each, page, box, float(scores[each]), self.ticks.get(each)) for each, page, box in ranked]

    def with_ticks(
        self, right: Iterable[Match[AnyPage] | int] = (), wrong: Iterable[Match[AnyPage] | int] = ()
    ) -> SignSearch[AnyPage]:
        """This search with further matches called right or wrong, each given as it is or by its id."""
        good, bad = ([each.id if isinstance(each, Match) else each for each in kind] for kind in (right, wrong))
        if unknown := [each for each in good + bad if each not in range(len(self.places))]:
            raise StaffroomError(f"This search has no match {unknown[0]}.")
        if both := set(good) & set(bad):
            raise StaffroomError(f"Match {min(both)} cannot be both right and wrong.")
        return replace(self, ticks={**self.ticks, **dict.fromkeys(good, True), **dict.fromkeys(bad, False)})

    def to_frame(self) -> pd.DataFrame:
        """A table with a row for each match, the likeliest first."""
        import pandas as pd

        rows = [(each.id, *_name_of(each.page), *each.box, each.score, each.tick) for each in self.matches]
        return pd.DataFrame(rows, columns=["id", "file", "page", *Box._fields, "score", "tick"])

    def figure(self, count: int = 40) -> Figure:
        """A sheet of the likeliest matches that are not ticked yet, each with its id."""
        import plotly.express as px

        shown = [each for each in self.matches if each.tick is None][:count]
        rows = max(1, -(-len(shown) // _TILES_IN_A_ROW))
        sheet = np.full((rows * _TILE, _TILES_IN_A_ROW * _TILE), 255, np.uint8)
        notes = []
        for index, match in enumerate(shown):
            top, left = (_TILE * each for each in divmod(index, _TILES_IN_A_ROW))
            (x, y), side = match.box.centre, 1.6 * max(match.box[2:])
            jpeg = np.frombuffer(self.excerpt(match.page, Box(x - side / 2, y - side / 2, side, side)), np.uint8)
            tile = cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)), (_TILE - 4, _TILE - 4))
            sheet[top : top + _TILE - 4, left : left + _TILE - 4] = tile
            notes.append({"x": left, "y": top, "text": str(match.id)})
        figure = px.imshow(sheet, binary_string=True).update_layout(annotations=notes)
        figure.update_annotations(showarrow=False, xanchor="left", yanchor="top", bgcolor="#1b2430", font_color="white")
        return figure.update_xaxes(visible=False).update_yaxes(visible=False)

    def _pictures(self) -> list[Figure]:
        return [self.figure()] if self.places else []


def placed(example: Example, candidates: Candidates, views: Sequence[View], tight: bool) -> list[Box]:
    """The candidates' boxes in their pages' stored pixels, with as much air as the example has unless `tight`."""
    centres = candidates.boxes[:, :2] + candidates.boxes[:, 2:] / 2
    sizes = candidates.boxes[:, 2:]
    # A match that is smaller than the example has often lost a faint stroke.
    sizes = (sizes if tight else np.maximum(sizes, (sizes + example.size) / 2)) + example.room(tight)
    boxes = dict[int, Box]()
    for page in np.unique(candidates.pages).tolist():
        own = np.flatnonzero(candidates.pages == page)
        boxes.update(zip(own.tolist(), views[page].page_boxes(centres[own], sizes[own]), strict=True))
    return [boxes[index] for index in range(len(candidates))]


def find_signs(page: Page, box: Sequence[float], pages: Iterable[Page], *, tight: bool = False) -> SignSearch[Page]:
    """Search pages for the sign that a box on one page holds. The box is x, y, width and height in stored pixels.

    The matches' boxes leave as much room around the ink as the example's does, or with `tight` none.
    """
    _, places, ranking = _searched(page, box, pages, tight, lambda each: each)
    return SignSearch(places, ranking, Page.excerpt)


def find_signs_as_json(page: Page, box: Sequence[float], pages: Iterable[Page], tight: bool) -> list[dict[str, Any]]:
    """An object for each page, as `staffroom signs find --json` prints it. No page's pixels are kept meanwhile."""

    def empty_object(each: Page) -> dict[str, Any]:
        return {**each.to_json(), "model": features_name(), "symbols": []}

    objects, places, ranking = _searched(page, box, pages, tight, empty_object)
    scores = ranking.scores({})[1:]
    for index in np.argsort(-scores, kind="stable"):
        symbols, found = places[index][0]["symbols"], places[index][1]
        symbols.append(Symbol(len(symbols), MATCH, found, round(float(scores[index]), 6)).to_json())
    return [each if each["symbols"] else {**each, "reason": "Nothing resembles the example."} for each in objects]


def as_box(sides: Sequence[float]) -> Box:
    """A box from the four numbers that a user gave."""
    if len(sides) != len(Box._fields):
        raise StaffroomError("A box has four numbers: x, y, width and height.")
    return Box(*sides)


def _searched[Kept](
    page: Page, box: Sequence[float], pages: Iterable[Page], tight: bool, keep: Callable[[Page], Kept]
) -> tuple[list[Kept], list[tuple[Kept, Box]], Ranking]:
    """What is kept of each page, and the places with their ranking. Each page's features are dropped at once."""
    example = Example.of(PageFeatures.of(page), as_box(box))
    vector = example_vector(example)

    def look_at(each: Page) -> tuple[Kept, Candidates, list[Box]]:
        features = example.features if each is page else PageFeatures.of(each)
        candidates = best_of_one_page(example, features).distinct(vector)[:_MOST_ON_A_PAGE]
        return keep(each), candidates, placed(example, candidates, [features.view], tight)

    found = list(map_overlapping(look_at, pages))
    places = [(kept, each) for kept, _, boxes in found for each in boxes]
    vectors = np.vstack([vector, *(candidates.vectors for _, candidates, _ in found)])
    order = np.argsort([np.square(each - vector).sum() for each in vectors[1:]], kind="stable")
    return [kept for kept, _, _ in found], [places[each] for each in order], Ranking(vectors[[0, *order + 1]])


def _name_of(page: Any) -> tuple[str, int]:
    """A workspace's page has its file's name under `name`."""
    return getattr(page, "name", page.file), page.number
