"""The musicologist's pages. They share one server, since starting it costs more than most of the tests."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from staffroom import read_page
from tests.small_hands import write_small_hands

MARKUP = "![Bo](bo.png) <i>$x$</i>"


@pytest.fixture(scope="module")
def hands(hands_folder, tmp_path_factory):
    return write_small_hands(hands_folder, tmp_path_factory.mktemp("small hands"))


@pytest.fixture(autouse=True)
def _no_hand_is_enrolled(server):
    for name in server.workspace.hands.pages():
        server.workspace.hands.remove(name)


def stored(server, *files):
    return [server.workspace.library.add(file)[0] for file in files]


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


def test_two_hands_are_enrolled_and_a_page_is_attributed_with_its_evidence(tab, server, hands):
    tab.goto("/hands")
    for name, folder in [("Anna", "Anna"), (MARKUP, "Bo")]:
        form = tab.get_by_test_id("stForm")
        expect(form.locator("input[type=file]")).to_have_count(1)
        form.get_by_label("Writer's name", exact=True).fill(name)
        form.locator("input[type=file]").set_input_files(sorted((hands / "known" / folder).iterdir()))
        expect(form.get_by_text("2.png")).to_be_visible()
        expect(form.get_by_role("progressbar")).to_have_count(0)
        form.get_by_role("button", name="Enrol", exact=True).click()
        expect(tab.get_by_text(f"Enrolled 2 pages as {name}.")).to_be_visible()
    assert set(server.workspace.hands.pages()) == {"Anna", MARKUP}

    tab.get_by_role("link", name="Identify").click()
    tab.locator(".st-key-page_bar input[type=file]").set_input_files(hands / "doubt" / "Bo.png")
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
    tab.get_by_text("Page by page").scroll_into_view_if_needed()
    expect(tab.locator("[data-testid^=glide-cell-1-]").filter(has_text="Two hands")).to_have_count(1)
    tab.locator(".st-key-strip").scroll_into_view_if_needed()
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


def test_hattoris_network_is_trained_and_chosen(tab, server, hands):
    for name in ("Anna", "Cy"):
        server.workspace.hands.enrol(name, server.workspace.library.add(hands / "known" / name / "1.png")[0])
    [page] = server.workspace.library.add(hands / "doubt" / "Cy.png")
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


def test_compare_judges_uploaded_pages_and_can_show_them_bare(tab, server, hands, blank_file):
    other, blank = stored(server, hands / "known" / "Cy" / "1.png", blank_file)
    tab.goto("/compare")
    expect(tab.get_by_text("Choose or add two different pages")).to_be_visible()
    upload = tab.locator(".st-key-page_bar input[type=file]")
    upload.set_input_files(hands / "known" / "Bo" / "1.png")
    expect(tab).to_have_url(re.compile(r"my\.first"))
    expect(tab.get_by_role("combobox", name="First page")).to_have_value(re.compile(r"1\.png"))
    upload.set_input_files(hands / "known" / "Bo" / "2.png")
    answer = tab.locator(".staffroom-verdict strong")
    expect(answer).to_have_text("Likely one hand")
    expect(tab.get_by_text(re.compile(r"\d+ of \d+ patches are like the other page"))).to_have_count(2)
    expect(tab.locator(".st-key-families .ytick").first).to_have_text("note heads")

    legends = tab.locator(".legendtext").filter(has_text="Like the other page")
    expect(legends).to_have_count(2)
    tab.get_by_text("Colour the patches").click()
    expect(legends).to_have_count(0)
    expect(tab.locator(".imagelayer image")).to_have_count(2)

    choose(tab, "Second page", other.numbered_title)
    # So little writing is no evidence of two hands, however unlike it is.
    expect(answer).to_have_text("Undecided")
    choose(tab, "Second page", blank.numbered_title)
    expect(tab.get_by_text(f"{blank.numbered_title}: The page is blank.")).to_be_visible()
    expect(answer).to_have_count(0)


def test_unticked_pages_stay_unticked_and_a_page_that_is_left_out_is_named(tab, server, hands, blank_file):
    pages = stored(server, *sorted(hands.glob("known/[AC]*/*.png")), blank_file)
    tab.goto(f"/groups?my.groups={'.'.join(str(page.id) for page in pages)}")
    expect(tab.get_by_text(f"{pages[4].numbered_title}: The page is blank.")).to_be_visible()
    expect(tab.get_by_text("2 groups in 4 pages")).to_be_visible()
    expect(tab.locator(".st-key-similarity_map .legendtext")).to_have_text(["Group 1", "Group 2"])
    ticks = tab.locator("[data-testid^=glide-cell-0-]")
    expect(ticks).to_have_text(["true", "true"])

    # The table is drawn on a canvas, so it is clicked by position. It moves down as the widgets above it load.
    for widget in ("stMultiSelect", "stNumberInput", "stSelectbox"):
        expect(tab.get_by_test_id(widget)).to_be_visible()
    tab.locator(".dvn-scroller").click(position={"x": 5, "y": 52}, delay=100)
    expect(ticks.first).to_be_focused()
    tab.keyboard.press("Space")
    expect(tab).to_have_url(re.compile(rf"my\.unticked={pages[0].id}\b"))
    tab.get_by_role("button", name="Enrol the ticked pages").click()
    expect(tab.get_by_text("Give a name")).to_be_visible()
    expect(ticks).to_have_text(["false", "true"])
    for group, expected in [("Group 2", ["true", "true"]), ("Group 1", ["false", "true"])]:
        choose(tab, "Group", group)
        expect(ticks).to_have_text(expected)
    tab.reload()
    expect(ticks).to_have_text(["false", "true"])

    tab.get_by_label("Writer's name").fill("Anna")
    tab.get_by_role("button", name="Enrol the ticked pages").click()
    expect(tab.get_by_text("Enrolled 1 page as Anna.")).to_be_visible()
    assert server.workspace.hands.pages() == {"Anna": [pages[1]]}

    tab.get_by_label("Number of hands").fill("1")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("1 group in 4 pages")).to_be_visible()
    expect(ticks).to_have_text(["false", "true", "true"])
    expect(tab.get_by_text(f"{pages[1].numbered_title}: Enrolled as Anna.")).to_be_visible()


def test_half_a_spread_is_listed_and_cannot_be_ticked(tab, server, hands, hands_folder, tmp_path):
    left, right = (read_page(hands_folder / "doubt" / f"{name}.png").pixels for name in ("Anna", "Cy"))
    Image.fromarray(np.hstack([left, np.roll(right, 50, axis=0)])).save(tmp_path / "spread.png")
    page, spread = stored(server, hands / "known" / "Anna" / "1.png", tmp_path / "spread.png")
    tab.goto(f"/groups?my.groups={page.id}.{spread.id}&my.hands=2")
    expect(tab.get_by_text(f"{spread.numbered_title}, left half: Half of a spread")).to_be_visible()
    expect(tab.locator("[data-testid^=glide-cell-1-]")).to_have_text([page.numbered_title])
