from playwright.sync_api import expect

MARKUP = "![Bo](bo.png) <i>$x$</i>"


def test_two_hands_are_enrolled_and_a_page_is_attributed(tab, server, hands_folder):
    tab.goto("/writers")
    for name, folder in [("Anna", "Anna"), (MARKUP, "Bo")]:
        form = tab.get_by_test_id("stForm")
        expect(form.locator("input[type=file]")).to_have_count(1)
        form.get_by_label("Writer's name", exact=True).fill(name)
        form.locator("input[type=file]").set_input_files(sorted((hands_folder / "known" / folder).iterdir()))
        expect(form.get_by_text("2.png")).to_be_visible()
        form.get_by_role("button", name="Enrol", exact=True).click()
        expect(tab.get_by_text(f"Enrolled 2 pages as {name}.")).to_be_visible()

    tab.get_by_role("tab", name="Identify a page").click()
    tab.locator(".st-key-page_bar input[type=file]").set_input_files(hands_folder / "doubt" / "Bo.png")
    expect(tab.locator(".staffroom-verdict strong")).to_have_text(MARKUP)
    expect(tab.locator(".st-key-vote_histogram .ytick")).to_have_text([MARKUP, "Anna"])
    expect(tab.locator(".st-key-vote_map .legendtext").first).to_have_text(f"1. {MARKUP}")
    expect(tab.locator(".st-key-vote_map .imagelayer image").first).to_be_attached()
    assert set(server.workspace.hands.pages()) == {"Anna", MARKUP}
