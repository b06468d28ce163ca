from dataclasses import replace

import numpy as np
import pytest

from staffroom import Finder, Page
from staffroom.core.accidentals.anchored.detector import Opinions
from staffroom.core.accidentals.detection import Detection
from staffroom.core.accidentals.evaluation import errors_in_doubtful_tenth
from staffroom.core.accidentals.finder.doubt import (
    box_doubts,
    suspicions,
    with_closer_look,
    with_second_opinion,
    worth_a_look,
)
from staffroom.core.accidentals.finder.linking import SymbolCandidate
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol

NONE, SHARP, FLAT = np.eye(6)[:3]


def sharp(x, peak=0.9):
    centre = np.array([x, 5.0])
    return SymbolCandidate("sharp", peak, np.eye(5)[0], centre, np.array([1.0, 3.0]), np.eye(3)[0], centre)


def opinions(xs, classes):
    return Opinions(
        np.array([[x, 5.0] for x in xs]), np.tile([1.0, 3.0], (len(xs), 1)), np.array(classes), STANDARD.accidentals
    )


def test_a_box_is_doubted_where_the_anchored_detector_disagrees():
    signs, heads = [sharp(x) for x in (10, 20, 30)], [sharp(x + 1.5) for x in (10, 20, 30)]
    links = [(head, False) for head in range(3)]
    agreed, misnamed, misplaced = box_doubts(signs, links, heads, opinions([10, 20, 29], [SHARP, FLAT, SHARP]))
    assert min(misnamed, misplaced) > 5 * agreed


def test_a_place_without_a_box_is_suspected_most_where_both_detectors_see_something():
    said = opinions([10, 20, 30, 40], [SHARP, NONE, FLAT, SHARP])
    found = suspicions([sharp(10, 0.3), sharp(20, 0.3)], [sharp(40)], [], said)
    (both, *_), *others = sorted(((doubt, each.centre[0], head) for each, doubt, head in found), reverse=True)
    assert [(each.centre[0], head) for each, _, head in found] == [(10, 0), (20, None), (30, 2)]
    assert both == found[0][1] > 2 * others[0][0]


def test_proposing_finds_what_detecting_does(pixels, detection):
    proposal = Finder().propose(Page(pixels))
    assert proposal.symbols == detection.symbols
    assert set(proposal.doubts) == {symbol.id for symbol in proposal.symbols + proposal.suspected}


def test_a_miss_is_in_the_queue_only_if_its_place_is_suspected(detection):
    true = [Symbol(number, "sharp", Box(20 * number, 0, 10, 30)) for number in range(21)]
    found = Detection(detection.page, "", tuple(true[2:]), None, (true[0],), dict.fromkeys(range(21), 0.0) | {0: 0.5})
    assert errors_in_doubtful_tenth([(found, true)], STANDARD.accidentals) == 0.5


def test_the_anchored_detector_decides_a_close_call_only_for_the_same_symbol():
    close_call = replace(sharp(10), classes=np.array([0.6, 0.4, 0, 0, 0]))
    said = opinions([10, 20], [FLAT, FLAT])
    assert [with_second_opinion(close_call, said, row).label for row in (0, 1)] == ["flat", "sharp"]


def test_a_closer_look_adds_only_places_that_have_no_box():
    faint = with_closer_look([sharp(20, 0.1)], [sharp(10)], [sharp(x) for x in (10, 20, 30)])
    assert [(each.centre[0], each.peak > 0.5) for each in faint] == [(20, True), (30, True)]


def test_the_anchored_detector_counts_for_little_where_it_sees_accidentals_everywhere():
    xs = range(10, 210, 10)

    def doubt(boxed):
        links = [(head, False) for head in range(1, 1 + boxed)]
        return suspicions([sharp(10, 0.2)], [sharp(x) for x in xs[1 : 1 + boxed]], links, opinions(xs, [SHARP] * 20))[
            0
        ][1]

    assert doubt(19) > 0.5 > 0.1 > doubt(2)


@pytest.mark.parametrize(("boxes", "room"), [(0, 10), (60, 15), (500, 30)])
def test_a_page_keeps_only_its_likeliest_suspected_places_of_each_kind(boxes, room):
    box = Box(0, 0, 10, 30)
    suspected = [Symbol(number, "flat" if number else "note_head", box) for number in range(200)]
    kept = worth_a_look(suspected, [Symbol(0, "sharp", box)] * boxes, {number: number / 200 for number in range(200)})
    assert [symbol.id for symbol in kept] == [0, *range(200 - room, 200)]
