"""Who may talk to the server: this computer's browser, on the dashboard's own pages."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
BROWSER_COOKIE = "staffroom_browser"
"""Tells browsers apart, so that each has its own drawings."""

_LOCAL_NAMES = {LOOPBACK, "localhost"}
_COOKIE_SECONDS = 400 * 24 * 3600
_HEADERS = {
    # The browser itself refuses to fetch anything from outside.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class LocalAccess:
    """Refuses a foreign Host (DNS rebinding) and a foreign Origin (other sites' scripts), on every route.

    Streamlit would otherwise look up this computer's outside address to judge a foreign Origin.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        host = connection.headers.get("host", "").lower()
        name, _, port = host.partition(":")
        own_origin = f"http://{host}"
        local = name in _LOCAL_NAMES and (not port or port.isdecimal())
        if not local or connection.headers.get("origin", own_origin) != own_origin:
            refusal = PlainTextResponse("Staffroom answers only its own pages on this computer.", 403)
            return await (refusal if scope["type"] == "http" else WebSocketClose())(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if headers.get("content-type", "").startswith("text/html"):
                    browser = connection.cookies.get(BROWSER_COOKIE, "")
                    browser = browser if browser.isascii() and browser.isalnum() else secrets.token_hex(16)
                    attributes = f"Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", f"{BROWSER_COOKIE}={browser}; {attributes}")
            await send(message)

        return await self._app(scope, receive, send_with_headers)
