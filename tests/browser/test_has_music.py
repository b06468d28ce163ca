import re

from playwright.sync_api import expect

from staffroom import read_page
from staffroom.core.scores.analysis.reasons import Reason
from tests.helpers import encoded

OVERRULED = "Read as music, as you asked."


def corner(file, width, height):
    """The top left of a page as a PNG, which the models get through much sooner than all of it."""
    return encoded(read_page(file).pixels[:height, :width], "PNG")


def test_the_review_overrules_an_empty_page_and_takes_that_back(tab, server, blurred_file):
    [page] = server.workspace.library.add_upload("blurred.png", corner(blurred_file, 900, 460))
    tab.goto(f"/accidentals?page={page.id}")
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_be_visible()
    tab.get_by_role("button", name="This page has music").click()
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_have_count(0)
    tab.reload()
    tab.get_by_role("button", name=re.compile(r"Staff space \d")).click()
    expect(tab.locator(".prompt")).to_contain_text("It measures")
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Read as music: undo").click()
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_be_visible()


def test_each_of_the_writers_pages_overrules_an_empty_page(tab, server, blurred_file, hands_folder):
    library = server.workspace.library
    # Out of the review, where the finder would look at the page again after every click.
    blurred, written = corner(blurred_file, 1000, 460), corner(hands_folder / "known" / "Bo" / "1.png", 1000, 460)
    [page] = library.add_upload("blurred.png", blurred, to_review=False)
    [known] = library.add_upload("known.png", written, to_review=False)
    server.workspace.hands.enrol("Bo", known)
    both = f"{page.id}.{known.id}"
    for address in (
        f"/writers?page={page.id}",
        f"/compare?my.first={page.id}&my.second={known.id}",
        f"/manuscript?my.manuscript={both}",
        f"/groups?my.groups={both}",
    ):
        tab.goto(address)
        expect(tab.get_by_role("status").filter(has_text=Reason.TOO_BLURRED)).to_have_count(1)
        tab.get_by_role("button", name="This page has music").click()
        expect(tab.get_by_text(OVERRULED)).to_be_visible()
        assert library.find(page.id).has_music
        tab.get_by_role("button", name="Undo").click()
        expect(tab.get_by_role("button", name="This page has music")).to_be_visible()

    tab.goto("/hands")
    form = tab.get_by_test_id("stForm")
    form.get_by_label("Writer's name", exact=True).fill("Cy")
    form.locator("input[type=file]").set_input_files(
        {"name": "blurred.png", "mimeType": "image/png", "buffer": blurred}
    )
    expect(form.get_by_text("blurred.png")).to_be_visible()
    expect(form.get_by_role("progressbar")).to_have_count(0)
    form.get_by_role("button", name="Enrol", exact=True).click()
    tab.get_by_role("button", name="This page has music: enrol it").click()
    expect(tab.get_by_text("Enrolled 1 page as Cy.")).to_be_visible()
