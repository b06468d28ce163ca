"""Giving a browser the rights of the link that it has opened, and taking them away again."""

import time
from collections import Counter
from collections.abc import Callable
from html import escape
from urllib.parse import quote

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from staffroom.dashboard.server.links import TEAM, Links

BROWSER_COOKIE = "staffroom_browser"
TEAM_HOURS = 12
"""How long a browser keeps the team's rights. A judgement: one working day."""
SIGN_OUT_PATH = "/staffroom/sign-out"

_LONGEST_SECONDS = 400 * 24 * 3600
"""No browser keeps a cookie for longer."""
_SHORTEST_SOCKET_SECONDS = 60
_REPLACED = "This link has been replaced by a new one. Ask whoever runs this Staffroom for the new link."
_UNKNOWN = "You are not signed in. Open the whole link that you were given for this Staffroom."
_SIGNED_OUT = "You are signed out. To come back, open the link that you were given."
_PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Staffroom</title>
<meta name="color-scheme" content="light dark">
<body style="font: 1.1rem/1.5 system-ui; max-width: 36rem; margin: 15vh auto; padding: 0 1.5rem">
<h1 style="font-family: serif">Staffroom</h1><p>%s</p>
<script>new BroadcastChannel("staffroom").postMessage({ role: "none" });</script>"""
"""Its script has the browser's other tabs reload: see components/shared/tabs.js."""


class Door:
    """Signs browsers in and out. The last link that a browser has opened decides."""

    def __init__(self, links: Links, base_path: str) -> None:
        self._links, self._base_path = links, base_path
        self._until_cookie = f"{links.cookie}_until"
        self._changes = Counter[str]()
        """How often each browser's rights have changed."""

    def open_link(self, connection: HTTPConnection, token: str) -> Response:
        """Give the browser the rights of the link's token, or take its rights away if the token is wrong."""
        if not (role := self._links.role_of(token)):
            # A student who mistypes a link must not be left with the teacher's rights.
            return self._with_token(connection, self.refusal(connection, token), "", 0)
        # The token leaves the address bar, where a projector would show it.
        response = RedirectResponse(f"/{quote(connection.scope['path'].lstrip('/'))}", 303)
        return self._with_token(connection, response, token, TEAM_HOURS * 3600 if role == TEAM else _LONGEST_SECONDS)

    def sign_out(self, connection: HTTPConnection) -> Response:
        """Take the browser's rights away, and say so."""
        return self._with_token(connection, HTMLResponse(_PAGE % escape(_SIGNED_OUT)), "", 0)

    def refusal(self, connection: HTTPConnection, token: str) -> Response:
        """Say why the token does not let anyone in: as a page to a person, and in plain words to a script."""
        reason = _REPLACED if self._links.was_replaced(token) else _UNKNOWN
        if "text/html" in connection.headers.get("accept", ""):
            return HTMLResponse(_PAGE % escape(reason), 403)
        return PlainTextResponse(reason, 403)

    def lapse_of(self, socket: HTTPConnection) -> Callable[[], bool]:
        """A function that tells whether an open WebSocket's rights have ended since it opened.

        A WebSocket sends its cookies only once, so a later sign-out or expiry has to be noticed in this way.
        """
        browser, until = socket.cookies.get(BROWSER_COOKIE, ""), socket.cookies.get(self._until_cookie, "")
        changes = self._changes[browser]
        # A browser whose clock is off may bring a time that is over. It must not be turned away again and again.
        end = max(int(until[:12]), time.time() + _SHORTEST_SOCKET_SECONDS) if until.isdecimal() else float("inf")
        return lambda: self._changes[browser] != changes or time.time() > end

    def _with_token(self, connection: HTTPConnection, response: Response, token: str, seconds: int) -> Response:
        earlier = self._links.role(connection.cookies)
        if earlier not in (None, self._links.role_of(token)):
            self._changes[connection.cookies.get(BROWSER_COOKIE, "")] += 1
        for name, value in {self._links.cookie: token, self._until_cookie: f"{time.time() + seconds:.0f}"}.items():
            response.headers.append("Set-Cookie", cookie(connection, self._base_path, name, value, seconds))
        return response


def cookie(connection: HTTPConnection, base_path: str, name: str, value: str, seconds: int = _LONGEST_SECONDS) -> str:
    """The value of a Set-Cookie header, for a cookie that no script can read."""
    secure = "; Secure" if connection.headers.get("x-forwarded-proto", connection.scope["scheme"]) == "https" else ""
    return f"{name}={value}; Max-Age={seconds}; Path={base_path or '/'}; HttpOnly; SameSite=Lax{secure}"
