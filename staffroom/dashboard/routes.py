"""What the review component fetches and sends, outside Streamlit's reruns."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.text import clean_name
from staffroom.dashboard.workspaces import workspace_at

if TYPE_CHECKING:
    from staffroom.core.scores.symbols import Box
    from staffroom.core.workspace.library import StoredPage
    from staffroom.core.workspace.workspace import Workspace

COMPONENTS = Path(__file__).parent / "components"

_SHEET = 100
_CROP_WIDTH = 168
_LONGEST_QUEUE = 100_000
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class _Call:
    request: Request
    workspace: "Workspace"
    body: bytes

    @property
    def page(self) -> "StoredPage":
        if page := self.workspace.library.find(self.request.path_params["page"]):
            return page
        raise StaffroomError("The workspace has no such page.")

    def words(self, name: str) -> list[str]:
        return [word for word in self.request.query_params.get(name, "").split(",") if word]

    def numbers(self, name: str) -> list[int]:
        return [int(word) for word in self.words(name)]

    def box(self, name: str) -> "Box":
        from staffroom.core.scores.symbols import Box

        box = Box(*self.numbers(name))
        if not 0 < box.height <= 20 * box.width:
            raise ValueError("a box needs an area")
        return box


def _route(path: str, answer: Callable[[_Call], Any], method: str = "GET") -> Route:
    """The answer is JSON, or a JPEG if it is bytes. The status 503 tells the browser to try again."""

    def respond(request: Request, body: bytes) -> Response:
        try:
            if not (workspace := workspace_at(request.path_params["workspace"])):
                return PlainTextResponse("Another workspace is open.", 503)
            content = answer(_Call(request, workspace, body))
        except (UnusableFileError, OSError) as error:
            return PlainTextResponse(str(error), 503)
        except (StaffroomError, *_MALFORMED) as error:
            return PlainTextResponse(str(error), 400)
        return Response(content, media_type="image/jpeg") if isinstance(content, bytes) else JSONResponse(content)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(respond, request, await request.body())

    return Route("/staffroom/{workspace}" + path, endpoint, methods=[method])


def _pages(call: _Call) -> list[dict[str, Any]]:
    return [
        {"id": each.page.id, "title": each.page.title, "status": each.status}
        for each in call.workspace.overview.progress()
    ]


def _labels(call: _Call) -> dict[str, Any]:
    page, blind = call.page, call.request.query_params.get("blind")
    call.workspace.prepare(page)
    changes = call.workspace.labels.changes(page, call.numbers("since"), clean_name(blind) if blind else "")
    return {**changes, "page": {**vars(page), "title": page.title}}


def _image(call: _Call) -> bytes:
    page = call.page
    return call.workspace.previews.jpeg(page, call.workspace.prepare(page).staff_space)


def _crop(call: _Call) -> bytes:
    page = call.page
    run = call.workspace.labels.last_run(page)
    return call.workspace.previews.crop(page, run.staff_space if run else None, call.box("box"), _CROP_WIDTH)


def _accidental(call: _Call) -> dict[str, Any] | None:
    symbol = call.workspace.accidental_of(call.page, call.box("head"))
    return symbol.to_json() if symbol else None


def _staff_space(call: _Call) -> None:
    given = json.loads(call.body)
    call.workspace.find_symbols(call.workspace.library.set_staff_space(call.page, given and float(given)))


def _queue(call: _Call) -> list[dict[str, Any]]:
    [limit] = call.numbers("limit")
    labels, states = (set(call.words(name)[:20]) for name in ("labels", "states"))
    return [
        place._asdict()
        for place in call.workspace.overview.most_doubtful(labels, states, min(abs(limit), _LONGEST_QUEUE))
    ]


def _sheet(call: _Call) -> dict[str, Any]:
    label, (page, symbol) = call.request.query_params["label"], call.numbers("after") or (0, 0)
    items = [
        {
            "page": {"id": each.page.id, "file": each.page.file, "title": each.page.title},
            "label": each.label.to_json(),
            "crop": each.crop,
        }
        for each in call.workspace.overview.sheet(label, _SHEET, (page, symbol))
    ]
    return {"items": items, "total": call.workspace.overview.counts()[label, "proposed"]}


def _edits(call: _Call) -> dict[str, list[str]]:
    """Each message is stored whole or refused. Neighbours for one page share a transaction while all are valid."""
    refused = []
    for _, group in groupby(
        json.loads(call.body), lambda each: [each[key] for key in ("page", "file", "author", "blind")]
    ):
        messages = list(group)
        if _store(call.workspace, messages):
            refused += [problem for message in messages if (problem := _store(call.workspace, [message]))]
    return {"refused": refused}


def _store(workspace: "Workspace", messages: list[dict[str, Any]]) -> str | None:
    from staffroom.core.workspace.edits import from_json

    first = messages[0]
    try:
        page = workspace.library.find(int(first["page"]))
        if page is None or page.file != first["file"]:
            return "The workspace has no such page."
        edits = [from_json(edit) for message in messages for edit in message["edits"]]
        workspace.labels.record(
            page, edits, str(first["author"]).encode(errors="replace").decode(), blind=bool(first["blind"])
        )
    except UnusableFileError:
        raise  # The disk's trouble is not the edit's: the browser keeps it and tries again.
    except (StaffroomError, *_MALFORMED) as error:
        return str(error)
    return None


ROUTES = [
    Mount("/staffroom/components", StaticFiles(directory=COMPONENTS)),
    _route("/pages", _pages),
    _route("/pages/{page:int}", _labels),
    _route("/pages/{page:int}/image", _image),
    _route("/pages/{page:int}/crop", _crop),
    _route("/pages/{page:int}/accidental", _accidental),
    _route("/pages/{page:int}/staff-space", _staff_space, "POST"),
    _route("/queue", _queue),
    _route("/sheet", _sheet),
    _route("/edits", _edits, "POST"),
]
