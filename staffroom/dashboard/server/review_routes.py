"""What the review component fetches and sends, outside Streamlit's reruns."""

import json
from typing import Any

from starlette.responses import JSONResponse, Response

from staffroom.core.text import clean_name
from staffroom.dashboard.server.calls import Call, route

_SHEET = 100
_CROP_WIDTH = 168
_LONGEST_QUEUE = 100_000


def _pages(call: Call) -> list[dict[str, Any]]:
    return [
        {"id": each.page.id, "title": each.page.title, "status": each.status}
        for each in call.workspace.overview.progress()
    ]


def _labels(call: Call) -> dict[str, Any]:
    from staffroom.core.scores.analysis.page_analysis import can_be_overruled
    from staffroom.core.scores.upright import Upright

    page, blind = call.page, call.request.query_params.get("blind")
    run = call.workspace.prepare(page)
    changes = call.workspace.labels.changes(page, call.numbers("since"), clean_name(blind) if blind else "")
    about = {"title": page.title, "seems_empty": can_be_overruled(run.reason), "upright": vars(Upright.of(run))}
    return {**changes, "page": {**vars(page), **about}}


def _image(call: Call) -> bytes:
    page = call.page
    return call.workspace.previews.jpeg(page, call.workspace.prepare(page).staff_space)


def _crop(call: Call) -> bytes:
    from staffroom.core.scores.upright import Upright

    page = call.page
    run = call.workspace.labels.last_run(page)
    staff_space = run.staff_space if run else None
    return call.workspace.previews.crop(page, staff_space, call.box("box"), _CROP_WIDTH, Upright.of(run))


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
            "upright": vars(each.upright),
        }
        for each in call.workspace.overview.sheet(label, _SHEET, (page, symbol))
    ]
    counts = call.workspace.overview.counts()
    return {"items": items, "total": counts[label, "proposed"], "unsure": counts[label, "unsure"]}


def _edits(call: Call) -> Response:
    """A receipt for each message. The status is 200 only if none of them has to be sent again."""
    from staffroom.core.workspace.review.delivery import deliver

    receipts = deliver(call.workspace, json.loads(call.body))
    # A tab that an earlier release opened reads only this list.
    refused = [receipt.note for receipt in receipts if receipt.outcome == "refused"]
    status = 503 if any(receipt.outcome == "waiting" for receipt in receipts) else 200
    return JSONResponse({"receipts": [vars(receipt) for receipt in receipts], "refused": refused}, status)


REVIEW_ROUTES = [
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
