"""Starting the server."""

import os
import re
import socket
import threading
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount

from staffroom.core.errors import StaffroomError
from staffroom.core.plotting import palette
from staffroom.dashboard.server.access import LOOPBACK, Access
from staffroom.dashboard.server.links import Links
from staffroom.dashboard.server.melody_routes import MELODY_ROUTES
from staffroom.dashboard.server.review_routes import REVIEW_ROUTES
from staffroom.dashboard.server.search_routes import SEARCH_ROUTES
from staffroom.dashboard.server.serving import Serving, begin_serving
from staffroom.dashboard.server.static_files import COMPONENT_FILES
from staffroom.dashboard.server.warming import warm_up
from staffroom.dashboard.server.workspaces import samples_lifespan

_MAX_UPLOAD_MEGABYTES = 1000
"""A judgement: room for a whole manuscript in one file."""
_EVERYWHERE = "0.0.0.0"
_PORTS = range(8501, 8601)
_CONFIG = {
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": _MAX_UPLOAD_MEGABYTES,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.magicEnabled": False,
    # A full collection after each stroke costs several times what the answer does.
    "runner.postScriptGC": False,
    "logger.hideWelcomeMessage": True,
    "theme.light.primaryColor": palette.BLUE,
    "theme.dark.primaryColor": "#2B86C0",
    "theme.headingFont": "serif",
}


def launch(
    folder: Path,
    port: int | None = None,
    *,
    open_browser: bool = True,
    share: bool = False,
    new_links: bool = False,
    address: str | None = None,
    base_path: str = "",
) -> None:
    """Serve the workspace in `folder` until interrupted: to this computer, or with `share` to whoever has a link."""
    if (address or new_links or base_path) and not share:
        raise StaffroomError("--address, --base-path and --new-links need --share.")
    if not re.fullmatch(r"([\w-]+(/[\w-]+)*)?", base_path := base_path.strip("/"), re.ASCII):
        raise StaffroomError("A base path has letters, digits, hyphens and slashes, like /music/staffroom.")
    port = _free_port([port] if port else list(_PORTS))
    links = Links.of_workspace(folder, renew=new_links) if share else None
    settings = Serving(folder, links, f"/{base_path}" if base_path else "")
    begin_serving(settings)
    _announce(settings, (address or socket.gethostname()) if share else LOOPBACK, port)
    # Torch's idle threads would otherwise spin, on cores that the browser and other people's requests need.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    threading.Thread(target=warm_up, daemon=True).start()
    app = st.App(
        Path(__file__).parents[1] / "app.py",
        lifespan=samples_lifespan,
        routes=[
            Mount(
                f"{settings.base_path}/staffroom",
                routes=[COMPONENT_FILES, *REVIEW_ROUTES, *SEARCH_ROUTES, *MELODY_ROUTES],
            )
        ],
        middleware=[Middleware(Access, settings)],
    )
    place = {"port": port, "baseUrlPath": base_path, "address": (address or _EVERYWHERE) if share else LOOPBACK}
    if share or not open_browser:
        place["headless"] = True
    app.run(config=_CONFIG | {f"server.{name}": value for name, value in place.items()})


def _announce(settings: Serving, host: str, port: int) -> None:
    """Print the addresses to open."""
    host = f"[{host}]" if ":" in host else host  # IPv6
    url = f"http://{host}:{port}{settings.base_path}"
    if links := settings.links:
        print(f"For the team: {url}/?token={links.team}\nFor students: {url}/?token={links.student}")
    else:
        print(f"Staffroom is at {url}")
    print(f"Workspace: {settings.folder}\nPress Ctrl+C to stop.", flush=True)


def _free_port(ports: list[int]) -> int:
    for port in ports:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)):
                return port
    raise StaffroomError(f"Port {ports[-1]} is in use. Choose another with --port.")
