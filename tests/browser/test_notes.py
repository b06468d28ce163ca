import numpy as np
from playwright.sync_api import expect

from staffroom.sample_data.symbols import on_canvas


def draw(tab, pad, name, seed):
    canvas = tab.locator(f".st-key-{pad} canvas.upper-canvas")
    expect(canvas).to_have_count(1)
    canvas.hover()
    corner = canvas.bounding_box()
    for stroke in on_canvas(name, np.random.default_rng(seed)):
        first, *rest = (stroke[::3] + np.array([corner["x"], corner["y"]])).tolist()
        tab.mouse.move(*first)
        tab.mouse.down()
        for point in rest:
            tab.mouse.move(*point)
        tab.mouse.up()


def test_taught_classes_name_a_drawing_and_belong_to_one_browser(tab, browser, server):
    tab.goto("/notes")
    for count, name in enumerate(["sharp", "treble clef", "half note"], 1):
        tab.get_by_label("Class name").fill(f"*{name}*")
        draw(tab, "teach", name, seed=1)
        tab.get_by_role("button", name="Add example").click()
        expect(tab.get_by_role("button", name="Remove")).to_have_count(count)
    draw(tab, "ask", "half note", seed=2)
    expect(tab.locator(".staffroom-verdict strong")).to_have_text("*half note*")

    tab.reload()
    draw(tab, "ask", "sharp", seed=2)
    expect(tab.locator(".staffroom-verdict strong")).to_have_text("*sharp*")

    stranger = browser.new_page()
    stranger.goto(f"{server.url}/notes")
    expect(stranger.get_by_text("Teach at least two classes")).to_be_visible()
    stranger.close()
