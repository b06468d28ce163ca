import re

from playwright.sync_api import expect

MARKUP = "![Bo](bo.png) <i>$x$</i>"


def click(tab, locator):
    """Plotly lays a transparent surface over its marks."""
    expect(locator).to_be_visible()
    box = locator.bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    tab.wait_for_timeout(300)
    tab.mouse.down()
    tab.mouse.up()


def visit(tab, name):
    tab.locator(".st-key-job_tabs").get_by_role("link", name=name).click()
    expect(tab.locator(".st-key-current_tab")).to_contain_text(name)


def choose(tab, label, option):
    tab.get_by_role("combobox", name=label).click()
    tab.get_by_role("option", name=option).click()


def test_two_hands_are_enrolled_and_a_page_is_attributed_with_its_evidence(tab, server, hands_folder):
    tab.goto("/hands")
    for name, folder in [("Anna", "Anna"), (MARKUP, "Bo")]:
        form = tab.get_by_test_id("stForm")
        expect(form.locator("input[type=file]")).to_have_count(1)
        form.get_by_label("Writer's name", exact=True).fill(name)
        form.locator("input[type=file]").set_input_files(sorted((hands_folder / "known" / folder).iterdir()))
        expect(form.get_by_text("2.png")).to_be_visible()
        expect(form.get_by_role("progressbar")).to_have_count(0)
        form.get_by_role("button", name="Enrol", exact=True).click()
        expect(tab.get_by_text(f"Enrolled 2 pages as {name}.")).to_be_visible()
    assert set(server.workspace.hands.pages()) == {"Anna", MARKUP}

    tab.get_by_role("link", name="Identify").click()
    tab.locator(".st-key-page_bar input[type=file]").set_input_files(hands_folder / "doubt" / "Bo.png")
    expect(tab.locator(".staffroom-verdict strong")).to_have_text(MARKUP)
    expect(tab.locator(".st-key-vote_histogram .ytick")).to_have_text([MARKUP, "Anna"])
    expect(tab.locator(".st-key-vote_map .legendtext").first).to_have_text(f"1. {MARKUP}")
    expect(tab.locator(".st-key-vote_map .imagelayer image").first).to_be_attached()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Report").click()
    assert "<h2>Method</h2>" in download.value.path().read_text(encoding="utf-8")

    click(tab, tab.locator(".st-key-vote_map .scatterlayer .trace").last.locator(".point").nth(3))
    expect(tab.get_by_role("link", name="Open")).to_have_count(6)
    tab.get_by_role("link", name="Open").first.click()
    expect(tab.get_by_text(f"This page is enrolled as {MARKUP}")).to_be_visible()


def test_a_manuscript_shows_its_change_of_hand_and_a_bar_and_a_region_narrow_the_evidence(tab):
    tab.goto("/manuscript?samples=1")
    expect(tab.get_by_text("1 change of hand in 5 pages")).to_be_visible()
    click(tab, tab.locator(".st-key-strip .barlayer .trace").first.locator(".point").last)
    legend = tab.locator(".st-key-vote_map .legendtext")
    expect(legend.nth(1)).to_contain_text("hand A")
    click(tab, tab.locator(".st-key-vote_histogram .point").nth(1))
    expect(legend).to_have_text(["2. Synthetic hand A (round)"])

    tab.get_by_text("Judge a region alone").click()
    expect(tab.locator(".st-key-vote_map .cursor-crosshair").first).to_be_attached()
    tab.wait_for_timeout(1500)
    picture = tab.locator(".st-key-vote_map .nsewdrag").bounding_box()
    tab.mouse.move(picture["x"] + 5, picture["y"] + 5)
    tab.mouse.down()
    tab.mouse.move(picture["x"] + picture["width"] - 5, picture["y"] + 0.4 * picture["height"], steps=8)
    tab.mouse.up()
    expect(tab.locator(".staffroom-verdict strong")).to_have_text("Synthetic hand A (round)")

    visit(tab, "Hands")
    expect(tab).to_have_url(re.compile(r"/hands.*my\.only"))
    visit(tab, "Identify")
    expect(tab.get_by_text("Only part of the page is judged")).to_be_visible()
    tab.reload()
    expect(tab.get_by_text("Only part of the page is judged")).to_be_visible()
    expect(tab.locator(".staffroom-verdict strong")).to_have_text("Synthetic hand A (round)")
    tab.get_by_role("button", name="Clear the regions").click()
    expect(tab.get_by_text("Only part of the page is judged")).to_have_count(0)


def test_a_manuscripts_table_says_on_which_page_two_hands_write(tab):
    tab.goto("/manuscript?samples=1")
    tab.get_by_text("Page by page").scroll_into_view_if_needed()
    expect(tab.locator("[data-testid^=glide-cell-1-]").filter(has_text="Two hands")).to_have_count(1)


def test_compare_and_manuscript_keep_their_choices(tab):
    tab.goto("/compare?samples=1")
    expect(tab.get_by_text("Which symbols agree")).to_be_visible()
    choose(tab, "Second page", "page in doubt 2")
    expect(tab).to_have_url(re.compile(r"my\.second"))
    visit(tab, "Manuscript")
    expect(tab.get_by_text("of hand in 5 pages")).to_be_visible()
    choose(tab, "Files", "page in doubt 1")
    expect(tab.get_by_text("of hand in 6 pages")).to_be_visible()
    tab.reload()
    expect(tab.get_by_text("of hand in 6 pages")).to_be_visible()
    visit(tab, "Compare")
    expect(tab.get_by_role("combobox", name="Second page")).to_have_value(re.compile("page in doubt 2"))


def test_hattoris_network_is_trained_and_chosen(tab, server, hands_folder):
    for name in ("Anna", "Cy"):
        server.workspace.hands.enrol(name, server.workspace.library.add(hands_folder / "known" / name / "1.png")[0])
    [page] = server.workspace.library.add(hands_folder / "doubt" / "Cy.png")
    tab.goto("/hattori")
    tab.get_by_label("Minutes").fill("0.1")
    tab.get_by_role("button", name="Train").click()
    expect(tab.get_by_text("The network in use", exact=True)).to_be_visible()
    expect(tab.get_by_text(re.compile(r"patches kept out of training it names .*% rightly")).first).to_be_visible()
    tab.goto(f"/writers?page={page.id}")
    expect(tab.locator(".staffroom-verdict")).to_contain_text("Confidence")
    tab.get_by_text("Hattori's network", exact=True).click()
    expect(tab.locator(".staffroom-verdict")).not_to_contain_text("Confidence")
    expect(tab.locator(".staffroom-verdict")).to_contain_text("patches vote for this hand")
    expect(tab.get_by_text("kept out of training")).to_be_visible()
