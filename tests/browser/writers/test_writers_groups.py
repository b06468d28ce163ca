import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from staffroom import read_page


@pytest.fixture(scope="module")
def pages(server, hands_folder, blank_file):
    files = [*sorted(hands_folder.glob("known/[AC]*/*.png")), blank_file]
    return [server.workspace.library.add(file)[0] for file in files]


def test_unticked_pages_stay_unticked_and_a_page_that_is_left_out_is_named(tab, server, pages):
    tab.goto("/groups?my.groups=1-5&my.hands=2")
    expect(tab.get_by_text("5. blank.png: The page is blank.")).to_be_visible()
    ticks = tab.locator("[data-testid^=glide-cell-0-]")
    expect(ticks).to_have_text(["true", "true"])

    # The table is drawn on a canvas. This is its first cell.
    grid = tab.get_by_test_id("data-grid-canvas")
    grid.scroll_into_view_if_needed()
    corner = grid.bounding_box()
    tab.mouse.click(corner["x"] + 5, corner["y"] + 52, delay=100)
    expect(ticks.first).to_be_focused()
    tab.keyboard.press("Space")
    expect(tab).to_have_url(re.compile(r"my\.unticked=1"))
    tab.get_by_role("button", name="Enrol the ticked pages").click()
    expect(tab.get_by_text("Give a name")).to_be_visible()
    expect(ticks).to_have_text(["false", "true"])
    for group, expected in [("Group 2", ["true", "true"]), ("Group 1", ["false", "true"])]:
        tab.get_by_role("combobox", name="Group").click()
        tab.get_by_role("option", name=group).click()
        expect(ticks).to_have_text(expected)
    tab.reload()
    expect(ticks).to_have_text(["false", "true"])

    tab.get_by_label("Writer's name").fill("Anna")
    tab.get_by_role("button", name="Enrol the ticked pages").click()
    expect(tab.get_by_text("Enrolled 1 page as Anna.")).to_be_visible()
    assert server.workspace.hands.pages() == {"Anna": [pages[1]]}


@pytest.mark.usefixtures("pages")
def test_half_a_spread_is_listed_and_cannot_be_ticked(tab, server, hands_folder, tmp_path):
    left, right = (read_page(hands_folder / "doubt" / f"{name}.png").pixels for name in ("Anna", "Cy"))
    Image.fromarray(np.hstack([left, np.roll(right, 50, axis=0)])).save(tmp_path / "spread.png")
    server.workspace.library.add(tmp_path / "spread.png")
    tab.goto("/groups?my.groups=1-6&my.hands=2")
    expect(tab.get_by_text("6. spread.png, left half: Half of a spread")).to_be_visible()
    expect(tab.locator("[data-testid^=glide-cell-1-]").filter(has_text="spread")).to_have_count(0)
