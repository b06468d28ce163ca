"""Driving the review component."""

from itertools import count

import numpy as np
from playwright.sync_api import expect

from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.review.page_log import PageLog
from tests.helpers import encoded

BLANK = np.full((900, 1000), 255, np.uint8)

_COPIES = count(1)


def store_copy(server, pixels):
    """The same picture as a file of its own. It is not yet in the review, so the server's model leaves it."""
    number = next(_COPIES)
    [page] = server.workspace.library.add_upload(
        f"copy {number}.png", encoded(pixels, "PNG", dpi=(number, number)), to_review=False
    )
    return page


def add_copy(server, pixels, detection=None):
    """A copy under review. The `detection` of the same pixels spares the model another look."""
    page = store_copy(server, pixels)
    if detection:
        server.workspace.labels.propose(page, detection)
    else:
        server.workspace.find_symbols(page)
    server.workspace.library.add_to_review([page])
    return page


def page_with(server, pixels, symbols, doubts=None, suspected=(), **measures):
    """A page on which the current model is said to have found just these symbols."""
    workspace, page = server.workspace, store_copy(server, pixels)
    about = {"model": workspace.models.finder().name, "staff_space": 20, "staves": [], "rotation": 0, **measures}
    with workspace.database.writing() as connection:
        log = PageLog(connection, page.id, workspace.vocabulary)
        log.add_run(about, symbols, doubts or {}, suspected)
        log.refresh_index()
    workspace.library.add_to_review([page])
    return page


def sharps(count):
    return [Symbol(n, "sharp", Box(50 + 40 * (n % 20), 20 + 70 * (n // 20), 20, 60)) for n in range(count)]


def open_page(tab, page, name=None):
    tab.goto(f"/accidentals?page={page.id}")
    expect(tab.locator(".progress")).to_contain_text("checked")
    if name:
        tab.get_by_label("Your name").fill(name)
        tab.keyboard.press("Enter")


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def on_screen(tab, x, y):
    return tab.locator(".review").evaluate(
        """({ review: { view: { viewport } } }, [x, y]) => {
            const { left, top } = viewport.canvas.getBoundingClientRect();
            return [left + (x - viewport.x) * viewport.scale, top + (y - viewport.y) * viewport.scale];
        }""",
        [x, y],
    )


def click(tab, symbol):
    tab.mouse.click(*on_screen(tab, *symbol.box.centre))


def drag(tab, start, end):
    tab.mouse.move(*on_screen(tab, *start))
    tab.mouse.down()
    tab.mouse.move(*on_screen(tab, *end), steps=4)
    tab.mouse.up()


def drag_box(tab, box):
    drag(tab, box[:2], (box.x + box.width, box.y + box.height))


def decided(server, page, blind=""):
    labels = server.workspace.labels.review(page, blind).labels
    return {label.symbol.id: label for label in labels if label.state not in ("proposed", "suspected")}


def saved(tab):
    tab.locator(".review").evaluate("({ review }) => new Promise((done) => review.run(done))")
    expect(tab.locator(".saving")).to_have_text("✓ Saved")
