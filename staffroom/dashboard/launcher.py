"""Starting the server."""

import gc
import socket
import threading
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from staffroom.core import palette
from staffroom.core.errors import StaffroomError
from staffroom.core.workspace.location import workspace_folder
from staffroom.dashboard.access import LOOPBACK, LocalAccess
from staffroom.dashboard.routes import ROUTES
from staffroom.dashboard.workspaces import samples_lifespan

MAX_UPLOAD_MEGABYTES = 1000

_PORTS = range(8501, 8601)
_CONFIG = {
    "server.address": LOOPBACK,
    "server.baseUrlPath": "",
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": MAX_UPLOAD_MEGABYTES,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.magicEnabled": False,
    "logger.hideWelcomeMessage": True,
    "theme.light.primaryColor": palette.BLUE,
    "theme.dark.primaryColor": "#2B86C0",
    "theme.headingFont": "serif",
}


def launch(port: int | None = None, *, open_browser: bool = True) -> None:
    """Serve the dashboard on this computer alone, until interrupted."""
    folder = workspace_folder()
    port = _free_port([port] if port else list(_PORTS))
    print(f"Staffroom is at http://{LOOPBACK}:{port}\nWorkspace: {folder}\nPress Ctrl+C to stop.", flush=True)
    threading.Thread(target=_warm_up, daemon=True).start()
    app = st.App(
        Path(__file__).with_name("app.py"),
        lifespan=samples_lifespan,
        routes=ROUTES,
        middleware=[Middleware(LocalAccess)],
    )
    app.run(config={**_CONFIG, "server.port": port, **({} if open_browser else {"server.headless": True})})


def _free_port(ports: list[int]) -> int:
    for port in ports:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)):
                return port
    raise StaffroomError(f"Port {ports[-1]} is in use. Choose another with --port.")


def _warm_up() -> None:
    """Load the core while the user reads the home page."""
    import_module("staffroom.core.workspace.workspace")
    # Streamlit collects garbage after each rerun, which is slow with torch's objects in view.
    gc.freeze()
