"""A page gives the clean page's symbols, in its own pixels, whatever happened to it."""

import base64
import io

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks import mishaps
from staffroom import Page, detect_accidentals, read_page
from staffroom.core.accidentals.evaluation import compare
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.scores.analysis.staves.ruling import find_ruling
from staffroom.core.scores.spread import leaves_of
from staffroom.core.scores.symbols import Box
from staffroom.sample_data.engraved import engraved_page


def worst_f1(found, true):
    figures = compare([(found, true)])
    return min(figures["accidental_f1"], figures["note_head_f1"])


@pytest.fixture
def read_after(pixels, engraved, detection):
    def read(mishap):
        page, move = mishap(pixels, engraved.staff_space)
        result = detect_accidentals(page)
        assert worst_f1(result.symbols, mishaps.moved(detection.symbols, move)) >= 0.98
        assert len(page.analyse().staves) == len(detection.page.analyse().staves)
        return result

    return read


@pytest.mark.parametrize("degrees", [90, 180, -90, 25, -140])
def test_a_turned_page_is_read_and_says_how_it_is_turned(read_after, degrees):
    rotation = read_after(mishaps.turned(degrees)).to_json()["rotation"]
    assert abs((rotation - degrees + 180) % 360 - 180) < 0.5


def test_a_sideways_page_without_staves_is_turned_too():
    assert Page(np.rot90(255 - engraved_page(1, 8, staves=False).ink).copy()).analyse().rotation == -90


@pytest.mark.parametrize(
    "mishap",
    [
        pytest.param(mishaps.scaled(1, 0.5), id="fax"),
        pytest.param(mishaps.scaled(1, 0.5, stated=False), id="fax saved again"),
        pytest.param(lambda grey, _: (Page(grey, pixel_aspect=2), lambda at: at), id="false resolution"),
        pytest.param(mishaps.on_a_table(60, 12, 0.05), id="dark table"),
        pytest.param(mishaps.on_a_table(110, 45, 0.25), id="gravel"),
        pytest.param(mishaps.curved(4), id="open book"),
        pytest.param(mishaps.out_of_focus(0.19), id="soft focus"),
        pytest.param(mishaps.shaken(0.5), id="shaken"),
        pytest.param(mishaps.shaken(1.3), id="shaken so far that the staves blur into each other"),
    ],
)
def test_a_spoiled_page_gives_the_clean_one_s_symbols(read_after, mishap):
    read_after(mishap)


@pytest.mark.parametrize("mishap", [mishaps.out_of_focus(0.4), mishaps.out_of_focus(0.8), mishaps.swung(1.6)])
def test_a_page_that_nobody_could_read_says_so(pixels, engraved, mishap):
    result = detect_accidentals(mishap(pixels, engraved.staff_space)[0])
    assert (result.symbols, result.reason) == ((), Reason.TOO_BLURRED)


@pytest.mark.parametrize("size", [0.55, 1.8])
def test_staves_of_two_sizes_are_each_read_at_their_own(pixels, engraved, detection, size):
    found = detect_accidentals(mishaps.over_a_copy(size)(pixels, engraved.staff_space)[0]).symbols
    above, below = ([each for each in found if (each.box.y < len(pixels)) == side] for side in (True, False))
    assert worst_f1(above, detection.symbols) >= 0.98
    assert worst_f1(below, mishaps.moved(detection.symbols, lambda at: at * size + (0, len(pixels)))) >= 0.98
    by_id = {symbol.id: symbol for symbol in found}
    assert len(by_id) == len(found)
    assert {by_id[each.note_head].label for each in found if each.note_head is not None} == {"note_head"}


@pytest.mark.parametrize(
    ("name", "options", "aspect"),
    [
        ("fax.tif", {"dpi": (204, 98)}, 204 / 98),
        ("fax.png", {"dpi": (200, 100)}, 2),
        ("fax.jpg", {"dpi": (100, 200)}, 0.5),
        ("turned.tif", {"dpi": (200, 100), "tiffinfo": {274: 6}}, 0.5),
        ("rounded.tif", {"dpi": (300, 299)}, 1),
        ("nonsense.tif", {"dpi": (300, 1)}, 1),
        ("silent.webp", {}, 1),
    ],
)
def test_the_shape_of_a_pixel_comes_from_the_file(workspace, tmp_path, name, options, aspect):
    Image.new("L", (60, 40), 255).save(tmp_path / name, **options)
    [stored] = workspace.library.add(tmp_path / name)
    for page in (read_page(tmp_path / name), workspace.library.read(stored)):
        assert page.pixel_aspect == pytest.approx(aspect, rel=0.01)


