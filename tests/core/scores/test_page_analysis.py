import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from staffroom import Page, StaffroomError, detect_accidentals
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.scores.analysis.staves.ruling import find_ruling
from staffroom.core.scores.ink import rescale
from staffroom.core.scores.view import View
from staffroom.sample_data.engraved import engraved_page


def ruled(space=20.0, skew=0.0, shade=0, staves=4):
    page = np.full((round(space * (11 * staves + 20)), round(space * 70)), 240, np.uint8)
    for staff in range(staves):
        for line in range(5):
            y = space * (10 + 11 * staff + line)
            ends = [(3 * space, y), (67 * space, y + 64 * space * np.tan(np.radians(skew)))]
            cv2.polylines(page, [np.rint(np.array(ends) * 16).astype(np.int32)], False, shade, 1, cv2.LINE_AA, 4)
    return page


def stemmed(page, space=20.0, staves=4, step=3):
    """Upright strokes with no heads, which the notation detector does not take for notes."""
    for staff in range(staves):
        for x in range(6, 66, step):
            y = space * (10 + 11 * staff + x % 2)
            cv2.line(page, (round(x * space), round(y)), (round(x * space), round(y + 3.5 * space)), 0, 2)
    return page


def title_page(paper=None):
    image = Image.fromarray(paper) if paper is not None else Image.new("L", (1400, 1280), 250)
    draw = ImageDraw.Draw(image)
    draw.text((200, 150), "SONATE Op. 60", 0, font_size=130)
    for line in range(12):
        draw.text(
            (100, 500 + 44 * line), "pour le pianoforte, bb dd 9 6, Leipzig chez les editeurs " * 2, 0, font_size=34
        )
    return np.asarray(image)


def text_page():
    image, random = Image.new("L", (1400, 2600), 240), np.random.default_rng(0)
    words = ["the", "theme", "returns", "in", "a", "second", "key", "while", "coda", "holds", "pedal"]
    for line in range(36):
        ImageDraw.Draw(image).text((60, 50 + 70 * line), " ".join(random.choice(words, 12)), 0, font_size=44)
    return np.array(image)


@given(st.floats(8, 45), st.floats(-6, 6), st.integers(0, 200))
def test_staves_are_measured_at_any_size_skew_and_faintness(space, skew, shade):
    ruling = find_ruling(ruled(space, skew, shade))
    assert ruling.staff_space == pytest.approx(space, rel=0.03)
    assert ruling.rotation == pytest.approx(skew, abs=0.15)
    assert len(ruling.staves) == 4


@given(st.floats(6, 40), st.floats(-8, 8), st.integers(60, 340), st.integers(60, 240))
def test_a_place_in_the_view_maps_back_to_its_place_on_the_page(space, skew, x, y):
    page = np.full((300, 400), 255, np.uint8)
    page[y - 4 : y + 4, x - 4 : x + 4] = 0
    view = View.of(page, space, skew)
    moments = cv2.moments(view.ink)
    centre = np.array([[moments["m10"], moments["m01"]]]) / moments["m00"] + 0.5
    [box] = view.page_boxes(centre, np.array([[9.0, 9.0]]))
    assert box.centre == pytest.approx((x, y), abs=1.01)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: np.full((900, 700), 255, np.uint8), Reason.BLANK),
        (lambda: np.zeros((1, 1), np.uint8), Reason.BLANK),
        (lambda: np.random.default_rng(0).normal(200, 5, (900, 700)).astype(np.uint8), Reason.BLANK),
        (title_page, Reason.NO_MUSIC),
        (ruled, Reason.EMPTY_STAVES),
        (lambda: title_page(ruled()), Reason.EMPTY_STAVES),
        (lambda: stemmed(ruled(), step=12), Reason.EMPTY_STAVES),
        (lambda: rescale(text_page(), 0.2), Reason.NO_MUSIC),
        (lambda: np.rot90(ruled()), Reason.EMPTY_STAVES),
    ],
)
def test_a_page_without_music_gives_nothing_and_says_why(make, reason):
    result = detect_accidentals(Page(make())).to_json()
    assert (result["symbols"], result["reason"]) == ([], reason)


@pytest.mark.parametrize("space", [20, 6, 3.3, 2.7])
def test_staves_with_writing_on_them_are_music_however_small(space):
    thick = cv2.erode(stemmed(ruled()), np.ones((4, 3), np.uint8))
    measured = Page(rescale(thick, space / 20)).analyse()
    assert (measured.reason, len(measured.staves)) == (None, 4)
    assert measured.staff_space == pytest.approx(space, rel=0.04)


def test_staves_are_found_when_their_lines_have_broken_into_dots():
    page = ruled(staves=8)
    page[np.random.default_rng(0).random(page.shape) < 0.75] = 240
    page[:, np.arange(page.shape[1]) % 10 < 4] = 240
    ruling = find_ruling(page)
    assert (len(ruling.staves), round(ruling.staff_space)) == (8, 20)


def test_a_music_example_among_many_lines_of_text_is_found():
    page = text_page()
    page[1000:1280] = stemmed(ruled(staves=1), staves=1)[100:380]
    assert find_ruling(page).staff_space == pytest.approx(20, rel=0.03)


def test_a_cutting_of_a_few_notes_is_music():
    page = engraved_page(1, 8, zoom=2.4)
    x, y = map(round, page.symbols[len(page.symbols) // 2].box.centre)
    half = round(3 * page.staff_space)
    assert Page(255 - page.ink[y - half : y + half, x - half : x + half]).analyse().reason is None


def test_a_staff_does_not_run_on_into_the_facing_page():
    page = np.hstack([ruled(), np.full((1280, 200), 240, np.uint8)])
    page[400:520, -100:] = ruled()[400:520, 200:300]
    assert max(staff.box.x + staff.box.width for staff in find_ruling(page).staves) < 1400


def test_the_notes_give_the_staff_space_where_the_staves_were_removed():
    page = engraved_page(1, 8, zoom=1.7, staves=False)
    measured = Page(255 - page.ink).analyse()
    assert measured.staves == ()
    assert measured.staff_space == pytest.approx(page.staff_space, rel=0.1)


def test_a_given_staff_space_overrides_the_measured_one(pixels):
    assert Page(pixels, given_staff_space=25).analyse().staff_space == 25


@pytest.mark.parametrize("space", [0, -4, 1e6, float("nan")])
def test_an_impossible_staff_space_is_refused(pixels, space):
    with pytest.raises(StaffroomError, match="between 3 and 500"):
        Page(pixels, given_staff_space=space)
