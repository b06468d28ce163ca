"""The routes of the search component, which answer a tick without a rerun of the page.

Each imports the core when it is first called, so that the home page does not wait for torch.
"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.server.calls import Call, CommaSeparated, route

if TYPE_CHECKING:
    from staffroom.core.workspace.search.searching import Place

# These limits are judgements. They lie beyond what the search asks for, and keep each request small.
_MOST_PLACES = 5000
_LONGEST_NAME = 100

_Id = Annotated[int, Field(ge=0, le=2**53)]
_Length = Annotated[float, Field(ge=0, le=1e6)]
_Sides = tuple[_Length, _Length, _Length, _Length]


class _BoxQuery(BaseModel):
    box: Annotated[_Sides, CommaSeparated]


class _SymbolQuery(BaseModel):
    symbol: _Id


class _Place(BaseModel):
    page: _Id
    box: _Sides


class _Tick(_Place):
    right: bool


class _Sheet(BaseModel):
    name: Annotated[str, Field(max_length=_LONGEST_NAME)]
    box: _Sides
    tight: bool
    skip_verified: bool
    ticks: Annotated[list[_Tick], Field(max_length=_MOST_PLACES)]
    count: Annotated[int, Field(ge=1, le=_MOST_PLACES)]


class _Accept(BaseModel):
    places: Annotated[list[_Place], Field(max_length=_MOST_PLACES)]
    label: str
    author: str


class _Undo(BaseModel):
    stored: Annotated[list[tuple[_Id, _Id, str]], Field(max_length=_MOST_PLACES)]
    author: str


_SHEET, _ACCEPT, _UNDO = TypeAdapter(_Sheet), TypeAdapter(_Accept), TypeAdapter(_Undo)


def _in_review[Given: _Place](call: Call, given: list[Given]) -> list[tuple[Place, Given]]:
    """Those of the places whose pages are still in the review."""
    from staffroom.core.scores.symbols import Box

    pages = {page.id: page for page in call.workspace.library.pages()}
    return [
        ((page, Box(*each.box).within(page.width, page.height)), each)
        for each in given
        if (page := pages.get(each.page))
    ]


def _readiness(call: Call) -> dict[str, Any]:
    readiness = call.workspace.search.prepared.readiness()
    if readiness.waiting:
        call.workspace.search.prepared.start()
    return readiness._asdict()


def _page(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.search.sheet import page_to_draw_on

    return page_to_draw_on(call.workspace, call.page)


def _image(call: Call) -> bytes:
    from staffroom.core.workspace.search.sheet import whole_picture

    return whole_picture(call.workspace, call.page)


def _tile(call: Call) -> bytes:
    from staffroom.core.scores.symbols import Box
    from staffroom.core.workspace.search.sheet import tile_picture

    page = call.page
    return tile_picture(call.workspace, page, Box(*call.query(_BoxQuery).box).within(page.width, page.height))


def _drawn(call: Call) -> dict[str, Any]:
    from staffroom.core.scores.symbols import Box
    from staffroom.core.workspace.search.sheet import drawn_example

    return drawn_example(call.workspace, call.page, Box(*call.query(_BoxQuery).box))


def _picked(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.search.sheet import picked_example

    return picked_example(call.workspace, call.page, call.query(_SymbolQuery).symbol)


def _sheet(call: Call) -> dict[str, Any]:
    from staffroom.core.scores.symbols import Box
    from staffroom.core.workspace.search.sheet import Query, sheet

    asked = call.json(_SHEET)
    query = Query(asked.name, call.page, Box(*asked.box), asked.tight, asked.skip_verified)
    ticks = [(place, tick.right) for place, tick in _in_review(call, asked.ticks)]
    return sheet(call.workspace, query, ticks, asked.count)


def _accept(call: Call) -> dict[str, Any]:
    asked = call.json(_ACCEPT)
    places = [place for place, _ in _in_review(call, asked.places)]
    if len(places) < len(asked.places):
        raise StaffroomError("A ticked match is on a page that was removed. Restore the page, or clear the ticks.")
    return asdict(call.workspace.search.accept(places, asked.label, asked.author))


def _undo(call: Call) -> int:
    from staffroom.core.workspace.search.accepting import Acceptance, Stored

    asked = call.json(_UNDO)
    return call.workspace.search.undo(Acceptance("", tuple(Stored(*each) for each in asked.stored), 0), asked.author)


SEARCH_ROUTES = [
    route("/search/readiness", _readiness),
    route("/search/pages/{page:int}", _page),
    route("/search/pages/{page:int}/image", _image),
    route("/search/pages/{page:int}/tile", _tile),
    route("/search/pages/{page:int}/drawn", _drawn),
    route("/search/pages/{page:int}/picked", _picked),
    route("/search/pages/{page:int}/sheet", _sheet, "POST"),
    route("/search/accept", _accept, "POST"),
    route("/search/undo", _undo, "POST"),
]
