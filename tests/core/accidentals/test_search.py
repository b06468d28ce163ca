import numpy as np
import pytest

from staffroom import Page, StaffroomError, find_signs
from staffroom.core.accidentals.search.fitting import own_ink
from staffroom.core.accidentals.search.gaussian_process import LENGTH_SCALE, NOISE, posterior_mean
from staffroom.core.accidentals.search.ranking import Ranking
from staffroom.core.scores.symbols import Box, Symbol, match_boxes

WIDTH = 900
"""So much of the page holds all its sharps but one, and is quick to search."""


@pytest.fixture(scope="module")
def sharps(engraved):
    return [symbol for symbol in engraved.symbols if symbol.label == "sharp" and symbol.box.x < WIDTH]


@pytest.fixture(scope="module")
def page(pixels):
    return Page(pixels[:, :WIDTH].copy(), "score.png")


@pytest.fixture(scope="module")
def search(page, sharps):
    x, y, width, height = sharps[0].box
    return find_signs(page, (x - 3, y - 3, width + 6, height + 6), [page], tight=True)


def found(matches, truth, least_overlap):
    return len(match_boxes([Symbol(0, "", match.box) for match in matches], truth, least_overlap))


def test_a_loose_box_finds_all_its_like_first_with_fitted_edges(search, sharps):
    assert len(sharps) == 10
    assert found(search.matches[: len(sharps)], sharps, 0.7) == len(sharps)
    assert len(search.matches) > 2 * len(sharps)


def test_a_page_that_lies_sideways_at_another_size_is_searched_in_its_stored_pixels(page, sharps):
    turned = Page(np.ascontiguousarray(np.rot90(page.pixels)).repeat(2, 0).repeat(2, 1))
    boxes = [
        Box(2 * y, 2 * (page.width - x - width), 2 * height, 2 * width)
        for x, y, width, height in (s.box for s in sharps)
    ]
    matches = find_signs(page, sharps[0].box, [turned]).matches
    assert found(matches[: len(sharps)], [Symbol(0, "", box) for box in boxes], 0.6) == len(sharps)


def test_ticks_give_a_new_search_and_stand_at_its_ends(search):
    first, last = search.matches[0], search.matches[-1]
    ticked = search.with_ticks(right=[last], wrong=[first.id])
    assert [(each.id, each.tick) for each in (ticked.matches[0], ticked.matches[-1])] == [
        (last.id, True),
        (first.id, False),
    ]
    assert not search.ticks
    assert ticked.to_frame().loc[0, ["id", "file", "score"]].tolist() == [last.id, "score.png", 1]
    assert str(ticked.matches[1].id) == ticked.figure(3).layout.annotations[0].text
    with pytest.raises(StaffroomError, match="no match -1"):
        search.with_ticks(right=[-1])
    with pytest.raises(StaffroomError, match="both right and wrong"):
        search.with_ticks([first], [first])


def test_one_tick_moves_all_that_look_like_it():
    random = np.random.default_rng(0)
    middles = np.repeat([[0, 0], [0.5, 0], [0, 0.6]], 10, axis=0)
    ranking = Ranking((middles + random.normal(0, 0.02, middles.shape)).astype(np.float32))
    before, after = ranking.scores({}), ranking.scores({10: False, 20: True})
    assert before[11:20].min() > before[21:].max()
    assert after[11:20].max() < 0.5 < after[21:].min()


def test_the_gaussian_process_follows_its_formula():
    known, wanted = np.random.default_rng(0).normal(0, 0.3, (2, 12, 5)).astype(np.float32)
    values = np.linspace(-1, 1, 12, dtype=np.float32)

    def kernel(a, b):
        return np.exp(-np.square(a[:, None] - b).sum(2) / (2 * LENGTH_SCALE**2))

    expected = kernel(wanted, known) @ np.linalg.solve(kernel(known, known) + NOISE * np.eye(12), values)
    assert posterior_mean(known, values, wanted) == pytest.approx(expected, abs=1e-4)


def test_a_box_is_fitted_to_its_sign_without_the_neighbour_and_not_along_a_stem():
    crops = np.zeros((2, 40, 40), np.uint8)
    crops[:, 15:25, 14:24] = crops[:, 5:35, 28:36] = 255
    crops[1, :15, 22:24] = 255
    own = own_ink(crops, np.array([10, 10, 30, 30]), np.array([3, 3]), 0.5)
    assert own.edges.tolist() == [[14, 15, 24, 25], [14, 10, 24, 25]]
    assert own.overhang.tolist() == [[0, 0, 0, 0], [0, 10, 0, 0]]
    assert not own.ink[:, :, 28:].any()
