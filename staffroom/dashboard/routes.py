"""What the review component fetches and sends, outside Streamlit's reruns."""

import json
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.text import clean_name
from staffroom.dashboard.calls import MALFORMED, Call, route

if TYPE_CHECKING:
    from staffroom.core.workspace.workspace import Workspace

COMPONENTS = Path(__file__).parent / "components"

_SHEET = 100
_CROP_WIDTH = 168
_LONGEST_QUEUE = 100_000


def _pages(call: Call) -> list[dict[str, Any]]:
    return [
        {"id": each.page.id, "title": each.page.title, "status": each.status}
        for each in call.workspace.overview.progress()
    ]


def _labels(call: Call) -> dict[str, Any]:
    from staffroom.core.scores.survey import can_be_overruled

    page, blind = call.page, call.request.query_params.get("blind")
    run = call.workspace.prepare(page)
    changes = call.workspace.labels.changes(page, call.numbers("since"), clean_name(blind) if blind else "")
    return {**changes, "page": {**vars(page), "title": page.title, "seems_empty": can_be_overruled(run.reason)}}


def _image(call: Call) -> bytes:
    page = call.page
    return call.workspace.previews.jpeg(page, call.workspace.prepare(page).staff_space)


def _crop(call: Call) -> bytes:
    page = call.page
    run = call.workspace.labels.last_run(page)
    return call.workspace.previews.crop(page, run.staff_space if run else None, call.box("box"), _CROP_WIDTH)


def _accidental(call: Call) -> dict[str, Any] | None:
    symbol = call.workspace.accidental_of(call.page, call.box("head"))
    return symbol.to_json() if symbol else None


def _staff_space(call: Call) -> None:
    given = json.loads(call.body)
    call.workspace.find_symbols(call.workspace.library.set_staff_space(call.page, given and float(given)))


def _measured_staff_space(call: Call) -> float | None:
    return call.workspace.library.measure(call.page).staff_space


def _has_music(call: Call) -> None:
    call.workspace.find_symbols(call.workspace.set_has_music(call.page, json.loads(call.body) is True))


def _queue(call: Call) -> list[dict[str, Any]]:
    [limit] = call.numbers("limit")
    labels, states = (set(call.words(name)[:20]) for name in ("labels", "states"))
    return [
        place._asdict()
        for place in call.workspace.overview.most_doubtful(labels, states, min(abs(limit), _LONGEST_QUEUE))
    ]


def _sheet(call: Call) -> dict[str, Any]:
    label, (page, symbol) = call.request.query_params["label"], call.numbers("after") or (0, 0)
    items = [
        {
            "page": {"id": each.page.id, "file": each.page.file, "title": each.page.title},
            "label": each.label.to_json(),
            "crop": each.crop,
        }
        for each in call.workspace.overview.sheet(label, _SHEET, (page, symbol))
    ]
    return {"items": items, "total": call.workspace.overview.counts()[label, "proposed"]}


def _edits(call: Call) -> dict[str, list[str]]:
    """Each message is stored whole or refused. Neighbours for one page share a transaction while all are valid."""
    refused = []
    for _, group in groupby(
        json.loads(call.body), lambda each: [each[key] for key in ("page", "file", "author", "blind")]
    ):
        messages = list(group)
        if _store(call.workspace, messages):
            refused += [problem for message in messages if (problem := _store(call.workspace, [message]))]
    return {"refused": refused}


def _store(workspace: Workspace, messages: list[dict[str, Any]]) -> str | None:
    from staffroom.core.workspace.edits import from_json

    first = messages[0]
    try:
        page = workspace.library.find(int(first["page"]))
        if page is None or page.file != first["file"]:
            return "The workspace has no such page."
        edits = [from_json(edit) for message in messages for edit in message["edits"]]
        workspace.labels.record(
            page, edits, str(first["author"]).encode(errors="replace").decode(), blind=bool(first["blind"])
        )
    except UnusableFileError:
        raise  # The disk's trouble is not the edit's: the browser keeps it and tries again.
    except (StaffroomError, *MALFORMED) as error:
        return str(error)
    return None


ROUTES = [
    Mount("/components", StaticFiles(directory=COMPONENTS)),
    route("/pages", _pages),
    route("/pages/{page:int}", _labels),
    route("/pages/{page:int}/image", _image),
    route("/pages/{page:int}/crop", _crop),
    route("/pages/{page:int}/accidental", _accidental),
    route("/pages/{page:int}/staff-space", _staff_space, "POST"),
    route("/pages/{page:int}/measured-staff-space", _measured_staff_space),
    route("/pages/{page:int}/has-music", _has_music, "POST"),
    route("/queue", _queue),
    route("/sheet", _sheet),
    route("/edits", _edits, "POST"),
]
