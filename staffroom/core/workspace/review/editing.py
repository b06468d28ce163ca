"""What an editor of labels, such as the dashboard's review, asks of a workspace. Its edits arrive through `delivery`.

The answers are plain values that can be sent as JSON.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from staffroom.core.annotation.labels import (
    DECIDED,
    FIRST_ADDED_ID,
    MAX_COMMENT_LENGTH,
    OPEN,
    PROPOSED,
    STATES,
    UNREVIEWED,
    UNSURE,
    VERIFIED,
)
from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.upright import Upright
from staffroom.core.text import clean_name
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace

_CROPS_ON_A_SHEET = 100
"""A judgement: about as many as fit on one screen."""
_CROP_WIDTH = 168
"""In pixels. A judgement: a little wider than a sheet shows a crop."""


def editing_rules(workspace: Workspace) -> dict[str, Any]:
    """The classes, the groups of states and the limits that an editor must know, so that it need not repeat them."""
    groups = {
        "all": STATES,
        "undecided": UNREVIEWED,
        "verified": VERIFIED,
        "checked": DECIDED,
        "open": OPEN,
    }
    return {
        "vocabulary": workspace.vocabulary.to_json(),
        "states": {name: sorted(states) for name, states in groups.items()},
        "first_added_id": FIRST_ADDED_ID,
        "max_comment_length": MAX_COMMENT_LENGTH,
    }


def page_list(workspace: Workspace) -> list[dict[str, Any]]:
    """The id, title and status of each page under review."""
    return [
        {"id": each.page.id, "title": each.page.title, "status": each.status} for each in workspace.overview.progress()
    ]


def page_changes(workspace: Workspace, page: StoredPage, since: Sequence[int] = (), blind: str = "") -> dict[str, Any]:
    """A description of the page, and its labels: all, or those that changed `since` an earlier answer's cursor.

    The model looks at the page first if it has not yet. `blind` names a second reviewer, whose labels are kept apart.
    """
    run = workspace.proposer.prepare(page)
    changes = workspace.labels.changes(page, since, clean_name(blind) if blind else "")
    about = {"title": page.title, "seems_empty": can_be_overruled(run.reason), "upright": asdict(Upright.of(run))}
    return {**changes, "page": {**vars(page), **about}}


def page_picture(workspace: Workspace, page: StoredPage) -> bytes:
    """The whole page as a JPEG that is large enough to review."""
    return workspace.previews.jpeg(page, workspace.proposer.prepare(page).staff_space)


def crop_picture(workspace: Workspace, page: StoredPage, box: Box) -> bytes:
    """One crop of a sheet as a JPEG. The box is on the upright page."""
    run = workspace.labels.last_run(page)
    return workspace.previews.crop(page, run.staff_space if run else None, box, _CROP_WIDTH, Upright.of(run))


def sheet_of_crops(workspace: Workspace, label: str, after: tuple[int, int] = (0, 0)) -> dict[str, Any]:
    """The next proposals of one class after a page and symbol id, and how many of it are proposed and unsure in all."""
    items = [
        {
            "page": {"id": each.page.id, "file": each.page.file, "title": each.page.title},
            "label": each.label.to_json(),
            "crop": each.crop,
            "upright": asdict(each.upright),
        }
        for each in workspace.overview.sheet(label, _CROPS_ON_A_SHEET, after)
    ]
    counts = workspace.overview.counts()
    return {"items": items, "total": counts[label, PROPOSED], "unsure": counts[label, UNSURE]}


def reread_with_staff_space(workspace: Workspace, page: StoredPage, staff_space: float | None) -> None:
    """Set the page's staff space, or with None have it measured, and let the model look again. Decisions stay."""
    workspace.find_symbols(workspace.library.set_staff_space(page, staff_space))


def reread_as_music(workspace: Workspace, page: StoredPage, has_music: bool) -> None:
    """Overrule the verdict that the page is empty, or take that back, and let the model look again."""
    workspace.find_symbols(workspace.set_has_music(page, has_music))
