"""Seconds per job through Python, the command line and the dashboard. Run it on a quiet machine.

Usage: python -m benchmarks.speed SCORE...
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import staffroom
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.browser.chromium import system_browser
from tests.browser.conftest import Server


def report(name, work, repeats=3):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    print(f"  {name:52}{statistics.median(seconds):8.3f}", flush=True)


def command(*arguments):
    return lambda: subprocess.run(
        [sys.executable, "-m", "staffroom", *map(str, arguments)], capture_output=True, check=True
    )


def time_score(score, server, tab):
    folder = server.workspace.folder
    print(score.name)
    command("writers", "enrol", score.stem, score, "--workspace", folder.with_name("hands"))()
    gallery = staffroom.Workspace(folder.with_name("hands")).hands.gallery()
    report("Python: accidentals, first page", lambda: staffroom.detect_accidentals(staffroom.read_page(score)))
    report("Python: writer, first page", lambda: gallery.identify(staffroom.read_page(score)))
    report("command: accidentals, all pages", command("accidentals", "detect", score, "--json"))
    report(
        "command: writer, all pages", command("writers", "identify", score, "--workspace", folder.with_name("hands"))
    )

    def upload():
        count = len(server.workspace.library.pages())
        tab.locator("input[type=file]").set_input_files(score)
        tab.wait_for_url(f"**?page={count + 1}")
        tab.locator(f".pages option[value='{count + 1}']:only-child").wait_for(state="attached")

    report("dashboard: upload to the first page's boxes", upload, repeats=1)
    # The server goes on to the other pages, which would slow the next timings.
    while server.workspace.stale_pages():
        time.sleep(0.5)


def main(scores):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder, "workspace"))
        tab = playwright.chromium.launch(executable_path=system_browser()).new_page()

        def start():
            server.start()
            tab.goto(server.url)
            tab.get_by_text("Add my scores").wait_for()

        try:
            report("dashboard: start to the home page", start, repeats=1)
            tab.get_by_text("Add my scores").click()
            tab.locator("input[type=file]").wait_for(state="attached")
            for score in scores:
                time_score(Path(score), server, tab)
        finally:
            server.kill()
    random = np.random.default_rng(0)
    drawings = {name: [staffroom.Drawing.from_strokes(on_canvas(name, random))] for name in NAMES}
    lesson = staffroom.Lesson(drawings)
    report("Python: one drawing among six classes", lambda: lesson.classify(drawings["flat"][0]), repeats=21)
    report("command: --help", command("--help"))


if __name__ == "__main__":
    main(sys.argv[1:])
