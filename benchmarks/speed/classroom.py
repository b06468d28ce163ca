"""From lifting the pen to the painted answer, in Chromium."""

import statistics

import numpy as np

from benchmarks.speed.dashboard import open_page, running
from benchmarks.speed.features import many_examples
from benchmarks.speed.meter import report
from staffroom.sample_data.melody import sample_strokes
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.browser.drawing import pad, trace, write
from tests.browser.server import Server

# The answer is on screen once the frame after the change to its element has been painted.
WATCH = """(element) => {
    window.answered = new Promise((done) => addEventListener("pointerup", ({ timeStamp }) => {
        const changed = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
        new MutationObserver((_, observer) => (observer.disconnect(), changed())).observe(element, { childList: true });
    }, { once: true, capture: true }));
}"""


def measure(_, folder):
    server, random = Server(folder), np.random.default_rng(0)
    with running(server) as tab:
        [browser] = (each["value"] for each in tab.context.cookies() if each["name"] == "staffroom_browser")
        for classes, shots in ((20, 5), (32, 30)):
            server.workspace.sketchbook(browser).lesson.replace(many_examples(classes, shots))
            report(
                f"open Teach with {classes} classes of {shots}",
                lambda: open_page(tab, "/notes"),
                1,
                lambda: server.process.pid,
            )
            box, times = pad(tab), []
            for name in NAMES * 2:
                first, *rest = on_canvas(name, random)
                tab.get_by_label("Reset canvas").click()
                tab.locator(".verdict").wait_for(state="detached")
                trace(tab, [first], box)
                times += [
                    _latency(tab, ".root:has(.verdict)", lambda each=each, box=box: trace(tab, [each], box))
                    for each in rest
                ]
            _print(f"pen up to answer, {classes} classes of {shots}", times)
        report("open Trial", lambda: open_page(tab, "/trial"), 1, lambda: server.process.pid)
        open_page(tab, "/write")
        times = [_latency(tab, ".labels", lambda each=each: write(tab, [each])) for each in sample_strokes()]
        _print("pen up to the engraving, one staff", times)


def _latency(tab, selector, draw):
    tab.locator(selector).wait_for(state="attached")
    tab.wait_for_timeout(500)
    tab.locator(selector).evaluate(WATCH)
    draw()
    return tab.evaluate("answered") / 1000


def _print(name, times):
    print(f"  {name:60}{statistics.median(times):9.3f} s, 90% within {np.quantile(times, 0.9):.3f}", flush=True)
