import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from staffroom.core.scores.symbols import Box, Symbol, match_boxes, overlaps

boxes = st.tuples(st.integers(0, 20), st.integers(0, 20), st.integers(1, 20), st.integers(1, 20))


def pixels_of(box):
    x, y, width, height = box
    return {(column, row) for column in range(x, x + width) for row in range(y, y + height)}


@given(boxes, boxes)
def test_overlap_is_shared_pixels_over_all_pixels(first, second):
    expected = len(pixels_of(first) & pixels_of(second)) / len(pixels_of(first) | pixels_of(second))
    assert overlaps(np.array([first], float), np.array([second], float))[0, 0] == expected


def test_a_box_is_matched_once_and_to_its_best_partner():
    near, exact = (Symbol(0, "flat", Box(x, 0, 10, 10)) for x in (1, 0))
    assert match_boxes([near, exact], [exact]) == {1: 0}
