"""What this server was started with. Streamlit runs each page as a script without arguments, so they ask here."""

from dataclasses import dataclass
from pathlib import Path

from staffroom.core.workspace.location import workspace_folder
from staffroom.dashboard.server.links import Links


@dataclass(frozen=True)
class Serving:
    """Which workspace is served, to whom, and under which path."""

    folder: Path
    links: Links | None = None
    """None unless the server is shared with other computers."""
    base_path: str = ""
    """Empty, or a path that starts with a slash."""


_serving: Serving | None = None


def begin_serving(settings: Serving) -> None:
    """Fix the settings for the life of this process. The launcher calls this once, before the server listens."""
    global _serving
    if _serving is not None:
        raise RuntimeError("A process serves one dashboard only.")
    _serving = settings


def serving() -> Serving:
    """This server's settings. A page that is run without the launcher, as in a test, gets the default workspace."""
    return _serving or Serving(workspace_folder())
