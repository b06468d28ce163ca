"""The further shipped classes, the shapes of note heads, and classes of a user's own."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from staffroom import Finder, Page, StaffroomError, detect_accidentals
from staffroom.core.accidentals.evaluation import f1, hits, tally
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.finder.request import Request
from staffroom.core.accidentals.finder.signs.bar_lines import bar_lines
from staffroom.core.accidentals.training import own_classes
from staffroom.core.accidentals.training.sign_targets import sign_targets
from staffroom.core.music.vocabulary import FURTHER, STANDARD, SignClass, Vocabulary
from staffroom.core.scores.datasets.crops import Crop
from staffroom.core.scores.datasets.generated.engraving import engrave
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.training.loop import Run

EVERY_CLASS = """**kern	**kern
*clefF4	*clefG2
*M4/4	*M4/4
1C	4.c
.	8e#
.	2r
=	=
*clefC3	*
2d	4r
.	8r
.	16r
.	16g
4r	2a
4e	.
=	=
1r	1cc
=	=
*-	*-
"""


def own(*names, **fields):
    return Vocabulary(tuple(SignClass(name, name, "#123456", "", "", name, **fields) for name in names))


@pytest.fixture(scope="module")
def printed():
    return next(engrave(EVERY_CLASS, {"adjustPageHeight": True, "pageWidth": 1200}))


@pytest.fixture(scope="module")
def page(printed):
    return Page(255 - printed.ink)


@pytest.fixture(scope="module")
def everything(page):
    return detect_accidentals(page, "all")


def test_each_further_class_and_each_heads_shape_is_found_in_print(printed, everything):
    assert {sign.label for sign in printed.signs} == set(FURTHER.names)
    assert f1(tally(everything.symbols, [*printed.symbols, *printed.signs]), "sign") == 1
    true_of = hits(everything.symbols, printed.symbols)
    shapes = [(each.shape, true_of[each.id].shape) for each in everything.symbols if each.is_head]
    assert set(shapes) == {("black", "black"), ("half", "half"), ("whole", "whole")}


def test_asking_for_more_classes_changes_none_of_the_six(page, everything):
    assert detect_accidentals(page).symbols == tuple(
        each for each in everything.symbols if each.label in STANDARD.names
    )
    chosen = detect_accidentals(page, ["sharp", "G clef"]).symbols
    assert [(each.id, each.label, each.note_head) for each in chosen] == [(0, "sharp", None), (1, "g_clef", None)]


def test_a_higher_sensitivity_only_adds_boxes(page):
    noise = np.random.default_rng(0).random(page.pixels.shape) < 0.25
    worn = Page(np.where(noise, 255, page.pixels).astype(np.uint8), given_staff_space=18, has_music=True)
    few, many = ({each.box for each in detect_accidentals(worn, "all", end).symbols} for end in (-1, 1))
    assert few < many


@pytest.mark.parametrize(("classes", "sensitivity", "message"), [(["coda"], 0, "know 'coda'"), (None, 2, "-1 and 1")])
def test_a_request_that_cannot_be_met_is_refused(classes, sensitivity, message):
    with pytest.raises(StaffroomError, match=message):
        Request.of(STANDARD, classes, sensitivity)


def test_a_model_answers_under_the_names_that_its_classes_have_now():
    merged = own("brevis", former_names=("square", "oblong"))
    assert Request.of(own("square", "oblong", "custos"), merged).names == {"square": "brevis", "oblong": "brevis"}
    assert Request.of(Vocabulary((*own("square"), *merged)), merged).names == {"brevis": "brevis"}
    assert Request.of(own("brevis"), own("brevis", retired=True)).names == {}


def test_a_class_is_absent_only_where_the_page_is_complete_for_it():
    signs = (Symbol(0, "brevis", Box(10, 10, 16, 16)), Symbol(1, "custos", Box(90, 10, 16, 16)))
    rejected, unchecked = Symbol(2, "custos", Box(50, 10, 16, 16)), Symbol(3, "brevis", Box(50, 42, 16, 16))
    page = LabelledPage(np.zeros((64, 128), np.uint8), 12, (), frozenset({"brevis"}), (unchecked,), (rejected,))
    crop = Crop(replace(page, signs=signs), np.eye(2, 3))
    targets = sign_targets([crop], (128, 64), own("brevis", "custos"), torch.device("cpu"))

    def taught(output, x, y):
        cell = (0, y // 4, x // 4, output)
        return bool(targets.centres[cell] > 0.5) if targets.known[cell] else None

    places = [(18, 18), (98, 18), (58, 18), (58, 50), (120, 50)]
    assert [taught(0, *place) for place in places] == [True, False, False, None, False]
    assert [taught(1, *place) for place in places] == [None, True, False, None, None]


def test_a_bar_line_is_followed_across_a_faint_stretch_but_not_across_paper():
    ink, chances = np.zeros((400, 60), np.uint8), np.zeros((100, 60), np.float32)
    ink[20:380, 10:13] = ink[20:160, 40:43] = ink[240:380, 40:43] = 255
    chances[5:40, 10:13] = chances[60:95, 10:13] = chances[5:40, 40:43] = chances[60:95, 40:43] = 0.9
    boxes, _ = bar_lines(chances, ink)
    assert sorted(boxes.round().tolist()) == [[10, 20, 3, 360], [40, 20, 3, 140], [40, 240, 3, 140]]


def test_own_classes_get_a_network_for_each_size_and_forget_nothing(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(own_classes, "fit_signs", lambda _, corpus, *__: seen.extend(corpus["verified"]))
    sides = {"initial": 240, "brevis": 20, "speck": 3}
    signs = tuple(Symbol(0, name, Box(0, 0, side, side)) for name, side in sides.items())
    page = LabelledPage(np.zeros((300, 300), np.uint8), 12, signs=signs)
    networks, run = Finder().networks(), Run(tmp_path / "run", 1)
    first = own_classes.learn_own_classes(networks.signs, own(*sides), [page], run)
    assert [(each.vocabulary.names, each.zoom) for each in first[1:]] == [
        (("initial",), 0.25),
        (("brevis",), 1),
        (("speck",), 2),
    ]
    assert [each.signs[index].box.width / each.staff_space for index, each in enumerate(seen)] == [5, 20 / 12, 0.5]
    networks.signs = own_classes.learn_own_classes(first, own("brevis"), [page], run)
    networks.save(tmp_path / "model")
    finder = Finder(tmp_path / "model")
    assert finder.vocabulary.names == (*STANDARD.names, *FURTHER.names, "initial", "speck", "brevis")
    assert [network.zoom for network in finder.sign_networks] == [1, 0.25, 2, 1]


def test_a_model_from_before_the_further_classes_gets_the_shipped_ones(tmp_path, page, everything):
    networks = Finder().networks()
    Networks(networks.finder, networks.anchored).save(tmp_path / "model")
    assert Finder(tmp_path / "model").detect(page, "all").to_json()["symbols"] == everything.to_json()["symbols"]
