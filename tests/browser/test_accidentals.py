import csv
from collections import Counter

from playwright.sync_api import expect

from staffroom.core.scores.symbols import Box, Symbol, match_boxes
from tests.helpers import encoded


def upload(tab, name, content):
    tab.goto("/accidentals")
    tab.locator("input[type=file]").set_input_files({"name": name, "mimeType": "image/png", "buffer": content})


def open_score(tab, server, name, pixels):
    upload(tab, name, encoded(pixels, "PNG", dpi=(len(name), 1)))
    tab.wait_for_url("**/accidentals?page=*")
    expect(tab.get_by_role("combobox", name="Page")).to_have_value(f"{len(server.workspace.library.pages())}. {name}")
    page = server.workspace.library.pages()[-1]
    expect(tab.locator(f"[class*='{page.file}'] .progress")).to_contain_text("0 of")
    expect(tab.locator(".review")).to_have_count(1)
    return page


def on_screen(tab, x, y):
    return tab.locator(".review").evaluate(
        """({ review: { viewport } }, [x, y]) => {
            const { left, top } = viewport.canvas.getBoundingClientRect();
            return [left + (x - viewport.x) * viewport.scale, top + (y - viewport.y) * viewport.scale];
        }""",
        [x, y],
    )


def drag(tab, start, end):
    tab.mouse.move(*on_screen(tab, *start))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, *end), steps=4)
    tab.mouse.up()


def drag_box(tab, box):
    drag(tab, box[:2], (box.x + box.width, box.y + box.height))


def decided(tab, server, page):
    expect(tab.locator(".saving")).to_have_text("✓ Saved")
    return {label.symbol.id: label for label in server.workspace.labels.current(page) if label.state != "proposed"}


def test_an_upload_gets_boxes_and_each_kind_of_edit_is_stored(tab, server, pixels, detection):
    page = open_score(tab, server, "étude.png", pixels)
    accidentals = [symbol for symbol in detection.symbols if symbol.is_accidental]
    expect(tab.locator(".progress")).to_have_text(f"0 of {len(accidentals)} accidentals checked")
    accepted, relabelled, redrawn, deleted, moved, undone = [s for s in accidentals if not s.key_signature][:6]
    new_box = Box(redrawn.box.x - 20, redrawn.box.y - 20, 60, 100)

    def select(symbol):
        tab.get_by_role("button", name="Whole page").click()
        tab.mouse.click(*on_screen(tab, *symbol.box.centre))

    for symbol, button in [(accepted, "Accept"), (relabelled, "Double flat"), (deleted, "Delete"), (redrawn, "Redraw")]:
        select(symbol)
        tab.get_by_role("button", name=button).click()
    drag_box(tab, new_box)
    select(moved)
    drag(tab, moved.box.centre, (moved.box.centre[0], moved.box.centre[1] + 50))
    select(undone)
    for key in "xzn3":
        tab.keyboard.press(key)
    drag_box(tab, deleted.box)

    labels = decided(tab, server, page)
    added = labels.pop(max(labels))
    assert (added.state, added.symbol.label, added.symbol.note_head) == ("added", "natural", deleted.note_head)
    assert {number: label.state for number, label in labels.items()} == {
        accepted.id: "accepted",
        deleted.id: "rejected",
        **dict.fromkeys([relabelled.id, redrawn.id, moved.id], "corrected"),
    }
    assert labels[relabelled.id].symbol.label == "double_flat"
    assert match_boxes([labels[redrawn.id].symbol], [Symbol(0, "", new_box)], 0.85)
    assert abs(labels[moved.id].symbol.box.y - moved.box.y - 50) <= 3

    tab.reload()
    expect(tab.locator(".progress")).to_have_text(f"6 of {len(accidentals) + 1} accidentals checked")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    states = Counter(row["state"] for row in csv.DictReader(download.value.path().read_text().splitlines()))
    assert states == {"accepted": 1, "corrected": 3, "added": 1, "proposed": len(detection.symbols) - 5}


def test_edits_made_while_the_server_is_down_arrive_after_a_restart(tab, server, pixels):
    page = open_score(tab, server, "restart test.png", pixels)
    tab.keyboard.press("a")
    assert len(decided(tab, server, page)) == 1
    server.kill()
    for key in "aax":
        tab.locator(".review").dispatch_event("keydown", {"key": key})
    expect(tab.locator(".saving")).to_have_text("3 unsaved")
    url, context = tab.url, tab.context
    tab.close()
    server.start()
    tab = context.new_page()
    tab.goto(url)
    assert Counter(label.state for label in decided(tab, server, page).values()) == {"accepted": 3, "rejected": 1}


def test_an_undone_addition_leaves_no_trace_and_keys_work_after_a_click_elsewhere(tab, server, pixels):
    open_score(tab, server, "an addition that is undone.png", pixels)
    untouched = tab.locator(".progress").inner_text()
    tab.get_by_role("heading", name="Accidentals").click()
    tab.keyboard.press("n")
    drag_box(tab, Box(900, 20, 30, 60))
    expect(tab.locator(".progress")).to_contain_text("1 of")
    tab.keyboard.press("z")
    expect(tab.locator(".progress")).to_have_text(untouched)


def test_the_staff_space_can_be_overridden(tab, server, pixels):
    open_score(tab, server, "a page at another staff space.png", pixels)
    tab.get_by_role("button", name="Staff space: automatic").click()
    tab.get_by_role("spinbutton").fill("24")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("staff space 24.0 px")).to_be_visible()


def test_a_bad_file_and_a_blank_page_say_why(tab, blank_file):
    upload(tab, "![x](y) <b>.png", b"not a picture")
    expect(tab.get_by_role("alert")).to_contain_text("![x](y) <b>.png: not an image or PDF")
    upload(tab, "blank.png", blank_file.read_bytes())
    expect(tab.get_by_text("blank.png: The page is blank.")).to_be_visible()
