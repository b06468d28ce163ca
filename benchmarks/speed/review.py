"""The review in a browser: seconds to open a page, to turn to the next, and from a key to its paint.

The pages are copies of the first score's, most with 400 boxes and 20 with 2,000. A time ends once the frame with the
page's picture and boxes has been painted.
"""

import statistics
from dataclasses import replace

import numpy as np

from benchmarks.speed.dashboard import running
from staffroom import Finder, read_page
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from tests.browser.server import Server
from tests.helpers import encoded

PAGES, OPENED = 2000, 20
TIMER = """
window.painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.review = () => [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")]
    .map((host) => host.shadowRoot?.querySelector(".review")?.review).find(Boolean);
for (const type of ["keydown", "click", "jump"]) addEventListener(type, (event) => {
    window.timing = (async () => {
        // By the next frame the component has heard the event, and has painted if it did not have to wait.
        await painted();
        if (!review()?.view.page || review().root.ariaBusy === "true") {
            while (!review()) await painted();
            await new Promise((done) => review().run(done));
            await painted();
        }
        // Reading a pixel back makes the browser finish drawing, which it would otherwise do on another thread.
        review().view.viewport.canvas.getContext("2d").getImageData(0, 0, 1, 1);
        return (performance.now() - event.timeStamp) / 1000;
    })();
}, true);
"""


def with_boxes(detection, count):
    """The page's own symbols, and as many more at random places as it takes."""
    random, page, symbols = np.random.default_rng(0), detection.page, list(detection.symbols[:count])
    while len(symbols) < count:
        x, y = random.integers((page.width - 30, page.height - 60)).tolist()
        symbols.append(Symbol(len(symbols), STANDARD.names[len(symbols) % 4], Box(x, y, 20, 50), 0.9))
    return replace(detection, symbols=tuple(symbols), doubts=dict(enumerate(random.random(count))))


def fill(workspace, score, total):
    """Only the pages that the benchmark opens get a real picture."""
    page = read_page(score)
    detection, real, stamp = Finder().detect(page), encoded(page.pixels, "PNG"), encoded(page.pixels[:8, :8], "PNG")
    groups = {}
    for boxes, count, opened in [(400, OPENED, True), (2000, OPENED, True), (400, max(0, total - 2 * OPENED), False)]:
        proposals = with_boxes(detection, boxes)
        for number in range(count):
            [stored] = workspace.library.add_upload("page", (real if opened else stamp) + f"{boxes} {number}".encode())
            run = workspace.labels.propose(stored, proposals)
            if opened:
                workspace.previews.jpeg(stored, run.staff_space, page)
                groups.setdefault(boxes, []).append(stored)
    return groups


def report(name, tab, action, repeats, pause=0.0):
    seconds = []
    for number in range(repeats):
        tab.wait_for_timeout(1000 * pause)
        action(number)
        seconds.append(tab.evaluate("timing"))
    print(f"  {name:44} median {statistics.median(seconds):.3f}  slowest {max(seconds):.3f}", flush=True)


def time_pages(tab, pages):
    def from_the_list(number):
        tab.get_by_role("link", name="Pages").click()
        tab.get_by_role("button", name="Remove").wait_for()
        tab.evaluate("([key, id]) => localStorage.setItem(key, id)", [last_page, pages[number].id])
        tab.wait_for_timeout(700)
        tab.get_by_role("link", name="Review").click()

    tab.goto(f"/accidentals?page={pages[0].id}")
    tab.locator(".progress", has_text="checked").wait_for()
    last_page = tab.evaluate("review().data.base + '/page'")
    report("open the review on a page", tab, from_the_list, 5)
    report("next page, after a second on this one", tab, lambda _: tab.keyboard.press("]"), 5, pause=1)
    jump = "(id) => { dispatchEvent(new Event('jump')); review().run(() => review().view.open(id)); }"
    report("a page that was not fetched ahead", tab, lambda number: tab.evaluate(jump, pages[-1 - 2 * number].id), 4, 1)
    report("key to paint: accept", tab, lambda _: tab.keyboard.press("a"), 40, pause=0.1)
    report("key to paint: change the class", tab, lambda number: tab.keyboard.press("23"[number % 2]), 20, pause=0.1)
    tab.keyboard.press("0")
    report("key to paint: accept, whole page in view", tab, lambda _: tab.keyboard.press("a"), 20, pause=0.1)
    report("zoom step", tab, lambda number: tab.keyboard.press("+-"[number // 4 % 2]), 16, pause=0.1)
    report("open a sheet", tab, lambda _: tab.get_by_role("button", name="Sheet").click(), 1)


def measure(options, folder):
    server = Server(folder)
    groups = fill(server.workspace, options.scores[0], PAGES)
    with running(server) as home:
        for boxes, pages in groups.items():
            tab = home.context.browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 900})
            tab.add_init_script(TIMER)
            print(f"{boxes} boxes on the page, {len(server.workspace.library.pages())} pages in the workspace")
            time_pages(tab, pages)
            tab.close()
