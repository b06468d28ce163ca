"""The routes through which the review component fetches pages and sends edits, outside Streamlit's reruns.

Each imports the core when it is first called, so that the home page does not wait for torch.
"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, StrictBool, TypeAdapter
from starlette.responses import JSONResponse, Response

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.server.calls import Call, CommaSeparated, route

if TYPE_CHECKING:
    from staffroom.core.scores.symbols import Box

# These limits are judgements. They lie far beyond what the review asks for, and keep each request small.
_LONGEST_QUEUE = 100_000
_MOST_NAMES = 200
_LONGEST_VISITOR = 100
_MOST_SLENDER = 20
_LARGEST_NUMBER = 2**53

_Number = Annotated[int, Field(ge=-_LARGEST_NUMBER, le=_LARGEST_NUMBER)]
_Sides = Annotated[tuple[_Number, _Number, _Number, _Number], CommaSeparated]
_Names = Annotated[set[str], Field(max_length=_MOST_NAMES), CommaSeparated]

_STAFF_SPACE = TypeAdapter[float | None](FiniteFloat | None)
_HAS_MUSIC = TypeAdapter[bool](StrictBool)


class _ChangesQuery(BaseModel):
    since: Annotated[tuple[_Number, ...], Field(min_length=3, max_length=4), CommaSeparated] = ()
    blind: str = ""


class _CropQuery(BaseModel):
    box: _Sides


class _HeadQuery(BaseModel):
    head: _Sides


class _QueueQuery(BaseModel):
    classes: str = "all"
    states: _Names
    limit: PositiveInt


class _SheetQuery(BaseModel):
    label: str
    after: Annotated[tuple[_Number, _Number], CommaSeparated] = (0, 0)


class _Sensitivity(BaseModel):
    value: Annotated[FiniteFloat, Field(strict=True)]
    whole_file: StrictBool = False


class _Visit(BaseModel):
    page: _Number
    author: str
    kinds: Annotated[list[str], Field(max_length=_MOST_NAMES)] | None = None


_SENSITIVITY = TypeAdapter(_Sensitivity)
_VISIT = TypeAdapter(_Visit)


def _as_box(sides: tuple[int, int, int, int]) -> Box:
    from staffroom.core.scores.symbols import Box

    box = Box(*sides)
    if not 0 < max(box.width, box.height) <= _MOST_SLENDER * min(box.width, box.height):
        raise StaffroomError("A box must have an area.")
    return box


def _pages(call: Call) -> list[dict[str, Any]]:
    from staffroom.core.workspace.review.editing import page_list

    return page_list(call.workspace)


def _classes(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.review.editing import classes_now

    return classes_now(call.workspace)


def _labels(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.review.editing import page_changes

    query = call.query(_ChangesQuery)
    return page_changes(call.workspace, call.page, query.since, query.blind)


def _image(call: Call) -> bytes:
    from staffroom.core.workspace.review.editing import page_picture

    return page_picture(call.workspace, call.page)


def _crop(call: Call) -> bytes:
    from staffroom.core.workspace.review.editing import crop_picture

    return crop_picture(call.workspace, call.page, _as_box(call.query(_CropQuery).box))


def _accidental(call: Call) -> dict[str, Any] | None:
    symbol = call.workspace.proposer.accidental_of(call.page, _as_box(call.query(_HeadQuery).head))
    return symbol.to_json() if symbol else None


def _staff_space(call: Call) -> None:
    from staffroom.core.workspace.review.editing import reread_with_staff_space

    reread_with_staff_space(call.workspace, call.page, call.json(_STAFF_SPACE))


def _measured_staff_space(call: Call) -> float | None:
    return call.workspace.library.measure(call.page).staff_space


def _has_music(call: Call) -> None:
    from staffroom.core.workspace.review.editing import reread_as_music

    reread_as_music(call.workspace, call.page, call.json(_HAS_MUSIC))


def _sensitivity(call: Call) -> None:
    from staffroom.core.workspace.review.editing import reread_with_sensitivity

    wanted = call.json(_SENSITIVITY)
    reread_with_sensitivity(call.workspace, call.page, wanted.value, wanted.whole_file)


def _visitor(call: Call) -> str:
    return str(call.request.path_params["visitor"])[:_LONGEST_VISITOR]


def _open(call: Call) -> list[str]:
    visit = call.json(_VISIT)
    page = call.workspace.library.find(visit.page)
    return call.workspace.presence.open(_visitor(call), page, visit.author) if page else []


def _leave(call: Call) -> None:
    call.workspace.presence.leave(_visitor(call))


def _next_free(call: Call) -> dict[str, Any]:
    visit = call.json(_VISIT)
    shown = call.workspace.library.find(visit.page)
    page, reason = call.workspace.presence.next_free_page(_visitor(call), visit.author, after=shown, kinds=visit.kinds)
    return {"page": page.id if page else None, "reason": reason}


def _queue(call: Call) -> list[dict[str, Any]]:
    from staffroom.core.workspace.review.editing import doubtful_places

    query = call.query(_QueueQuery)
    return doubtful_places(call.workspace, query.classes, query.states, min(query.limit, _LONGEST_QUEUE))


def _sheet(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.review.editing import sheet_of_crops

    query = call.query(_SheetQuery)
    return sheet_of_crops(call.workspace, query.label, query.after)


def _edits(call: Call) -> Response:
    """A receipt for each message. The status is 200 only if none of them has to be sent again."""
    from staffroom.core.workspace.review.delivery import deliver

    # Unlike pydantic's parser, this one takes the half of a surrogate pair that a cut comment may end in.
    receipts = deliver(call.workspace, json.loads(call.body))
    # A tab that an earlier release opened reads only this list.
    refused = [receipt.note for receipt in receipts if receipt.outcome == "refused"]
    status = 503 if any(receipt.outcome == "waiting" for receipt in receipts) else 200
    return JSONResponse({"receipts": [asdict(receipt) for receipt in receipts], "refused": refused}, status)


REVIEW_ROUTES = [
    route("/classes", _classes),
    route("/pages", _pages),
    route("/pages/{page:int}", _labels),
    route("/pages/{page:int}/image", _image),
    route("/pages/{page:int}/crop", _crop),
    route("/pages/{page:int}/accidental", _accidental),
    route("/pages/{page:int}/staff-space", _staff_space, "POST"),
    route("/pages/{page:int}/measured-staff-space", _measured_staff_space),
    route("/pages/{page:int}/has-music", _has_music, "POST"),
    route("/pages/{page:int}/sensitivity", _sensitivity, "POST"),
    route("/visits/{visitor}/open", _open, "POST"),
    route("/visits/{visitor}/leave", _leave, "POST"),
    route("/visits/{visitor}/next-free", _next_free, "POST"),
    route("/queue", _queue),
    route("/sheet", _sheet),
    route("/edits", _edits, "POST"),
]
