"""A smear is recognised from the page itself, and undone."""

import math

import cv2
import numpy as np
import pytest

from benchmarks import mishaps
from staffroom.core.scores.analysis.focus.deconvolution import deconvolved
from staffroom.core.scores.analysis.focus.remedies import in_focus
from staffroom.core.scores.analysis.focus.smears import Disc, Streak, find_smear
from staffroom.core.scores.view import VIEW_SPACE, View


@pytest.fixture
def view_after(pixels, engraved):
    def view(mishap):
        return View.of(mishap(pixels, engraved.staff_space)[0].pixels, engraved.staff_space)

    return view


@pytest.mark.parametrize(("length", "degrees"), [(0.5, 30), (0.8, 0), (0.8, 90), (1.2, 125)])
def test_a_shake_is_measured(view_after, length, degrees):
    streak = find_smear(view_after(mishaps.shaken(length, degrees)).ink, blur=2)
    assert streak.length == pytest.approx(length * VIEW_SPACE, abs=1.5)
    assert abs(math.sin(streak.direction - math.radians(degrees))) < 0.15


def test_a_lens_out_of_focus_is_measured(view_after):
    assert find_smear(view_after(mishaps.defocused(0.3)).ink, blur=2) == Disc(pytest.approx(0.6 * VIEW_SPACE, abs=0.6))


def test_a_sharp_page_a_blank_one_and_a_scrap_show_no_smear(view_after):
    sharp = view_after(mishaps.untouched).ink
    assert [find_smear(ink, blur=0.6) for ink in (sharp, np.zeros_like(sharp), sharp[:20])] == [None] * 3


def test_deconvolution_brings_back_most_of_what_a_shake_took(view_after):
    sharp = view_after(mishaps.untouched).ink
    shaken = cv2.blur(sharp, (9, 1))
    before, after = (cv2.absdiff(ink, sharp).mean() for ink in (shaken, deconvolved(shaken, Streak(9, 0))))
    assert after < before / 2


def test_a_remedy_that_reads_no_better_is_not_used(view_after):
    view = view_after(mishaps.untouched)
    assert np.array_equal(in_focus(view, lambda: view.ink, 0.6, Streak(9, 1), lambda _: 1.0).ink, view.ink)
