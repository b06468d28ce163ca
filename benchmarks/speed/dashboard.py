"""The pages of the annotator and the musicologist, in Chromium."""

import time
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.speed.meter import report
from staffroom.sample_data.engraved import engraved_page
from tests.browser.chromium import system_browser
from tests.browser.server import Server
from tests.helpers import encoded

DONE = "[data-test-script-state=notRunning]"


@contextmanager
def running(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_browser())
        tab = browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 1000})

        def start():
            server.start()
            tab.goto("/")
            tab.get_by_text("Add my scores").wait_for()

        try:
            report("start to the home page", start, 1, lambda: server.process.pid)
            tab.get_by_text("Models run on").wait_for()
            yield tab
        finally:
            server.kill()


def measure(options, folder):
    server, known = Server(folder), encoded(255 - engraved_page(0, 8).ink, "PNG")
    server.workspace.hands.enrol("Known", server.workspace.library.add_upload("known.png", known, to_review=False)[0])
    with running(server) as tab:
        for score in options.scores:
            print(score.name)
            _score(score, server, tab)


def _score(score, server, tab):
    def timed(name, work):
        report(name, work, 1, lambda: server.process.pid)

    def upload(*copies):
        """Each time with other bytes, so that nothing is known of it."""
        tab.locator("input[type=file]").set_input_files(
            [{"name": score.name, "mimeType": "image/png", "buffer": score.read_bytes() + b"\n" * n} for n in copies]
        )

    def to_boxes():
        upload(1)
        tab.wait_for_url(f"**?page={first}")
        tab.locator(f".pages option[value='{first}']:only-child").wait_for(state="attached")

    def to_writer():
        upload(2)
        tab.wait_for_url(f"**?page={first}")
        tab.locator(f"{DONE} .staffroom-verdict").wait_for()

    def to_chart(key, *copies):
        upload(*copies)
        tab.locator(f"{DONE} .st-key-{key} .main-svg").first.wait_for(timeout=300_000)

    for name, path, work in (
        ("first page's boxes", "/accidentals", to_boxes),
        ("writer", "/writers", to_writer),
        ("manuscript's hands", "/manuscript", partial(to_chart, "strip", 3)),
        ("groups of two copies", "/groups", partial(to_chart, "similarity_map", 4, 5)),
        ("comparison of two copies", "/compare", partial(to_chart, "side1", 6, 7)),
    ):
        tab.goto(path)
        tab.locator("input[type=file]").wait_for(state="attached")
        tab.wait_for_timeout(1500)
        first = len(server.workspace.library.all_pages()) + 1
        timed(f"upload to the {name}", work)
        # The server goes on to the other pages, which would slow the next timings.
        while server.workspace.proposer.stale_pages():
            time.sleep(0.5)
    for path in ("/progress", "/agreement", "/training", "/exchange", "/hands"):
        timed(f"open {path}", lambda path=path: open_page(tab, path))


def open_page(tab, path):
    tab.goto(path)
    tab.locator(f"{DONE} .st-key-job_tabs").wait_for()
