from dataclasses import replace

import cv2
import numpy as np
import pytest

from staffroom.core.scores.symbols import Box
from staffroom.core.workspace.page_log import ModelRun
from staffroom.core.workspace.upright import Upright

RUN = ModelRun(1, 1, "model", None, 10.0, [], None, "")


@pytest.mark.parametrize(
    ("rotation", "turn"), [(None, 0), (-9.5, 0), (25, 25), (84, 90), (-101, -101), (-177, -180), (180, 180)]
)
def test_a_page_is_turned_back_by_quarters_unless_it_would_stay_far_askew(rotation, turn):
    assert Upright.of(replace(RUN, rotation=rotation)) == Upright(turn, 1)


def test_pixels_are_stretched_before_the_turn():
    assert Upright(90, 2).box(Box(10, 20, 3, 4)) == Box(40, -13, 8, 3)


def test_a_crop_of_a_sideways_fax_is_that_of_the_upright_page(workspace, pixels, tmp_path):
    sideways = np.rot90(pixels, -1)
    cv2.imwrite(tmp_path / "fax.png", cv2.resize(sideways, None, fx=1, fy=0.5, interpolation=cv2.INTER_AREA))
    cv2.imwrite(tmp_path / "clean.png", pixels)
    [fax], [clean] = (workspace.library.add(tmp_path / name) for name in ("fax.png", "clean.png"))
    box = Box(200, 100, 240, 200)
    # The turn is about the origin, which leaves the page above it.
    crops = [
        workspace.previews.crop(fax, None, box._replace(y=box.y - fax.width), 120, Upright(90, 2)),
        workspace.previews.crop(clean, None, box, 120),
    ]
    shown, expected = (cv2.blur(cv2.imdecode(np.frombuffer(crop, np.uint8), 0), (3, 3)).ravel() for crop in crops)
    assert np.corrcoef(shown, expected)[0, 1] > 0.9
