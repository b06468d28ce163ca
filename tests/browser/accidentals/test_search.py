from playwright.sync_api import expect

from staffroom.core.annotation.labels import VERIFIED
from tests.helpers import encoded


def test_a_drawn_box_finds_its_like_which_are_accepted_and_taken_back(tab, server, engraved, pixels):
    workspace, sign = server.workspace, next(symbol for symbol in engraved.symbols if symbol.label == "sharp")
    [page] = workspace.library.add_upload("score.png", encoded(pixels[:500, :900], "PNG"))

    def verified():
        return [label.symbol.label for label in workspace.labels.current(page) if label.state in VERIFIED]

    tab.goto("/search")
    expect(tab.locator(".paper[style*=width]")).to_be_visible()
    paper = tab.locator(".paper").bounding_box()
    x, y, width, height = (side * paper["width"] / page.width for side in sign.box)
    tab.mouse.move(paper["x"] + x - 3, paper["y"] + y - 3)
    tab.mouse.down()
    tab.mouse.move(paper["x"] + x + width + 3, paper["y"] + y + height + 3)
    tab.mouse.up()
    tab.get_by_role("button", name="Right", exact=True).nth(2).click(modifiers=["Shift"])
    tab.get_by_role("button", name="Wrong", exact=True).nth(12).click()
    tab.get_by_label("Class", exact=True).fill("<b>cross")
    tab.reload()
    expect(tab.get_by_text("3 right, 1 wrong")).to_be_visible()
    tab.get_by_role("button", name="Accept 3 as a new class").click()
    expect(tab.get_by_text("Saved 3 boxes as <b>cross.")).to_be_visible()
    assert verified() == ["<b>cross"] * 3
    tab.get_by_role("button", name="Undo").click()
    expect(tab.get_by_text("Took back 3 boxes.")).to_be_visible()
    assert verified() == []
