"""Follow the manual's three walk-throughs in a browser, and save their pictures in docs/images.

Run it from the top of the repository, after `make test` has installed a browser:

    .venv/bin/python -m docs.take_pictures [annotator] [musicologist] [educator]

Every page and drawing in the pictures is one of the project's synthetic samples.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page as Tab
from playwright.sync_api import expect, sync_playwright

from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.hands import HANDS, write_page
from staffroom.sample_data.melody import sample_strokes
from tests.browser.chromium import system_browser
from tests.browser.drawing import draw, teach, write
from tests.browser.reviewing import press, saved
from tests.browser.server import Server

IMAGES = Path(__file__).parent / "images"
WINDOW = {"width": 1280, "height": 860}
PATIENCE_MILLISECONDS = 120_000
PAINTING_MILLISECONDS = 2_000
"""A generous guess at how long charts go on painting after their text has arrived."""


def wait_until_still(tab: Tab) -> None:
    """Wait until Streamlit has finished drawing the page."""
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    tab.wait_for_timeout(PAINTING_MILLISECONDS)


def save_picture(tab: Tab, name: str, height: int = WINDOW["height"]) -> None:
    """Save the top of the window, reduced to a palette so that the file is small."""
    tab.mouse.move(0, 0)
    wait_until_still(tab)
    screenshot = tab.screenshot(clip={"x": 0, "y": 0, "width": WINDOW["width"], "height": height})
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


def scan(name: str, *pages: np.ndarray) -> dict[str, object]:
    """A file to upload, with the given grey pages. Only a TIFF can hold several."""
    first, *others = map(Image.fromarray, pages)
    content, kind = io.BytesIO(), "tiff" if others else "png"
    first.save(content, kind, save_all=bool(others), append_images=others)
    return {"name": name, "mimeType": f"image/{kind}", "buffer": content.getvalue()}


def open_tab(tab: Tab, title: str) -> None:
    """Click one of the tabs in the row beside a job's heading."""
    tab.locator(".st-key-job_tabs").get_by_role("link", name=title).click()
    expect(tab.locator(".st-key-current_tab")).to_contain_text(title)


def annotator(tab: Tab) -> None:
    """From a scan to an exported data set."""
    expect(tab.get_by_text("Models run on")).to_be_visible()
    save_picture(tab, "home", 505)
    tab.get_by_role("button", name="Add my scores").click()
    tab.locator("input[type=file]").set_input_files(scan("exercise.png", 255 - engraved_page(0).ink))
    expect(tab.locator(".progress")).to_contain_text("accidentals checked")
    tab.get_by_label("Your name").fill("Mia")
    press(tab, "Enter", *"aaaaaa")
    saved(tab)
    save_picture(tab, "review", 800)

    tab.get_by_role("button", name="Sheet", exact=True).click()
    expect(tab.locator(".tiles > *").first).to_be_visible()
    save_picture(tab, "sheet", 550)
    press(tab, "Enter")
    saved(tab)

    tab.get_by_role("button", name="Page", exact=True).click()
    press(tab, "c")
    tab.locator("dialog.prompt button.primary").click()
    saved(tab)
    open_tab(tab, "Import and export")
    tab.get_by_role("button", name="Export", exact=True).click()
    expect(tab.get_by_role("button", name="Download the zip")).to_be_visible()
    save_picture(tab, "export", 620)


def musicologist(tab: Tab) -> None:
    """From pages of known hands to an attribution, and to the change of hand in a manuscript."""
    tab.get_by_role("button", name="Enrol my hands").click()
    hands = dict(zip(("Anna", "Bo", "Clara"), HANDS.values(), strict=True))
    for number, (name, hand) in enumerate(hands.items()):
        form = tab.get_by_test_id("stForm")
        wait_until_still(tab)
        form.get_by_label("Writer's name", exact=True).fill(name)
        files = [scan(f"{name.lower()}-{copy}.png", write_page(hand, 10 * number + copy)) for copy in (1, 2)]
        form.locator("input[type=file]").set_input_files(files)
        expect(form.get_by_text(f"{name.lower()}-2.png")).to_be_visible()
        expect(form.get_by_role("progressbar")).to_have_count(0)
        form.get_by_role("button", name="Enrol", exact=True).click()
        expect(tab.get_by_text(f"Enrolled 2 pages as {name}.")).to_be_visible()
    save_picture(tab, "hands", 540)

    open_tab(tab, "Identify")
    fragment = scan("fragment.png", write_page(hands["Bo"], 99))
    tab.locator(".st-key-page_bar input[type=file]").set_input_files(fragment)
    expect(tab.locator(".staffroom-verdict strong")).to_have_text("Bo")
    expect(tab.locator(".st-key-vote_map .imagelayer image").first).to_be_attached()
    expect(tab.locator(".st-key-vote_histogram .point").first).to_be_attached()
    save_picture(tab, "identify", 750)

    open_tab(tab, "Manuscript")
    pages = [write_page(hands[name], 70 + number) for number, name in enumerate(["Anna"] * 3 + ["Bo"] * 2)]
    third_staff = len(pages[2]) * 2 // 5
    pages[2][third_staff:] = write_page(hands["Bo"], 80)[third_staff:]
    expect(tab.get_by_text("Add a PDF, or the images")).to_be_visible()
    tab.locator("input[type=file]").set_input_files(scan("partbook.tif", *pages))
    expect(tab.get_by_text("1 change of hand in 5 pages")).to_be_visible()
    expect(tab.locator(".st-key-strip .point").first).to_be_attached()
    save_picture(tab, "manuscript", 745)


def educator(tab: Tab) -> None:
    """From three drawings to a recogniser, a game against it, and a written melody."""
    tab.get_by_role("button", name="Draw my symbols").click()
    for name in ("sharp", "flat", "treble clef"):
        teach(tab, name)
    tab.get_by_label("Class name").clear()
    draw(tab, "sharp", seed=2)
    expect(tab.locator(".verdict strong")).to_have_text("sharp")
    expect(tab.locator(".st-key-map .point").first).to_be_attached()
    save_picture(tab, "teach")

    open_tab(tab, "Trial")
    tab.locator(".choice").first.click()
    expect(tab.locator(".scores b").first).to_contain_text("of 1")
    save_picture(tab, "trial", 535)

    open_tab(tab, "Write")
    write(tab, sample_strokes())
    expect(tab.locator(".engraving .note")).to_have_count(11)
    save_picture(tab, "write")


WALK_THROUGHS = {walk.__name__: walk for walk in (annotator, musicologist, educator)}


def main(names: list[str]) -> None:
    """Follow the named walk-throughs, each from the home page, in one new workspace."""
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder))
        server.start()
        try:
            browser = playwright.chromium.launch(executable_path=system_browser())
            for name in names:
                tab = browser.new_page(viewport=WINDOW)
                tab.set_default_timeout(PATIENCE_MILLISECONDS)
                tab.goto(server.url)
                WALK_THROUGHS[name](tab)
                tab.close()
        finally:
            server.stop()


if __name__ == "__main__":
    main(sys.argv[1:] or list(WALK_THROUGHS))
