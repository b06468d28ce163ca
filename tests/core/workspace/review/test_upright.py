from dataclasses import replace

import cv2
import numpy as np
import pytest

from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.symbols import Box, match_boxes
from staffroom.core.scores.upright import Upright
from staffroom.core.workspace.review.page_log import ModelRun, PageLog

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


def test_upside_down_a_note_head_and_its_accidental_find_each_other(workspace, pixels, detection, tied, tmp_path):
    def turned(symbol):
        x, y, width, height = symbol.box
        return replace(symbol, box=Box(page.width - x - width, page.height - y - height, width, height))

    cv2.imwrite(tmp_path / "down.png", np.rot90(pixels, 2))
    [page] = workspace.library.add(tmp_path / "down.png")
    about = {"model": "model", "staff_space": detection.page.analyse().staff_space, "staves": [], "rotation": 180}
    with workspace.database.writing() as connection:
        _, symbols = PageLog(connection, page.id, workspace.vocabulary).add_run(
            about, [turned(each) for each in detection.symbols], {}
        )
    accidental = symbols[tied[0].id]
    assert match_boxes([workspace.proposer.accidental_of(page, symbols[accidental.note_head].box)], [accidental])
    workspace.labels.record(page, [Edit(replace(accidental, note_head=None), "accepted", tie_to_nearest=True)], "Anna")
    assert workspace.labels.history(page)[accidental.id][0].symbol == accidental
