from collections import Counter
from dataclasses import replace

from playwright.sync_api import expect

from staffroom.core.scores.symbols import Box, Symbol, match_boxes
from tests.browser.reviewing import add_copy, click, decided, drag, drag_box, open_page, press, saved
from tests.helpers import encoded


def upload(tab, name, content):
    tab.goto("/accidentals")
    tab.locator("input[type=file]").set_input_files({"name": name, "mimeType": "image/png", "buffer": content})


def test_an_upload_gets_boxes_and_each_kind_of_edit_is_stored(tab, server, pixels, detection):
    upload(tab, "étude.png", encoded(pixels, "PNG"))
    accidentals = [symbol for symbol in detection.symbols if symbol.is_accidental]
    expect(tab.locator(".progress")).to_have_text(f"0 of {len(accidentals)} accidentals checked")
    [page] = server.workspace.library.pages()
    tied = [symbol for symbol in accidentals if not symbol.key_signature]
    accepted, relabelled, redrawn, rejected, moved, undone, nudged, unsure, keyed, retied = tied[:10]
    new_box, head = Box(redrawn.box.x - 20, redrawn.box.y - 20, 60, 100), detection.symbols[0]
    press(tab, "0")
    for symbol, button in [(accepted, "Accept"), (relabelled, "Double flat"), (rejected, "Reject"), (keyed, "In key")]:
        click(tab, symbol)
        tab.get_by_role("button", name=button).click()
    click(tab, redrawn)
    press(tab, "r")
    drag_box(tab, new_box)
    click(tab, moved)
    drag(tab, moved.box.centre, (moved.box.centre[0], moved.box.centre[1] + 50))
    click(tab, nudged)
    press(tab, "Shift+ArrowLeft", "Shift+ArrowLeft", "Alt+Shift+ArrowDown", "z", "z", "y", "y")
    click(tab, retied)
    tab.keyboard.down("Shift")
    click(tab, head)
    tab.keyboard.up("Shift")
    click(tab, unsure)
    press(tab, "u")
    tab.get_by_label("Comment").fill("<b>a smudge?")
    press(tab, "Enter")
    click(tab, undone)
    press(tab, "x", "z")
    drag_box(tab, rejected.box)
    press(tab, "3")

    saved(tab)
    labels = decided(server, page)
    added = labels.pop(max(labels))
    assert (added.state, added.symbol.label, added.symbol.note_head) == ("added", "natural", rejected.note_head)
    assert {number: label.state for number, label in labels.items()} == {
        accepted.id: "accepted",
        rejected.id: "rejected",
        unsure.id: "unsure",
        **{symbol.id: "corrected" for symbol in (relabelled, redrawn, moved, nudged, keyed, retied)},
    }
    assert labels[relabelled.id].symbol.label == "double_flat"
    assert match_boxes([labels[redrawn.id].symbol], [Symbol(0, "", new_box)], 0.85)
    assert abs(labels[moved.id].symbol.box.y - moved.box.y - 50) <= 3
    assert labels[nudged.id].symbol.box == nudged.box._replace(x=nudged.box.x - 2, height=nudged.box.height + 1)
    assert (labels[keyed.id].symbol.key_signature, labels[retied.id].symbol.note_head) == (True, head.id)

    tab.reload()
    expect(tab.locator(".progress")).to_have_text(f"9 of {len(accidentals) + 1} accidentals checked")
    tab.get_by_label("States").select_option("unsure")
    expect(tab.locator(".comment")).to_have_text("<b>a smudge?")


def test_a_click_on_a_note_head_proposes_the_accidental_that_the_finder_missed(tab, server, pixels, detection):
    page = add_copy(server, pixels, detection)
    missed = next(symbol for symbol in detection.symbols if symbol.note_head is not None)
    server.workspace.labels.propose(page, replace(detection, symbols=tuple(set(detection.symbols) - {missed})))
    open_page(tab, page)
    click(tab, detection.symbols[missed.note_head])
    expect(tab.locator(".name")).to_have_text(f"A missed {missed.label}?")
    press(tab, "a")
    saved(tab)
    [added] = decided(server, page).values()
    assert (added.state, added.symbol.label, added.symbol.note_head) == ("added", missed.label, missed.note_head)
    assert match_boxes([added.symbol], [missed])


