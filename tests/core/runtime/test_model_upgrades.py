"""Format 1 said little, and its keys changed over time. tests/test_released_formats.py runs whole files of it."""

import pytest

from staffroom.core.accidentals.finder import model as finder
from staffroom.core.music.vocabulary import STANDARD, SignClass
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.models import baselines, dgpmn
from staffroom.core.runtime.model_files import FORMAT_VERSION
from staffroom.core.runtime.model_upgrades import UPGRADES
from staffroom.core.scores.analysis import inspector, notation_detector, staff_removal
from staffroom.core.scores.analysis.focus import sharpener
from staffroom.core.writers.encoder import network as encoder
from staffroom.core.writers.hattori import network as hattori


def upgraded(kind, settings, tensor_names=()):
    return UPGRADES[1]({"format": 1, "kind": kind, "settings": settings}, tensor_names, "0123abcd99")


def test_each_older_format_has_its_step():
    assert list(UPGRADES) == list(range(1, FORMAT_VERSION))


@pytest.mark.parametrize(
    "module", [finder, inspector, notation_detector, staff_removal, sharpener, encoder, hattori, dgpmn, baselines]
)
def test_this_release_runs_every_kind_of_format_1(module):
    kind = module.KIND
    header = upgraded(kind.name, {"writers": [], "calibration": [1, 2, 3]})
    assert (header["architecture"], header["scale"]) == (kind.architecture, kind.scale)
    assert kind.classes is None or header["classes"] == list(kind.classes)


@pytest.mark.parametrize("anchored", [False, True])
def test_a_finder_gets_the_six_classes_and_says_whether_it_has_an_anchored_detector(anchored):
    header = upgraded("accidentals", {}, ["head.bias", "anchored.classes.bias"] if anchored else ["head.bias"])
    classes = tuple(SignClass(**each) for each in header["classes"])
    assert (classes, header["settings"]) == (STANDARD.classes, {"anchored": anchored})


def test_an_encoder_gets_only_what_it_lacks():
    stated = {"writers": [1], "calibration": [1, 2, 3], "emphasis": [[1] * 7, 0.6], "smooth": True}
    assert upgraded("writers", stated, ["centres", "projections", "trunk.0"])["settings"] == {
        "writers": [1],
        "hands": [],
        "calibration": [1, 2, 3, 0, 0],
        "emphasis": [[1] * 7, 0.6, 0, 0.1],
        "smooth": True,
        "steady": False,
        "whitening": ["centres", "projections"],
    }


@pytest.mark.parametrize("check", [{}, {"check": [9, 2, 0.5, 1]}])
def test_a_hattori_networks_writers_are_its_classes(check):
    header = upgraded("hattori", {"writers": ["Anna", "Bo"], "curves": {}, "pages": {}, **check})
    assert header["classes"] == ["Anna", "Bo"]
    assert header["settings"] == {"curves": {}, "pages": {}, "check": check.get("check")}


def test_a_dgpmn_has_classes_only_if_it_has_a_reader():
    assert upgraded("notes", {}, ["reader.centres"])["classes"] == list(SIGN_NAMES)
    assert upgraded("notes", {}, ["log_sharpness"])["classes"] == []


def test_a_checkpoint_keeps_its_recipe_only_if_that_names_its_run():
    whole = {"steps": 2, "learning_rate": [0.1, True]}
    assert upgraded("checkpoint", {"recipe": whole})["settings"]["recipe"] == whole
    assert upgraded("checkpoint", {"recipe": {"steps": 2}})["settings"]["recipe"] is None
