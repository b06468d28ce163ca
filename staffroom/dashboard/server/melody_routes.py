"""What the writing page fetches and sends."""

import json
from typing import TYPE_CHECKING, Any

from starlette.responses import Response

from staffroom.core.errors import StaffroomError
from staffroom.dashboard.server.access import browser_of
from staffroom.dashboard.server.calls import Call, route

if TYPE_CHECKING:
    from staffroom.core.notes.melody.melody import Melody
    from staffroom.core.workspace.classroom.sketchbook import Sketchbook

_MAX_BYTES = 5_000_000


def _sketchbook(call: Call) -> Sketchbook:
    return call.workspace.sketchbook(browser_of(call.request.cookies))


def _read(sketchbook: Sketchbook, sheet: Any) -> Melody:
    from staffroom.core.workspace.classroom.manuscript_paper import read_sheet

    return read_sheet(sketchbook, sheet)


def _reading(sketchbook: Sketchbook, sheet: Any) -> dict[str, Any]:
    from staffroom.core.workspace.classroom.sketchbook import revision

    melody = _read(sketchbook, sheet)
    engraving = melody.to_svg() if melody.signs else ""
    corrections = len(sketchbook.corrections.entries())
    return {**melody.to_json(), "engraving": engraving, "corrections": corrections, "revision": revision(sheet)}


def _stored(call: Call) -> dict[str, Any]:
    sheet = _sketchbook(call).paper()
    return {**_reading(_sketchbook(call), sheet), "sheet": sheet}


def _store(call: Call) -> dict[str, Any]:
    from staffroom.core.workspace.classroom.manuscript_paper import learn

    if len(call.body) > _MAX_BYTES:
        raise StaffroomError("The sheet is too full. Undo or erase some strokes.")
    sketchbook, sent = _sketchbook(call), json.loads(call.body)
    for lesson in sent["lessons"]:
        if lesson.get("forget"):
            sketchbook.corrections.replace({})
        else:
            learn(sketchbook, lesson["name"], lesson["strokes"])
    # Only a sheet that can be read is kept, so that the page always opens.
    reading = _reading(sketchbook, sent["sheet"])
    return reading if sketchbook.keep_paper(sent["sheet"], sent.get("revision")) else _stored(call)


def _musicxml(call: Call) -> Response:
    melody = _read(_sketchbook(call), _sketchbook(call).paper())
    return Response(melody.to_musicxml(*call.numbers("tempo")[:1]), media_type="application/vnd.recordare.musicxml+xml")


def _midi(call: Call) -> Response:
    return Response(
        _read(_sketchbook(call), _sketchbook(call).paper()).to_midi(*call.numbers("tempo")[:1]), media_type="audio/midi"
    )


MELODY_ROUTES = [
    route("/melody", _stored),
    route("/melody", _store, "POST"),
    route("/melody/musicxml", _musicxml),
    route("/melody/midi", _midi),
]
