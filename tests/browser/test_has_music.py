from playwright.sync_api import expect

from staffroom.core.scores.analysis.reasons import Reason

OVERRULED = "Read as music, as you asked."


def test_the_review_overrules_an_empty_page_and_takes_that_back(tab, server, blurred_file):
    [page] = server.workspace.library.add(blurred_file)
    tab.goto(f"/accidentals?page={page.id}")
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_be_visible()
    tab.get_by_role("button", name="This page has music").click()
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_have_count(0)
    tab.reload()
    tab.locator(".geometry").click()
    expect(tab.locator(".prompt")).to_contain_text("It measures")
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Read as music: undo").click()
    expect(tab.get_by_text(Reason.TOO_BLURRED)).to_be_visible()


def test_each_of_the_writers_pages_overrules_an_empty_page(tab, server, blurred_file, hands_folder):
    library = server.workspace.library
    [page], [known] = (library.add(file) for file in (blurred_file, hands_folder / "known" / "Bo" / "1.png"))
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
    form.locator("input[type=file]").set_input_files(blurred_file)
    expect(form.get_by_text("blurred.png")).to_be_visible()
    expect(form.get_by_role("progressbar")).to_have_count(0)
    form.get_by_role("button", name="Enrol", exact=True).click()
    tab.get_by_role("button", name="This page has music: enrol it").click()
    expect(tab.get_by_text("Enrolled 1 page as Cy.")).to_be_visible()
