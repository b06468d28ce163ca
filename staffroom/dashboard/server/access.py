"""Who may talk to the server: this computer's browser, or with --share whoever has a link."""

import hashlib
import re
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.server.links import STUDENT, TEAM
from staffroom.dashboard.server.serving import Serving, serving
from staffroom.dashboard.server.signing_in import BROWSER_COOKIE, SIGN_OUT_PATH, Door, cookie

LOOPBACK = "127.0.0.1"
CLEARED = "cleared for the next student"
"""A key of the session's state, on which the app reloads each of the browser's tabs."""

_LOCAL_NAMES = {LOOPBACK, "localhost"}
_NOT_MODIFIED = 304
_STUDENT_BYTES = 60_000_000
"""The largest request that a student may send. A judgement: far more than a lesson file needs."""
_CLASSROOM_ROUTES = re.compile(r"/staffroom/(components(/\w+)+\.\w+|\w+/melody(/\w+)?)")
_HEADERS = {
    # The browser itself refuses to fetch anything from outside.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_student(cookies: Mapping[str, str]) -> bool:
    """Whether the browser with these cookies is kept to the classroom. Only a shared server has students."""
    links = serving().links
    return links is not None and links.role(cookies) != TEAM


def browser_of(cookies: Mapping[str, str]) -> str:
    """The random name that a browser keeps as a cookie, under which its drawings are stored."""
    if not (browser := cookies.get(BROWSER_COOKIE)):
        raise StaffroomError("The classroom needs cookies, to keep your drawings apart from other people’s.")
    return browser


def default_author(cookies: Mapping[str, str]) -> str:
    """The name under which decisions are stored until the annotator enters one.

    On a shared server it differs from browser to browser, so that people who give no name do not count as one person.
    """
    if not serving().links:
        return Path.home().name or "annotator"
    return f"Annotator {hashlib.sha256(browser_of(cookies).encode()).hexdigest()[:4]}"


class Access:
    """Middleware that decides who may use every route, image and WebSocket, and adds the security headers.

    A request with a foreign Origin comes from another site's script. Unless the server is shared, one with a foreign
    Host is DNS rebinding. Both are refused here, before Streamlit would go online to judge them.
    """

    def __init__(self, app: ASGIApp, settings: Serving) -> None:
        self._app = app
        self._links, self._base_path = settings.links, settings.base_path
        self._door = Door(self._links, self._base_path) if self._links else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer the request with a refusal or a sign-in, or else pass it on to the app."""
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == _NOT_MODIFIED:
                    browser = connection.cookies.get(BROWSER_COOKIE, "")
                    browser = browser if browser.isascii() and browser.isalnum() else secrets.token_hex(16)
                    headers.append("Set-Cookie", cookie(connection, self._base_path, BROWSER_COOKIE, browser))
            await send(message)

        answer = _turn_away_foreigners(connection, shared=bool(self._links)) or self._answer_at_the_door(connection)
        if answer:
            reply = answer if scope["type"] == "http" else WebSocketClose()
            return await reply(scope, receive, send_with_headers)
        if self._door and scope["type"] == "websocket":
            receive = _until(self._door.lapse_of(connection), receive, send)
        return await self._app(scope, receive, send_with_headers)

    def _answer_at_the_door(self, connection: HTTPConnection) -> Response | None:
        """On a shared server, sign the browser in or out, or refuse it. None lets the request through."""
        if not (self._door and self._links):
            return None
        path = connection.scope["path"].removeprefix(self._base_path)
        if path == SIGN_OUT_PATH and connection.scope.get("method") == "POST":
            return self._door.sign_out(connection)
        if "token" in connection.query_params:
            return self._door.open_link(connection, connection.query_params["token"])
        if not (role := self._links.role(connection.cookies)):
            return self._door.refusal(connection, connection.cookies.get(self._links.cookie, ""))
        return _keep_to_the_classroom(connection, path) if role == STUDENT else None


def _turn_away_foreigners(connection: HTTPConnection, *, shared: bool) -> Response | None:
    host = connection.headers.get("host", "").lower()
    name, _, port = host.partition(":")
    own_origins = (f"http://{host}", f"https://{host}") if shared else (f"http://{host}",)
    local = name in _LOCAL_NAMES and (not port or port.isdecimal())
    if not (local or shared) or connection.headers.get("origin", own_origins[0]) not in own_origins:
        where = "" if shared else " on this computer"
        return PlainTextResponse(f"Staffroom answers only its own pages{where}.", 403)
    return None


def _keep_to_the_classroom(connection: HTTPConnection, path: str) -> Response | None:
    if path.startswith("/staffroom/") and not _CLASSROOM_ROUTES.fullmatch(path):
        return PlainTextResponse("The students’ link opens only the classroom.", 403)
    size = connection.headers.get("content-length", "" if "transfer-encoding" in connection.headers else "0")
    if not size.isdecimal() or int(size) > _STUDENT_BYTES:
        return PlainTextResponse(f"The classroom takes at most {_STUDENT_BYTES // 10**6} MB at once.", 413)
    return None


def _until(lapsed: Callable[[], bool], receive: Receive, send: Send) -> Receive:
    """Close a WebSocket instead of hearing it once its rights have lapsed. The tab connects again with what it has."""

    async def receive_while_allowed() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive" and lapsed():
            await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}
        return message

    return receive_while_allowed
