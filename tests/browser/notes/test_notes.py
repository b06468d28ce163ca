import json

import numpy as np
from playwright.sync_api import expect

from staffroom import Drawing
from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.sample_data.symbols import on_canvas
from tests.browser.drawing import draw, few_points, pad, paper, teach, trace, write


def drawing(name):
    return Drawing.from_strokes(on_canvas(name, np.random.default_rng(1)))


def stored_lesson(tab, server):
    [browser] = (each["value"] for each in tab.context.cookies() if each["name"] == "staffroom_browser")
    return server.workspace.sketchbook(browser).lesson


def verdict(tab):
    return tab.locator(".verdict strong")


def test_taught_classes_name_a_drawing_and_belong_to_one_browser(tab, browser, server):
    tab.goto("/notes")
    # Each stroke reruns the page, so only one class is drawn by hand.
    stored_lesson(tab, server).change({f"*{name}* <b>": [drawing(name)] for name in ("sharp", "treble clef")})
    tab.reload()
    expect(tab.locator(".card figure")).to_have_count(2)
    teach(tab, "half note", "*half note* <b>")
    draw(tab, "half note", seed=2)
    expect(verdict(tab)).to_have_text("*half note* <b>")
    expect(tab.locator(".card figure small")).to_have_text(["0%", "0%", "100%"])

    tab.reload()
    trace(tab, [np.random.default_rng(0).uniform(60, 300, (50, 2))], pad(tab))
    expect(verdict(tab)).to_have_text("None of these")
    tab.get_by_label("Add the drawing to *sharp* <b>").click()
    expect(tab.locator(".card figure")).to_have_count(4)
    tab.get_by_label("Remove an example of *half note* <b>").click()
    expect(tab.locator(".card")).to_have_count(2)
    tab.locator(".st-key-lesson_bar").get_by_role("button", name="Undo").click()
    expect(tab.locator(".card")).to_have_count(3)
    tab.once("dialog", lambda question: question.accept("minim"))
    tab.get_by_label("Rename the class *half note* <b>").click()
    expect(tab.locator(".card strong").last).to_have_text("minim")

    stranger = browser.new_page()
    stranger.goto(f"{server.url}/notes")
    expect(stranger.get_by_text("one drawing teaches a class")).to_be_visible()
    stranger.close()


def test_a_lesson_is_opened_extended_saved_handed_in_and_played(tab, server):
    tab.goto("/notes")
    tab.get_by_role("button", name="Open a lesson").click()
    tab.get_by_role("button", name="Time signatures").click()
    expect(tab.locator(".card")).to_have_count(10)
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Upload examples").click()
    picture = drawing("flat").png
    tab.locator("[data-testid=stForm] input[type=file]").set_input_files(
        {"name": "b.png", "mimeType": "image/png", "buffer": picture}
    )
    expect(tab.get_by_role("button", name="Remove b.png")).to_be_visible()
    tab.get_by_role("button", name="Add them").click()
    expect(tab.locator(".card")).to_have_count(11)
    tab.keyboard.press("Escape")
    with tab.expect_download() as saved:
        tab.get_by_role("button", name="Save").click()
    assert json.loads(saved.value.path().read_bytes())["classes"][-1]["name"] == "b"

    tab.get_by_role("button", name="Hand in").click()
    tab.get_by_label("Your name").fill("Student 1")
    tab.get_by_role("button", name="Hand in my examples").click()
    expect(tab.get_by_text("You have handed in 31 examples")).to_be_visible()
    tab.goto("/trial")
    tab.get_by_text("Handed in").click()
    expect(tab.get_by_text("Student 1")).to_be_visible()
    expect(tab.locator(".choice strong")).to_contain_text(["time"] * 5)
    for played in (1, 2):
        tab.locator(".choice").first.click()
        expect(tab.locator(".scores b").first).to_contain_text(f"of {played}")
        (late := server.workspace.sketchbook(f"late{played}")).lesson.change({"late": [drawing("flat")]})
        late.hand_in("Student 2")
    expect(tab.get_by_text("join with the next new game")).to_be_visible()


def test_a_written_melody_is_read_corrected_kept_played_and_saved(tab):
    scribe = Scribe(np.random.default_rng(0), tidy=True)
    places = {"bass clef": (4, 6), "half note": (10, 6.5), "quarter rest": (15, 6), "eighth note": (20, 7)}
    tab.goto("/write")
    write(tab, [stroke + at for name, at in places.items() for stroke in scribe.write(name, stem_up=True)])
    labels = tab.locator(".labels button")
    expect(labels).to_have_text(["bassclef", "halfC3", "quarterrest", "eighthB2"])
    expect(tab.locator(".engraving .note")).to_have_count(2)

    labels.last.click()
    tab.get_by_label("Sign").select_option("half note")
    expect(forget := tab.get_by_role("button", name="Forget")).to_be_visible()
    tab.get_by_role("button", name="Undo").click()
    expect(forget).to_be_hidden()
    labels.last.click()
    tab.get_by_label("Sign").select_option("16th note")
    expect(labels.last).to_have_text("16thB2")
    tab.get_by_role("button", name="Higher").click()
    expect(labels.last).to_have_text("16thC3")
    tab.reload()
    expect(labels.last).to_have_text("16thC3")
    expect(tab.get_by_role("button", name="Forget what it learnt of my hand (1)")).to_be_visible()

    tab.get_by_role("button", name="Play").click()
    expect(tab.locator(".engraving .sounding")).to_have_count(1)
    with tab.expect_download() as saved:
        tab.get_by_role("link", name="Save MusicXML").click()
    assert all(part in saved.value.path().read_text() for part in ("<type>16th</type>", 'tempo="100"'))
    tab.get_by_role("button", name="Eraser").click()
    write(tab, [np.array([(13.5, 6), (15, 6), (16.5, 6)])])
    expect(labels).to_have_count(3)
    tab.get_by_role("button", name="Undo").click()
    expect(labels).to_have_count(4)