def test_the_curves_of_a_staff_follow_its_bent_lines(pixels, engraved, detection):
    page, move = mishaps.curved(4)(pixels, engraved.staff_space)
    for bent, straight in zip(page.analyse().staves, detection.page.analyse().staves, strict=True):
        for line, true_line in zip(bent.lines, map(move, straight.lines), strict=True):
            assert np.abs(np.interp(line[1:-1, 0], *true_line.T) - line[1:-1, 1]).max() < 0.2 * engraved.staff_space


@pytest.mark.parametrize("drop", [0, 3])
def test_each_leaf_of_a_spread_has_its_own_staves_and_the_left_comes_first(pixels, engraved, detection, drop):
    drop = round(drop * engraved.staff_space)
    left, right = (np.pad(pixels, [rows, (30, 30)], constant_values=255) for rows in ((0, drop), (drop, 0)))
    count, spread = len(detection.page.analyse().staves), np.hstack([left, right])
    assert [staff.box.centre[0] > left.shape[1] for staff in find_ruling(spread).staves] == [False] * count + [
        True
    ] * count
    first, second = leaves_of(Page(np.ascontiguousarray(np.rot90(spread))))
    assert (first.y > second.y, first.width) == (True, len(spread))


def test_figures_and_excerpts_show_a_sideways_page_upright(pixels, detection):
    def picture(jpeg):
        return cv2.resize(np.asarray(Image.open(io.BytesIO(jpeg))), (60, 60), interpolation=cv2.INTER_AREA).ravel()

    def backdrop(figure):
        return picture(base64.b64decode(figure.layout.images[0].source.partition(",")[2]))

    page, move = mishaps.turned(90)(pixels, 0)
    turned, plain = detect_accidentals(page).figure(), detection.figure()
    assert np.corrcoef(backdrop(turned), backdrop(plain))[0, 1] > 0.9
    for axis in "xy":
        ours, theirs = (
            np.nanmean(np.array(each.data[0][axis], float)) - each.layout.images[0][axis] for each in (turned, plain)
        )
        assert ours == pytest.approx(theirs, abs=2)
    head = detection.symbols[0]
    around = Box(head.box.x - 30, head.box.y - 30, 80, 80)
    [moved] = mishaps.moved([type(head)(0, head.label, around)], move)
    assert np.corrcoef(picture(page.excerpt(moved.box)), picture(detection.page.excerpt(around)))[0, 1] > 0.9


def test_a_box_from_json_can_be_brought_onto_the_upright_page(pixels):
    upright = mishaps.turned(90)(pixels, 0)[0].upright()
    assert upright.box([10, 20, 30, 40])[2:] == pytest.approx((40, 30), abs=0.5)


def test_grey_ink_on_grey_paper_is_shown_dark_on_light(pixels):
    dull = np.pad(np.uint8(70 + pixels * (60 / 255)), 150, constant_values=250)
    shown = np.asarray(Image.open(io.BytesIO(Page(dull).preview(9000))))[150:-150, 150:-150]
    assert (np.median(shown[pixels == 0]) < 70, np.median(shown[pixels == 255]) > 200) == (True, True)


@pytest.mark.parametrize(("lines", "space"), [(4, 18), (6, 30)])
def test_staves_of_four_or_six_lines_give_their_size_and_stay_upright(lines, space):
    pixels, random = np.full((40 * space, 45 * space), 255, np.uint8), np.random.default_rng(0)
    for top in range(3 * space, 35 * space, 9 * space):
        for line in range(lines):
            pixels[top + line * space : top + line * space + 2, space:-space] = 0
        for left in range(2 * space, 42 * space, 2 * space):
            y = top + random.integers(-1, 2 * lines - 2) * space // 2
            pixels[y : y + space * 3 // 4, left : left + space * 3 // 4] = 0
    analysis = Page(pixels).analyse()
    assert [len(staff.lines) for staff in analysis.staves] == [lines] * 4
    assert (round(analysis.staff_space), round(analysis.rotation)) == (space, 0)
