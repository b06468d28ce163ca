import time
from collections import Counter

from playwright.sync_api import expect

from tests.browser.reviewing import BLANK, decided, open_page, page_with, press, saved, sharps
from tests.browser.server import PATIENCE_SECONDS
from tests.helpers import encoded

NOTE_ANY_DIALOG = """new MutationObserver((changes) => {
    window.sawDialog ||= changes.some(({ addedNodes }) => addedNodes[0]?.textContent.includes("Connection error"));
}).observe(document.body, { childList: true, subtree: true })"""


def count_events(server, page):
    return sum(map(len, server.workspace.labels.history(page).values()))


def test_200_quick_keys_arrive_once_each_though_the_server_is_killed_among_them(tab, server):
    open_page(tab, page := page_with(server, BLANK, sharps(220)))
    tab.keyboard.type("aaax" * 10, delay=30)
    saved(tab)
    tab.keyboard.type("aaax" * 10, delay=30)
    server.kill()
    assert len(decided(server, page)) >= 40
    tab.keyboard.type("aaax" * 15, delay=30)
    expect(tab.locator(".saving")).to_contain_text("unsaved")
    server.start()
    tab.keyboard.type("aaax" * 15, delay=30)
    saved(tab)
    assert Counter(label.state == "rejected" for label in decided(server, page).values()) == {False: 150, True: 50}
    assert count_events(server, page) == 200


def test_the_tab_that_uploaded_keeps_its_page_its_keys_and_its_undo_through_a_restart(tab, server, pixels):
    open_page(tab, page_with(server, BLANK, sharps(9)))
    upload = {"name": "upload.png", "mimeType": "image/png", "buffer": encoded(pixels[1:], "PNG")}
    tab.locator("input[type=file]").set_input_files(upload)
    expect(tab.get_by_label("Page", exact=True)).to_contain_text("upload.png")
    press(tab, "a")
    saved(tab)
    tab.evaluate(NOTE_ANY_DIALOG)
    server.kill()
    tab.wait_for_function("window.sawDialog")
    expect(tab.get_by_test_id("stDialog")).to_have_count(0)
    press(tab, "a")
    expect(tab.locator(".trouble")).to_contain_text("Your edits wait in this browser")
    server.start()
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    press(tab, *"zzx")
    saved(tab)
    assert [label.state for label in decided(server, server.workspace.library.pages()[-1]).values()] == ["rejected"]


def wait_for_events(server, page, count):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while count_events(server, page) < count and time.monotonic() < deadline:
        time.sleep(0.1)
    assert count_events(server, page) == count


def test_edits_arrive_when_the_tab_closes_at_once(tab, server):
    open_page(tab, page := page_with(server, BLANK, sharps(9)))
    tab.keyboard.type("aaxaa")
    tab.close()
    wait_for_events(server, page, 5)


def test_edits_of_a_tab_that_closed_while_the_server_was_down_arrive_from_any_page(tab, server):
    open_page(tab, page := page_with(server, BLANK, sharps(9)))
    server.kill()
    press(tab, *"aax")
    expect(tab.locator(".saving")).to_have_text("3 unsaved")
    context = tab.context
    tab.close()
    server.start()
    context.new_page().goto("/")
    wait_for_events(server, page, 3)


def test_two_browsers_see_each_others_work_and_settle_a_clash(tab, browser, server):
    open_page(tab, page := page_with(server, BLANK, sharps(9)), "Anna")
    other = browser.new_page(base_url=server.url)
    open_page(other, page, "Bo")
    other.context.set_offline(True)
    press(other, "5")
    press(tab, "x", "a")
    saved(tab)
    other.context.set_offline(False)
    for each in (tab, other):
        expect(each.locator(".questions")).to_contain_text("1 disputed")
        expect(each.locator(".progress")).to_contain_text("1 of")
    expect(other.locator(".versions button strong")).to_have_text(["Keep Anna’s", "Keep Bo’s"])
    other.get_by_role("button", name="Keep Bo’s").click()
    expect(tab.locator(".progress")).to_contain_text("2 of")
    other.close()
    assert "double_flat" in {
        label.symbol.label for label in decided(server, page).values() if label.state == "corrected"
    }