def test_a_finger_draws_on_a_tablet(browser, server):
    tab = browser.new_page(viewport={"width": 820, "height": 1180}, has_touch=True)
    touch = tab.context.new_cdp_session(tab)

    def swipe(strokes, box, scale):
        for stroke in strokes:
            for number, (x, y) in enumerate(few_points(stroke, box, scale)):
                kind = "touchMove" if number else "touchStart"
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    tab.goto(f"{server.url}/notes?samples=1")
    expect(verdict(tab)).to_have_text("flat")
    swipe(on_canvas("sharp", np.random.default_rng(0)), pad(tab), 1)
    expect(verdict(tab)).to_have_text("sharp")
    tab.goto(f"{server.url}/write")
    write(tab, [])
    [note] = Scribe(np.random.default_rng(0), tidy=True).write("whole note")
    assert paper(tab)[1] >= 18
    swipe([np.add(note, (9, 5.5))], *paper(tab))
    expect(tab.locator(".labels button")).to_have_text(["wholeC5"])
    tab.close()


def test_a_second_tab_never_overwrites_the_melody_unseen(tab):
    bar_line, other = np.array([(5.0, 4), (5, 6), (5, 8)]), tab.context.new_page()
    for each in (tab, other):
        each.goto("/write")
        write(each, [])
    write(tab, [bar_line, np.add(bar_line, (9, 0))])
    expect(tab.locator(".labels button")).to_have_count(2)
    write(other, [np.add(bar_line, (20, 0))])
    expect(other.get_by_text("Another tab changed this paper")).to_be_visible()
    expect(other.locator(".labels button")).to_have_count(2)


def hand_in(tab, student):
    tab.get_by_role("button", name="Hand in").click()
    expect(tab.get_by_label("Your name")).to_have_value("")
    expect(tab.get_by_role("button", name="Take them back")).to_have_count(0)
    tab.get_by_label("Your name").fill(student)
    tab.get_by_role("button", name="Hand in my examples").click()
    expect(tab.get_by_text("You have handed in 1 example")).to_be_visible()
    tab.keyboard.press("Escape")


def test_a_shared_computer_shows_nothing_of_the_last_student_and_the_teacher_keeps_everyones_work(tab):
    samples = tab.context.new_page()
    samples.goto("/notes?samples=1")
    samples.get_by_label("Rename the class sharp").wait_for()
    samples.once("dialog", lambda question: question.accept("Dee was here"))
    samples.get_by_label("Rename the class sharp").click()
    expect(samples.locator(".card strong").last).to_have_text("Dee was here")

    # A tab in the background gets few frames, and each move of the mouse waits for one.
    tab.bring_to_front()
    tab.goto("/notes")
    teach(tab, "treble clef")
    hand_in(tab, "Ann")
    tab.get_by_role("button", name="Remove all").click()
    expect(tab.locator(".card")).to_have_count(0)
    teach(tab, "quarter rest")
    hand_in(tab, "Dee")
    draw(tab, "quarter rest", 2)
    tab.get_by_label("Class name").fill("half typed")

    tab.get_by_role("button", name="Next student").click()
    tab.get_by_text("Delete my classes").click()
    with tab.expect_event("load"), samples.expect_event("load"):
        tab.get_by_role("button", name="Clear for the next student").click()
    expect(tab.get_by_text("one drawing teaches a class")).to_be_visible()
    expect(tab.get_by_label("Class name")).to_have_value("")
    expect(samples.get_by_label("Rename the class sharp")).to_be_visible()
    expect(samples.get_by_text("Dee was here")).to_have_count(0)

    tab.get_by_role("link", name="Trial").click()
    expect(tab.get_by_role("button", name="Next student")).to_be_visible()
    tab.get_by_text("Handed in", exact=True).click()
    expect(tab.get_by_text("Ann, Dee")).to_be_visible()
    tab.get_by_role("button", name="Discard").click()
    tab.get_by_role("button", name="Discard all that was handed in").click()
    expect(tab.get_by_text("No drawings are handed in")).to_be_visible()
    tab.get_by_text("Discarded work", exact=True).click()
    tab.get_by_role("button", name="Bring back").click()
    expect(tab.locator(".staffroom-name", has_text="From")).to_contain_text("Ann, Dee")
