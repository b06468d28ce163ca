"""Filling a workspace with samples."""

import cv2

from staffroom.core.scores.ink import Grey
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.workspace import Workspace
from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.hands import HANDS, write_page

_MANUSCRIPT = "Synthetic manuscript in two hands"


def add_pages(workspace: Workspace) -> None:
    """Add the annotator's samples: two engraved pages and one in a synthetic hand."""
    for seed in range(2):
        _add(workspace, f"Synthetic engraving {seed + 1}", 255 - engraved_page(seed).ink)
    _add(workspace, "Synthetic manuscript", write_page(next(iter(HANDS.values())), seed=50))


def add_hands(workspace: Workspace) -> None:
    """Add the musicologist's samples: a manuscript, and for each hand two enrolled pages and one in doubt."""
    for number, (name, hand) in enumerate(HANDS.items()):
        _add(workspace, f"Synthetic page in doubt {number + 1}", write_page(hand, seed=10 * number))
        for copy in (1, 2):
            workspace.hands.enrol(name, _add(workspace, f"{name}, sheet {copy}", write_page(hand, 10 * number + copy)))
    first, second = list(HANDS.values())[:2]
    pages = [write_page(hand, 70 + number) for number, hand in enumerate([first, first, first, second, second])]
    taken_over = len(pages[2]) * 2 // 5
    pages[2][taken_over:] = write_page(second, 80)[taken_over:]
    workspace.library.add_upload(_MANUSCRIPT, cv2.imencodemulti(".tif", pages)[1].tobytes())


def sample_manuscript(workspace: Workspace) -> list[StoredPage]:
    """The pages of the sample manuscript, whose second hand takes over in the middle of the third."""
    return [page for page in workspace.library.pages() if page.name == _MANUSCRIPT]


def _add(workspace: Workspace, name: str, pixels: Grey) -> StoredPage:
    return workspace.library.add_upload(name, cv2.imencode(".png", pixels)[1].tobytes())[0]
