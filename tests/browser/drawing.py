"""Drawing in the classroom."""

import numpy as np
from playwright.sync_api import expect

from staffroom.core.notes.ink.geometry import corners
from staffroom.sample_data.symbols import on_canvas


def few_points(stroke, corner, scale):
    """A stroke on the screen, in as few points as keep it within half a pixel, since each costs the browser a frame."""
    return corners(np.float32(stroke * scale + np.array([corner["x"], corner["y"]])), 0.5).tolist()


def trace(tab, strokes, corner, scale=1):
    for stroke in strokes:
        first, *rest = few_points(stroke, corner, scale)
        tab.mouse.move(*first)
        tab.mouse.down()
        for point in rest:
            tab.mouse.move(*point)
        tab.mouse.up()


def pad(tab):
    canvas = tab.locator(".st-key-pad canvas.upper-canvas")
    expect(canvas).to_have_count(1)
    canvas.hover()
    return canvas.bounding_box()


def draw(tab, name, seed):
    trace(tab, on_canvas(name, np.random.default_rng(seed)), pad(tab))


def teach(tab, name, label=None, seed=1):
    examples = tab.locator(".card figure").count()
    draw(tab, name, seed)
    tab.get_by_label("Class name").fill(label or name)
    tab.get_by_role("button", name="Add as an example").click()
    expect(tab.locator(".card figure")).to_have_count(examples + 1)
    expect(tab.get_by_text("Draw one of your symbols")).to_be_visible()


def paper(tab):
    """Where it is, and the pixels of a staff space."""
    box = tab.locator(".paper").bounding_box()
    return box, box["width"] / float(tab.locator(".paper").get_attribute("viewBox").split()[2])


def write(tab, strokes):
    """Strokes in staff spaces."""
    tab.locator(".root[aria-busy=false] .paper").wait_for()
    trace(tab, strokes, *paper(tab))
