"""What an editor of labels, such as the dashboard's review, asks of a workspace. Its edits arrive through `delivery`.

The answers are plain values that can be sent as JSON.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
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
from staffroom.core.music.vocabulary import HEAD_SHAPES
from staffroom.core.scores.analysis.reasons import can_be_overruled
from staffroom.core.scores.symbols import Box
from staffroom.core.scores.upright import Upright
from staffroom.core.text import clean_name
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary, vocabulary_revision
from staffroom.core.workspace.workspace import Workspace

_CROPS_ON_A_SHEET = 100
"""A judgement: about as many as fit on one screen."""
_CROP_AREA = 168 * 140
"""In pixels. A judgement: a little larger than a sheet shows a crop."""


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
        "vocabulary": classes_now(workspace),
        "head_shapes": HEAD_SHAPES,
        "states": {name: sorted(states) for name, states in groups.items()},
        "first_added_id": FIRST_ADDED_ID,
        "max_comment_length": MAX_COMMENT_LENGTH,
    }


def classes_now(workspace: Workspace) -> dict[str, Any]:
    """The workspace's classes, and their revision. A page's `cursor` ends in the revision that its labels are under."""
    with workspace.database.reading() as connection:
        return {"classes": read_vocabulary(connection).to_json(), "revision": vocabulary_revision(connection)}


def page_list(workspace: Workspace) -> list[dict[str, Any]]:
    """The id, title and status of each page under review. A title that comes again gets a number, as in "a.png (2)"."""
    listed, times = [], Counter[str]()
    for each in workspace.overview.progress():
        title = each.page.title
        times[title] += 1
        distinct = f"{title} ({times[title]})" if times[title] > 1 else title
        listed.append({"id": each.page.id, "title": distinct, "status": each.status})
    return listed


def page_changes(workspace: Workspace, page: StoredPage, since: Sequence[int] = (), blind: str = "") -> dict[str, Any]:
    """A description of the page, and its labels: all, or those that changed `since` an earlier answer's cursor.

    The model looks at the page first if it has not yet. `blind` names a second reviewer, whose labels are kept apart.
    """
    run = workspace.proposer.prepare(page)
    changes = workspace.labels.changes(page, since, clean_name(blind) if blind else "")
    about = {
        "title": page.title,
        "seems_empty": can_be_overruled(run.reason),
        "upright": asdict(Upright.of(run)),
        "awaits_model": workspace.proposer.is_behind(run, page),
    }
    if changes["whole"]:
        about["pages_in_file"] = len(workspace.library.pages_of(page.file))
    return {**changes, "page": {**vars(page), **about}}


def page_picture(workspace: Workspace, page: StoredPage) -> bytes:
    """The whole page as a JPEG that is large enough to review."""
    return workspace.previews.jpeg(page, workspace.proposer.prepare(page).staff_space)


def crop_picture(workspace: Workspace, page: StoredPage, box: Box) -> bytes:
    """One crop of a sheet as a JPEG. The box is on the upright page."""
    run = workspace.labels.last_run(page)
    width = round(math.sqrt(_CROP_AREA * box.width / box.height))
    return workspace.previews.crop(page, run.staff_space if run else None, box, width, Upright.of(run))


def doubtful_places(workspace: Workspace, choice: str, states: Collection[str], limit: int) -> list[dict[str, Any]]:
    """The most doubtful symbols in these states, from all pages. `choice` names a class or a kind, or is "all"."""
    vocabulary = workspace.vocabulary
    names = [sign.name for sign in vocabulary.active if choice in ("all", sign.kind, *sign.names)]
    return [place._asdict() for place in workspace.overview.most_doubtful(names, states, limit)]


def sheet_of_crops(workspace: Workspace, label: str, after: tuple[int, int] = (0, 0)) -> dict[str, Any]:
    """The next proposals of one class after a page and symbol id, and how many of it are proposed and unsure in all.

    `proposed` counts the proposals of every class, so that a person can choose the next sheet.
    """
    items = [
        {
            "page": {"id": each.page.id, "file": each.page.file, "title": each.page.title},
            "label": each.label.to_json(),
            "crop": each.crop,
            "upright": asdict(each.upright),
        }
        for each in workspace.overview.sheet(label, _CROPS_ON_A_SHEET, after)
    ]
    counts, label = workspace.overview.counts(), workspace.vocabulary.current_name(label) or label
    proposed = {name: number for (name, state), number in counts.items() if state == PROPOSED}
    return {"items": items, "total": counts[label, PROPOSED], "unsure": counts[label, UNSURE], "proposed": proposed}


def reread_with_staff_space(workspace: Workspace, page: StoredPage, staff_space: float | None) -> None:
    """Set the page's staff space, or with None have it measured, and let the model look again. Decisions stay."""
    workspace.find_symbols(workspace.library.set_staff_space(page, staff_space))


def reread_with_sensitivity(workspace: Workspace, page: StoredPage, sensitivity: float, whole_file: bool) -> None:
    """Set the sensitivity of the page or its file, and let the model look at this page again. Decisions stay."""
    workspace.find_symbols(workspace.set_sensitivity(page, sensitivity, whole_file=whole_file))


def reread_as_music(workspace: Workspace, page: StoredPage, has_music: bool) -> None:
    """Overrule the verdict that the page is empty, or take that back, and let the model look again."""
    workspace.find_symbols(workspace.set_has_music(page, has_music))
