"""Where the workspace is."""

import os
from pathlib import Path

import platformdirs

from staffroom.core.files import FilePath

DATABASE_FILE = "staffroom.sqlite"
LINKS_FILE = "links.json"
_VARIABLE = "STAFFROOM_WORKSPACE"


def workspace_folder(folder: FilePath | None = None) -> Path:
    """The workspace's absolute path: `folder`, else $STAFFROOM_WORKSPACE, else one in the user's data folder."""
    chosen = folder or os.environ.get(_VARIABLE) or platformdirs.user_data_path("staffroom", False) / "workspace"
    return Path(chosen).expanduser().absolute()
