import numpy as np
import pytest

from staffroom import StaffroomError
from staffroom.dashboard.widgets.classroom.sketchpad import to_stroke

LINE = {"path": [["M", 0, 0], ["L", 40, 0]], "originX": "center", "originY": "center", "left": 20, "top": 0}


@pytest.mark.parametrize(
    ("changes", "points"),
    [
        ({}, [[0, 0], [40, 0]]),
        ({"left": 120, "top": 7}, [[100, 7], [140, 7]]),
        ({"scaleX": 2}, [[-20, 0], [60, 0]]),
        ({"angle": 90}, [[20, -20], [20, 20]]),
        ({"originX": "left", "originY": "top", "left": -2.5, "top": -2.5}, [[0, 0], [40, 0]]),
        ({"path": [["M", 0, 0], ["Q", 20, 20, 40, 0]], "top": 5}, [[0, 0], [20, 10], [40, 0]]),
    ],
)
def test_a_stroke_lies_where_the_canvas_shows_it(changes, points):
    np.testing.assert_allclose(to_stroke(LINE | changes), points, atol=1e-4)


@pytest.mark.parametrize("changes", [{"left": None}, {"originX": "middle"}, {"path": [["M", 0]]}, {"path": [["Z"]]}])
def test_a_malformed_stroke_is_refused_in_plain_words(changes):
    with pytest.raises(StaffroomError, match="Reload the page"):
        to_stroke(LINE | changes)
