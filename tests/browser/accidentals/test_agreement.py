from dataclasses import replace

from playwright.sync_api import expect

from staffroom.core.annotation.edits import Edit
from tests.browser.reviewing import add_copy, decided, press, saved


def test_differences_are_settled_without_changing_the_agreement_and_a_class_is_added(tab, server, pixels):
    page, labels = add_copy(server, pixels), server.workspace.labels
    tied = [label.symbol for label in labels.current(page) if label.symbol.note_head is not None][:4]
    labels.record(page, [Edit(symbol, "accepted") for symbol in tied], "Anna")
    blind = [replace(tied[0], note_head=tied[1].note_head), *tied[1:]]
    labels.record(page, [Edit(symbol, "accepted") for symbol in blind], "Bo", blind=True)

    tab.goto("/agreement")
    expect(tab.get_by_text("1 difference to settle")).to_be_visible()
    tab.get_by_role("button", name="Put them up for a decision").click()
    tab.get_by_role("button", name="Keep Bo’s").click()
    saved(tab)
    press(tab, "z")
    expect(tab.get_by_role("button", name="Keep Anna’s")).to_be_visible()
    tab.get_by_role("button", name="Keep Bo’s").click()
    saved(tab)
    assert decided(server, page)[tied[0].id].symbol == blind[0]

    tab.get_by_role("link", name="Agreement").click()
    expect(tab.get_by_text("Every difference has been settled")).to_be_visible()
    expect(tab.get_by_text("75.0%")).to_be_visible()
    expect(tab.get_by_role("button", name="Put them up for a decision")).to_have_count(0)

    tab.get_by_role("link", name="Classes").click()
    tab.get_by_role("button", name="Add a class").click()
    for name, answer in [("Sharp", "already a class 'sharp'"), ("*breve*", "Added “*breve*”")]:
        tab.get_by_label("Name", exact=True).fill(name)
        tab.get_by_role("button", name="Add", exact=True).click()
        expect(tab.get_by_text(answer)).to_be_visible()
    assert [(sign.name, sign.key) for sign in server.workspace.vocabulary][6:] == [("*breve*", "7")]
    tab.get_by_role("link", name="Training").click()
    expect(tab.get_by_role("gridcell", name="(shipped)", include_hidden=True)).to_have_count(1)
