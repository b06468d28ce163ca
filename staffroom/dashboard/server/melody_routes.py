"""What the writing page fetches and sends."""

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, TypeAdapter
from starlette.responses import Response

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.server.access import browser_of
from staffroom.dashboard.server.calls import Call, route

# The paper loads torch, which the first page should not wait for.
if TYPE_CHECKING:
    from staffroom.core.workspace.classroom.manuscript_paper import ManuscriptPaper

_MAX_BYTES = 5_000_000


class _Playback(BaseModel):
    tempo: int | None = None


def _paper(call: Call) -> ManuscriptPaper:
    from staffroom.core.workspace.classroom.manuscript_paper import ManuscriptPaper

    return ManuscriptPaper(call.workspace.sketchbook(browser_of(call.request.cookies)))


def _stored(call: Call) -> dict[str, Any]:
    return _paper(call).to_json()


def _store(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.classroom.manuscript_paper import PaperUpdate

    if len(call.body) > _MAX_BYTES:
        raise StaffroomError("The paper is too full. Undo or erase some strokes.")
    return _paper(call).update(call.json(TypeAdapter(PaperUpdate)))


def _musicxml(call: Call) -> Response:
    musicxml = _paper(call).melody().to_musicxml(call.query(_Playback).tempo)
    return Response(musicxml, media_type="application/vnd.recordare.musicxml+xml")


def _midi(call: Call) -> Response:
    return Response(_paper(call).melody().to_midi(call.query(_Playback).tempo), media_type="audio/midi")


MELODY_ROUTES = [
    route("/melody", _stored),
    route("/melody", _store, "POST"),
    route("/melody/musicxml", _musicxml),
    route("/melody/midi", _midi),
]
