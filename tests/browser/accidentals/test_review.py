"""Where the review's features meet: the queue and undo, sheets, removed pages, and pages that lie askew."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from staffroom.core.music.vocabulary import NOTE_HEAD
from staffroom.core.scores.symbols import Box, Symbol, match_boxes
from staffroom.dashboard.server.workspaces import base_url
from tests.browser.reviewing import BLANK, click, decided, drag, drag_box, open_page, page_with, press, saved, sharps


@pytest.fixture(autouse=True)
def _no_earlier_pages(server):
    server.workspace.library.remove(server.workspace.library.pages())


def states(server, page):
    return {number: label.state for number, label in decided(server, page).items()}


def test_the_buttons_and_menus_show_the_workspaces_classes_in_the_order_of_their_keys(tab, server):
    open_page(tab, page_with(server, BLANK, sharps(1)))
    names = ["Sharp", "Flat", "Natural", "Double sharp", "Double flat", "Note head"]
    expect(tab.locator(".class-buttons button")).to_have_text([f"{name}{key}" for key, name in enumerate(names, 1)])
    expect(tab.locator(".class-buttons [aria-pressed=true]")).to_have_text("Sharp1")
    expect(tab.locator(".classes option")).to_have_text(["Accidentals", "All symbols", *(f"{name}s" for name in names)])
    expect(tab.locator(".finish button")).to_have_text(["Accidentals C", "Note heads too"])
    press(tab, "?")
    expect(tab.locator(".help")).to_contain_text("1 – 6Set the class")
    expect(tab.locator(".help")).to_contain_text("its accidentals, or note heads too")


def test_the_doubtful_queue_skips_nothing_and_a_reload_forgets_nothing(tab, server):
    page = page_with(server, BLANK, symbols := sharps(5), {n: 0.9 - n / 10 for n in range(5)})
    open_page(tab, page)
    tab.get_by_label("Order").select_option("doubt")
    tab.get_by_label("Classes").select_option("sharp")
    press(tab, "a", "z", "a")
    saved(tab)
    click(tab, symbols[3])
    press(tab, "a", "x", "ArrowRight", "a", "x")
    expect(tab.locator(".toast")).to_contain_text("the box still in it")
    saved(tab)
    assert states(server, page) == {0: "accepted", 1: "rejected", 3: "accepted", 4: "accepted"}

    tab.reload()
    expect(tab.locator(".progress")).to_have_text("4 of 5 sharps checked")
    expect(tab.get_by_label("Order")).to_have_value("doubt")
    press(tab, "z", "x", "a")
    expect(tab.locator(".toast")).to_have_text("Nothing is left in the queue.")
    press(tab, "x")
    saved(tab)
    assert states(server, page) == {0: "accepted", 1: "rejected", 2: "accepted", 3: "accepted", 4: "rejected"}


def test_only_sheets_that_were_seen_are_accepted_and_what_is_set_aside_is_found_again(tab, server):
    page = page_with(server, BLANK, sharps(203))
    tab.goto("/accidentals?sheet=sharp")
    tab.locator(".tile").first.click()
    tab.get_by_role("button", name="Accept the other 99").dblclick(delay=100)
    expect(tab.get_by_role("button", name="Accept all 100")).to_be_enabled()
    tab.keyboard.down("Enter")
    expect(tab.get_by_role("button", name="Accept all 3")).to_be_enabled()
    tab.keyboard.down("Enter")
    tab.keyboard.up("Enter")
    saved(tab)
    assert len(decided(server, page)) == 200

    tab.get_by_role("button", name="Decide on 1 set aside").click()
    tab.get_by_label("States").select_option("all")
    expect(tab.locator(".comment")).to_have_text("Marked as wrong on a sheet.")


def test_a_removed_page_is_left_and_a_refusal_stays_in_sight(tab, server):
    first, second = (page_with(server, BLANK, sharps(count)) for count in (2, 3))
    open_page(tab, first)
    server.workspace.library.remove([first])
    expect(tab.locator(".progress")).to_have_text("0 of 3 accidentals checked")
    open_page(tab, first)
    expect(tab.locator(".toast")).to_contain_text("was removed")
    expect(tab.get_by_label("Page", exact=True)).to_have_value(str(second.id))
    server.workspace.library.restore([first])
    press(tab, "[")
    expect(tab.locator(".progress")).to_have_text("0 of 2 accidentals checked")

    tab.route("**/edits", lambda route: route.continue_(post_data=route.request.post_data.replace("sharp", "clef")))
    press(tab, "a", "ArrowRight")
    expect(tab.locator(".saving")).to_have_text("1 not stored")
    expect(tab.locator(".notices")).to_contain_text("There is no label 'clef'")
    expect(tab.locator(".progress")).to_have_text("0 of 2 accidentals checked")


def test_a_drawn_flat_gets_a_flats_head_and_completing_says_what_is_so(tab, server):
    level, lower, elsewhere = (Symbol(n, NOTE_HEAD, Box(135, y, 24, 20)) for n, y in enumerate((120, 134, 300)))
    hidden = Symbol(3, NOTE_HEAD, Box(500, 300, 24, 20))
    open_page(
        tab, page := page_with(server, BLANK, [level, lower, elsewhere, hidden], suspected={elsewhere.id, hidden.id})
    )

    def head():
        saved(tab)
        return decided(server, page)[max(decided(server, page))].symbol.note_head

    drag_box(tab, Box(100, 100, 20, 60))
    assert head() == level.id
    press(tab, "2")
    assert head() == lower.id
    tab.keyboard.down("Shift")
    click(tab, elsewhere)
    tab.keyboard.up("Shift")
    press(tab, "1")
    assert head() == elsewhere.id

    press(tab, "Shift+C")
    expect(tab.locator(".prompt p")).to_have_text("It accepts 3 unchecked note heads.")
    press(tab, "Enter")
    expect(tab.locator(".toast")).to_contain_text("complete for accidentals and note heads")
    press(tab, "Shift+C")
    expect(tab.locator(".toast")).to_contain_text("complete for accidentals, and open for note heads")
    saved(tab)
    assert server.workspace.labels.review(page).complete == {"accidentals"}

    click(tab, elsewhere)
    press(tab, "x")
    expect(tab.locator(".toast")).to_contain_text("The verified sharp of that note head is now unsure")
    saved(tab)
    assert server.workspace.labels.review(page).complete == set()


def test_a_sideways_fax_is_worked_on_as_an_upright_page(tab, server):
    def stored(box):
        return Box(900 - box.y - box.height, box.x // 2, box.height, box.width // 2)

    left, right, below = shown = [
        Symbol(n, "sharp", Box(*at, 20, 60)) for n, at in enumerate([(100, 40), (400, 30), (50, 300)])
    ]
    symbols = [replace(symbol, box=stored(symbol.box)) for symbol in shown]
    open_page(tab, page := page_with(server, BLANK.T[::2], symbols, rotation=92.0, pixel_aspect=2.0))
    press(tab, "a", "x", "Shift+ArrowRight", "Shift+ArrowUp", "Alt+Shift+ArrowDown")
    click(tab, left)
    drag(tab, (120, 100), (140, 120))
    drag_box(tab, drawn := Box(600, 200, 40, 90))
    saved(tab)
    labels = decided(server, page)
    assert labels[right.id].state == "rejected"
    assert labels[below.id].symbol.box == stored(Box(52, 299, 20, 61))
    assert labels[left.id].symbol.box == stored(Box(100, 40, 40, 80))
    assert match_boxes([labels[max(labels)].symbol], [Symbol(0, "sharp", stored(drawn))], 0.9)


def test_a_malformed_request_is_refused_and_says_what_is_wrong(tab, server):
    page = f"pages/{page_with(server, BLANK, sharps(1)).id}"
    for path, body, wrong in [
        (f"{page}?since=1,2", None, "'since'"),
        (f"{page}/crop?box=1,2,3", None, "'box'"),
        (f"{page}/crop?box=0,0,0,0", None, "an area"),
        (f"{page}/accidental", None, "'head'"),
        ("queue?classes=sharp&states=proposed&limit=many", None, "'limit'"),
        (f"sheet?label=sharp&after=1,{2**64}", None, "'after'"),
        (f"{page}/staff-space", "[20]", "content is invalid"),
        (f"{page}/has-music", '"no"', "content is invalid"),
        (f"{page}/sensitivity", '{"value": "high"}', "content is invalid"),
        (f"{page}/sensitivity", '{"value": 2}', "runs from -1"),
        ("visits/tab/next-free", '{"page": 1, "author": "Bo", "kinds": ["clef"]}', "not 'clef'"),
    ]:
        address = f"/{base_url(server.workspace.folder)}/{path}"
        response = tab.request.post(address, data=body.encode()) if body else tab.request.get(address)
        assert (response.status, wrong in response.text()) == (400, True), path


def test_many_classes_are_searched_drawn_and_completed_while_they_change(tab, server):
    """It comes last, since the file's other tests expect the six standard classes."""
    workspace, head = server.workspace, Symbol(0, NOTE_HEAD, Box(135, 120, 24, 20), shape="black")
    first, second = (page_with(server, BLANK, [head]) for _ in range(2))
    open_page(tab, first, "Anna")
    with workspace.database.writing() as connection:
        workspace.classes.add_within(connection, [*(f"sign {number}" for number in range(200)), "<b>long, thin"])
    expect(tab.get_by_role("button", name="Other class…")).to_be_visible()
    tab.locator(".filter-search").click()
    tab.keyboard.type("note\n")
    press(tab, "Shift+S")
    expect(tab.locator(".name")).to_have_text("Note head, half")

    tab.route("**/edits", lambda route: route.abort())
    drag(tab, (300, 100), (300, 400))
    tab.keyboard.type("/long, th\n")
    drag_box(tab, Box(500, 100, 12, 8))
    workspace.classes.rename("<b>long, thin", "stroke")
    expect(tab.locator(".name")).to_have_text("Stroke")
    press(tab, "Shift+C")
    tab.get_by_role("button", name="Tick none").click()
    tab.get_by_label("Stroke").check()
    tab.get_by_role("button", name="Confirm").click()
    expect(tab.locator(".toast")).to_contain_text("complete for stroke, and open for 202 classes")
    tab.unroute("**/edits")
    saved(tab)
    symbols = sorted((label.symbol for label in decided(server, first).values()), key=lambda symbol: symbol.box)
    assert [(each.label, each.shape) for each in symbols] == [(NOTE_HEAD, "half"), ("stroke", None), ("stroke", None)]
    assert workspace.labels.review(first).complete == {"stroke"}

    press(tab, "Shift+C")
    expect(tab.locator(".effect")).to_contain_text("202 classes")
    workspace.classes.add("late")
    press(tab, "Enter")
    expect(tab.locator(".finish")).to_contain_text("203 of 204 classes")
    saved(tab)
    assert set(workspace.vocabulary.kinds) - workspace.labels.review(first).complete == {"late"}

    tab.locator(".filter-search").click()
    tab.keyboard.type("late\n")
    workspace.presence.open("another tab", second, "Bo")
    press(tab, "Shift+F")
    expect(tab.locator(".toast")).to_have_text("No page is free. 1 other page is unfinished, and open with Bo.")
    workspace.presence.leave("another tab")
    press(tab, "Shift+F")
    expect(tab.get_by_label("Page", exact=True)).to_have_text(second.title)
