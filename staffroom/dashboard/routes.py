"""What the review component fetches and sends, outside Streamlit's reruns."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.dashboard.workspaces import address_of, workspace_at

if TYPE_CHECKING:
    from staffroom.core.workspace.library import StoredPage
    from staffroom.core.workspace.workspace import Workspace

COMPONENTS = Path(__file__).parent / "components"

_LONGEST_IMAGE_SIDE = 5000


def page_url(workspace: "Workspace", page: "StoredPage") -> str:
    return f"staffroom/{address_of(workspace.folder)}/{page.file}/{page.id}"


def _locate(request: Request) -> tuple["Workspace", "StoredPage"]:
    try:
        workspace = workspace_at(request.path_params["workspace"])
    except LookupError as error:
        raise HTTPException(503, "Another workspace is open.") from error
    page = workspace.library.find(request.path_params["page"])
    if page is None or page.file != request.path_params["file"]:
        raise HTTPException(404, "The workspace has no such page.")
    return workspace, page


def _image(request: Request) -> Response:
    workspace, page = _locate(request)
    try:
        jpeg = workspace.library.read(page).preview(_LONGEST_IMAGE_SIDE)
    except UnusableFileError as error:
        raise HTTPException(404, str(error)) from error
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400, immutable"})


async def _labels(request: Request) -> Response:
    """Store a list of edits, which may be empty, and answer with the page's labels."""
    return JSONResponse(await run_in_threadpool(_store, request, await request.body()))


def _store(request: Request, body: bytes) -> list[dict[str, Any]]:
    from staffroom.core.workspace.labels import Edit

    workspace, page = _locate(request)
    try:
        workspace.labels.record(page, [Edit.from_json(edit) for edit in json.loads(body)], author=Path.home().name)
        return [label.to_json() for label in workspace.labels.current(page)]
    except UnusableFileError as error:
        # The disk's trouble is not the edit's: the browser keeps it and tries again.
        raise HTTPException(503, error.cause) from error
    except (StaffroomError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise HTTPException(400, f"Not a valid edit: {error}") from error


_PAGE = "/staffroom/{workspace}/{file}/{page:int}"
ROUTES = [
    Mount("/staffroom/components", StaticFiles(directory=COMPONENTS)),
    Route(f"{_PAGE}/image", _image),
    Route(f"{_PAGE}/labels", _labels, methods=["POST"]),
]
