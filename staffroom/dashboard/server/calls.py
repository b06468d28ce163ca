"""Routes that the components call, outside Streamlit's reruns."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.dashboard.server.workspaces import workspace_at

if TYPE_CHECKING:
    from staffroom.core.scores.symbols import Box
    from staffroom.core.workspace.library import StoredPage
    from staffroom.core.workspace.workspace import Workspace

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)
"""A bad request raises these, but so does a fault of our own, so they are logged."""


class _NoSuchPageError(StaffroomError):
    """The status 410 tells the browser to leave the page."""


@dataclass(frozen=True)
class Call:
    request: Request
    workspace: Workspace
    body: bytes

    @property
    def page(self) -> StoredPage:
        """The page in the address, if it is under review."""
        page = self.workspace.library.find(self.request.path_params["page"])
        if page is None:
            raise _NoSuchPageError("The workspace has no such page.")
        if page.removed:
            raise _NoSuchPageError(f"{page.title} was removed. It can be restored under Pages.")
        return page

    def words(self, name: str) -> list[str]:
        return [word for word in self.request.query_params.get(name, "").split(",") if word]

    def numbers(self, name: str) -> list[int]:
        return [int(word) for word in self.words(name)]

    def box(self, name: str) -> Box:
        from staffroom.core.scores.symbols import Box

        box = Box(*self.numbers(name))
        if not 0 < box.height <= 20 * box.width:
            raise StaffroomError("A box must have an area.")
        return box


def route(path: str, answer: Callable[[Call], Any], method: str = "GET") -> Route:
    """The answer is a response, a JPEG if it is bytes, or else JSON. The status 503 tells the browser to try again."""

    def respond(request: Request, body: bytes) -> Response:
        try:
            if not (workspace := workspace_at(request.path_params["workspace"])):
                return PlainTextResponse("Another workspace is open.", 503)
            content = answer(Call(request, workspace, body))
        except (UnusableFileError, OSError) as error:
            return PlainTextResponse(str(error), 503)
        except _NoSuchPageError as error:
            # A browser would remember this status for good, but a page can be restored.
            return PlainTextResponse(str(error), 410, {"Cache-Control": "no-store"})
        except StaffroomError as error:
            return PlainTextResponse(str(error), 400)
        except _MALFORMED:
            logging.getLogger(__name__).exception("The request for %s failed.", request.url.path)
            return PlainTextResponse("The server could not answer this request, and has logged why.", 400)
        if isinstance(content, Response):
            return content
        return Response(content, media_type="image/jpeg") if isinstance(content, bytes) else JSONResponse(content)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(respond, request, await request.body())

    return Route("/{workspace}" + path, endpoint, methods=[method])
