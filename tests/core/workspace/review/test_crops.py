import cv2
import numpy as np
import pytest

from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.review.crops import crops_around
from staffroom.core.workspace.review.editing import crop_picture
from staffroom.core.workspace.review.page_log import ModelRun
from tests.helpers import encoded

RUN = ModelRun(1, 1, "model", None, 10.0, [], None, "")


@pytest.mark.parametrize(
    ("label", "size", "expected"),
    [
        ("sharp", (10, 30), (60, 50)),
        ("dot", (4, 4), (36, 30)),
        ("bar_line", (2, 220), (100, 250)),
        ("slur", (211, 20), (240, 100)),
        ("initial", (211, 150), (240, 200)),
    ],
)
def test_a_crop_suits_its_signs_size_and_holds_all_of_it(label, size, expected):
    box = Box(500, 500, *size)
    [crop] = crops_around([(Symbol(0, label, box), RUN)])
    assert crop[2:] == expected
    assert crop.x < box.x < box.x + box.width < crop.x + crop.width
    assert crop.y < box.y < box.y + box.height < crop.y + crop.height


def test_all_crops_of_a_sheet_have_the_shape_that_most_need():
    boxes = [Box(0, 0, 2, 220), Box(0, 0, 2, 40), Box(0, 0, 300, 200)]
    crops = crops_around([(Symbol(0, "bar_line", box), RUN) for box in boxes])
    assert {crop.width / crop.height for crop in crops} == {0.4}


def test_thin_lines_show_in_the_crop_of_a_large_sign(workspace):
    pixels, lines = np.full((1200, 600), 255, np.uint8), range(50, 450, 41)
    pixels[:, lines] = 0
    [page] = workspace.library.add_upload("lines.png", encoded(pixels, "PNG"))
    jpeg = np.frombuffer(crop_picture(workspace, page, Box(0, 0, 480, 1200)), np.uint8)
    dark = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)[100] < 240
    assert np.count_nonzero(dark[1:] & ~dark[:-1]) == len(lines)
