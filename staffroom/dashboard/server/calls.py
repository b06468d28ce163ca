"""What all routes of the components share: finding the workspace, checking the request, and reporting errors."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.dashboard.server.workspaces import workspace_at

if TYPE_CHECKING:
    from staffroom.core.workspace.library import StoredPage
    from staffroom.core.workspace.workspace import Workspace

_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)
"""A bad request raises these, but so does a fault of our own, so they are logged."""


def _split(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


CommaSeparated = BeforeValidator(_split)
"""Marks a field of a query's model whose items arrive with commas between them."""


class _NoSuchPageError(StaffroomError):
    """The status 410 tells the browser to leave the page."""


@dataclass(frozen=True)
class Call:
    """One request from a component, with the workspace that it is addressed to."""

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
        if not page.to_review:
            raise _NoSuchPageError(f"{page.title} was added under Writers. It can join the review under Pages.")
        return page

    def query[Query: BaseModel](self, model: type[Query]) -> Query:
        """The query parameters, checked against a model."""
        try:
            return model.model_validate(dict(self.request.query_params))
        except ValidationError as error:
            raise StaffroomError(f"The request's '{error.errors()[0]['loc'][0]}' is missing or invalid.") from error

    def json[Content](self, expected: TypeAdapter[Content]) -> Content:
        """The body, read as JSON and checked against a type."""
        try:
            return expected.validate_json(self.body)
        except ValidationError as error:
            raise StaffroomError("The request's content is invalid.") from error


def route(path: str, answer: Callable[[Call], Any], method: str = "GET") -> Route:
    """A route below a workspace's address, which calls `answer` in a thread and turns its errors into statuses.

    `answer` returns a response, bytes of a JPEG, or anything else to be sent as JSON. The status 503 tells the browser
    to try again, 410 to leave the page, and 400 that the request was wrong.
    """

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
