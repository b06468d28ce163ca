"""Who may talk to the server: this computer's browser, or with --share whoever has a link."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.links import STUDENT, TEAM, Links

LOOPBACK = "127.0.0.1"

_BROWSER_COOKIE = "staffroom_browser"
_LOCAL_NAMES = {LOOPBACK, "localhost"}
_COOKIE_SECONDS = 400 * 24 * 3600
_NOT_MODIFIED = 304
_STUDENT_BYTES = 60_000_000
_CLASSROOM_ROUTES = re.compile(r"/staffroom/(components/[\w.]+|\w+/melody(/\w+)?)")
_HEADERS = {
    # The browser itself refuses to fetch anything from outside.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Serving:
    """How this process serves. The launcher sets it once."""

    links: Links | None = None
    base_path: str = ""
    """Empty, or with a slash before it."""
    device: str = ""
    """In words, once torch has loaded."""


serving = Serving()


def is_student(cookies: Mapping[str, str]) -> bool:
    return serving.links is not None and serving.links.role(cookies) != TEAM


def browser_of(cookies: Mapping[str, str]) -> str:
    """Tells browsers apart, so that each has its own drawings."""
    if not (browser := cookies.get(_BROWSER_COOKIE)):
        raise StaffroomError("The classroom needs cookies, to keep your drawings apart from other people’s.")
    return browser


def default_author(cookies: Mapping[str, str]) -> str:
    """On a shared server, people who give no name must still not count as one person."""
    if not serving.links:
        return Path.home().name or "annotator"
    return f"Annotator {hashlib.sha256(browser_of(cookies).encode()).hexdigest()[:4]}"


class Access:
    """Guards every route, image and WebSocket.

    A foreign Origin is another site's script, and without links a foreign Host is DNS rebinding. Streamlit would
    otherwise look up this computer's outside address to judge a foreign Origin.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if headers.get("content-type", "").startswith("text/html") or message["status"] == _NOT_MODIFIED:
                    browser = connection.cookies.get(_BROWSER_COOKIE, "")
                    browser = browser if browser.isascii() and browser.isalnum() else secrets.token_hex(16)
                    headers.append("Set-Cookie", _cookie(connection, _BROWSER_COOKIE, browser))
            await send(message)

        if answer := _turn_away(connection):
            return await (answer if scope["type"] == "http" else WebSocketClose())(scope, receive, send_with_headers)
        return await self._app(scope, receive, send_with_headers)


def _turn_away(connection: HTTPConnection) -> Response | None:
    host, links = connection.headers.get("host", "").lower(), serving.links
    name, _, port = host.partition(":")
    own_origins = (f"http://{host}", f"https://{host}") if links else (f"http://{host}",)
    local = name in _LOCAL_NAMES and (not port or port.isdecimal())
    if not (local or links) or connection.headers.get("origin", own_origins[0]) not in own_origins:
        return PlainTextResponse("Staffroom answers only its own pages" + ("." if links else " on this computer."), 403)
    if not links:
        return None
    path = connection.scope["path"]
    if links.role_of(token := connection.query_params.get("token", "")):
        # The token leaves the address bar, where a projector would show it.
        target = f"/{quote(path.lstrip('/'))}"
        token = links.team if links.role(connection.cookies) == TEAM else token
        return RedirectResponse(target, 303, {"Set-Cookie": _cookie(connection, links.cookie, token)})
    if not (role := links.role(connection.cookies)):
        return PlainTextResponse("Open the whole link that you were given for this Staffroom.", 403)
    if role == STUDENT:
        own = path.removeprefix(serving.base_path)
        if own.startswith("/staffroom/") and not _CLASSROOM_ROUTES.fullmatch(own):
            return PlainTextResponse("The students’ link opens only the classroom.", 403)
        size = connection.headers.get("content-length", "" if "transfer-encoding" in connection.headers else "0")
        if not size.isdecimal() or int(size) > _STUDENT_BYTES:
            return PlainTextResponse(f"The classroom takes at most {_STUDENT_BYTES // 10**6} MB at once.", 413)
    return None


def _cookie(connection: HTTPConnection, name: str, value: str) -> str:
    secure = "; Secure" * (connection.headers.get("x-forwarded-proto", connection.scope["scheme"]) == "https")
    return f"{name}={value}; Max-Age={_COOKIE_SECONDS}; Path={serving.base_path or '/'}; HttpOnly; SameSite=Lax{secure}"