def test_an_undone_addition_leaves_no_trace_and_keys_work_after_a_click_elsewhere(tab, server, pixels, detection):
    open_page(tab, page := add_copy(server, pixels, detection))
    untouched = tab.locator(".progress").inner_text()
    drag_box(tab, Box(900, 20, 30, 60))
    expect(tab.locator(".progress")).to_contain_text("1 of")
    tab.get_by_role("heading", name="Accidentals").click()
    press(tab, "z")
    expect(tab.locator(".progress")).to_have_text(untouched)
    saved(tab)
    assert decided(server, page) == {}


def test_completing_a_page_asks_before_it_accepts_what_is_left(tab, server, pixels, detection):
    first, second = add_copy(server, pixels, detection), add_copy(server, pixels, detection)
    open_page(tab, first)
    press(tab, "c")
    tab.get_by_role("button", name="Accept and complete").click()
    press(tab, "]", "a")
    saved(tab)
    assert (server.workspace.labels.review(first).complete, len(decided(server, second))) == ({"accidentals"}, 1)
    press(tab, "z", "z")
    saved(tab)
    assert (server.workspace.labels.review(first).complete, decided(server, first), decided(server, second)) == (
        set(),
        {},
        {},
    )


def test_the_doubtful_queue_crosses_pages_and_the_sheet_accepts_the_rest(tab, server, pixels, detection):
    server.workspace.library.remove(server.workspace.library.pages())
    pages = [add_copy(server, pixels, detection) for _ in range(2)]
    sharps = [symbol for symbol in detection.symbols if symbol.label == "sharp"]
    for page, doubts in zip(pages, [{sharps[1].id: 0.9, sharps[0].id: 0.5}, {sharps[2].id: 0.7}], strict=True):
        server.workspace.labels.propose(page, replace(detection, doubts=doubts))
    open_page(tab, pages[1])
    tab.get_by_label("Order").select_option("doubt")
    press(tab, "x", "x")
    saved(tab)
    assert [list(decided(server, page)) for page in pages] == [[sharps[1].id], [sharps[2].id]]

    tab.get_by_role("button", name="Sheet").click()
    expect(tab.locator(".tile")).to_have_count(2 * len(sharps) - 2)
    tab.locator(".tile").nth(0).click()
    tab.locator(".tile").nth(1).hover()
    press(tab, "2")
    tab.locator(".tile").nth(2).click()
    press(tab, "z")
    expect(tab.locator(".tile[aria-pressed=true]")).to_have_count(2)
    open_page(tab, pages[1])
    tab.get_by_role("button", name="Sheet").click()
    expect(tab.get_by_role("button", name=f"Accept the other {2 * len(sharps) - 4}")).to_be_enabled()
    press(tab, "Enter")
    expect(tab.get_by_text("No proposed sharp is left")).to_be_visible()
    saved(tab)
    states = Counter(label.state for page in pages for label in decided(server, page).values())
    assert states == {"rejected": 2, "unsure": 1, "corrected": 1, "accepted": 2 * len(sharps) - 4}


def test_a_blind_review_hides_the_first_and_is_compared_with_it(tab, server, pixels, detection):
    open_page(tab, page := add_copy(server, pixels, detection), "Anna")
    press(tab, *"aaaa")
    saved(tab)
    open_page(tab, page, "*Bo*")
    tab.get_by_label("Blind").check()
    expect(tab.locator(".progress")).to_contain_text("0 of")
    press(tab, *"aaax")
    saved(tab)
    assert [label.state for label in decided(server, page).values()] == ["accepted"] * 4
    tab.get_by_role("link", name="Agreement").click()
    expect(tab.get_by_text("75.0%")).to_be_visible()


def test_the_staff_space_can_be_overridden(tab, server, pixels, detection):
    open_page(tab, add_copy(server, pixels, detection))
    tab.get_by_role("button", name="Staff space").click()
    tab.get_by_label("Pixels").fill("24")
    press(tab, "Enter")
    expect(tab.get_by_role("button", name="Staff space 24.0 px")).to_be_visible()


def test_a_bad_file_and_a_blank_page_say_why(tab, blank_file):
    upload(tab, "![x](y) <b>.png", b"not a picture")
    expect(tab.get_by_role("alert")).to_contain_text("![x](y) <b>.png: not an image or PDF")
    upload(tab, "blank.png", blank_file.read_bytes())
    expect(tab.get_by_text("The page is blank.")).to_be_visible()
