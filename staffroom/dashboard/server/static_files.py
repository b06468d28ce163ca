"""Serving the components' own files: their scripts, styles and markup."""

from pathlib import Path

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

COMPONENTS = Path(__file__).parents[1] / "components"


class _AlwaysCurrentFiles(StaticFiles):
    """Has browsers ask whether a file has changed, so that none mixes the scripts of two releases."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


COMPONENT_FILES = Mount("/components", _AlwaysCurrentFiles(directory=COMPONENTS))
